version: 1
model: meta-llama/Llama-3.1-8B-Instruct
flags:
  tool-call-parser: llama3_json
  max-model-len: auto
  max-num-seqs: 64
needs:
  chat-template: the path of examples/tool_chat_template_llama3.1_json.jinja from vLLM's repository
memory_gb: 21  # weights 16.1 + cache 1.1 + overhead 3
tested: false
notes: >-
  Gated: accept its licence on the Hub first. Strict is on for every client.
