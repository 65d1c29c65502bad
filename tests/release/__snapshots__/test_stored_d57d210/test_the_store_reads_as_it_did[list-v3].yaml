output:
- runs:
  - created: '2026-12-31T10:26:28+00:00'
    done: 10
    kind: bench
    name: trial
    problem: null
    seconds: 0.14504405599996062
    setup:
      concurrency: 8
      flags: {tool-call-parser: hermes}
      gpus: [NVIDIA GeForce RTX 4090]
      lanes: [loose, typed, strict]
      limit: null
      max_tokens: null
      meta: {}
      model: tiny
      noise: false
      own_sampling: false
      revision: abc
      source: home/trials/89c5d492ae042ca8/trial.jsonl
      strictui: 0.1.0
      suite: trial
      suite_hash: 6a1ad82ce4eff28b6276c8480212f836e64be20427c84c2e4f571ce34220b7b8
      temperature: null
      thinking: 'off'
      tools: []
      typed_if_possible: true
      vllm: 0.35.0
      xgrammar: 0.2.9
      xray: true
    state: done
    total: 10
  - created: '2026-12-31T10:26:28+00:00'
    done: 3
    kind: bench
    name: replay
    problem: null
    seconds: 0.11541163499998675
    setup:
      concurrency: 8
      flags: {tool-call-parser: hermes}
      gpus: [NVIDIA GeForce RTX 4090]
      lanes: [loose, typed, strict]
      limit: null
      max_tokens: null
      meta: {}
      model: tiny
      noise: true
      own_sampling: false
      policy:
        default: typed
        tools: {b*: strict, browser_*: envelope, lookup_order: strict}
      revision: abc
      source: traffic.jsonl
      strictui: 0.1.0
      suite: traffic
      suite_hash: 69e2e0eadba300a8ed69470ba13d83eb2f05b0c90b3b6dfdabbfb32158603fa3
      temperature: null
      thinking: null
      tools: []
      typed_if_possible: true
      vllm: 0.35.0
      xgrammar: 0.2.9
      xray: true
    state: done
    total: 3
status: 0
