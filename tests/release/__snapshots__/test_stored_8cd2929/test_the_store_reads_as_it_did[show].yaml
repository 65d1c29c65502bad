status: 0
output:
- run: real
  state: done
  problem: null
  warnings: []
  answer: 'No tool has a level yet: strict harmed 2 of 3 turns.'
  setup:
    suite: suite
    source: suite.jsonl
    suite_hash: 4b80f8c1827d187ef2f298e3a200750a56e0bd0cc341d7fa8f86d158e2cce43e
    lanes: [loose, strict]
    concurrency: 8
    limit: 3
    xray: true
    noise: false
    temperature: null
    own_sampling: false
    max_tokens: null
    thinking: null
    tools: []
    meta: {}
    model: ibm-granite/granite-4.0-350m
    revision: bd8a1497065c0d6ba1ef19af6b0d2b14bacf71c2
    vllm: 0.32.0
    xgrammar: 0.2.8
    flags: {tool-call-parser: hermes, reasoning-parser: '', tool-strict-level: parameter, enable-auto-tool-choice: true, dtype: float32,
      kv-cache-dtype: auto, max-model-len: 4096, enforce-eager: true, tensor-parallel-size: 1, pipeline-parallel-size: 1,
      data-parallel-size: 1}
    gpus: []
    strictui: 0.1.0
  tokens_per_second: 7.873991387870645
  lanes:
    loose:
      turns: 3
      tool_call_turns: 3
      valid_turns: 1
      schema_accuracy: 0.3333333333333333
      schema_accuracy_interval: [0.06149194402093083, 0.7923404011921757]
      k2vv_schema_accuracy: 0.3333333333333333
      valid_once_decoded_turns: 1
      ask_user_turns: 0
      cut_in_thought_turns: 0
      thought_in_text_turns: 0
      task_accuracy: 0.6666666666666666
      task_accuracy_interval: [0.2076595988078243, 0.9385080559790693]
      valid_and_right: 0.3333333333333333
      right: 1
      refused: 2
      silently_wrong: 0
      harmed_turns: null
      helped_turns: null
      unknown_turns: null
      changed_turns: null
      forced_values: null
      dropped_keys: null
      ungrounded_values: 0
      failures: {schema: 1, double_encoded: 1}
      requests: 3
      usage: {prompt_tokens: 736, completion_tokens: 123}
      latency_ms: {p50: 11378.74609375, p95: 20499.40625}
      tokens_per_second: 3.129619151026947
      mask: {steps: 0, tokens: 0, total_ms: 0.0, compile_ms: 0.0, ms_per_token: null}
      cases: 3
      errors: 0
      k2vv_differs: []
      trigger_similarity: null
      against_first: null
      tools:
        get_pod_logs:
          turns: 1
          tool_call_turns: 1
          valid_turns: 0
          schema_accuracy: 0.0
          schema_accuracy_interval: [0.0, 0.7934506882081973]
          k2vv_schema_accuracy: 0.0
          valid_once_decoded_turns: 1
          ask_user_turns: 0
          cut_in_thought_turns: 0
          thought_in_text_turns: 0
          task_accuracy: 1.0
          task_accuracy_interval: [0.2065493117918027, 1.0]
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
          failures: {double_encoded: 1}
          requests: 1
          usage: {prompt_tokens: 271, completion_tokens: 66}
          latency_ms: {p50: 20499.40625, p95: 20499.40625}
          tokens_per_second: 3.2196054458894388
          mask: {steps: 0, tokens: 0, total_ms: 0.0, compile_ms: 0.0, ms_per_token: null}
          recommendation: null
        set_thermostat:
          turns: 2
          tool_call_turns: 2
          valid_turns: 1
          schema_accuracy: 0.5
          schema_accuracy_interval: [0.09453120463920084, 0.9054687953607992]
          k2vv_schema_accuracy: 0.5
          valid_once_decoded_turns: 0
          ask_user_turns: 0
          cut_in_thought_turns: 0
          thought_in_text_turns: 0
          task_accuracy: 0.5
          task_accuracy_interval: [0.09453120463920084, 0.9054687953607992]
          valid_and_right: 0.5
          right: 1
          refused: 1
          silently_wrong: 0
          harmed_turns: null
          helped_turns: null
          unknown_turns: null
          changed_turns: null
          forced_values: null
          dropped_keys: null
          ungrounded_values: 0
          failures: {schema: 1}
          requests: 2
          usage: {prompt_tokens: 465, completion_tokens: 57}
          latency_ms: {p50: 11378.74609375, p95: 11378.74609375}
          tokens_per_second: 3.0315116883270674
          mask: {steps: 0, tokens: 0, total_ms: 0.0, compile_ms: 0.0, ms_per_token: null}
          recommendation: null
    strict:
      turns: 3
      tool_call_turns: 3
      valid_turns: 3
      schema_accuracy: 1.0
      schema_accuracy_interval: [0.43850296436068026, 1.0]
      k2vv_schema_accuracy: 1.0
      valid_once_decoded_turns: 0
      ask_user_turns: 0
      cut_in_thought_turns: 0
      thought_in_text_turns: 0
      task_accuracy: 0.6666666666666666
      task_accuracy_interval: [0.2076595988078243, 0.9385080559790693]
      valid_and_right: 0.6666666666666666
      right: 2
      refused: 0
      silently_wrong: 1
      harmed_turns: 2
      helped_turns: 0
      unknown_turns: 0
      changed_turns: 2
      forced_values: 2
      dropped_keys: 1
      ungrounded_values: 1
      failures: {}
      requests: 3
      usage: {prompt_tokens: 736, completion_tokens: 101}
      latency_ms: {p50: 7937.60009765625, p95: 11387.666015625}
      tokens_per_second: 3.772115345600501
      mask: {steps: 101, tokens: 101, total_ms: 87.3413820118003, compile_ms: 47.24146799992468, ms_per_token: 0.8647661585326762}
      cases: 3
      errors: 0
      k2vv_differs: []
      trigger_similarity: 1.0
      against_first:
        shape: {pairs: 3, gained: 2, lost: 0, difference: 0.6666666666666666, p: 0.5}
        task: {pairs: 3, gained: 0, lost: 0, difference: 0.0, p: 1.0}
      tools:
        get_pod_logs:
          turns: 1
          tool_call_turns: 1
          valid_turns: 1
          schema_accuracy: 1.0
          schema_accuracy_interval: [0.2065493117918027, 1.0]
          k2vv_schema_accuracy: 1.0
          valid_once_decoded_turns: 0
          ask_user_turns: 0
          cut_in_thought_turns: 0
          thought_in_text_turns: 0
          task_accuracy: 1.0
          task_accuracy_interval: [0.2065493117918027, 1.0]
          valid_and_right: 1.0
          right: 1
          refused: 0
          silently_wrong: 0
          harmed_turns: 1
          helped_turns: 0
          unknown_turns: 0
          changed_turns: 1
          forced_values: 0
          dropped_keys: 1
          ungrounded_values: 0
          failures: {}
          requests: 1
          usage: {prompt_tokens: 271, completion_tokens: 45}
          latency_ms: {p50: 7937.60009765625, p95: 7937.60009765625}
          tokens_per_second: 5.669219845591268
          mask: {steps: 45, tokens: 45, total_ms: 34.80327600209421, compile_ms: 35.72566600007576, ms_per_token: 0.7734061333798713}
          recommendation: fix_schema
        set_thermostat:
          turns: 2
          tool_call_turns: 2
          valid_turns: 2
          schema_accuracy: 1.0
          schema_accuracy_interval: [0.3423802239546494, 1.0]
          k2vv_schema_accuracy: 1.0
          valid_once_decoded_turns: 0
          ask_user_turns: 0
          cut_in_thought_turns: 0
          thought_in_text_turns: 0
          task_accuracy: 0.5
          task_accuracy_interval: [0.09453120463920084, 0.9054687953607992]
          valid_and_right: 0.5
          right: 1
          refused: 0
          silently_wrong: 1
          harmed_turns: 1
          helped_turns: 0
          unknown_turns: 0
          changed_turns: 1
          forced_values: 2
          dropped_keys: 0
          ungrounded_values: 1
          failures: {}
          requests: 2
          usage: {prompt_tokens: 465, completion_tokens: 56}
          latency_ms: {p50: 11387.666015625, p95: 11387.666015625}
          tokens_per_second: 2.9727420025002678
          mask: {steps: 56, tokens: 56, total_ms: 52.5381060097061, compile_ms: 11.515801999848918, ms_per_token: 0.9381804644590375}
          recommendation: fix_schema
  unsatisfiable_cases: []
  unanswered: []
  trial_cases: 0
  noise: null
  advice:
    get_pod_logs:
      level: null
      basis: null
      no_level: not_run
      reason: Strict harmed 1 turn. Typed was not run. Add it to --lanes, or run a trial.
      caveat: null
      lanes:
        strict:
          harmed: [3]
          helped: []
          same: []
          unknown: []
          unknown_because: {}
          worst: {case: 3, text: namespace dropped (was "staging")}
          mask_ms: 34.80327600209421
          added_tokens: -21.0
      typed_gives_up: []
      typed_gives_up_example: null
      recommendation: fix_schema
      distinct_clean_turns: 0
      cases:
        fixed: []
        changed: [3]
        noise: []
        forced: []
        lost_key: [3]
        invalid: []
        ungrounded: []
        clean: []
      fixes: [require every key of the arguments]
      gaps: []
      mask_ms: 34.80327600209421
      added_tokens: -21.0
      audited_as: null
      needs_agent_change: false
    set_thermostat:
      level: null
      basis: null
      no_level: not_run
      reason: Strict harmed 1 turn. Typed was not run. Add it to --lanes, or run a trial.
      caveat: null
      lanes:
        strict:
          harmed: [1]
          helped: []
          same: [2]
          unknown: []
          unknown_because: {}
          worst: {case: 1, text: room "garage" → "office"}
          mask_ms: 26.26905300485305
          added_tokens: -0.5
      typed_gives_up: []
      typed_gives_up_example: null
      recommendation: fix_schema
      distinct_clean_turns: 1
      cases:
        fixed: []
        changed: [1]
        noise: []
        forced: [1]
        lost_key: []
        invalid: []
        ungrounded: [1]
        clean: [2]
      fixes: [move minimum and maximum of degrees out of the grammar]
      gaps: []
      mask_ms: 26.26905300485305
      added_tokens: -0.5
      audited_as: null
      needs_agent_change: false
  effects:
    strict:
      harmed: [1, 3]
      helped: []
      same: [2]
      unknown: []
      unknown_because: {}
      worst: {case: 1, text: room "garage" → "office"}
      mask_ms: 29.113794003933435
      added_tokens: -7.333333333333333
  outcomes:
    loose:
      right: [2]
      refused: [1, 3]
      silently_wrong: []
      unchecked: []
      no_call: []
      cut_in_thought: []
      error: []
    strict:
      right: [2, 3]
      refused: []
      silently_wrong: [1]
      unchecked: []
      no_call: []
      cut_in_thought: []
      error: []
