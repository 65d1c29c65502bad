version: 1
model: Qwen/Qwen3-4B-AWQ
flags:
  tool-call-parser: hermes
  reasoning-parser: qwen3
  max-model-len: auto
  max-num-seqs: 64
  dtype: auto  # AWQ cannot run in float32, which a small model gets on a CPU
memory_gb: 7  # weights 2.7 + cache 1.2 + overhead 3
compute_capability: 7.5
tested: false
notes: >-
  Qwen's own 4-bit checkpoint, for a 12 GB GPU, or an 8 GB one with no desktop. Strict is on for every
  client.
