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
          silently_wrong: [1]
          unchecked: []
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
      fixes: []
      gaps: []
      lanes:
        strict:
          added_tokens: null
          harmed: []
          helped: []
          mask_ms: 4.5
          same: []
          unknown: [2]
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
          silently_wrong: [2]
          unchecked: []
          wrong_by_mask: []
          wrong_by_model: []
      reason: Guarded was not run, so strict has not earned its place. Add it to --lanes, or run a trial.
      trial_is_whole: null
      typed_gives_up: []
      untried_rules: [additionalProperties of the arguments, enum of room, minimum of degrees, maximum of degrees]
  answer: Deploy guarded for 2 tools, leaving 1 with no level. Guarded was not run, and strict for every tool gets 0 right
    and 2 silently wrong.
  effects:
    strict:
      added_tokens: null
      harmed: []
      helped: []
      mask_ms: 4.5
      same: []
      unknown: [1, 2]
      unknown_because: {no_baseline: 2}
      worst: null
  lanes:
    strict:
      against_first: null
      ask_user_turns: 0
      cases: 2
      changed_turns: null
      cut_in_thought_turns: 0
      declined: 0
      declined_possible: 0
      dropped_keys: null
      errors: 0
      failures: {}
      forced_values: null
      harmed_turns: null
      helped_turns: null
      k2vv_differs: []
      k2vv_schema_accuracy: 1.0
      latency_ms: {p50: <varies>, p95: <varies>}
      mask: {compile_ms: 34.0, ms_per_token: 0.34615384615384615, steps: 26, tokens: 26, total_ms: 9.0}
      refused: 0
      requests: 2
      right: 0
      schema_accuracy: 1.0
      schema_accuracy_interval: [0.3423802239546494, 1.0]
      silently_wrong: 2
      task_accuracy: 0.0
      task_accuracy_interval: [0.0, 0.6576197760453506]
      thought_in_text_turns: 0
      tokens_per_second: <varies>
      tool_call_turns: 2
      tools:
        home__set_thermostat:
          ask_user_turns: 0
          changed_turns: null
          cut_in_thought_turns: 0
          declined: 0
          declined_possible: 0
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
          ungrounded_values: 1
          unknown_turns: null
          usage: {completion_tokens: 13, prompt_tokens: 100}
          valid_and_right: 0.0
          valid_once_decoded_turns: 0
          valid_turns: 1
        set_thermostat:
          ask_user_turns: 0
          changed_turns: null
          cut_in_thought_turns: 0
          declined: 0
          declined_possible: 0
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
          ungrounded_values: 1
          unknown_turns: null
          usage: {completion_tokens: 13, prompt_tokens: 100}
          valid_and_right: 0.0
          valid_once_decoded_turns: 0
          valid_turns: 1
      trigger_similarity: null
      turns: 2
      ungrounded_values: 2
      unknown_turns: null
      usage: {completion_tokens: 26, prompt_tokens: 200}
      valid_and_right: 0.0
      valid_once_decoded_turns: 0
      valid_turns: 2
  noise: null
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
      silently_wrong: [1, 2]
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
    not_run: [1, 2]
    refused: []
    right: []
    silently_wrong: []
    unchecked: []
    wrong_by_mask: []
    wrong_by_model: []
  problem: null
  run: cases-1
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
    source: <folder>/cases.jsonl
    strictui: <varies>
    suite: cases
    suite_hash: e70af6e280c0e0a228e552ba3037cb8298061762fe96afeff5d335f80047f9b2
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
status: 0
