version: 1
model: Qwen/Qwen3-14B-FP8
flags:
  tool-call-parser: hermes
  reasoning-parser: qwen3
  max-model-len: auto
  max-num-seqs: 64
memory_gb: 21  # weights 16.4 + cache 1.3 + overhead 3
compute_capability: 7.5
tested: false
notes: >-
  Qwen's own 8-bit checkpoint, for a 24 GB GPU. Before the RTX 40 series, FP8 saves memory but is
  computed in 16 bits. Strict is on for every client.
