output:
- base_url: http://<address>/v1
  clients:
  - {api: chat, client: openai SDK, note: The same line serves its Responses API., setting: 'export OPENAI_BASE_URL=http://<address>/v1
      OPENAI_API_KEY="${STRICTUI_API_KEY:-none}"'}
  - {api: responses, client: openai-agents, note: 'It stops the upload of traces, which hold your prompts.', setting: 'export
      OPENAI_BASE_URL=http://<address>/v1 OPENAI_DEFAULT_MODEL=tiny OPENAI_AGENTS_DISABLE_TRACING=1 OPENAI_API_KEY="${STRICTUI_API_KEY:-none}"'}
  - {api: responses, client: pydantic-ai, note: 'In your code, name the model openai:tiny.', setting: 'export OPENAI_BASE_URL=http://<address>/v1
      PYDANTIC_AI_NO_VERSION_CHECK=1 OPENAI_API_KEY="${STRICTUI_API_KEY:-none}"'}
  - {api: chat, client: LangChain, note: 'It is for ChatOpenAI, and stops the upload of traces to LangSmith.', setting: 'export
      OPENAI_API_BASE=http://<address>/v1 LANGSMITH_TRACING_V2=false OPENAI_API_KEY="${STRICTUI_API_KEY:-none}"'}
  - {api: chat, client: LiteLLM, note: 'In your code, name the model hosted_vllm/tiny.', setting: 'export HOSTED_VLLM_API_BASE=http://<address>/v1
      LITELLM_LOCAL_MODEL_COST_MAP=true HOSTED_VLLM_API_KEY="${STRICTUI_API_KEY:-none}"'}
  - {api: messages, client: anthropic SDK, note: 'Give its tool runner thread=False, since vLLM keeps no history.', setting: 'export
      ANTHROPIC_BASE_URL=http://<address> ANTHROPIC_AUTH_TOKEN="${STRICTUI_API_KEY:-none}"; unset ANTHROPIC_API_KEY'}
  - {api: messages, client: Claude Code, note: Set CLAUDE_CODE_MAX_CONTEXT_TOKENS to the server's context size., setting: 'ANTHROPIC_BASE_URL=http://<address>
      ANTHROPIC_MODEL=tiny ANTHROPIC_DEFAULT_OPUS_MODEL=tiny ANTHROPIC_DEFAULT_SONNET_MODEL=tiny ANTHROPIC_DEFAULT_HAIKU_MODEL=tiny
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 ANTHROPIC_AUTH_TOKEN="${STRICTUI_API_KEY:-none}" ANTHROPIC_API_KEY= claude'}
  - {api: responses, client: Codex, note: 'Add -c model_context_window=N, with the server''s context size.', setting: 'OPENAI_API_KEY="${STRICTUI_API_KEY:-none}"
      codex --model=tiny -c model_provider=strictui -c model_providers.strictui.name=strictui -c model_providers.strictui.base_url=http://<address>/v1
      -c model_providers.strictui.env_key=OPENAI_API_KEY -c analytics.enabled=false'}
  url: http://<address>
status: 0
