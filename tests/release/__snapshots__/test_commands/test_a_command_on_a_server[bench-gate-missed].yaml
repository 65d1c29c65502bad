status: 1
output:
- run: one
  state: done
  problem: null
  warnings: []
  answer: 'No tool has a level yet: no lane with a mask was run.'
  setup:
    suite: suite
    source: <folder>/suite.jsonl
    suite_hash: 4b80f8c1827d187ef2f298e3a200750a56e0bd0cc341d7fa8f86d158e2cce43e
    lanes: [loose]
    concurrency: 8
    limit: 1
    xray: false
    noise: false
    temperature: null
    own_sampling: false
    max_tokens: null
    thinking: null
    tools: []
    meta: {}
    model: tiny
    revision: abc
    vllm: 0.35.0
    xgrammar: 0.2.9
    flags: {tool-call-parser: hermes}
    gpus: [NVIDIA GeForce RTX 4090]
    strictui: <varies>
  tokens_per_second: <varies>
  lanes:
    loose:
      turns: 1
      tool_call_turns: 1
      valid_turns: 0
      schema_accuracy: 0.0
      schema_accuracy_interval: [0.0, 0.7934506882081973]
      k2vv_schema_accuracy: 0.0
      valid_once_decoded_turns: 0
      ask_user_turns: 0
      cut_in_thought_turns: 0
      thought_in_text_turns: 0
      task_accuracy: 0.0
      task_accuracy_interval: [0.0, 0.7934506882081973]
      valid_and_right: 0.0
      right: 0
      refused: 1
      silently_wrong: 0
      harmed_turns: null
      helped_turns: null
      unknown_turns: null
      changed_turns: null
      forced_values: null
      dropped_keys: null
      ungrounded_values: 0
      failures: {schema: 1, double_encoded: 1}
      requests: 1
      usage: {prompt_tokens: 100, completion_tokens: 15}
      latency_ms: {p50: <varies>, p95: <varies>}
      tokens_per_second: <varies>
      mask: {steps: 0, tokens: 0, total_ms: 0.0, compile_ms: 17.0, ms_per_token: null}
      cases: 1
      errors: 0
      k2vv_differs: []
      trigger_similarity: null
      against_first: null
      tools:
        set_thermostat:
          turns: 1
          tool_call_turns: 1
          valid_turns: 0
          schema_accuracy: 0.0
          schema_accuracy_interval: [0.0, 0.7934506882081973]
          k2vv_schema_accuracy: 0.0
          valid_once_decoded_turns: 0
          ask_user_turns: 0
          cut_in_thought_turns: 0
          thought_in_text_turns: 0
          task_accuracy: 0.0
          task_accuracy_interval: [0.0, 0.7934506882081973]
          valid_and_right: 0.0
          right: 0
          refused: 1
          silently_wrong: 0
          harmed_turns: null
          helped_turns: null
          unknown_turns: null
          changed_turns: null
          forced_values: null
          dropped_keys: null
          ungrounded_values: 0
          failures: {schema: 1, double_encoded: 1}
          requests: 1
          usage: {prompt_tokens: 100, completion_tokens: 15}
          latency_ms: {p50: <varies>, p95: <varies>}
          tokens_per_second: <varies>
          mask: {steps: 0, tokens: 0, total_ms: 0.0, compile_ms: 17.0, ms_per_token: null}
          recommendation: null
  unsatisfiable_cases: []
  unanswered: []
  trial_cases: 0
  noise: null
  advice:
    set_thermostat:
      level: null
      basis: null
      no_level: not_run
      reason: A level needs the strict or the typed lane.
      caveat: null
      lanes: {}
      typed_gives_up: []
      typed_gives_up_example: null
      recommendation: too_few
      distinct_clean_turns: 0
      cases:
        fixed: []
        changed: []
        noise: []
        forced: []
        lost_key: []
        invalid: []
        ungrounded: []
        clean: []
      fixes: []
      gaps: []
      mask_ms: null
      added_tokens: 0.0
      audited_as: null
      needs_agent_change: false
  effects: {}
  outcomes:
    loose:
      right: []
      refused: [1]
      silently_wrong: []
      unchecked: []
      no_call: []
      cut_in_thought: []
      error: []
