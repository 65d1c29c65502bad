output:
- advice:
    set_thermostat:
      audited_as: null
      basis: null
      caveat: null
      fixes: []
      gaps: []
      lanes:
        guarded:
          added_tokens: 0.0
          harmed: []
          helped: []
          mask_ms: 4.5
          same: [1]
          unknown: []
          unknown_because: {}
          worst: null
        strict:
          added_tokens: 0.0
          harmed: []
          helped: []
          mask_ms: 4.5
          same: [1]
          unknown: []
          unknown_because: {}
          worst: null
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
        guarded:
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
        loose:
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
        typed:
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
      reason: Too little is known for strict to earn its place. It has 1 distinct known turn, and strict needs 20, or a trial.
      trial_is_whole: null
      typed_gives_up: []
      untried_rules: [additionalProperties of the arguments, enum of room, minimum of degrees, maximum of degrees]
  answer: 'Deploy guarded for 1 tool: an agent gets 1 valid.'
  effects:
    guarded:
      added_tokens: 0.0
      harmed: []
      helped: []
      mask_ms: 4.5
      same: [1]
      unknown: []
      unknown_because: {}
      worst: null
    strict:
      added_tokens: 0.0
      harmed: []
      helped: []
      mask_ms: 4.5
      same: [1]
      unknown: []
      unknown_because: {}
      worst: null
    typed:
      added_tokens: 0.0
      harmed: []
      helped: []
      mask_ms: 4.5
      same: [1]
      unknown: []
      unknown_because: {}
      worst: null
  lanes:
    guarded:
      against_first:
        shape: {difference: 0.0, gained: 0, lost: 0, p: 1.0, pairs: 1}
        task: {difference: null, gained: 0, lost: 0, p: null, pairs: 0}
      ask_user_turns: 0
      cases: 1
      changed_turns: 0
      cut_in_thought_turns: 0
      declined: 0
      declined_possible: null
      dropped_keys: null
      errors: 0
      failures: {}
      forced_values: null
      harmed_turns: 0
      helped_turns: 0
      k2vv_differs: []
      k2vv_schema_accuracy: 1.0
      latency_ms: {p50: <varies>, p95: <varies>}
      mask: {compile_ms: 17.0, ms_per_token: 0.45, steps: 10, tokens: 10, total_ms: 4.5}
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
      tools:
        set_thermostat:
          ask_user_turns: 0
          changed_turns: 0
          cut_in_thought_turns: 0
          declined: 0
          declined_possible: null
          dropped_keys: null
          failures: {}
          forced_values: null
          harmed_turns: 0
          helped_turns: 0
          k2vv_schema_accuracy: 1.0
          latency_ms: {p50: <varies>, p95: <varies>}
          mask: {compile_ms: 17.0, ms_per_token: 0.45, steps: 10, tokens: 10, total_ms: 4.5}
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
          ungrounded_values: 0
          unknown_turns: 0
          usage: {completion_tokens: 10, prompt_tokens: 100}
          valid_and_right: null
          valid_once_decoded_turns: 0
          valid_turns: 1
      trigger_similarity: 1.0
      turns: 1
      ungrounded_values: 0
      unknown_turns: 0
      usage: {completion_tokens: 10, prompt_tokens: 100}
      valid_and_right: null
      valid_once_decoded_turns: 0
      valid_turns: 1
    loose:
      against_first: null
      ask_user_turns: 0
      cases: 1
      changed_turns: null
      cut_in_thought_turns: 0
      declined: 0
      declined_possible: null
      dropped_keys: null
      errors: 0
      failures: {}
      forced_values: null
      harmed_turns: null
      helped_turns: null
      k2vv_differs: []
      k2vv_schema_accuracy: 1.0
      latency_ms: {p50: <varies>, p95: <varies>}
      mask: {compile_ms: 17.0, ms_per_token: null, steps: 0, tokens: 0, total_ms: 0.0}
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
      tools:
        set_thermostat:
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
          mask: {compile_ms: 17.0, ms_per_token: null, steps: 0, tokens: 0, total_ms: 0.0}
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
          ungrounded_values: 0
          unknown_turns: null
          usage: {completion_tokens: 10, prompt_tokens: 100}
          valid_and_right: null
          valid_once_decoded_turns: 0
          valid_turns: 1
      trigger_similarity: null
      turns: 1
      ungrounded_values: 0
      unknown_turns: null
      usage: {completion_tokens: 10, prompt_tokens: 100}
      valid_and_right: null
      valid_once_decoded_turns: 0
      valid_turns: 1
    strict:
      against_first:
        shape: {difference: 0.0, gained: 0, lost: 0, p: 1.0, pairs: 1}
        task: {difference: null, gained: 0, lost: 0, p: null, pairs: 0}
      ask_user_turns: 0
      cases: 1
      changed_turns: 0
      cut_in_thought_turns: 0
      declined: 0
      declined_possible: null
      dropped_keys: null
      errors: 0
      failures: {}
      forced_values: null
      harmed_turns: 0
      helped_turns: 0
      k2vv_differs: []
      k2vv_schema_accuracy: 1.0
      latency_ms: {p50: <varies>, p95: <varies>}
      mask: {compile_ms: 17.0, ms_per_token: 0.45, steps: 10, tokens: 10, total_ms: 4.5}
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
      tools:
        set_thermostat:
          ask_user_turns: 0
          changed_turns: 0
          cut_in_thought_turns: 0
          declined: 0
          declined_possible: null
          dropped_keys: null
          failures: {}
          forced_values: null
          harmed_turns: 0
          helped_turns: 0
          k2vv_schema_accuracy: 1.0
          latency_ms: {p50: <varies>, p95: <varies>}
          mask: {compile_ms: 17.0, ms_per_token: 0.45, steps: 10, tokens: 10, total_ms: 4.5}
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
          ungrounded_values: 0
          unknown_turns: 0
          usage: {completion_tokens: 10, prompt_tokens: 100}
          valid_and_right: null
          valid_once_decoded_turns: 0
          valid_turns: 1
      trigger_similarity: 1.0
      turns: 1
      ungrounded_values: 0
      unknown_turns: 0
      usage: {completion_tokens: 10, prompt_tokens: 100}
      valid_and_right: null
      valid_once_decoded_turns: 0
      valid_turns: 1
    typed:
      against_first:
        shape: {difference: 0.0, gained: 0, lost: 0, p: 1.0, pairs: 1}
        task: {difference: null, gained: 0, lost: 0, p: null, pairs: 0}
      ask_user_turns: 0
      cases: 1
      changed_turns: 0
      cut_in_thought_turns: 0
      declined: 0
      declined_possible: null
      dropped_keys: null
      errors: 0
      failures: {}
      forced_values: null
      harmed_turns: 0
      helped_turns: 0
      k2vv_differs: []
      k2vv_schema_accuracy: 1.0
      latency_ms: {p50: <varies>, p95: <varies>}
      mask: {compile_ms: 17.0, ms_per_token: 0.45, steps: 10, tokens: 10, total_ms: 4.5}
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
      tools:
        set_thermostat:
          ask_user_turns: 0
          changed_turns: 0
          cut_in_thought_turns: 0
          declined: 0
          declined_possible: null
          dropped_keys: null
          failures: {}
          forced_values: null
          harmed_turns: 0
          helped_turns: 0
          k2vv_schema_accuracy: 1.0
          latency_ms: {p50: <varies>, p95: <varies>}
          mask: {compile_ms: 17.0, ms_per_token: 0.45, steps: 10, tokens: 10, total_ms: 4.5}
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
          ungrounded_values: 0
          unknown_turns: 0
          usage: {completion_tokens: 10, prompt_tokens: 100}
          valid_and_right: null
          valid_once_decoded_turns: 0
          valid_turns: 1
      trigger_similarity: 1.0
      turns: 1
      ungrounded_values: 0
      unknown_turns: 0
      usage: {completion_tokens: 10, prompt_tokens: 100}
      valid_and_right: null
      valid_once_decoded_turns: 0
      valid_turns: 1
  noise:
    cases: 1
    differing: []
  outcomes:
    guarded:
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
    loose:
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
    typed:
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
  policy_outcomes:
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
  problem: null
  run: recording-1
  setup:
    concurrency: 8
    flags: {tool-call-parser: hermes}
    gpus: [NVIDIA GeForce RTX 4090]
    lanes: [loose, typed, guarded, strict]
    limit: null
    max_tokens: null
    meta: {}
    model: tiny
    noise: true
    own_sampling: false
    revision: abc
    source: <folder>/recording.jsonl
    strictui: <varies>
    suite: recording
    suite_hash: d902639de1da30a04bac5a26e58137bc08a7863a54c5af4700332b429514174d
    temperature: null
    thinking: null
    tools: []
    typed_if_possible: true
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
