version: 1
model: Qwen/Qwen3-8B
flags:
  tool-call-parser: hermes
  reasoning-parser: qwen3
  max-model-len: 16384  # what fits beside the weights on a 24 GB GPU
memory_gb: 20
tested: false
notes: >-
  A reasoning model for one 24 GB GPU. Strict is on for every client.
