output:
- advice:
    home__set_thermostat:
      audited_as: null
      basis: null
      caveat: null
      fixes: []
      gaps: []
      lanes:
        strict:
          added_tokens: null
          harmed: []
          helped: []
          mask_ms: 4.5
          same: []
          unknown: [1]
          unknown_because: {no_baseline: 1}
          worst: null
      level: guarded
      needs_agent_change: false
      no_level: null
      outcomes:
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
          silently_wrong: []
          unchecked: [1]
          wrong_by_mask: []
          wrong_by_model: []
      reason: Guarded was not run, so strict has not earned its place. Add it to --lanes, or run a trial.
      trial_is_whole: null
      typed_gives_up: []
      untried_rules: [additionalProperties of the arguments, enum of room, minimum of degrees, maximum of degrees]
    note:
      audited_as: null
      basis: null
      caveat: null
      fixes: []
      gaps: []
      lanes: {}
      level: null
      needs_agent_change: false
      no_level: never_called
      outcomes: {}
      reason: It was offered, and never called. Run a trial.
      trial_is_whole: null
      typed_gives_up: []
      untried_rules: [additionalProperties of the arguments]
    set_thermostat:
      audited_as: null
      basis: null
      caveat: null
      fixes: [make room nullable, move minimum and maximum of degrees out of the grammar]
      gaps: []
      lanes:
        strict:
          added_tokens: null
          harmed: [3]
          helped: []
          mask_ms: 4.5
          same: []
          unknown: [2]
          unknown_because: {no_baseline: 1}
          worst: {case: 3, text: 'room: the model wanted "gar…" (99.0%)'}
      level: guarded
      needs_agent_change: true
      no_level: null
      outcomes:
        strict:
          changed: [3]
          cut_in_thought: []
          declined: []
          declined_possible: []
          error: []
          no_call: []
          not_run: []
          refused: []
          right: []
          silently_wrong: []
          unchecked: [2, 3]
          wrong_by_mask: []
          wrong_by_model: []
      reason: Strict changed or lost a call in 1 turn.
      trial_is_whole: null
      typed_gives_up: []
      untried_rules: [additionalProperties of the arguments, enum of room, minimum of degrees, maximum of degrees]
  answer: Deploy guarded for 2 tools, leaving 1 with no level. Guarded was not run, and strict for every tool gets 3 valid,
    1 of them changed.
  effects:
    strict:
      added_tokens: null
      harmed: [3]
      helped: []
      mask_ms: 4.5
      same: []
      unknown: [1, 2]
      unknown_because: {no_baseline: 2}
      worst: {case: 3, text: 'room: the model wanted "gar…" (99.0%)'}
  lanes:
    strict:
      against_first: null
      ask_user_turns: 0
      cases: 3
      changed_turns: null
      cut_in_thought_turns: 0
      declined: 0
      declined_possible: null
      dropped_keys: 0
      errors: 0
      failures: {}
      forced_values: 2
      harmed_turns: null
      helped_turns: null
      k2vv_differs: []
      k2vv_schema_accuracy: 1.0
      latency_ms: {p50: <varies>, p95: <varies>}
      mask: {compile_ms: 51.0, ms_per_token: 0.375, steps: 36, tokens: 36, total_ms: 13.5}
      refused: 0
      requests: 3
      right: null
      schema_accuracy: 1.0
      schema_accuracy_interval: [0.43850296436068026, 1.0]
      silently_wrong: null
      task_accuracy: null
      task_accuracy_interval: null
      thought_in_text_turns: 0
      tokens_per_second: <varies>
      tool_call_turns: 3
      tools:
        home__set_thermostat:
          ask_user_turns: 0
          changed_turns: null
          cut_in_thought_turns: 0
          declined: 0
          declined_possible: null
          dropped_keys: null
          failures: {}
          forced_values: null
          harmed_turns: null
          helped_turns: null
          k2vv_schema_accuracy: 1.0
          latency_ms: {p50: <varies>, p95: <varies>}
          mask: {compile_ms: 17.0, ms_per_token: 0.34615384615384615, steps: 13, tokens: 13, total_ms: 4.5}
          refused: 0
          requests: 1
          right: null
          schema_accuracy: 1.0
          schema_accuracy_interval: [0.2065493117918027, 1.0]
          silently_wrong: null
          task_accuracy: null
          task_accuracy_interval: null
          thought_in_text_turns: 0
          tokens_per_second: <varies>
          tool_call_turns: 1
          turns: 1
          ungrounded_values: 1
          unknown_turns: null
          usage: {completion_tokens: 13, prompt_tokens: 100}
          valid_and_right: null
          valid_once_decoded_turns: 0
          valid_turns: 1
        set_thermostat:
          ask_user_turns: 0
          changed_turns: null
          cut_in_thought_turns: 0
          declined: 0
          declined_possible: null
          dropped_keys: 0
          failures: {}
          forced_values: 2
          harmed_turns: null
          helped_turns: null
          k2vv_schema_accuracy: 1.0
          latency_ms: {p50: <varies>, p95: <varies>}
          mask: {compile_ms: 34.0, ms_per_token: 0.391304347826087, steps: 23, tokens: 23, total_ms: 9.0}
          refused: 0
          requests: 2
          right: null
          schema_accuracy: 1.0
          schema_accuracy_interval: [0.3423802239546494, 1.0]
          silently_wrong: null
          task_accuracy: null
          task_accuracy_interval: null
          thought_in_text_turns: 0
          tokens_per_second: <varies>
          tool_call_turns: 2
          turns: 2
          ungrounded_values: 3
          unknown_turns: null
          usage: {completion_tokens: 23, prompt_tokens: 200}
          valid_and_right: null
          valid_once_decoded_turns: 0
          valid_turns: 2
      trigger_similarity: null
      turns: 3
      ungrounded_values: 4
      unknown_turns: null
      usage: {completion_tokens: 36, prompt_tokens: 300}
      valid_and_right: null
      valid_once_decoded_turns: 0
      valid_turns: 3
  noise: null
  outcomes:
    strict:
      changed: [3]
      cut_in_thought: []
      declined: []
      declined_possible: []
      error: []
      no_call: []
      not_run: []
      refused: []
      right: []
      silently_wrong: []
      unchecked: [1, 2, 3]
      wrong_by_mask: []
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
  run: traffic-1
  setup:
    concurrency: 1
    flags: {tool-call-parser: hermes}
    gpus: [NVIDIA GeForce RTX 4090]
    lanes: [strict]
    limit: null
    max_tokens: null
    meta: {}
    model: tiny
    noise: false
    own_sampling: false
    revision: abc
    source: <folder>/traffic.jsonl
    strictui: <varies>
    suite: traffic
    suite_hash: 69e2e0eadba300a8ed69470ba13d83eb2f05b0c90b3b6dfdabbfb32158603fa3
    temperature: null
    thinking: null
    tools: []
    vllm: 0.35.0
    xgrammar: 0.2.9
    xray: true
  state: done
  tokens_per_second: <varies>
  trial_cases: 0
  unanswered: []
  unsatisfiable_cases: []
  warnings: []
status: 0
