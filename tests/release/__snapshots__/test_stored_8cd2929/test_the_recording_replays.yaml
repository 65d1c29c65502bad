status: 0
output:
- run: recording-1
  state: done
  problem: null
  warnings: []
  answer: 'No tool has a level yet: strict harmed none of 1 turn.'
  setup:
    suite: recording
    source: <folder>/recording.jsonl
    suite_hash: d902639de1da30a04bac5a26e58137bc08a7863a54c5af4700332b429514174d
    lanes: [loose, typed, strict]
    concurrency: 8
    limit: null
    xray: true
    noise: true
    temperature: null
    own_sampling: false
    max_tokens: null
    thinking: null
    tools: []
    meta: {}
    typed_if_possible: true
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
      harmed_turns: null
      helped_turns: null
      unknown_turns: null
      changed_turns: null
      forced_values: null
      dropped_keys: null
      ungrounded_values: 0
      failures: {}
      requests: 1
      usage: {prompt_tokens: 100, completion_tokens: 10}
      latency_ms: {p50: <varies>, p95: <varies>}
      tokens_per_second: <varies>
      mask: {steps: 0, tokens: 0, total_ms: 0.0, compile_ms: 17.0, ms_per_token: null}
      cases: 1
      errors: 0
      k2vv_differs: []
      trigger_similarity: null
      against_first: null
      tools:
        set_thermostat:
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
          harmed_turns: null
          helped_turns: null
          unknown_turns: null
          changed_turns: null
          forced_values: null
          dropped_keys: null
          ungrounded_values: 0
          failures: {}
          requests: 1
          usage: {prompt_tokens: 100, completion_tokens: 10}
          latency_ms: {p50: <varies>, p95: <varies>}
          tokens_per_second: <varies>
          mask: {steps: 0, tokens: 0, total_ms: 0.0, compile_ms: 17.0, ms_per_token: null}
          recommendation: null
    typed:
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
      harmed_turns: 0
      helped_turns: 0
      unknown_turns: 0
      changed_turns: 0
      forced_values: null
      dropped_keys: null
      ungrounded_values: 0
      failures: {}
      requests: 1
      usage: {prompt_tokens: 100, completion_tokens: 10}
      latency_ms: {p50: <varies>, p95: <varies>}
      tokens_per_second: <varies>
      mask: {steps: 10, tokens: 10, total_ms: 4.5, compile_ms: 17.0, ms_per_token: 0.45}
      cases: 1
      errors: 0
      k2vv_differs: []
      trigger_similarity: 1.0
      against_first:
        shape: {pairs: 1, gained: 0, lost: 0, difference: 0.0, p: 1.0}
        task: {pairs: 0, gained: 0, lost: 0, difference: null, p: null}
      tools:
        set_thermostat:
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
          harmed_turns: 0
          helped_turns: 0
          unknown_turns: 0
          changed_turns: 0
          forced_values: null
          dropped_keys: null
          ungrounded_values: 0
          failures: {}
          requests: 1
          usage: {prompt_tokens: 100, completion_tokens: 10}
          latency_ms: {p50: <varies>, p95: <varies>}
          tokens_per_second: <varies>
          mask: {steps: 10, tokens: 10, total_ms: 4.5, compile_ms: 17.0, ms_per_token: 0.45}
          recommendation: null
    strict:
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
      harmed_turns: 0
      helped_turns: 0
      unknown_turns: 0
      changed_turns: 0
      forced_values: null
      dropped_keys: null
      ungrounded_values: 0
      failures: {}
      requests: 1
      usage: {prompt_tokens: 100, completion_tokens: 10}
      latency_ms: {p50: <varies>, p95: <varies>}
      tokens_per_second: <varies>
      mask: {steps: 10, tokens: 10, total_ms: 4.5, compile_ms: 17.0, ms_per_token: 0.45}
      cases: 1
      errors: 0
      k2vv_differs: []
      trigger_similarity: 1.0
      against_first:
        shape: {pairs: 1, gained: 0, lost: 0, difference: 0.0, p: 1.0}
        task: {pairs: 0, gained: 0, lost: 0, difference: null, p: null}
      tools:
        set_thermostat:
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
          harmed_turns: 0
          helped_turns: 0
          unknown_turns: 0
          changed_turns: 0
          forced_values: null
          dropped_keys: null
          ungrounded_values: 0
          failures: {}
          requests: 1
          usage: {prompt_tokens: 100, completion_tokens: 10}
          latency_ms: {p50: <varies>, p95: <varies>}
          tokens_per_second: <varies>
          mask: {steps: 10, tokens: 10, total_ms: 4.5, compile_ms: 17.0, ms_per_token: 0.45}
          recommendation: too_few
  unsatisfiable_cases: []
  unanswered: []
  trial_cases: 0
  noise:
    cases: 1
    differing: []
  advice:
    set_thermostat:
      level: null
      basis: null
      no_level: too_few
      reason: Strict harmed none of 1 known turn, but a level needs 20 distinct ones, or a trial.
      caveat: null
      lanes:
        typed:
          harmed: []
          helped: []
          same: [1]
          unknown: []
          unknown_because: {}
          worst: null
          mask_ms: 4.5
          added_tokens: 0.0
        strict:
          harmed: []
          helped: []
          same: [1]
          unknown: []
          unknown_because: {}
          worst: null
          mask_ms: 4.5
          added_tokens: 0.0
      typed_gives_up: []
      typed_gives_up_example: null
      recommendation: too_few
      distinct_clean_turns: 1
      cases:
        fixed: []
        changed: []
        noise: []
        forced: []
        lost_key: []
        invalid: []
        ungrounded: []
        clean: [1]
      fixes: []
      gaps: []
      mask_ms: 4.5
      added_tokens: 0.0
      audited_as: null
      needs_agent_change: false
  effects:
    typed:
      harmed: []
      helped: []
      same: [1]
      unknown: []
      unknown_because: {}
      worst: null
      mask_ms: 4.5
      added_tokens: 0.0
    strict:
      harmed: []
      helped: []
      same: [1]
      unknown: []
      unknown_because: {}
      worst: null
      mask_ms: 4.5
      added_tokens: 0.0
  outcomes:
    loose:
      right: []
      refused: []
      silently_wrong: []
      unchecked: [1]
      no_call: []
      cut_in_thought: []
      error: []
    typed:
      right: []
      refused: []
      silently_wrong: []
      unchecked: [1]
      no_call: []
      cut_in_thought: []
      error: []
    strict:
      right: []
      refused: []
      silently_wrong: []
      unchecked: [1]
      no_call: []
      cut_in_thought: []
      error: []
