version: 1
model: mistralai/Ministral-3-8B-Instruct-2512
flags:
  tool-call-parser: mistral
  tokenizer-mode: mistral
  config-format: mistral
  load-format: mistral
  max-model-len: 8192
memory_gb: 12
tested: false
notes: >-
  The mistral parser ignores the strict level. It holds only tools marked strict, and uses a grammar
  of its own even when loose.
