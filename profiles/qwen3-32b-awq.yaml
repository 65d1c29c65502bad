version: 1
model: Qwen/Qwen3-32B-AWQ
flags:
  tool-call-parser: hermes
  reasoning-parser: qwen3
  max-model-len: auto
  max-num-seqs: 64
memory_gb: 25  # weights 19.5 + cache 2.1 + overhead 3
compute_capability: 7.5
tested: false
notes: >-
  Qwen's own 4-bit checkpoint, for a 32 GB GPU. It only just fits a 24 GB one with no desktop. Strict is
  on for every client.
