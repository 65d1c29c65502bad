version: 1
model: Qwen/Qwen3-1.7B
flags:
  tool-call-parser: hermes
  reasoning-parser: qwen3
  max-model-len: 8192  # what fits beside the weights in 6 GB
memory_gb: 6
tested: false
notes: >-
  A reasoning model for a small GPU. Strict is on for every client.
