version: 1
model: Qwen/Qwen3-8B-AWQ
flags:
  tool-call-parser: hermes
  reasoning-parser: qwen3
  max-model-len: auto
  max-num-seqs: 64
memory_gb: 11  # weights 6.1 + cache 1.2 + overhead 3
compute_capability: 7.5
tested: false
notes: >-
  Qwen's own 4-bit checkpoint, for a 16 GB GPU, or a 12 GB one with no desktop. Strict is on for every
  client.
