version: 1
model: Qwen/Qwen3-1.7B
flags:
  tool-call-parser: hermes
  reasoning-parser: qwen3
  max-model-len: auto
  max-num-seqs: 64
memory_gb: 8  # weights 3.5 + cache 0.9 + overhead 3
tested: false
notes: >-
  A small reasoning model, not quantised. Strict is on for every client.
