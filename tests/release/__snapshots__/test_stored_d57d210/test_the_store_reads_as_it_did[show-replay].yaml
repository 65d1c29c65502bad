output:
- advice:
    home__set_thermostat:
      audited_as: null
      basis: null
      caveat: null
      fixes: [move minimum and maximum of degrees out of the grammar]
      gaps: []
      lanes:
        strict:
          added_tokens: 0.0
          harmed: [1]
          helped: []
          mask_ms: 4.5
          same: []
          unknown: []
          unknown_because: {}
          worst: {case: 1, text: degrees 35 → 25}
        typed:
          added_tokens: 0.0
          harmed: []
          helped: []
          mask_ms: 4.5
          same: [1]
          unknown: []
          unknown_because: {}
          worst: null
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
          refused: [1]
          right: []
          silently_wrong: []
          unchecked: []
          wrong_by_mask: []
          wrong_by_model: []
        strict:
          changed: [1]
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
      untried_rules: [additionalProperties of the arguments, enum of room, minimum of degrees]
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
          added_tokens: -2.5
          harmed: [2, 3]
          helped: []
          mask_ms: 4.5
          same: []
          unknown: []
          unknown_because: {}
          worst: {case: 2, text: degrees 35 → 25}
        typed:
          added_tokens: -2.5
          harmed: []
          helped: []
          mask_ms: 4.5
          same: [2, 3]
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
          refused: [2, 3]
          right: []
          silently_wrong: []
          unchecked: []
          wrong_by_mask: []
          wrong_by_model: []
        strict:
          changed: [2, 3]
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
        typed:
          changed: []
          cut_in_thought: []
          declined: []
          declined_possible: []
          error: []
          no_call: []
          not_run: []
          refused: [2, 3]
          right: []
          silently_wrong: []
          unchecked: []
          wrong_by_mask: []
          wrong_by_model: []
      reason: Strict changed or lost a call in 2 turns.
      trial_is_whole: null
      typed_gives_up: []
      untried_rules: [additionalProperties of the arguments, minimum of degrees]
  answer: Deploy guarded for 2 tools, leaving 1 with no level. Guarded was not run, and strict for every tool gets 3 valid,
    3 of them changed.
  effects:
    strict:
      added_tokens: -1.6666666666666667
      harmed: [1, 2, 3]
      helped: []
      mask_ms: 4.5
      same: []
      unknown: []
      unknown_because: {}
      worst: {case: 1, text: degrees 35 → 25}
    typed:
      added_tokens: -1.6666666666666667
      harmed: []
      helped: []
      mask_ms: 4.5
      same: [1, 2, 3]
      unknown: []
      unknown_because: {}
      worst: null
  lanes:
    loose:
      against_first: null
      ask_user_turns: 0
      cases: 3
      changed_turns: null
      cut_in_thought_turns: 0
      declined: 0
      declined_possible: null
      dropped_keys: null
      errors: 0
      failures: {double_encoded: 1, schema: 3}
      forced_values: null
      harmed_turns: null
      helped_turns: null
      k2vv_differs: []
      k2vv_schema_accuracy: 0.0
      latency_ms: {p50: 12.65986156463623, p95: 13.038956642150879}
      mask: {compile_ms: 51.0, ms_per_token: null, steps: 0, tokens: 0, total_ms: 0.0}
      refused: 3
      requests: 3
      right: null
      schema_accuracy: 0.0
      schema_accuracy_interval: [0.0, 0.5614970356393196]
      silently_wrong: null
      task_accuracy: null
      task_accuracy_interval: null
      thought_in_text_turns: 0
      tokens_per_second: 1079.8274440827265
      tool_call_turns: 3
      tools:
        home__set_thermostat:
          ask_user_turns: 0
          changed_turns: null
          cut_in_thought_turns: 0
          declined: 0
          declined_possible: null
          dropped_keys: null
          failures: {schema: 1}
          forced_values: null
          harmed_turns: null
          helped_turns: null
          k2vv_schema_accuracy: 0.0
          latency_ms: {p50: 13.038956642150879, p95: 13.038956642150879}
          mask: {compile_ms: 17.0, ms_per_token: null, steps: 0, tokens: 0, total_ms: 0.0}
          refused: 1
          requests: 1
          right: null
          schema_accuracy: 0.0
          schema_accuracy_interval: [0.0, 0.7934506882081973]
          silently_wrong: null
          task_accuracy: null
          task_accuracy_interval: null
          thought_in_text_turns: 0
          tokens_per_second: 997.0122883893222
          tool_call_turns: 1
          turns: 1
          ungrounded_values: 0
          unknown_turns: null
          usage: {completion_tokens: 13, prompt_tokens: 100}
          valid_and_right: null
          valid_once_decoded_turns: 0
          valid_turns: 0
        set_thermostat:
          ask_user_turns: 0
          changed_turns: null
          cut_in_thought_turns: 0
          declined: 0
          declined_possible: null
          dropped_keys: null
          failures: {double_encoded: 1, schema: 2}
          forced_values: null
          harmed_turns: null
          helped_turns: null
          k2vv_schema_accuracy: 0.0
          latency_ms: {p50: 12.65986156463623, p95: 12.65986156463623}
          mask: {compile_ms: 34.0, ms_per_token: null, steps: 0, tokens: 0, total_ms: 0.0}
          refused: 2
          requests: 2
          right: null
          schema_accuracy: 0.0
          schema_accuracy_interval: [0.0, 0.6576197760453506]
          silently_wrong: null
          task_accuracy: null
          task_accuracy_interval: null
          thought_in_text_turns: 0
          tokens_per_second: 1123.1415263855245
          tool_call_turns: 2
          turns: 2
          ungrounded_values: 0
          unknown_turns: null
          usage: {completion_tokens: 28, prompt_tokens: 200}
          valid_and_right: null
          valid_once_decoded_turns: 0
          valid_turns: 0
      trigger_similarity: null
      turns: 3
      ungrounded_values: 0
      unknown_turns: null
      usage: {completion_tokens: 41, prompt_tokens: 300}
      valid_and_right: null
      valid_once_decoded_turns: 0
      valid_turns: 0
    strict:
      against_first:
        shape: {difference: 1.0, gained: 3, lost: 0, p: 0.25, pairs: 3}
        task: {difference: null, gained: 0, lost: 0, p: null, pairs: 0}
      ask_user_turns: 0
      cases: 3
      changed_turns: 3
      cut_in_thought_turns: 0
      declined: 0
      declined_possible: null
      dropped_keys: 0
      errors: 0
      failures: {}
      forced_values: 2
      harmed_turns: 3
      helped_turns: 0
      k2vv_differs: []
      k2vv_schema_accuracy: 1.0
      latency_ms: {p50: 19.10759925842285, p95: 31.29363441467285}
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
      tokens_per_second: 572.0347992467193
      tool_call_turns: 3
      tools:
        home__set_thermostat:
          ask_user_turns: 0
          changed_turns: 1
          cut_in_thought_turns: 0
          declined: 0
          declined_possible: null
          dropped_keys: null
          failures: {}
          forced_values: null
          harmed_turns: 1
          helped_turns: 0
          k2vv_schema_accuracy: 1.0
          latency_ms: {p50: 12.532000541687012, p95: 12.532000541687012}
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
          tokens_per_second: 1037.3443535017584
          tool_call_turns: 1
          turns: 1
          ungrounded_values: 1
          unknown_turns: 0
          usage: {completion_tokens: 13, prompt_tokens: 100}
          valid_and_right: null
          valid_once_decoded_turns: 0
          valid_turns: 1
        set_thermostat:
          ask_user_turns: 0
          changed_turns: 2
          cut_in_thought_turns: 0
          declined: 0
          declined_possible: null
          dropped_keys: 0
          failures: {}
          forced_values: 2
          harmed_turns: 2
          helped_turns: 0
          k2vv_schema_accuracy: 1.0
          latency_ms: {p50: 31.29363441467285, p95: 31.29363441467285}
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
          tokens_per_second: 456.3380362706767
          tool_call_turns: 2
          turns: 2
          ungrounded_values: 3
          unknown_turns: 0
          usage: {completion_tokens: 23, prompt_tokens: 200}
          valid_and_right: null
          valid_once_decoded_turns: 0
          valid_turns: 2
      trigger_similarity: 1.0
      turns: 3
      ungrounded_values: 4
      unknown_turns: 0
      usage: {completion_tokens: 36, prompt_tokens: 300}
      valid_and_right: null
      valid_once_decoded_turns: 0
      valid_turns: 3
    typed:
      against_first:
        shape: {difference: 0.0, gained: 0, lost: 0, p: 1.0, pairs: 3}
        task: {difference: null, gained: 0, lost: 0, p: null, pairs: 0}
      ask_user_turns: 0
      cases: 3
      changed_turns: 0
      cut_in_thought_turns: 0
      declined: 0
      declined_possible: null
      dropped_keys: null
      errors: 0
      failures: {schema: 3}
      forced_values: null
      harmed_turns: 0
      helped_turns: 0
      k2vv_differs: []
      k2vv_schema_accuracy: 0.0
      latency_ms: {p50: 15.384885787963867, p95: 23.99567985534668}
      mask: {compile_ms: 51.0, ms_per_token: 0.375, steps: 36, tokens: 36, total_ms: 13.5}
      refused: 3
      requests: 3
      right: null
      schema_accuracy: 0.0
      schema_accuracy_interval: [0.0, 0.5614970356393196]
      silently_wrong: null
      task_accuracy: null
      task_accuracy_interval: null
      thought_in_text_turns: 0
      tokens_per_second: 724.5806207677556
      tool_call_turns: 3
      tools:
        home__set_thermostat:
          ask_user_turns: 0
          changed_turns: 0
          cut_in_thought_turns: 0
          declined: 0
          declined_possible: null
          dropped_keys: null
          failures: {schema: 1}
          forced_values: null
          harmed_turns: 0
          helped_turns: 0
          k2vv_schema_accuracy: 0.0
          latency_ms: {p50: 15.384885787963867, p95: 15.384885787963867}
          mask: {compile_ms: 17.0, ms_per_token: 0.34615384615384615, steps: 13, tokens: 13, total_ms: 4.5}
          refused: 1
          requests: 1
          right: null
          schema_accuracy: 0.0
          schema_accuracy_interval: [0.0, 0.7934506882081973]
          silently_wrong: null
          task_accuracy: null
          task_accuracy_interval: null
          thought_in_text_turns: 0
          tokens_per_second: 844.9851483571204
          tool_call_turns: 1
          turns: 1
          ungrounded_values: 0
          unknown_turns: 0
          usage: {completion_tokens: 13, prompt_tokens: 100}
          valid_and_right: null
          valid_once_decoded_turns: 0
          valid_turns: 0
        set_thermostat:
          ask_user_turns: 0
          changed_turns: 0
          cut_in_thought_turns: 0
          declined: 0
          declined_possible: null
          dropped_keys: null
          failures: {schema: 2}
          forced_values: null
          harmed_turns: 0
          helped_turns: 0
          k2vv_schema_accuracy: 0.0
          latency_ms: {p50: 23.99567985534668, p95: 23.99567985534668}
          mask: {compile_ms: 34.0, ms_per_token: 0.391304347826087, steps: 23, tokens: 23, total_ms: 9.0}
          refused: 2
          requests: 2
          right: null
          schema_accuracy: 0.0
          schema_accuracy_interval: [0.0, 0.6576197760453506]
          silently_wrong: null
          task_accuracy: null
          task_accuracy_interval: null
          thought_in_text_turns: 0
          tokens_per_second: 670.5729682212241
          tool_call_turns: 2
          turns: 2
          ungrounded_values: 0
          unknown_turns: 0
          usage: {completion_tokens: 23, prompt_tokens: 200}
          valid_and_right: null
          valid_once_decoded_turns: 0
          valid_turns: 0
      trigger_similarity: 1.0
      turns: 3
      ungrounded_values: 0
      unknown_turns: 0
      usage: {completion_tokens: 36, prompt_tokens: 300}
      valid_and_right: null
      valid_once_decoded_turns: 0
      valid_turns: 0
  noise:
    cases: 3
    differing: []
  outcomes:
    loose:
      changed: []
      cut_in_thought: []
      declined: []
      declined_possible: []
      error: []
      no_call: []
      not_run: []
      refused: [1, 2, 3]
      right: []
      silently_wrong: []
      unchecked: []
      wrong_by_mask: []
      wrong_by_model: []
    strict:
      changed: [1, 2, 3]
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
    typed:
      changed: []
      cut_in_thought: []
      declined: []
      declined_possible: []
      error: []
      no_call: []
      not_run: []
      refused: [1, 2, 3]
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
    not_run: [1, 2, 3]
    refused: []
    right: []
    silently_wrong: []
    unchecked: []
    wrong_by_mask: []
    wrong_by_model: []
  problem: null
  run: replay
  setup:
    concurrency: 8
    flags: {tool-call-parser: hermes}
    gpus: [NVIDIA GeForce RTX 4090]
    lanes: [loose, typed, strict]
    limit: null
    max_tokens: null
    meta: {}
    model: tiny
    noise: true
    own_sampling: false
    policy:
      default: typed
      tools: {b*: strict, browser_*: envelope, lookup_order: strict}
    revision: abc
    source: traffic.jsonl
    strictui: 0.1.0
    suite: traffic
    suite_hash: 69e2e0eadba300a8ed69470ba13d83eb2f05b0c90b3b6dfdabbfb32158603fa3
    temperature: null
    thinking: null
    tools: []
    typed_if_possible: true
    vllm: 0.35.0
    xgrammar: 0.2.9
    xray: true
  state: done
  tokens_per_second: 979.1040565365266
  trial_cases: 0
  unanswered: []
  unsatisfiable_cases: []
  warnings: []
status: 0
