output:
- advice:
    set_thermostat:
      audited_as: null
      basis: trial
      caveat: null
      fixes: [make degrees nullable, make room nullable, move minimum and maximum of degrees out of the grammar]
      gaps: []
      lanes:
        guarded:
          added_tokens: 1.1
          harmed: []
          helped: [4, 5, 6, 7, 8, 9]
          mask_ms: 5.4
          same: [1, 2, 3, 10]
          unknown: []
          unknown_because: {}
          worst: null
        strict:
          added_tokens: 0.9
          harmed: [4, 5, 6, 7, 8, 9]
          helped: []
          mask_ms: 4.5
          same: [1, 2, 3, 10]
          unknown: []
          unknown_because: {}
          worst: {case: 4, text: room "office" → "kitchen"}
        typed:
          added_tokens: 0.0
          harmed: []
          helped: []
          mask_ms: 4.5
          same: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
          unknown: []
          unknown_because: {}
          worst: null
      level: guarded
      needs_agent_change: true
      no_level: null
      outcomes:
        guarded:
          changed: []
          cut_in_thought: []
          declined: [4, 5, 6, 7, 8, 9]
          declined_possible: []
          error: []
          no_call: []
          not_run: []
          refused: []
          right: [1, 2, 3, 10]
          silently_wrong: []
          unchecked: []
          wrong_by_mask: []
          wrong_by_model: []
        loose:
          changed: []
          cut_in_thought: []
          declined: []
          declined_possible: []
          error: []
          no_call: []
          not_run: []
          refused: [4, 5, 6, 7, 8, 9]
          right: [1, 2, 3, 10]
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
          right: [1, 2, 3, 10]
          silently_wrong: [4, 5, 6, 7, 8, 9]
          unchecked: []
          wrong_by_mask: [4, 5, 6, 7, 8, 9]
          wrong_by_model: []
        typed:
          changed: []
          cut_in_thought: []
          declined: []
          declined_possible: []
          error: []
          no_call: []
          not_run: []
          refused: [4, 5, 6, 7, 8, 9]
          right: [1, 2, 3, 10]
          silently_wrong: []
          unchecked: []
          wrong_by_mask: []
          wrong_by_model: []
      reason: Strict changed or lost a call in 6 turns.
      trial_is_whole: true
      typed_gives_up: []
      untried_rules: [additionalProperties of the arguments]
  answer: 'Deploy guarded for 1 tool: an agent gets 4 right and 0 silently wrong, and with strict for every tool 4 right and
    6 silently wrong.'
  effects:
    guarded:
      added_tokens: 1.1
      harmed: []
      helped: [4, 5, 6, 7, 8, 9]
      mask_ms: 5.4
      same: [1, 2, 3, 10]
      unknown: []
      unknown_because: {}
      worst: null
    strict:
      added_tokens: 0.9
      harmed: [4, 5, 6, 7, 8, 9]
      helped: []
      mask_ms: 4.5
      same: [1, 2, 3, 10]
      unknown: []
      unknown_because: {}
      worst: {case: 4, text: room "office" → "kitchen"}
    typed:
      added_tokens: 0.0
      harmed: []
      helped: []
      mask_ms: 4.5
      same: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
      unknown: []
      unknown_because: {}
      worst: null
  lanes:
    guarded:
      against_first:
        shape: {difference: 0.0, gained: 0, lost: 0, p: 1.0, pairs: 4}
        task: {difference: 0.6, gained: 6, lost: 0, p: 0.03125, pairs: 10}
      ask_user_turns: 0
      cases: 10
      changed_turns: 0
      cut_in_thought_turns: 0
      declined: 6
      declined_possible: 0
      dropped_keys: null
      errors: 0
      failures: {}
      forced_values: null
      harmed_turns: 0
      helped_turns: 6
      k2vv_differs: []
      k2vv_schema_accuracy: 1.0
      latency_ms: {p50: <varies>, p95: <varies>}
      mask: {compile_ms: 204.0, ms_per_token: 0.5294117647058824, steps: 102, tokens: 102, total_ms: 54.0}
      refused: 0
      requests: 12
      right: 4
      schema_accuracy: 1.0
      schema_accuracy_interval: [0.5101091596030786, 1.0]
      silently_wrong: 0
      task_accuracy: 1.0
      task_accuracy_interval: [0.7224671969739422, 1.0]
      thought_in_text_turns: 0
      tokens_per_second: <varies>
      tool_call_turns: 4
      tools:
        set_thermostat:
          ask_user_turns: 0
          changed_turns: 0
          cut_in_thought_turns: 0
          declined: 6
          declined_possible: 0
          dropped_keys: null
          failures: {}
          forced_values: null
          harmed_turns: 0
          helped_turns: 6
          k2vv_schema_accuracy: 1.0
          latency_ms: {p50: <varies>, p95: <varies>}
          mask: {compile_ms: 204.0, ms_per_token: 0.5294117647058824, steps: 102, tokens: 102, total_ms: 54.0}
          refused: 0
          requests: 12
          right: 4
          schema_accuracy: 1.0
          schema_accuracy_interval: [0.5101091596030786, 1.0]
          silently_wrong: 0
          task_accuracy: 1.0
          task_accuracy_interval: [0.7224671969739422, 1.0]
          thought_in_text_turns: 0
          tokens_per_second: <varies>
          tool_call_turns: 4
          turns: 10
          ungrounded_values: 0
          unknown_turns: 0
          usage: {completion_tokens: 102, prompt_tokens: 1200}
          valid_and_right: 0.4
          valid_once_decoded_turns: 0
          valid_turns: 4
      trigger_similarity: 0.5714285714285714
      turns: 10
      ungrounded_values: 0
      unknown_turns: 0
      usage: {completion_tokens: 102, prompt_tokens: 1200}
      valid_and_right: 0.4
      valid_once_decoded_turns: 0
      valid_turns: 4
    loose:
      against_first: null
      ask_user_turns: 0
      cases: 10
      changed_turns: null
      cut_in_thought_turns: 0
      declined: 0
      declined_possible: 0
      dropped_keys: null
      errors: 0
      failures: {schema: 6}
      forced_values: null
      harmed_turns: null
      helped_turns: null
      k2vv_differs: []
      k2vv_schema_accuracy: 0.4
      latency_ms: {p50: <varies>, p95: <varies>}
      mask: {compile_ms: 170.0, ms_per_token: null, steps: 0, tokens: 0, total_ms: 0.0}
      refused: 6
      requests: 10
      right: 4
      schema_accuracy: 0.4
      schema_accuracy_interval: [0.1681803285264069, 0.6873262320788047]
      silently_wrong: 0
      task_accuracy: 0.4
      task_accuracy_interval: [0.1681803285264069, 0.6873262320788047]
      thought_in_text_turns: 0
      tokens_per_second: <varies>
      tool_call_turns: 10
      tools:
        set_thermostat:
          ask_user_turns: 0
          changed_turns: null
          cut_in_thought_turns: 0
          declined: 0
          declined_possible: 0
          dropped_keys: null
          failures: {schema: 6}
          forced_values: null
          harmed_turns: null
          helped_turns: null
          k2vv_schema_accuracy: 0.4
          latency_ms: {p50: <varies>, p95: <varies>}
          mask: {compile_ms: 170.0, ms_per_token: null, steps: 0, tokens: 0, total_ms: 0.0}
          refused: 6
          requests: 10
          right: 4
          schema_accuracy: 0.4
          schema_accuracy_interval: [0.1681803285264069, 0.6873262320788047]
          silently_wrong: 0
          task_accuracy: 0.4
          task_accuracy_interval: [0.1681803285264069, 0.6873262320788047]
          thought_in_text_turns: 0
          tokens_per_second: <varies>
          tool_call_turns: 10
          turns: 10
          ungrounded_values: 0
          unknown_turns: null
          usage: {completion_tokens: 91, prompt_tokens: 1000}
          valid_and_right: 0.4
          valid_once_decoded_turns: 0
          valid_turns: 4
      trigger_similarity: null
      turns: 10
      ungrounded_values: 0
      unknown_turns: null
      usage: {completion_tokens: 91, prompt_tokens: 1000}
      valid_and_right: 0.4
      valid_once_decoded_turns: 0
      valid_turns: 4
    strict:
      against_first:
        shape: {difference: 0.6, gained: 6, lost: 0, p: 0.03125, pairs: 10}
        task: {difference: 0.0, gained: 0, lost: 0, p: 1.0, pairs: 10}
      ask_user_turns: 0
      cases: 10
      changed_turns: 6
      cut_in_thought_turns: 0
      declined: 0
      declined_possible: 0
      dropped_keys: null
      errors: 0
      failures: {}
      forced_values: null
      harmed_turns: 6
      helped_turns: 0
      k2vv_differs: []
      k2vv_schema_accuracy: 1.0
      latency_ms: {p50: <varies>, p95: <varies>}
      mask: {compile_ms: 170.0, ms_per_token: 0.45, steps: 100, tokens: 100, total_ms: 45.0}
      refused: 0
      requests: 10
      right: 4
      schema_accuracy: 1.0
      schema_accuracy_interval: [0.7224671969739422, 1.0]
      silently_wrong: 6
      task_accuracy: 0.4
      task_accuracy_interval: [0.1681803285264069, 0.6873262320788047]
      thought_in_text_turns: 0
      tokens_per_second: <varies>
      tool_call_turns: 10
      tools:
        set_thermostat:
          ask_user_turns: 0
          changed_turns: 6
          cut_in_thought_turns: 0
          declined: 0
          declined_possible: 0
          dropped_keys: null
          failures: {}
          forced_values: null
          harmed_turns: 6
          helped_turns: 0
          k2vv_schema_accuracy: 1.0
          latency_ms: {p50: <varies>, p95: <varies>}
          mask: {compile_ms: 170.0, ms_per_token: 0.45, steps: 100, tokens: 100, total_ms: 45.0}
          refused: 0
          requests: 10
          right: 4
          schema_accuracy: 1.0
          schema_accuracy_interval: [0.7224671969739422, 1.0]
          silently_wrong: 6
          task_accuracy: 0.4
          task_accuracy_interval: [0.1681803285264069, 0.6873262320788047]
          thought_in_text_turns: 0
          tokens_per_second: <varies>
          tool_call_turns: 10
          turns: 10
          ungrounded_values: 11
          unknown_turns: 0
          usage: {completion_tokens: 100, prompt_tokens: 1000}
          valid_and_right: 0.4
          valid_once_decoded_turns: 0
          valid_turns: 10
      trigger_similarity: 1.0
      turns: 10
      ungrounded_values: 11
      unknown_turns: 0
      usage: {completion_tokens: 100, prompt_tokens: 1000}
      valid_and_right: 0.4
      valid_once_decoded_turns: 0
      valid_turns: 10
    typed:
      against_first:
        shape: {difference: 0.0, gained: 0, lost: 0, p: 1.0, pairs: 10}
        task: {difference: 0.0, gained: 0, lost: 0, p: 1.0, pairs: 10}
      ask_user_turns: 0
      cases: 10
      changed_turns: 0
      cut_in_thought_turns: 0
      declined: 0
      declined_possible: 0
      dropped_keys: null
      errors: 0
      failures: {schema: 6}
      forced_values: null
      harmed_turns: 0
      helped_turns: 0
      k2vv_differs: []
      k2vv_schema_accuracy: 0.4
      latency_ms: {p50: <varies>, p95: <varies>}
      mask: {compile_ms: 170.0, ms_per_token: 0.4945054945054945, steps: 91, tokens: 91, total_ms: 45.0}
      refused: 6
      requests: 10
      right: 4
      schema_accuracy: 0.4
      schema_accuracy_interval: [0.1681803285264069, 0.6873262320788047]
      silently_wrong: 0
      task_accuracy: 0.4
      task_accuracy_interval: [0.1681803285264069, 0.6873262320788047]
      thought_in_text_turns: 0
      tokens_per_second: <varies>
      tool_call_turns: 10
      tools:
        set_thermostat:
          ask_user_turns: 0
          changed_turns: 0
          cut_in_thought_turns: 0
          declined: 0
          declined_possible: 0
          dropped_keys: null
          failures: {schema: 6}
          forced_values: null
          harmed_turns: 0
          helped_turns: 0
          k2vv_schema_accuracy: 0.4
          latency_ms: {p50: <varies>, p95: <varies>}
          mask: {compile_ms: 170.0, ms_per_token: 0.4945054945054945, steps: 91, tokens: 91, total_ms: 45.0}
          refused: 6
          requests: 10
          right: 4
          schema_accuracy: 0.4
          schema_accuracy_interval: [0.1681803285264069, 0.6873262320788047]
          silently_wrong: 0
          task_accuracy: 0.4
          task_accuracy_interval: [0.1681803285264069, 0.6873262320788047]
          thought_in_text_turns: 0
          tokens_per_second: <varies>
          tool_call_turns: 10
          turns: 10
          ungrounded_values: 0
          unknown_turns: 0
          usage: {completion_tokens: 91, prompt_tokens: 1000}
          valid_and_right: 0.4
          valid_once_decoded_turns: 0
          valid_turns: 4
      trigger_similarity: 1.0
      turns: 10
      ungrounded_values: 0
      unknown_turns: 0
      usage: {completion_tokens: 91, prompt_tokens: 1000}
      valid_and_right: 0.4
      valid_once_decoded_turns: 0
      valid_turns: 4
  noise:
    cases: 6
    differing: []
  outcomes:
    guarded:
      changed: []
      cut_in_thought: []
      declined: [4, 5, 6, 7, 8, 9]
      declined_possible: []
      error: []
      no_call: []
      not_run: []
      refused: []
      right: [1, 2, 3, 10]
      silently_wrong: []
      unchecked: []
      wrong_by_mask: []
      wrong_by_model: []
    loose:
      changed: []
      cut_in_thought: []
      declined: []
      declined_possible: []
      error: []
      no_call: []
      not_run: []
      refused: [4, 5, 6, 7, 8, 9]
      right: [1, 2, 3, 10]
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
      right: [1, 2, 3, 10]
      silently_wrong: [4, 5, 6, 7, 8, 9]
      unchecked: []
      wrong_by_mask: [4, 5, 6, 7, 8, 9]
      wrong_by_model: []
    typed:
      changed: []
      cut_in_thought: []
      declined: []
      declined_possible: []
      error: []
      no_call: []
      not_run: []
      refused: [4, 5, 6, 7, 8, 9]
      right: [1, 2, 3, 10]
      silently_wrong: []
      unchecked: []
      wrong_by_mask: []
      wrong_by_model: []
  policy_outcomes:
    changed: []
    cut_in_thought: []
    declined: [4, 5, 6, 7, 8, 9]
    declined_possible: []
    error: []
    no_call: []
    not_run: []
    refused: []
    right: [1, 2, 3, 10]
    silently_wrong: []
    unchecked: []
    wrong_by_mask: []
    wrong_by_model: []
  problem: null
  run: trial-1
  setup:
    concurrency: 1
    flags: {tool-call-parser: hermes}
    gpus: [NVIDIA GeForce RTX 4090]
    lanes: [loose, typed, guarded, strict]
    limit: null
    max_tokens: null
    meta: {}
    model: tiny
    noise: false
    own_sampling: false
    revision: abc
    source: <folder>/home/trials/bbdc8a4287c140b3/trial.jsonl
    strictui: <varies>
    suite: trial
    suite_hash: 06d24ee2aa2fc17d19e81d21eb217b01fa1ed5e2dcbe5488bba4530372ffe480
    temperature: null
    thinking: 'off'
    tools: []
    typed_if_possible: true
    vllm: 0.35.0
    xgrammar: 0.2.9
    xray: true
  state: done
  tokens_per_second: <varies>
  trial_cases: 10
  unanswered: []
  unsatisfiable_cases: []
  warnings: []
status: 0
