output:
- advice:
    get_pod_logs:
      audited_as: null
      basis: null
      caveat: null
      fixes: [require every key of the arguments]
      gaps: []
      lanes:
        strict:
          added_tokens: -21.0
          harmed: [3]
          helped: []
          mask_ms: 34.80327600209421
          same: []
          unknown: []
          unknown_because: {}
          worst: {case: 3, text: namespace dropped (was "staging")}
      level: guarded
      needs_agent_change: false
      no_level: null
      outcomes:
        loose:
          changed: []
          cut_in_thought: []
          declined: []
          declined_possible: []
          error: []
          no_call: []
          not_run: []
          refused: [3]
          right: []
          silently_wrong: []
          unchecked: []
          wrong_by_mask: []
          wrong_by_model: []
        strict:
          changed: []
          cut_in_thought: []
          declined: []
          declined_possible: []
          error: []
          no_call: []
          not_run: []
          refused: []
          right: [3]
          silently_wrong: []
          unchecked: []
          wrong_by_mask: []
          wrong_by_model: []
      reason: Strict changed or lost a call in 1 turn.
      trial_is_whole: null
      typed_gives_up: []
      untried_rules: []
    set_thermostat:
      audited_as: null
      basis: null
      caveat: null
      fixes: [make room nullable, move minimum and maximum of degrees out of the grammar]
      gaps: []
      lanes:
        strict:
          added_tokens: -0.5
          harmed: [1]
          helped: []
          mask_ms: 26.26905300485305
          same: [2]
          unknown: []
          unknown_because: {}
          worst: {case: 1, text: room "garage" → "office"}
      level: guarded
      needs_agent_change: true
      no_level: null
      outcomes:
        loose:
          changed: []
          cut_in_thought: []
          declined: []
          declined_possible: []
          error: []
          no_call: []
          not_run: []
          refused: [1]
          right: [2]
          silently_wrong: []
          unchecked: []
          wrong_by_mask: []
          wrong_by_model: []
        strict:
          changed: []
          cut_in_thought: []
          declined: []
          declined_possible: []
          error: []
          no_call: []
          not_run: []
          refused: []
          right: [2]
          silently_wrong: [1]
          unchecked: []
          wrong_by_mask: [1]
          wrong_by_model: []
      reason: Strict changed or lost a call in 1 turn.
      trial_is_whole: null
      typed_gives_up: []
      untried_rules: [additionalProperties of the arguments, minimum of degrees]
  answer: Deploy guarded for 2 tools. Guarded was not run, and strict for every tool gets 2 right and 1 silently wrong.
  effects:
    strict:
      added_tokens: -7.333333333333333
      harmed: [1, 3]
      helped: []
      mask_ms: 29.113794003933435
      same: [2]
      unknown: []
      unknown_because: {}
      worst: {case: 1, text: room "garage" → "office"}
  lanes:
    loose:
      against_first: null
      ask_user_turns: 0
      cases: 3
      changed_turns: null
      cut_in_thought_turns: 0
      declined: 0
      declined_possible: 0
      dropped_keys: null
      errors: 0
      failures: {double_encoded: 1, schema: 1}
      forced_values: null
      harmed_turns: null
      helped_turns: null
      k2vv_differs: []
      k2vv_schema_accuracy: 0.3333333333333333
      latency_ms: {p50: 11378.74609375, p95: 20499.40625}
      mask: {compile_ms: 0.0, ms_per_token: null, steps: 0, tokens: 0, total_ms: 0.0}
      refused: 2
      requests: 3
      right: 1
      schema_accuracy: 0.3333333333333333
      schema_accuracy_interval: [0.06149194402093083, 0.7923404011921757]
      silently_wrong: 0
      task_accuracy: 0.6666666666666666
      task_accuracy_interval: [0.2076595988078243, 0.9385080559790693]
      thought_in_text_turns: 0
      tokens_per_second: 3.129619151026947
      tool_call_turns: 3
      tools:
        get_pod_logs:
          ask_user_turns: 0
          changed_turns: null
          cut_in_thought_turns: 0
          declined: 0
          declined_possible: 0
          dropped_keys: null
          failures: {double_encoded: 1}
          forced_values: null
          harmed_turns: null
          helped_turns: null
          k2vv_schema_accuracy: 0.0
          latency_ms: {p50: 20499.40625, p95: 20499.40625}
          mask: {compile_ms: 0.0, ms_per_token: null, steps: 0, tokens: 0, total_ms: 0.0}
          refused: 1
          requests: 1
          right: 0
          schema_accuracy: 0.0
          schema_accuracy_interval: [0.0, 0.7934506882081973]
          silently_wrong: 0
          task_accuracy: 1.0
          task_accuracy_interval: [0.2065493117918027, 1.0]
          thought_in_text_turns: 0
          tokens_per_second: 3.2196054458894388
          tool_call_turns: 1
          turns: 1
          ungrounded_values: 0
          unknown_turns: null
          usage: {completion_tokens: 66, prompt_tokens: 271}
          valid_and_right: 0.0
          valid_once_decoded_turns: 1
          valid_turns: 0
        set_thermostat:
          ask_user_turns: 0
          changed_turns: null
          cut_in_thought_turns: 0
          declined: 0
          declined_possible: 0
          dropped_keys: null
          failures: {schema: 1}
          forced_values: null
          harmed_turns: null
          helped_turns: null
          k2vv_schema_accuracy: 0.5
          latency_ms: {p50: 11378.74609375, p95: 11378.74609375}
          mask: {compile_ms: 0.0, ms_per_token: null, steps: 0, tokens: 0, total_ms: 0.0}
          refused: 1
          requests: 2
          right: 1
          schema_accuracy: 0.5
          schema_accuracy_interval: [0.09453120463920084, 0.9054687953607992]
          silently_wrong: 0
          task_accuracy: 0.5
          task_accuracy_interval: [0.09453120463920084, 0.9054687953607992]
          thought_in_text_turns: 0
          tokens_per_second: 3.0315116883270674
          tool_call_turns: 2
          turns: 2
          ungrounded_values: 0
          unknown_turns: null
          usage: {completion_tokens: 57, prompt_tokens: 465}
          valid_and_right: 0.5
          valid_once_decoded_turns: 0
          valid_turns: 1
      trigger_similarity: null
      turns: 3
      ungrounded_values: 0
      unknown_turns: null
      usage: {completion_tokens: 123, prompt_tokens: 736}
      valid_and_right: 0.3333333333333333
      valid_once_decoded_turns: 1
      valid_turns: 1
    strict:
      against_first:
        shape: {difference: 0.6666666666666666, gained: 2, lost: 0, p: 0.5, pairs: 3}
        task: {difference: 0.0, gained: 0, lost: 0, p: 1.0, pairs: 3}
      ask_user_turns: 0
      cases: 3
      changed_turns: 2
      cut_in_thought_turns: 0
      declined: 0
      declined_possible: 0
      dropped_keys: 1
      errors: 0
      failures: {}
      forced_values: 2
      harmed_turns: 2
      helped_turns: 0
      k2vv_differs: []
      k2vv_schema_accuracy: 1.0
      latency_ms: {p50: 7937.60009765625, p95: 11387.666015625}
      mask: {compile_ms: 47.24146799992468, ms_per_token: 0.8647661585326762, steps: 101, tokens: 101, total_ms: 87.3413820118003}
      refused: 0
      requests: 3
      right: 2
      schema_accuracy: 1.0
      schema_accuracy_interval: [0.43850296436068026, 1.0]
      silently_wrong: 1
      task_accuracy: 0.6666666666666666
      task_accuracy_interval: [0.2076595988078243, 0.9385080559790693]
      thought_in_text_turns: 0
      tokens_per_second: 3.772115345600501
      tool_call_turns: 3
      tools:
        get_pod_logs:
          ask_user_turns: 0
          changed_turns: 1
          cut_in_thought_turns: 0
          declined: 0
          declined_possible: 0
          dropped_keys: 1
          failures: {}
          forced_values: 0
          harmed_turns: 1
          helped_turns: 0
          k2vv_schema_accuracy: 1.0
          latency_ms: {p50: 7937.60009765625, p95: 7937.60009765625}
          mask: {compile_ms: 35.72566600007576, ms_per_token: 0.7734061333798713, steps: 45, tokens: 45, total_ms: 34.80327600209421}
          refused: 0
          requests: 1
          right: 1
          schema_accuracy: 1.0
          schema_accuracy_interval: [0.2065493117918027, 1.0]
          silently_wrong: 0
          task_accuracy: 1.0
          task_accuracy_interval: [0.2065493117918027, 1.0]
          thought_in_text_turns: 0
          tokens_per_second: 5.669219845591268
          tool_call_turns: 1
          turns: 1
          ungrounded_values: 0
          unknown_turns: 0
          usage: {completion_tokens: 45, prompt_tokens: 271}
          valid_and_right: 1.0
          valid_once_decoded_turns: 0
          valid_turns: 1
        set_thermostat:
          ask_user_turns: 0
          changed_turns: 1
          cut_in_thought_turns: 0
          declined: 0
          declined_possible: 0
          dropped_keys: 0
          failures: {}
          forced_values: 2
          harmed_turns: 1
          helped_turns: 0
          k2vv_schema_accuracy: 1.0
          latency_ms: {p50: 11387.666015625, p95: 11387.666015625}
          mask: {compile_ms: 11.515801999848918, ms_per_token: 0.9381804644590375, steps: 56, tokens: 56, total_ms: 52.5381060097061}
          refused: 0
          requests: 2
          right: 1
          schema_accuracy: 1.0
          schema_accuracy_interval: [0.3423802239546494, 1.0]
          silently_wrong: 1
          task_accuracy: 0.5
          task_accuracy_interval: [0.09453120463920084, 0.9054687953607992]
          thought_in_text_turns: 0
          tokens_per_second: 2.9727420025002678
          tool_call_turns: 2
          turns: 2
          ungrounded_values: 1
          unknown_turns: 0
          usage: {completion_tokens: 56, prompt_tokens: 465}
          valid_and_right: 0.5
          valid_once_decoded_turns: 0
          valid_turns: 2
      trigger_similarity: 1.0
      turns: 3
      ungrounded_values: 1
      unknown_turns: 0
      usage: {completion_tokens: 101, prompt_tokens: 736}
      valid_and_right: 0.6666666666666666
      valid_once_decoded_turns: 0
      valid_turns: 3
  noise: null
  outcomes:
    loose:
      changed: []
      cut_in_thought: []
      declined: []
      declined_possible: []
      error: []
      no_call: []
      not_run: []
      refused: [1, 3]
      right: [2]
      silently_wrong: []
      unchecked: []
      wrong_by_mask: []
      wrong_by_model: []
    strict:
      changed: []
      cut_in_thought: []
      declined: []
      declined_possible: []
      error: []
      no_call: []
      not_run: []
      refused: []
      right: [2, 3]
      silently_wrong: [1]
      unchecked: []
      wrong_by_mask: [1]
      wrong_by_model: []
  policy_outcomes:
    changed: []
    cut_in_thought: []
    declined: []
    declined_possible: []
    error: []
    no_call: []
    not_run: [1, 2, 3]
    refused: []
    right: []
    silently_wrong: []
    unchecked: []
    wrong_by_mask: []
    wrong_by_model: []
  problem: null
  run: real
  setup:
    concurrency: 8
    flags: {data-parallel-size: 1, dtype: float32, enable-auto-tool-choice: true, enforce-eager: true, kv-cache-dtype: auto,
      max-model-len: 4096, pipeline-parallel-size: 1, reasoning-parser: '', tensor-parallel-size: 1, tool-call-parser: hermes,
      tool-strict-level: parameter}
    gpus: []
    lanes: [loose, strict]
    limit: 3
    max_tokens: null
    meta: {}
    model: ibm-granite/granite-4.0-350m
    noise: false
    own_sampling: false
    revision: bd8a1497065c0d6ba1ef19af6b0d2b14bacf71c2
    source: suite.jsonl
    strictui: 0.1.0
    suite: suite
    suite_hash: 4b80f8c1827d187ef2f298e3a200750a56e0bd0cc341d7fa8f86d158e2cce43e
    temperature: null
    thinking: null
    tools: []
    vllm: 0.32.0
    xgrammar: 0.2.8
    xray: true
  state: done
  tokens_per_second: 7.873991387870645
  trial_cases: 0
  unanswered: []
  unsatisfiable_cases: []
  warnings: []
status: 0
