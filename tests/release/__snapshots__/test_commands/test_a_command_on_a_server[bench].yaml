status: 0
output:
- run: suite-1
  state: done
  problem: null
  warnings: []
  answer: 'No tool has a level yet: strict harmed 3 of 6 turns.'
  setup:
    suite: suite
    source: <folder>/suite.jsonl
    suite_hash: 4b80f8c1827d187ef2f298e3a200750a56e0bd0cc341d7fa8f86d158e2cce43e
    lanes: [loose, strict]
    concurrency: 1
    limit: null
    xray: true
    noise: true
    temperature: null
    own_sampling: false
    max_tokens: null
    thinking: null
    tools: []
    meta: {retry_requests: 2}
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
      turns: 6
      tool_call_turns: 5
      valid_turns: 1
      schema_accuracy: 0.2
      schema_accuracy_interval: [0.03622410822563066, 0.6244653729700052]
      k2vv_schema_accuracy: 0.2
      valid_once_decoded_turns: 1
      ask_user_turns: 0
      cut_in_thought_turns: 0
      thought_in_text_turns: 0
      task_accuracy: 0.75
      task_accuracy_interval: [0.3006418400969081, 0.954412739704631]
      valid_and_right: 0.25
      right: 1
      refused: 4
      silently_wrong: 0
      harmed_turns: null
      helped_turns: null
      unknown_turns: null
      changed_turns: null
      forced_values: null
      dropped_keys: null
      ungrounded_values: 0
      failures: {schema: 3, double_encoded: 2}
      requests: 6
      usage: {prompt_tokens: 600, completion_tokens: 89}
      latency_ms: {p50: <varies>, p95: <varies>}
      tokens_per_second: <varies>
      mask: {steps: 0, tokens: 0, total_ms: 0.0, compile_ms: 102.0, ms_per_token: null}
      cases: 6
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
          usage: {prompt_tokens: 100, completion_tokens: 36}
          latency_ms: {p50: <varies>, p95: <varies>}
          tokens_per_second: <varies>
          mask: {steps: 0, tokens: 0, total_ms: 0.0, compile_ms: 17.0, ms_per_token: null}
          recommendation: null
        pick_seats:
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
          failures: {schema: 1}
          requests: 1
          usage: {prompt_tokens: 100, completion_tokens: 6}
          latency_ms: {p50: <varies>, p95: <varies>}
          tokens_per_second: <varies>
          mask: {steps: 0, tokens: 0, total_ms: 0.0, compile_ms: 17.0, ms_per_token: null}
          recommendation: null
        refund_order:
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
          task_accuracy: null
          task_accuracy_interval: null
          valid_and_right: null
          right: null
          refused: 1
          silently_wrong: null
          harmed_turns: null
          helped_turns: null
          unknown_turns: null
          changed_turns: null
          forced_values: null
          dropped_keys: null
          ungrounded_values: 0
          failures: {schema: 1}
          requests: 1
          usage: {prompt_tokens: 100, completion_tokens: 20}
          latency_ms: {p50: <varies>, p95: <varies>}
          tokens_per_second: <varies>
          mask: {steps: 0, tokens: 0, total_ms: 0.0, compile_ms: 17.0, ms_per_token: null}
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
          failures: {schema: 1, double_encoded: 1}
          requests: 2
          usage: {prompt_tokens: 200, completion_tokens: 25}
          latency_ms: {p50: <varies>, p95: <varies>}
          tokens_per_second: <varies>
          mask: {steps: 0, tokens: 0, total_ms: 0.0, compile_ms: 34.0, ms_per_token: null}
          recommendation: null
    strict:
      turns: 6
      tool_call_turns: 5
      valid_turns: 4
      schema_accuracy: 0.8
      schema_accuracy_interval: [0.37553462702999496, 0.9637758917743694]
      k2vv_schema_accuracy: 0.8
      valid_once_decoded_turns: 0
      ask_user_turns: 0
      cut_in_thought_turns: 0
      thought_in_text_turns: 0
      task_accuracy: 0.75
      task_accuracy_interval: [0.3006418400969081, 0.954412739704631]
      valid_and_right: 0.5
      right: 2
      refused: 1
      silently_wrong: 1
      harmed_turns: 3
      helped_turns: 0
      unknown_turns: 0
      changed_turns: 3
      forced_values: 2
      dropped_keys: 0
      ungrounded_values: 3
      failures: {schema: 1}
      requests: 6
      usage: {prompt_tokens: 600, completion_tokens: 70}
      latency_ms: {p50: <varies>, p95: <varies>}
      tokens_per_second: <varies>
      mask: {steps: 70, tokens: 70, total_ms: 27.0, compile_ms: 102.0, ms_per_token: 0.38571428571428573}
      cases: 6
      errors: 0
      k2vv_differs: []
      trigger_similarity: 1.0
      against_first:
        shape: {pairs: 5, gained: 3, lost: 0, difference: 0.6, p: 0.25}
        task: {pairs: 4, gained: 0, lost: 0, difference: 0.0, p: 1.0}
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
          forced_values: null
          dropped_keys: null
          ungrounded_values: 0
          failures: {}
          requests: 1
          usage: {prompt_tokens: 100, completion_tokens: 21}
          latency_ms: {p50: <varies>, p95: <varies>}
          tokens_per_second: <varies>
          mask: {steps: 21, tokens: 21, total_ms: 4.5, compile_ms: 17.0, ms_per_token: 0.21428571428571427}
          recommendation: fix_schema
        pick_seats:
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
          task_accuracy: 1.0
          task_accuracy_interval: [0.2065493117918027, 1.0]
          valid_and_right: 0.0
          right: 0
          refused: 1
          silently_wrong: 0
          harmed_turns: 0
          helped_turns: 0
          unknown_turns: 0
          changed_turns: 0
          forced_values: null
          dropped_keys: null
          ungrounded_values: 0
          failures: {schema: 1}
          requests: 1
          usage: {prompt_tokens: 100, completion_tokens: 6}
          latency_ms: {p50: <varies>, p95: <varies>}
          tokens_per_second: <varies>
          mask: {steps: 6, tokens: 6, total_ms: 4.5, compile_ms: 17.0, ms_per_token: 0.75}
          recommendation: fix_schema
        refund_order:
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
          task_accuracy: null
          task_accuracy_interval: null
          valid_and_right: null
          right: null
          refused: 0
          silently_wrong: null
          harmed_turns: 1
          helped_turns: 0
          unknown_turns: 0
          changed_turns: 1
          forced_values: null
          dropped_keys: null
          ungrounded_values: 1
          failures: {}
          requests: 1
          usage: {prompt_tokens: 100, completion_tokens: 21}
          latency_ms: {p50: <varies>, p95: <varies>}
          tokens_per_second: <varies>
          mask: {steps: 21, tokens: 21, total_ms: 4.5, compile_ms: 17.0, ms_per_token: 0.21428571428571427}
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
          ungrounded_values: 2
          failures: {}
          requests: 2
          usage: {prompt_tokens: 200, completion_tokens: 20}
          latency_ms: {p50: <varies>, p95: <varies>}
          tokens_per_second: <varies>
          mask: {steps: 20, tokens: 20, total_ms: 9.0, compile_ms: 34.0, ms_per_token: 0.45}
          recommendation: fix_schema
  unsatisfiable_cases: [4]
  unanswered: []
  trial_cases: 0
  noise:
    cases: 6
    differing: []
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
          mask_ms: 4.5
          added_tokens: -15.0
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
      mask_ms: 4.5
      added_tokens: -15.0
      audited_as: null
      needs_agent_change: false
    refund_order:
      level: null
      basis: null
      no_level: not_run
      reason: Strict harmed 1 turn. Typed was not run. Add it to --lanes, or run a trial.
      caveat: null
      lanes:
        strict:
          harmed: [6]
          helped: []
          same: []
          unknown: []
          unknown_because: {}
          worst: {case: 6, text: reason "broken" → "damaged"}
          mask_ms: 4.5
          added_tokens: 1.0
      typed_gives_up: []
      typed_gives_up_example: null
      recommendation: fix_schema
      distinct_clean_turns: 0
      cases:
        fixed: []
        changed: [6]
        noise: []
        forced: []
        lost_key: []
        invalid: []
        ungrounded: [6]
        clean: []
      fixes: [make reason nullable]
      gaps: []
      mask_ms: 4.5
      added_tokens: 1.0
      audited_as: null
      needs_agent_change: true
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
          mask_ms: 4.5
          added_tokens: -2.5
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
      mask_ms: 4.5
      added_tokens: -2.5
      audited_as: null
      needs_agent_change: false
    pick_seats:
      level: null
      basis: null
      no_level: too_few
      reason: Strict harmed none of 1 known turn, but a level needs 20 distinct ones, or a trial.
      caveat: null
      lanes:
        strict:
          harmed: []
          helped: []
          same: [4]
          unknown: []
          unknown_because: {}
          worst: null
          mask_ms: 4.5
          added_tokens: 0.0
      typed_gives_up: []
      typed_gives_up_example: null
      recommendation: fix_schema
      distinct_clean_turns: 0
      cases:
        fixed: []
        changed: []
        noise: []
        forced: []
        lost_key: []
        invalid: [4]
        ungrounded: []
        clean: []
      fixes: []
      gaps: [unenforced at /properties/seats/uniqueItems]
      mask_ms: 4.5
      added_tokens: 0.0
      audited_as: JSON calls, for the hermes parser
      needs_agent_change: false
    get_weather:
      level: null
      basis: null
      no_level: never_called
      reason: It was offered, and never called. Run a trial.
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
  effects:
    strict:
      harmed: [1, 3, 6]
      helped: []
      same: [2, 4, 5]
      unknown: []
      unknown_because: {}
      worst: {case: 1, text: room "garage" → "office"}
      mask_ms: 4.5
      added_tokens: -3.1666666666666665
  outcomes:
    loose:
      right: [2]
      refused: [1, 3, 4, 6]
      silently_wrong: []
      unchecked: []
      no_call: [5]
      cut_in_thought: []
      error: []
    strict:
      right: [2, 3]
      refused: [4]
      silently_wrong: [1]
      unchecked: [6]
      no_call: [5]
      cut_in_thought: []
      error: []
