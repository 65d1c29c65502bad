status: 3
output:
- run: suite-1
  state: done
  problem: null
  warnings: []
  answer: 'No tool has a level yet: nothing is known of what strict does.'
  setup:
    suite: suite
    source: <folder>/suite.jsonl
    suite_hash: 4b80f8c1827d187ef2f298e3a200750a56e0bd0cc341d7fa8f86d158e2cce43e
    lanes: [strict]
    concurrency: 8
    limit: 1
    xray: false
    noise: false
    temperature: null
    own_sampling: false
    max_tokens: null
    thinking: null
    tools: []
    meta: {}
    model: tiny
    revision: abc
    vllm: 0.35.0
    xgrammar: 0.2.9
    flags: {tool-call-parser: hermes}
    gpus: [NVIDIA GeForce RTX 4090]
    strictui: <varies>
  tokens_per_second: <varies>
  lanes:
    strict:
      turns: 0
      tool_call_turns: 0
      valid_turns: 0
      schema_accuracy: null
      schema_accuracy_interval: null
      k2vv_schema_accuracy: null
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
      requests: 0
      usage: {prompt_tokens: null, completion_tokens: null}
      latency_ms: {p50: null, p95: null}
      tokens_per_second: null
      mask: null
      cases: 1
      errors: 1
      k2vv_differs: []
      trigger_similarity: null
      against_first: null
      tools: {}
  unsatisfiable_cases: []
  unanswered: []
  trial_cases: 0
  noise: null
  advice:
    set_thermostat:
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
      harmed: []
      helped: []
      same: []
      unknown: [1]
      unknown_because: {failed: 1}
      worst: null
      mask_ms: null
      added_tokens: null
  outcomes:
    strict:
      right: []
      refused: []
      silently_wrong: []
      unchecked: []
      no_call: []
      cut_in_thought: []
      error: [1]
