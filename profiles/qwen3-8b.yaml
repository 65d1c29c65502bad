version: 1
model: Qwen/Qwen3-8B
flags:
  tool-call-parser: hermes
  reasoning-parser: qwen3
  max-model-len: auto
  max-num-seqs: 64
memory_gb: 21  # weights 16.4 + cache 1.2 + overhead 3
tested: false
notes: >-
  A reasoning model for one 24 GB GPU. Strict is on for every client.
