status: 0
output:
- runs:
  - name: other-orders
    kind: extract
    created: '2026-12-26T09:57:54+00:00'
    setup:
      suite: texts
      suite_hash: a74f4db4105973f51b67f7ea05fb790cc80c17a5d89cb10a26c99f89996e840c
      schema:
        title: GPU order
        description: one request to rent GPUs of one model
        type: object
        properties:
          gpu_model: {type: string, description: 'the GPU''s model, such as its part number'}
          count: {type: integer, minimum: 1, maximum: 4096, description: how many GPUs}
          duration_hours: {type: number, exclusiveMinimum: 0, x-unit: hours, description: for how long}
          city: {type: string, description: where the GPUs should be}
        required: [gpu_model, count]
        additionalProperties: false
      model: other
      revision: abc
      vllm: 0.35.0
      xgrammar: 0.2.9
      flags: {tool-call-parser: hermes}
      gpus: [NVIDIA GeForce RTX 4090]
      strictui: 0.1.0
      max_tokens: 512
      prompt_version: 1
      schema_version: b4962e6b08c8
    total: 3
    done: 3
    seconds: 0.0
    problem: null
    state: done
  - name: orders
    kind: extract
    created: '2026-12-26T09:57:54+00:00'
    setup:
      suite: texts
      suite_hash: dfd1b5591743b8430aabae9177f49cd027965e81e266b16e10b2557c167dcdac
      schema:
        title: GPU order
        description: one request to rent GPUs of one model
        type: object
        properties:
          gpu_model: {type: string, description: 'the GPU''s model, such as its part number'}
          count: {type: integer, minimum: 1, maximum: 4096, description: how many GPUs}
          duration_hours: {type: number, exclusiveMinimum: 0, x-unit: hours, description: for how long}
          city: {type: string, description: where the GPUs should be}
        required: [gpu_model, count]
        additionalProperties: false
      model: tiny
      revision: abc
      vllm: 0.35.0
      xgrammar: 0.2.9
      flags: {tool-call-parser: hermes}
      gpus: [NVIDIA GeForce RTX 4090]
      strictui: 0.1.0
      max_tokens: 512
      prompt_version: 1
      schema_version: b4962e6b08c8
    total: 3
    done: 3
    seconds: 0.0
    problem: null
    state: done
  - name: parsers/mine,tool-call-parser=nonesuch
    kind: bench
    created: '2026-12-26T09:57:54+00:00'
    setup:
      suite: suite
      source: suite.jsonl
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
      sweep: parsers
      profile: mine
      varied: {tool-call-parser: nonesuch}
    total: 1
    done: 0
    seconds: 0.0
    problem: --tool-call-parser cannot be nonesuch. The choices are granite4, hermes, mistral.
    state: failed
  - name: parsers/mine,tool-call-parser=hermes
    kind: bench
    created: '2026-12-26T09:57:54+00:00'
    setup:
      suite: suite
      source: suite.jsonl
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
      strictui: 0.1.0
      sweep: parsers
      profile: mine
      varied: {tool-call-parser: hermes}
      strict: enforced
    total: 1
    done: 1
    seconds: 0.00529374099994584
    problem: null
    state: done
  - name: half
    kind: bench
    created: '2026-12-26T09:57:52+00:00'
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
    total: 3
    done: 2
    seconds: 0.01943133999998281
    problem: null
    state: unfinished
  - name: real
    kind: bench
    created: '2026-12-26T09:57:24+00:00'
    setup:
      suite: suite
      source: suite.jsonl
      suite_hash: 4b80f8c1827d187ef2f298e3a200750a56e0bd0cc341d7fa8f86d158e2cce43e
      lanes: [loose, strict]
      concurrency: 8
      limit: 3
      xray: true
      noise: false
      temperature: null
      own_sampling: false
      max_tokens: null
      thinking: null
      tools: []
      meta: {}
      model: ibm-granite/granite-4.0-350m
      revision: bd8a1497065c0d6ba1ef19af6b0d2b14bacf71c2
      vllm: 0.32.0
      xgrammar: 0.2.8
      flags: {tool-call-parser: hermes, reasoning-parser: '', tool-strict-level: parameter, enable-auto-tool-choice: true,
        dtype: float32, kv-cache-dtype: auto, max-model-len: 4096, enforce-eager: true, tensor-parallel-size: 1, pipeline-parallel-size: 1,
        data-parallel-size: 1}
      gpus: []
      strictui: 0.1.0
    total: 3
    done: 3
    seconds: 28.44808801099998
    problem: null
    state: done
