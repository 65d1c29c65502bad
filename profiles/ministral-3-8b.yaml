version: 1
model: mistralai/Ministral-3-8B-Instruct-2512
flags:
  tool-call-parser: mistral
  tokenizer-mode: mistral
  config-format: mistral
  load-format: mistral
  max-model-len: auto
  max-num-seqs: 64
memory_gb: 16  # weights 10.4 + cache 1.1 + overhead 4
compute_capability: 7.5  # for FP8
tested: false
notes: >-
  The mistral parser ignores the strict level. It holds only tools marked strict, and uses a grammar
  of its own even when loose.
