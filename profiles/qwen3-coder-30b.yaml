version: 1
model: Qwen/Qwen3-Coder-30B-A3B-Instruct
flags:
  tool-call-parser: qwen3_xml
  max-model-len: auto
  max-num-seqs: 64
memory_gb: 65  # weights 61.1 + cache 0.8 + overhead 3
tested: false
notes: >-
  Writes its calls in XML. Strict is on for every client.
