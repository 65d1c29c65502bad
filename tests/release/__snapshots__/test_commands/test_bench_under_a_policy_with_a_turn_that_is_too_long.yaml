output:
- advice:
    set_thermostat:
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
      untried_rules: [additionalProperties of the arguments, enum of room, minimum of degrees, maximum of degrees]
  answer: 'This run gives no levels, since it has neither guarded nor strict: as_is gets no valid call.'
  effects:
    as_is:
      added_tokens: null
      harmed: []
      helped: []
      mask_ms: null
      same: []
      unknown: [1]
      unknown_because: {too_long: 1}
      worst: null
  lanes:
    as_is:
      against_first:
        shape: {difference: null, gained: 0, lost: 0, p: null, pairs: 0}
        task: {difference: null, gained: 0, lost: 0, p: null, pairs: 0}
      ask_user_turns: 0
      cases: 1
      changed_turns: 0
      cut_in_thought_turns: 0
      declined: 0
      declined_possible: null
      dropped_keys: null
      errors: 1
      failures: {}
      forced_values: null
      harmed_turns: 0
      helped_turns: 0
      k2vv_differs: []
      k2vv_schema_accuracy: null
      latency_ms: {p50: null, p95: null}
      mask: null
      refused: 0
      requests: 0
      right: null
      schema_accuracy: null
      schema_accuracy_interval: null
      silently_wrong: null
      task_accuracy: null
      task_accuracy_interval: null
      thought_in_text_turns: 0
      tokens_per_second: null
      tool_call_turns: 0
      tools: {}
      trigger_similarity: null
      turns: 0
      ungrounded_values: 0
      unknown_turns: 1
      usage: {completion_tokens: null, prompt_tokens: null}
      valid_and_right: null
      valid_once_decoded_turns: 0
      valid_turns: 0
    loose:
      against_first: null
      ask_user_turns: 0
      cases: 1
      changed_turns: null
      cut_in_thought_turns: 0
      declined: 0
      declined_possible: null
      dropped_keys: null
      errors: 1
      failures: {}
      forced_values: null
      harmed_turns: null
      helped_turns: null
      k2vv_differs: []
      k2vv_schema_accuracy: null
      latency_ms: {p50: null, p95: null}
      mask: null
      refused: 0
      requests: 0
      right: null
      schema_accuracy: null
      schema_accuracy_interval: null
      silently_wrong: null
      task_accuracy: null
      task_accuracy_interval: null
      thought_in_text_turns: 0
      tokens_per_second: null
      tool_call_turns: 0
      tools: {}
      trigger_similarity: null
      turns: 0
      ungrounded_values: 0
      unknown_turns: null
      usage: {completion_tokens: null, prompt_tokens: null}
      valid_and_right: null
      valid_once_decoded_turns: 0
      valid_turns: 0
  noise: null
  outcomes:
    as_is:
      changed: []
      cut_in_thought: []
      declined: []
      declined_possible: []
      error: [1]
      no_call: []
      not_run: []
      refused: []
      right: []
      silently_wrong: []
      unchecked: []
      wrong_by_mask: []
      wrong_by_model: []
    loose:
      changed: []
      cut_in_thought: []
      declined: []
      declined_possible: []
      error: [1]
      no_call: []
      not_run: []
      refused: []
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
    lanes: [loose, as_is]
    limit: 1
    max_tokens: null
    meta: {}
    model: tiny
    noise: false
    own_sampling: false
    policy:
      default: typed
      tools: {browser_*: envelope, lookup_order: strict}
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
  unanswered:
  - cases: [1]
    kind: too_long
    max_model_len: 6144
    message: 1 turn did not fit the server's context of 4,096 tokens, and is unknown. Launch it with --max-model-len 6144,
      or a profile with --set max-model-len=6144, and run again. That is an estimate, since the server did not count the whole
      prompt.
  unsatisfiable_cases: []
  warnings: ['1 turn did not fit the server''s context of 4,096 tokens, and is unknown. Launch it with --max-model-len 6144,
      or a profile with --set max-model-len=6144, and run again. That is an estimate, since the server did not count the whole
      prompt.']
status: 3
