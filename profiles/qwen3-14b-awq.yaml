version: 1
model: Qwen/Qwen3-14B-AWQ
flags:
  tool-call-parser: hermes
  reasoning-parser: qwen3
  max-model-len: auto
  max-num-seqs: 64
memory_gb: 15  # weights 10.1 + cache 1.3 + overhead 3
compute_capability: 7.5
tested: false
notes: >-
  Qwen's own 4-bit checkpoint, for a 24 GB GPU with a long context, or a 16 GB one with no desktop.
  Strict is on for every client.
