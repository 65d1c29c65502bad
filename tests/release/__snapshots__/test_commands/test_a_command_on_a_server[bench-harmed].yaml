output:
- advice:
    set_thermostat:
      audited_as: null
      basis: null
      caveat: null
      fixes: [make room nullable, move minimum and maximum of degrees out of the grammar]
      gaps: []
      lanes:
        strict:
          added_tokens: -5.0
          harmed: [1]
          helped: []
          mask_ms: 4.5
          same: []
          unknown: []
          unknown_because: {}
          worst: {case: 1, text: room "garage" → "office"}
        typed:
          added_tokens: -5.0
          harmed: []
          helped: []
          mask_ms: 4.5
          same: [1]
          unknown: []
          unknown_because: {}
          worst: null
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
          right: []
          silently_wrong: [1]
          unchecked: []
          wrong_by_mask: [1]
          wrong_by_model: []
        typed:
          changed: []
          cut_in_thought: []
          declined: []
          declined_possible: []
          error: []
          no_call: []
          not_run: []
          refused: [1]
          right: []
          silently_wrong: []
          unchecked: []
          wrong_by_mask: []
          wrong_by_model: []
      reason: Strict changed or lost a call in 1 turn.
      trial_is_whole: null
      typed_gives_up: []
      untried_rules: [additionalProperties of the arguments, minimum of degrees]
  answer: Deploy guarded for 1 tool. Guarded was not run, and strict for every tool gets 0 right and 1 silently wrong.
  effects:
    strict:
      added_tokens: -5.0
      harmed: [1]
      helped: []
      mask_ms: 4.5
      same: []
      unknown: []
      unknown_because: {}
      worst: {case: 1, text: room "garage" → "office"}
    typed:
      added_tokens: -5.0
      harmed: []
      helped: []
      mask_ms: 4.5
      same: [1]
      unknown: []
      unknown_because: {}
      worst: null
  lanes:
    loose:
      against_first: null
      ask_user_turns: 0
      cases: 1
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
      k2vv_schema_accuracy: 0.0
      latency_ms: {p50: <varies>, p95: <varies>}
      mask: {compile_ms: 17.0, ms_per_token: null, steps: 0, tokens: 0, total_ms: 0.0}
      refused: 1
      requests: 1
      right: 0
      schema_accuracy: 0.0
      schema_accuracy_interval: [0.0, 0.7934506882081973]
      silently_wrong: 0
      task_accuracy: 0.0
      task_accuracy_interval: [0.0, 0.7934506882081973]
      thought_in_text_turns: 0
      tokens_per_second: <varies>
      tool_call_turns: 1
      tools:
        set_thermostat:
          ask_user_turns: 0
          changed_turns: null
          cut_in_thought_turns: 0
          declined: 0
          declined_possible: 0
          dropped_keys: null
          failures: {double_encoded: 1, schema: 1}
          forced_values: null
          harmed_turns: null
          helped_turns: null
          k2vv_schema_accuracy: 0.0
          latency_ms: {p50: <varies>, p95: <varies>}
          mask: {compile_ms: 17.0, ms_per_token: null, steps: 0, tokens: 0, total_ms: 0.0}
          refused: 1
          requests: 1
          right: 0
          schema_accuracy: 0.0
          schema_accuracy_interval: [0.0, 0.7934506882081973]
          silently_wrong: 0
          task_accuracy: 0.0
          task_accuracy_interval: [0.0, 0.7934506882081973]
          thought_in_text_turns: 0
          tokens_per_second: <varies>
          tool_call_turns: 1
          turns: 1
          ungrounded_values: 0
          unknown_turns: null
          usage: {completion_tokens: 15, prompt_tokens: 100}
          valid_and_right: 0.0
          valid_once_decoded_turns: 0
          valid_turns: 0
      trigger_similarity: null
      turns: 1
      ungrounded_values: 0
      unknown_turns: null
      usage: {completion_tokens: 15, prompt_tokens: 100}
      valid_and_right: 0.0
      valid_once_decoded_turns: 0
      valid_turns: 0
    strict:
      against_first:
        shape: {difference: 1.0, gained: 1, lost: 0, p: 1.0, pairs: 1}
        task: {difference: 0.0, gained: 0, lost: 0, p: 1.0, pairs: 1}
      ask_user_turns: 0
      cases: 1
      changed_turns: 1
      cut_in_thought_turns: 0
      declined: 0
      declined_possible: 0
      dropped_keys: null
      errors: 0
      failures: {}
      forced_values: null
      harmed_turns: 1
      helped_turns: 0
      k2vv_differs: []
      k2vv_schema_accuracy: 1.0
      latency_ms: {p50: <varies>, p95: <varies>}
      mask: {compile_ms: 17.0, ms_per_token: 0.45, steps: 10, tokens: 10, total_ms: 4.5}
      refused: 0
      requests: 1
      right: 0
      schema_accuracy: 1.0
      schema_accuracy_interval: [0.2065493117918027, 1.0]
      silently_wrong: 1
      task_accuracy: 0.0
      task_accuracy_interval: [0.0, 0.7934506882081973]
      thought_in_text_turns: 0
      tokens_per_second: <varies>
      tool_call_turns: 1
      tools:
        set_thermostat:
          ask_user_turns: 0
          changed_turns: 1
          cut_in_thought_turns: 0
          declined: 0
          declined_possible: 0
          dropped_keys: null
          failures: {}
          forced_values: null
          harmed_turns: 1
          helped_turns: 0
          k2vv_schema_accuracy: 1.0
          latency_ms: {p50: <varies>, p95: <varies>}
          mask: {compile_ms: 17.0, ms_per_token: 0.45, steps: 10, tokens: 10, total_ms: 4.5}
          refused: 0
          requests: 1
          right: 0
          schema_accuracy: 1.0
          schema_accuracy_interval: [0.2065493117918027, 1.0]
          silently_wrong: 1
          task_accuracy: 0.0
          task_accuracy_interval: [0.0, 0.7934506882081973]
          thought_in_text_turns: 0
          tokens_per_second: <varies>
          tool_call_turns: 1
          turns: 1
          ungrounded_values: 2
          unknown_turns: 0
          usage: {completion_tokens: 10, prompt_tokens: 100}
          valid_and_right: 0.0
          valid_once_decoded_turns: 0
          valid_turns: 1
      trigger_similarity: 1.0
      turns: 1
      ungrounded_values: 2
      unknown_turns: 0
      usage: {completion_tokens: 10, prompt_tokens: 100}
      valid_and_right: 0.0
      valid_once_decoded_turns: 0
      valid_turns: 1
    typed:
      against_first:
        shape: {difference: 0.0, gained: 0, lost: 0, p: 1.0, pairs: 1}
        task: {difference: 0.0, gained: 0, lost: 0, p: 1.0, pairs: 1}
      ask_user_turns: 0
      cases: 1
      changed_turns: 0
      cut_in_thought_turns: 0
      declined: 0
      declined_possible: 0
      dropped_keys: null
      errors: 0
      failures: {schema: 1}
      forced_values: null
      harmed_turns: 0
      helped_turns: 0
      k2vv_differs: []
      k2vv_schema_accuracy: 0.0
      latency_ms: {p50: <varies>, p95: <varies>}
      mask: {compile_ms: 17.0, ms_per_token: 0.45, steps: 10, tokens: 10, total_ms: 4.5}
      refused: 1
      requests: 1
      right: 0
      schema_accuracy: 0.0
      schema_accuracy_interval: [0.0, 0.7934506882081973]
      silently_wrong: 0
      task_accuracy: 0.0
      task_accuracy_interval: [0.0, 0.7934506882081973]
      thought_in_text_turns: 0
      tokens_per_second: <varies>
      tool_call_turns: 1
      tools:
        set_thermostat:
          ask_user_turns: 0
          changed_turns: 0
          cut_in_thought_turns: 0
          declined: 0
          declined_possible: 0
          dropped_keys: null
          failures: {schema: 1}
          forced_values: null
          harmed_turns: 0
          helped_turns: 0
          k2vv_schema_accuracy: 0.0
          latency_ms: {p50: <varies>, p95: <varies>}
          mask: {compile_ms: 17.0, ms_per_token: 0.45, steps: 10, tokens: 10, total_ms: 4.5}
          refused: 1
          requests: 1
          right: 0
          schema_accuracy: 0.0
          schema_accuracy_interval: [0.0, 0.7934506882081973]
          silently_wrong: 0
          task_accuracy: 0.0
          task_accuracy_interval: [0.0, 0.7934506882081973]
          thought_in_text_turns: 0
          tokens_per_second: <varies>
          tool_call_turns: 1
          turns: 1
          ungrounded_values: 0
          unknown_turns: 0
          usage: {completion_tokens: 10, prompt_tokens: 100}
          valid_and_right: 0.0
          valid_once_decoded_turns: 0
          valid_turns: 0
      trigger_similarity: 1.0
      turns: 1
      ungrounded_values: 0
      unknown_turns: 0
      usage: {completion_tokens: 10, prompt_tokens: 100}
      valid_and_right: 0.0
      valid_once_decoded_turns: 0
      valid_turns: 0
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
      refused: [1]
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
      right: []
      silently_wrong: [1]
      unchecked: []
      wrong_by_mask: [1]
      wrong_by_model: []
    typed:
      changed: []
      cut_in_thought: []
      declined: []
      declined_possible: []
      error: []
      no_call: []
      not_run: []
      refused: [1]
      right: []
      silently_wrong: []
      unchecked: []
      wrong_by_mask: []
      wrong_by_model: []
  policy_outcomes:
    changed: []
    cut_in_thought: []
    declined: []
    declined_possible: []
    error: []
    no_call: []
    not_run: [1]
    refused: []
    right: []
    silently_wrong: []
    unchecked: []
    wrong_by_mask: []
    wrong_by_model: []
  problem: null
  run: suite-1
  setup:
    concurrency: 8
    flags: {tool-call-parser: hermes}
    gpus: [NVIDIA GeForce RTX 4090]
    lanes: [loose, typed, strict]
    limit: 1
    max_tokens: null
    meta: {}
    model: tiny
    noise: false
    own_sampling: false
    revision: abc
    source: <folder>/suite.jsonl
    strictui: <varies>
    suite: suite
    suite_hash: 4b80f8c1827d187ef2f298e3a200750a56e0bd0cc341d7fa8f86d158e2cce43e
    temperature: null
    thinking: null
    tools: []
    vllm: 0.35.0
    xgrammar: 0.2.9
    xray: false
  state: done
  tokens_per_second: <varies>
  trial_cases: 0
  unanswered: []
  unsatisfiable_cases: []
  warnings: []
status: 1
