status: 0
output:
- run: half
  state: unfinished
  problem: null
  warnings: ['Only 2 of its 3 cases have been run, so the answer may change.']
  answer: 'No tool has a level yet: strict harmed 1 of 2 turns.'
  setup:
    suite: suite
    source: suite.jsonl
    suite_hash: 4b80f8c1827d187ef2f298e3a200750a56e0bd0cc341d7fa8f86d158e2cce43e
    lanes: [loose, strict]
    concurrency: 1
    limit: 3
    xray: false
    noise: false
    temperature: null
    own_sampling: false
    max_tokens: null
    thinking: null
    tools: []
    meta: {retry_tokens: 500}
    model: tiny
    revision: abc
    vllm: 0.35.0
    xgrammar: 0.2.9
    flags: {tool-call-parser: hermes}
    gpus: [NVIDIA GeForce RTX 4090]
    strictui: 0.1.0
  tokens_per_second: 2315.8464624693825
  lanes:
    loose:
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
      latency_ms: {p50: 3.720550060272217, p95: 3.720550060272217}
      tokens_per_second: 4178.796985841182
      mask: {steps: 0, tokens: 0, total_ms: 0.0, compile_ms: 34.0, ms_per_token: null}
      cases: 2
      errors: 0
      k2vv_differs: []
      trigger_similarity: null
      against_first: null
      tools:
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
          latency_ms: {p50: 3.720550060272217, p95: 3.720550060272217}
          tokens_per_second: 4178.796985841182
          mask: {steps: 0, tokens: 0, total_ms: 0.0, compile_ms: 34.0, ms_per_token: null}
          recommendation: null
    strict:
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
      forced_values: null
      dropped_keys: null
      ungrounded_values: 1
      failures: {}
      requests: 2
      usage: {prompt_tokens: 200, completion_tokens: 20}
      latency_ms: {p50: 4.083740234375, p95: 4.083740234375}
      tokens_per_second: 3040.6790386655503
      mask: {steps: 20, tokens: 20, total_ms: 9.0, compile_ms: 34.0, ms_per_token: 0.45}
      cases: 2
      errors: 0
      k2vv_differs: []
      trigger_similarity: 1.0
      against_first:
        shape: {pairs: 2, gained: 1, lost: 0, difference: 0.5, p: 1.0}
        task: {pairs: 2, gained: 0, lost: 0, difference: 0.0, p: 1.0}
      tools:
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
          forced_values: null
          dropped_keys: null
          ungrounded_values: 1
          failures: {}
          requests: 2
          usage: {prompt_tokens: 200, completion_tokens: 20}
          latency_ms: {p50: 4.083740234375, p95: 4.083740234375}
          tokens_per_second: 3040.6790386655503
          mask: {steps: 20, tokens: 20, total_ms: 9.0, compile_ms: 34.0, ms_per_token: 0.45}
          recommendation: fix_schema
  unsatisfiable_cases: []
  unanswered: []
  trial_cases: 0
  noise: null
  advice:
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
        forced: []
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
  effects:
    strict:
      harmed: [1]
      helped: []
      same: [2]
      unknown: []
      unknown_because: {}
      worst: {case: 1, text: room "garage" → "office"}
      mask_ms: 4.5
      added_tokens: -2.5
  outcomes:
    loose:
      right: [2]
      refused: [1]
      silently_wrong: []
      unchecked: []
      no_call: []
      cut_in_thought: []
      error: []
    strict:
      right: [2]
      refused: []
      silently_wrong: [1]
      unchecked: []
      no_call: []
      cut_in_thought: []
      error: []
