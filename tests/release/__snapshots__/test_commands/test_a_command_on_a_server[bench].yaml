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
          added_tokens: -15.0
          harmed: [3]
          helped: []
          mask_ms: 4.5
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
    get_weather:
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
      untried_rules: [additionalProperties of the arguments, enum of unit]
    pick_seats:
      audited_as: JSON calls, for the hermes parser
      basis: null
      caveat: null
      fixes: []
      gaps: [unenforced at /properties/seats/uniqueItems]
      lanes:
        strict:
          added_tokens: 0.0
          harmed: []
          helped: []
          mask_ms: 4.5
          same: [4]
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
          refused: [4]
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
          refused: [4]
          right: []
          silently_wrong: []
          unchecked: []
          wrong_by_mask: []
          wrong_by_model: []
      reason: Guarded was not run, so strict has not earned its place. Add it to --lanes, or run a trial.
      trial_is_whole: null
      typed_gives_up: []
      untried_rules: [additionalProperties of the arguments]
    refund_order:
      audited_as: null
      basis: null
      caveat: null
      fixes: [make reason nullable]
      gaps: []
      lanes:
        strict:
          added_tokens: 1.0
          harmed: [6]
          helped: []
          mask_ms: 4.5
          same: []
          unknown: []
          unknown_because: {}
          worst: {case: 6, text: reason "broken" → "damaged"}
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
          refused: [6]
          right: []
          silently_wrong: []
          unchecked: []
          wrong_by_mask: []
          wrong_by_model: []
        strict:
          changed: [6]
          cut_in_thought: []
          declined: []
          declined_possible: []
          error: []
          no_call: []
          not_run: []
          refused: []
          right: []
          silently_wrong: []
          unchecked: [6]
          wrong_by_mask: []
          wrong_by_model: []
      reason: Strict changed or lost a call in 1 turn.
      trial_is_whole: null
      typed_gives_up: []
      untried_rules: [exclusiveMinimum of amount, maximum of amount, enum of currency]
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
  answer: Deploy guarded for 4 tools, leaving 1 with no level. Guarded was not run, and strict for every tool gets 2 right
    and 1 silently wrong.
  effects:
    strict:
      added_tokens: -3.1666666666666665
      harmed: [1, 3, 6]
      helped: []
      mask_ms: 4.5
      same: [2, 4, 5]
      unknown: []
      unknown_because: {}
      worst: {case: 1, text: room "garage" → "office"}
  lanes:
    loose:
      against_first: null
      ask_user_turns: 0
      cases: 6
      changed_turns: null
      cut_in_thought_turns: 0
      declined: 0
      declined_possible: 0
      dropped_keys: null
      errors: 0
      failures: {double_encoded: 2, schema: 3}
      forced_values: null
      harmed_turns: null
      helped_turns: null
      k2vv_differs: []
      k2vv_schema_accuracy: 0.2
      latency_ms: {p50: <varies>, p95: <varies>}
      mask: {compile_ms: 102.0, ms_per_token: null, steps: 0, tokens: 0, total_ms: 0.0}
      refused: 4
      requests: 6
      right: 1
      schema_accuracy: 0.2
      schema_accuracy_interval: [0.03622410822563066, 0.6244653729700052]
      silently_wrong: 0
      task_accuracy: 0.75
      task_accuracy_interval: [0.3006418400969081, 0.954412739704631]
      thought_in_text_turns: 0
      tokens_per_second: <varies>
      tool_call_turns: 5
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
          latency_ms: {p50: <varies>, p95: <varies>}
          mask: {compile_ms: 17.0, ms_per_token: null, steps: 0, tokens: 0, total_ms: 0.0}
          refused: 1
          requests: 1
          right: 0
          schema_accuracy: 0.0
          schema_accuracy_interval: [0.0, 0.7934506882081973]
          silently_wrong: 0
          task_accuracy: 1.0
          task_accuracy_interval: [0.2065493117918027, 1.0]
          thought_in_text_turns: 0
          tokens_per_second: <varies>
          tool_call_turns: 1
          turns: 1
          ungrounded_values: 0
          unknown_turns: null
          usage: {completion_tokens: 36, prompt_tokens: 100}
          valid_and_right: 0.0
          valid_once_decoded_turns: 1
          valid_turns: 0
        pick_seats:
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
          k2vv_schema_accuracy: 0.0
          latency_ms: {p50: <varies>, p95: <varies>}
          mask: {compile_ms: 17.0, ms_per_token: null, steps: 0, tokens: 0, total_ms: 0.0}
          refused: 1
          requests: 1
          right: 0
          schema_accuracy: 0.0
          schema_accuracy_interval: [0.0, 0.7934506882081973]
          silently_wrong: 0
          task_accuracy: 1.0
          task_accuracy_interval: [0.2065493117918027, 1.0]
          thought_in_text_turns: 0
          tokens_per_second: <varies>
          tool_call_turns: 1
          turns: 1
          ungrounded_values: 0
          unknown_turns: null
          usage: {completion_tokens: 6, prompt_tokens: 100}
          valid_and_right: 0.0
          valid_once_decoded_turns: 0
          valid_turns: 0
        refund_order:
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
          latency_ms: {p50: <varies>, p95: <varies>}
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
          tokens_per_second: <varies>
          tool_call_turns: 1
          turns: 1
          ungrounded_values: 0
          unknown_turns: null
          usage: {completion_tokens: 20, prompt_tokens: 100}
          valid_and_right: null
          valid_once_decoded_turns: 0
          valid_turns: 0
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
          latency_ms: {p50: <varies>, p95: <varies>}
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
          tokens_per_second: <varies>
          tool_call_turns: 2
          turns: 2
          ungrounded_values: 0
          unknown_turns: null
          usage: {completion_tokens: 25, prompt_tokens: 200}
          valid_and_right: 0.5
          valid_once_decoded_turns: 0
          valid_turns: 1
      trigger_similarity: null
      turns: 6
      ungrounded_values: 0
      unknown_turns: null
      usage: {completion_tokens: 89, prompt_tokens: 600}
      valid_and_right: 0.25
      valid_once_decoded_turns: 1
      valid_turns: 1
    strict:
      against_first:
        shape: {difference: 0.6, gained: 3, lost: 0, p: 0.25, pairs: 5}
        task: {difference: 0.0, gained: 0, lost: 0, p: 1.0, pairs: 4}
      ask_user_turns: 0
      cases: 6
      changed_turns: 3
      cut_in_thought_turns: 0
      declined: 0
      declined_possible: 0
      dropped_keys: 0
      errors: 0
      failures: {schema: 1}
      forced_values: 2
      harmed_turns: 3
      helped_turns: 0
      k2vv_differs: []
      k2vv_schema_accuracy: 0.8
      latency_ms: {p50: <varies>, p95: <varies>}
      mask: {compile_ms: 102.0, ms_per_token: 0.38571428571428573, steps: 70, tokens: 70, total_ms: 27.0}
      refused: 1
      requests: 6
      right: 2
      schema_accuracy: 0.8
      schema_accuracy_interval: [0.37553462702999496, 0.9637758917743694]
      silently_wrong: 1
      task_accuracy: 0.75
      task_accuracy_interval: [0.3006418400969081, 0.954412739704631]
      thought_in_text_turns: 0
      tokens_per_second: <varies>
      tool_call_turns: 5
      tools:
        get_pod_logs:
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
          mask: {compile_ms: 17.0, ms_per_token: 0.21428571428571427, steps: 21, tokens: 21, total_ms: 4.5}
          refused: 0
          requests: 1
          right: 1
          schema_accuracy: 1.0
          schema_accuracy_interval: [0.2065493117918027, 1.0]
          silently_wrong: 0
          task_accuracy: 1.0
          task_accuracy_interval: [0.2065493117918027, 1.0]
          thought_in_text_turns: 0
          tokens_per_second: <varies>
          tool_call_turns: 1
          turns: 1
          ungrounded_values: 0
          unknown_turns: 0
          usage: {completion_tokens: 21, prompt_tokens: 100}
          valid_and_right: 1.0
          valid_once_decoded_turns: 0
          valid_turns: 1
        pick_seats:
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
          mask: {compile_ms: 17.0, ms_per_token: 0.75, steps: 6, tokens: 6, total_ms: 4.5}
          refused: 1
          requests: 1
          right: 0
          schema_accuracy: 0.0
          schema_accuracy_interval: [0.0, 0.7934506882081973]
          silently_wrong: 0
          task_accuracy: 1.0
          task_accuracy_interval: [0.2065493117918027, 1.0]
          thought_in_text_turns: 0
          tokens_per_second: <varies>
          tool_call_turns: 1
          turns: 1
          ungrounded_values: 0
          unknown_turns: 0
          usage: {completion_tokens: 6, prompt_tokens: 100}
          valid_and_right: 0.0
          valid_once_decoded_turns: 0
          valid_turns: 0
        refund_order:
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
          latency_ms: {p50: <varies>, p95: <varies>}
          mask: {compile_ms: 17.0, ms_per_token: 0.21428571428571427, steps: 21, tokens: 21, total_ms: 4.5}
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
          unknown_turns: 0
          usage: {completion_tokens: 21, prompt_tokens: 100}
          valid_and_right: null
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
          latency_ms: {p50: <varies>, p95: <varies>}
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
          tokens_per_second: <varies>
          tool_call_turns: 2
          turns: 2
          ungrounded_values: 2
          unknown_turns: 0
          usage: {completion_tokens: 20, prompt_tokens: 200}
          valid_and_right: 0.5
          valid_once_decoded_turns: 0
          valid_turns: 2
      trigger_similarity: 1.0
      turns: 6
      ungrounded_values: 3
      unknown_turns: 0
      usage: {completion_tokens: 70, prompt_tokens: 600}
      valid_and_right: 0.5
      valid_once_decoded_turns: 0
      valid_turns: 4
  noise:
    cases: 6
    differing: []
  outcomes:
    loose:
      changed: []
      cut_in_thought: []
      declined: []
      declined_possible: []
      error: []
      no_call: [5]
      not_run: []
      refused: [1, 3, 4, 6]
      right: [2]
      silently_wrong: []
      unchecked: []
      wrong_by_mask: []
      wrong_by_model: []
    strict:
      changed: [6]
      cut_in_thought: []
      declined: []
      declined_possible: []
      error: []
      no_call: [5]
      not_run: []
      refused: [4]
      right: [2, 3]
      silently_wrong: [1]
      unchecked: [6]
      wrong_by_mask: [1]
      wrong_by_model: []
  policy_outcomes:
    changed: []
    cut_in_thought: []
    declined: []
    declined_possible: []
    error: []
    no_call: [5]
    not_run: [1, 2, 3, 4, 6]
    refused: []
    right: []
    silently_wrong: []
    unchecked: []
    wrong_by_mask: []
    wrong_by_model: []
  problem: null
  run: suite-1
  setup:
    concurrency: 1
    flags: {tool-call-parser: hermes}
    gpus: [NVIDIA GeForce RTX 4090]
    lanes: [loose, strict]
    limit: null
    max_tokens: null
    meta: {retry_requests: 2}
    model: tiny
    noise: true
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
    xray: true
  state: done
  tokens_per_second: <varies>
  trial_cases: 0
  unanswered: []
  unsatisfiable_cases: [4]
  warnings: []
status: 0
