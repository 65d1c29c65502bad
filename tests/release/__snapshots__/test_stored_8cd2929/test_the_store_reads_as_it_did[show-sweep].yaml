output:
- runs:
  - advice:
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
    answer: Deploy guarded for 1 tool. Guarded was not run, and strict for every tool gets 0 right and 1 silently wrong.
    effects:
      strict:
        added_tokens: null
        harmed: []
        helped: []
        mask_ms: 4.5
        same: []
        unknown: [1]
        unknown_because: {no_baseline: 1}
        worst: null
    lanes:
      strict:
        against_first: null
        ask_user_turns: 0
        cases: 1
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
        latency_ms: {p50: 3.0195040702819824, p95: 3.0195040702819824}
        mask: {compile_ms: 17.0, ms_per_token: 0.45, steps: 10, tokens: 10, total_ms: 4.5}
        refused: 0
        requests: 1
        right: 0
        schema_accuracy: 1.0
        schema_accuracy_interval: [0.2065493117918027, 1.0]
        silently_wrong: 1
        task_accuracy: 0.0
        task_accuracy_interval: [0.0, 0.7934506882081973]
        thought_in_text_turns: 0
        tokens_per_second: 3311.8021261902554
        tool_call_turns: 1
        tools:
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
            latency_ms: {p50: 3.0195040702819824, p95: 3.0195040702819824}
            mask: {compile_ms: 17.0, ms_per_token: 0.45, steps: 10, tokens: 10, total_ms: 4.5}
            refused: 0
            requests: 1
            right: 0
            schema_accuracy: 1.0
            schema_accuracy_interval: [0.2065493117918027, 1.0]
            silently_wrong: 1
            task_accuracy: 0.0
            task_accuracy_interval: [0.0, 0.7934506882081973]
            thought_in_text_turns: 0
            tokens_per_second: 3311.8021261902554
            tool_call_turns: 1
            turns: 1
            ungrounded_values: 1
            unknown_turns: null
            usage: {completion_tokens: 10, prompt_tokens: 100}
            valid_and_right: 0.0
            valid_once_decoded_turns: 0
            valid_turns: 1
        trigger_similarity: null
        turns: 1
        ungrounded_values: 1
        unknown_turns: null
        usage: {completion_tokens: 10, prompt_tokens: 100}
        valid_and_right: 0.0
        valid_once_decoded_turns: 0
        valid_turns: 1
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
        silently_wrong: [1]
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
    run: parsers/mine,tool-call-parser=hermes
    setup:
      concurrency: 8
      flags:
        allowed-origins: []
        enable-auto-tool-choice: true
        host: 127.0.0.1
        max-model-len: 8192
        structured-outputs-config: {backend: xgrammar}
        tool-call-parser: hermes
        tool-strict-level: parameter
      gpus: [NVIDIA GeForce RTX 4090]
      lanes: [strict]
      limit: 1
      max_tokens: null
      meta: {}
      model: ibm-granite/granite-4.0-350m
      noise: false
      own_sampling: false
      profile: mine
      revision: abc
      source: suite.jsonl
      strict: enforced
      strictui: 0.1.0
      suite: suite
      suite_hash: 4b80f8c1827d187ef2f298e3a200750a56e0bd0cc341d7fa8f86d158e2cce43e
      sweep: parsers
      temperature: null
      thinking: null
      tools: []
      varied: {tool-call-parser: hermes}
      vllm: 0.35.0
      xgrammar: 0.2.9
      xray: false
    state: done
    tokens_per_second: 1889.0232824201846
    trial_cases: 0
    unanswered: []
    unsatisfiable_cases: []
    warnings: []
  - advice: {}
    answer: No case has been run yet.
    effects:
      strict:
        added_tokens: null
        harmed: []
        helped: []
        mask_ms: null
        same: []
        unknown: []
        unknown_because: {}
        worst: null
    lanes:
      strict:
        against_first: null
        ask_user_turns: 0
        cases: 0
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
      not_run: []
      refused: []
      right: []
      silently_wrong: []
      unchecked: []
      wrong_by_mask: []
      wrong_by_model: []
    problem: --tool-call-parser cannot be nonesuch. The choices are granite4, hermes, mistral.
    run: parsers/mine,tool-call-parser=nonesuch
    setup:
      cause: unknown_parser
      concurrency: 8
      lanes: [strict]
      limit: 1
      max_tokens: null
      meta: {}
      model: ibm-granite/granite-4.0-350m
      noise: false
      own_sampling: false
      profile: mine
      source: suite.jsonl
      suite: suite
      suite_hash: 4b80f8c1827d187ef2f298e3a200750a56e0bd0cc341d7fa8f86d158e2cce43e
      sweep: parsers
      temperature: null
      thinking: null
      tools: []
      varied: {tool-call-parser: nonesuch}
      xray: false
    state: failed
    tokens_per_second: null
    trial_cases: 0
    unanswered: []
    unsatisfiable_cases: []
    warnings: []
  sweep: parsers
status: 0
