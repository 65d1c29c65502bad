status: 1
output:
- sweep: new
  runs:
  - run: new/mine,tool-call-parser=hermes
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
      model: ibm-granite/granite-4.0-350m
      revision: abc
      vllm: 0.35.0
      xgrammar: 0.2.9
      flags:
        host: 127.0.0.1
        enable-auto-tool-choice: true
        tool-strict-level: parameter
        structured-outputs-config: {backend: xgrammar}
        allowed-origins: []
        tool-call-parser: hermes
        max-model-len: 8192
      gpus: [NVIDIA GeForce RTX 4090]
      strictui: <varies>
      sweep: new
      profile: mine
      varied: {tool-call-parser: hermes}
      strict: enforced
    tokens_per_second: <varies>
    lanes:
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
        task_accuracy: 0.0
        task_accuracy_interval: [0.0, 0.7934506882081973]
        valid_and_right: 0.0
        right: 0
        refused: 0
        silently_wrong: 1
        harmed_turns: null
        helped_turns: null
        unknown_turns: null
        changed_turns: null
        forced_values: null
        dropped_keys: null
        ungrounded_values: 2
        failures: {}
        requests: 1
        usage: {prompt_tokens: 100, completion_tokens: 10}
        latency_ms: {p50: <varies>, p95: <varies>}
        tokens_per_second: <varies>
        mask: {steps: 10, tokens: 10, total_ms: 4.5, compile_ms: 17.0, ms_per_token: 0.45}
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
            task_accuracy: 0.0
            task_accuracy_interval: [0.0, 0.7934506882081973]
            valid_and_right: 0.0
            right: 0
            refused: 0
            silently_wrong: 1
            harmed_turns: null
            helped_turns: null
            unknown_turns: null
            changed_turns: null
            forced_values: null
            dropped_keys: null
            ungrounded_values: 2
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
    noise: null
    advice:
      set_thermostat:
        level: null
        basis: null
        no_level: unknown
        reason: Strict is unknown in 1 turn, because there is neither a readable loose reply nor an X-ray. Add --xray, and
          keep loose among the lanes.
        caveat: null
        lanes:
          strict:
            harmed: []
            helped: []
            same: []
            unknown: [1]
            unknown_because: {no_baseline: 1}
            worst: null
            mask_ms: 4.5
            added_tokens: null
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
        mask_ms: 4.5
        added_tokens: 0.0
        audited_as: null
        needs_agent_change: false
    effects:
      strict:
        harmed: []
        helped: []
        same: []
        unknown: [1]
        unknown_because: {no_baseline: 1}
        worst: null
        mask_ms: 4.5
        added_tokens: null
    outcomes:
      strict:
        right: []
        refused: []
        silently_wrong: [1]
        unchecked: []
        no_call: []
        cut_in_thought: []
        error: []
  - run: new/mine,tool-call-parser=nonesuch
    state: failed
    problem: --tool-call-parser cannot be nonesuch. The choices are granite4, hermes, mistral.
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
      model: ibm-granite/granite-4.0-350m
      cause: unknown_parser
      sweep: new
      profile: mine
      varied: {tool-call-parser: nonesuch}
    tokens_per_second: null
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
        cases: 0
        errors: 0
        k2vv_differs: []
        trigger_similarity: null
        against_first: null
        tools: {}
    unsatisfiable_cases: []
    unanswered: []
    trial_cases: 0
    noise: null
    advice: {}
    effects:
      strict:
        harmed: []
        helped: []
        same: []
        unknown: []
        unknown_because: {}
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
        error: []
