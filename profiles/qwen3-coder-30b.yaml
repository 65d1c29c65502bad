version: 1
model: Qwen/Qwen3-Coder-30B-A3B-Instruct
flags:
  tool-call-parser: qwen3_xml
  max-model-len: 32768
memory_gb: 72
tested: false
notes: >-
  Writes its calls in XML. The memory need is an estimate from 60 GB of weights. Strict is on for
  every client.
