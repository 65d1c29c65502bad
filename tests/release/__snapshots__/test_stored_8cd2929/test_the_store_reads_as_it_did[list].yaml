output:
- runs:
  - created: '2026-12-26T09:57:54+00:00'
    done: 3
    kind: extract
    name: other-orders
    problem: null
    seconds: 0.0
    setup:
      flags: {tool-call-parser: hermes}
      gpus: [NVIDIA GeForce RTX 4090]
      max_tokens: 512
      model: other
      prompt_version: 1
      revision: abc
      schema:
        additionalProperties: false
        description: one request to rent GPUs of one model
        properties:
          city: {description: where the GPUs should be, type: string}
          count: {description: how many GPUs, maximum: 4096, minimum: 1, type: integer}
          duration_hours: {description: for how long, exclusiveMinimum: 0, type: number, x-unit: hours}
          gpu_model: {description: 'the GPU''s model, such as its part number', type: string}
        required: [gpu_model, count]
        title: GPU order
        type: object
      schema_version: b4962e6b08c8
      strictui: 0.1.0
      suite: texts
      suite_hash: a74f4db4105973f51b67f7ea05fb790cc80c17a5d89cb10a26c99f89996e840c
      vllm: 0.35.0
      xgrammar: 0.2.9
    state: done
    total: 3
  - created: '2026-12-26T09:57:54+00:00'
    done: 3
    kind: extract
    name: orders
    problem: null
    seconds: 0.0
    setup:
      flags: {tool-call-parser: hermes}
      gpus: [NVIDIA GeForce RTX 4090]
      max_tokens: 512
      model: tiny
      prompt_version: 1
      revision: abc
      schema:
        additionalProperties: false
        description: one request to rent GPUs of one model
        properties:
          city: {description: where the GPUs should be, type: string}
          count: {description: how many GPUs, maximum: 4096, minimum: 1, type: integer}
          duration_hours: {description: for how long, exclusiveMinimum: 0, type: number, x-unit: hours}
          gpu_model: {description: 'the GPU''s model, such as its part number', type: string}
        required: [gpu_model, count]
        title: GPU order
        type: object
      schema_version: b4962e6b08c8
      strictui: 0.1.0
      suite: texts
      suite_hash: dfd1b5591743b8430aabae9177f49cd027965e81e266b16e10b2557c167dcdac
      vllm: 0.35.0
      xgrammar: 0.2.9
    state: done
    total: 3
  - created: '2026-12-26T09:57:54+00:00'
    done: 0
    kind: bench
    name: parsers/mine,tool-call-parser=nonesuch
    problem: --tool-call-parser cannot be nonesuch. The choices are granite4, hermes, mistral.
    seconds: 0.0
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
    total: 1
  - created: '2026-12-26T09:57:54+00:00'
    done: 1
    kind: bench
    name: parsers/mine,tool-call-parser=hermes
    problem: null
    seconds: 0.00529374099994584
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
    total: 1
  - created: '2026-12-26T09:57:52+00:00'
    done: 2
    kind: bench
    name: half
    problem: null
    seconds: 0.01943133999998281
    setup:
      concurrency: 1
      flags: {tool-call-parser: hermes}
      gpus: [NVIDIA GeForce RTX 4090]
      lanes: [loose, strict]
      limit: 3
      max_tokens: null
      meta: {retry_tokens: 500}
      model: tiny
      noise: false
      own_sampling: false
      revision: abc
      source: suite.jsonl
      strictui: 0.1.0
      suite: suite
      suite_hash: 4b80f8c1827d187ef2f298e3a200750a56e0bd0cc341d7fa8f86d158e2cce43e
      temperature: null
      thinking: null
      tools: []
      vllm: 0.35.0
      xgrammar: 0.2.9
      xray: false
    state: unfinished
    total: 3
  - created: '2026-12-26T09:57:24+00:00'
    done: 3
    kind: bench
    name: real
    problem: null
    seconds: 28.44808801099998
    setup:
      concurrency: 8
      flags: {data-parallel-size: 1, dtype: float32, enable-auto-tool-choice: true, enforce-eager: true, kv-cache-dtype: auto,
        max-model-len: 4096, pipeline-parallel-size: 1, reasoning-parser: '', tensor-parallel-size: 1, tool-call-parser: hermes,
        tool-strict-level: parameter}
      gpus: []
      lanes: [loose, strict]
      limit: 3
      max_tokens: null
      meta: {}
      model: ibm-granite/granite-4.0-350m
      noise: false
      own_sampling: false
      revision: bd8a1497065c0d6ba1ef19af6b0d2b14bacf71c2
      source: suite.jsonl
      strictui: 0.1.0
      suite: suite
      suite_hash: 4b80f8c1827d187ef2f298e3a200750a56e0bd0cc341d7fa8f86d158e2cce43e
      temperature: null
      thinking: null
      tools: []
      vllm: 0.32.0
      xgrammar: 0.2.8
      xray: true
    state: done
    total: 3
status: 0
