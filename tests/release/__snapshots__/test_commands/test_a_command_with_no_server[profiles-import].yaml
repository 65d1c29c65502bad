output:
- file: <folder>/home/profiles/imported.yaml
  notes: 'Imported. Keys are left out (VLLM_API_KEY): set them in the environment that starts strictui.'
  policy: <folder>/policy.yaml
  profile:
    env: {VLLM_LOGGING_LEVEL: INFO}
    flags: {max-model-len: 8192, tool-call-parser: hermes}
    model: Qwen/Qwen3-8B
    name: imported
status: 0
