version: 1
model: deepseek-ai/DeepSeek-V4-Flash
flags:
  tool-call-parser: deepseek_v4
  reasoning-parser: deepseek_v4
  reasoning-config: {reasoning_parser: deepseek_v4}
  tool-strict-level: parameter
  tokenizer-mode: deepseek_v4
  kv-cache-dtype: fp8
  block-size: 256
  tensor-parallel-size: 4
  enable-expert-parallel: true  # without it, the recipe uses 8 GPUs
  trust-remote-code: true
memory_gb: 170
tested: false
notes: >-
  Strict is on for every client. vLLM's recipe is verified on H200 and Blackwell GPUs, and prefers the
  -0731 checkpoint, which needs 200 GB.
