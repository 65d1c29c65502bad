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
          added_tokens: -2.5
          harmed: [1]
          helped: []
          mask_ms: 4.5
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
  answer: Deploy guarded for 1 tool. Guarded was not run, and strict for every tool gets 1 right and 1 silently wrong.
  effects:
    strict:
      added_tokens: -2.5
      harmed: [1]
      helped: []
      mask_ms: 4.5
      same: [2]
      unknown: []
      unknown_because: {}
      worst: {case: 1, text: room "garage" → "office"}
  lanes:
    loose:
      against_first: null
      ask_user_turns: 0
      cases: 2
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
      k2vv_schema_accuracy: 0.5
      latency_ms: {p50: 3.720550060272217, p95: 3.720550060272217}
      mask: {compile_ms: 34.0, ms_per_token: null, steps: 0, tokens: 0, total_ms: 0.0}
      refused: 1
      requests: 2
      right: 1
      schema_accuracy: 0.5
      schema_accuracy_interval: [0.09453120463920084, 0.9054687953607992]
      silently_wrong: 0
      task_accuracy: 0.5
      task_accuracy_interval: [0.09453120463920084, 0.9054687953607992]
      thought_in_text_turns: 0
      tokens_per_second: 4178.796985841182
      tool_call_turns: 2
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
          k2vv_schema_accuracy: 0.5
          latency_ms: {p50: 3.720550060272217, p95: 3.720550060272217}
          mask: {compile_ms: 34.0, ms_per_token: null, steps: 0, tokens: 0, total_ms: 0.0}
          refused: 1
          requests: 2
          right: 1
          schema_accuracy: 0.5
          schema_accuracy_interval: [0.09453120463920084, 0.9054687953607992]
          silently_wrong: 0
          task_accuracy: 0.5
          task_accuracy_interval: [0.09453120463920084, 0.9054687953607992]
          thought_in_text_turns: 0
          tokens_per_second: 4178.796985841182
          tool_call_turns: 2
          turns: 2
          ungrounded_values: 0
          unknown_turns: null
          usage: {completion_tokens: 25, prompt_tokens: 200}
          valid_and_right: 0.5
          valid_once_decoded_turns: 0
          valid_turns: 1
      trigger_similarity: null
      turns: 2
      ungrounded_values: 0
      unknown_turns: null
      usage: {completion_tokens: 25, prompt_tokens: 200}
      valid_and_right: 0.5
      valid_once_decoded_turns: 0
      valid_turns: 1
    strict:
      against_first:
        shape: {difference: 0.5, gained: 1, lost: 0, p: 1.0, pairs: 2}
        task: {difference: 0.0, gained: 0, lost: 0, p: 1.0, pairs: 2}
      ask_user_turns: 0
      cases: 2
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
      latency_ms: {p50: 4.083740234375, p95: 4.083740234375}
      mask: {compile_ms: 34.0, ms_per_token: 0.45, steps: 20, tokens: 20, total_ms: 9.0}
      refused: 0
      requests: 2
      right: 1
      schema_accuracy: 1.0
      schema_accuracy_interval: [0.3423802239546494, 1.0]
      silently_wrong: 1
      task_accuracy: 0.5
      task_accuracy_interval: [0.09453120463920084, 0.9054687953607992]
      thought_in_text_turns: 0
      tokens_per_second: 3040.6790386655503
      tool_call_turns: 2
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
          latency_ms: {p50: 4.083740234375, p95: 4.083740234375}
          mask: {compile_ms: 34.0, ms_per_token: 0.45, steps: 20, tokens: 20, total_ms: 9.0}
          refused: 0
          requests: 2
          right: 1
          schema_accuracy: 1.0
          schema_accuracy_interval: [0.3423802239546494, 1.0]
          silently_wrong: 1
          task_accuracy: 0.5
          task_accuracy_interval: [0.09453120463920084, 0.9054687953607992]
          thought_in_text_turns: 0
          tokens_per_second: 3040.6790386655503
          tool_call_turns: 2
          turns: 2
          ungrounded_values: 1
          unknown_turns: 0
          usage: {completion_tokens: 20, prompt_tokens: 200}
          valid_and_right: 0.5
          valid_once_decoded_turns: 0
          valid_turns: 2
      trigger_similarity: 1.0
      turns: 2
      ungrounded_values: 1
      unknown_turns: 0
      usage: {completion_tokens: 20, prompt_tokens: 200}
      valid_and_right: 0.5
      valid_once_decoded_turns: 0
      valid_turns: 2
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
  policy_outcomes:
    changed: []
    cut_in_thought: []
    declined: []
    declined_possible: []
    error: []
    no_call: []
    not_run: [1, 2]
    refused: []
    right: []
    silently_wrong: []
    unchecked: []
    wrong_by_mask: []
    wrong_by_model: []
  problem: null
  run: half
  setup:
    concurrency: 1
    flags: {tool-call-parser: hermes}
    gpus: [NVIDIA GeForce RTX 4090]
    lanes: [loose, strict]
    limit: 3
    max_tokens: null
    meta: {retry_tokens: 500}
    model: tiny
    noise: false
    own_sampling: false
    revision: abc
    source: suite.jsonl
    strictui: 0.1.0
    suite: suite
    suite_hash: 4b80f8c1827d187ef2f298e3a200750a56e0bd0cc341d7fa8f86d158e2cce43e
    temperature: null
    thinking: null
    tools: []
    vllm: 0.35.0
    xgrammar: 0.2.9
    xray: false
  state: unfinished
  tokens_per_second: 2315.8464624693825
  trial_cases: 0
  unanswered: []
  unsatisfiable_cases: []
  warnings: ['Only 2 of its 3 cases have been run, so the answer may change.']
status: 0
