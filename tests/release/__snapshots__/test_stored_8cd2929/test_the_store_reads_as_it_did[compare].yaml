status: 0
output:
- runs: [real, half]
  setup:
    concurrency: [8, 1]
    xray: [true, false]
    meta:
    - {}
    - {retry_tokens: 500}
    model: [ibm-granite/granite-4.0-350m, tiny]
    revision: [bd8a1497065c0d6ba1ef19af6b0d2b14bacf71c2, abc]
    vllm: [0.32.0, 0.35.0]
    xgrammar: [0.2.8, 0.2.9]
    gpus:
    - []
    - [NVIDIA GeForce RTX 4090]
    --reasoning-parser: ['', null]
    --tool-strict-level: [parameter, null]
    --enable-auto-tool-choice: [true, null]
    --dtype: [float32, null]
    --kv-cache-dtype: [auto, null]
    --max-model-len: [4096, null]
    --enforce-eager: [true, null]
    --tensor-parallel-size: [1, null]
    --pipeline-parallel-size: [1, null]
    --data-parallel-size: [1, null]
  matched: 2
  lanes:
    loose:
      before:
        turns: 3
        tool_call_turns: 3
        valid_turns: 1
        schema_accuracy: 0.3333333333333333
        schema_accuracy_interval: [0.06149194402093083, 0.7923404011921757]
        k2vv_schema_accuracy: 0.3333333333333333
        valid_once_decoded_turns: 1
        ask_user_turns: 0
        cut_in_thought_turns: 0
        thought_in_text_turns: 0
        task_accuracy: 0.6666666666666666
        task_accuracy_interval: [0.2076595988078243, 0.9385080559790693]
        valid_and_right: 0.3333333333333333
        right: 1
        refused: 2
        silently_wrong: 0
        harmed_turns: null
        helped_turns: null
        unknown_turns: null
        changed_turns: null
        forced_values: null
        dropped_keys: null
        ungrounded_values: 0
        failures: {schema: 1, double_encoded: 1}
        requests: 3
        usage: {prompt_tokens: 736, completion_tokens: 123}
        latency_ms: {p50: 11378.74609375, p95: 20499.40625}
        tokens_per_second: 3.129619151026947
        mask: {steps: 0, tokens: 0, total_ms: 0.0, compile_ms: 0.0, ms_per_token: null}
        cases: 3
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
            usage: {prompt_tokens: 271, completion_tokens: 66}
            latency_ms: {p50: 20499.40625, p95: 20499.40625}
            tokens_per_second: 3.2196054458894388
            mask: {steps: 0, tokens: 0, total_ms: 0.0, compile_ms: 0.0, ms_per_token: null}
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
            failures: {schema: 1}
            requests: 2
            usage: {prompt_tokens: 465, completion_tokens: 57}
            latency_ms: {p50: 11378.74609375, p95: 11378.74609375}
            tokens_per_second: 3.0315116883270674
            mask: {steps: 0, tokens: 0, total_ms: 0.0, compile_ms: 0.0, ms_per_token: null}
            recommendation: null
      after:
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
      shape: {pairs: 2, gained: 0, lost: 0, difference: 0.0, p: 1.0}
      task: {pairs: 2, gained: 0, lost: 0, difference: 0.0, p: 1.0}
      trigger_similarity: 1.0
    strict:
      before:
        turns: 3
        tool_call_turns: 3
        valid_turns: 3
        schema_accuracy: 1.0
        schema_accuracy_interval: [0.43850296436068026, 1.0]
        k2vv_schema_accuracy: 1.0
        valid_once_decoded_turns: 0
        ask_user_turns: 0
        cut_in_thought_turns: 0
        thought_in_text_turns: 0
        task_accuracy: 0.6666666666666666
        task_accuracy_interval: [0.2076595988078243, 0.9385080559790693]
        valid_and_right: 0.6666666666666666
        right: 2
        refused: 0
        silently_wrong: 1
        harmed_turns: 2
        helped_turns: 0
        unknown_turns: 0
        changed_turns: 2
        forced_values: 2
        dropped_keys: 1
        ungrounded_values: 1
        failures: {}
        requests: 3
        usage: {prompt_tokens: 736, completion_tokens: 101}
        latency_ms: {p50: 7937.60009765625, p95: 11387.666015625}
        tokens_per_second: 3.772115345600501
        mask: {steps: 101, tokens: 101, total_ms: 87.3413820118003, compile_ms: 47.24146799992468, ms_per_token: 0.8647661585326762}
        cases: 3
        errors: 0
        k2vv_differs: []
        trigger_similarity: 1.0
        against_first:
          shape: {pairs: 3, gained: 2, lost: 0, difference: 0.6666666666666666, p: 0.5}
          task: {pairs: 3, gained: 0, lost: 0, difference: 0.0, p: 1.0}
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
            forced_values: 0
            dropped_keys: 1
            ungrounded_values: 0
            failures: {}
            requests: 1
            usage: {prompt_tokens: 271, completion_tokens: 45}
            latency_ms: {p50: 7937.60009765625, p95: 7937.60009765625}
            tokens_per_second: 5.669219845591268
            mask: {steps: 45, tokens: 45, total_ms: 34.80327600209421, compile_ms: 35.72566600007576, ms_per_token: 0.7734061333798713}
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
            ungrounded_values: 1
            failures: {}
            requests: 2
            usage: {prompt_tokens: 465, completion_tokens: 56}
            latency_ms: {p50: 11387.666015625, p95: 11387.666015625}
            tokens_per_second: 2.9727420025002678
            mask: {steps: 56, tokens: 56, total_ms: 52.5381060097061, compile_ms: 11.515801999848918, ms_per_token: 0.9381804644590375}
            recommendation: fix_schema
      after:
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
      shape: {pairs: 2, gained: 0, lost: 0, difference: 0.0, p: 1.0}
      task: {pairs: 2, gained: 0, lost: 0, difference: 0.0, p: 1.0}
      trigger_similarity: 1.0
  flips: []
