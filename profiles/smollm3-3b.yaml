version: 1
model: HuggingFaceTB/SmolLM3-3B
flags:
  tool-call-parser: hermes
  reasoning-parser: qwen3  # deepseek_r1 loses this model's calls when thinking is off
  max-model-len: 8192
  max-num-seqs: 64
memory_gb: 10  # weights 6.2 + cache 0.7 + overhead 3
tested: on a CPU, with vLLM 0.32
notes: >-
  A small model that thinks unless it is told not to. It also runs on a CPU, slowly. Strict is on for
  every client.
