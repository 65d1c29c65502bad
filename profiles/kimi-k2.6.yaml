version: 1
model: moonshotai/Kimi-K2.6
flags:
  tool-call-parser: kimi_k2
  reasoning-parser: kimi_k2
  tool-strict-level: parameter
  tensor-parallel-size: 8
  trust-remote-code: true
memory_gb: 714
tested: false
notes: >-
  Strict is on for every client. This model is reported to need it for full schema accuracy.
