version: 1
model: google/gemma-4-E4B-it
flags:
  tool-call-parser: gemma4
  reasoning-parser: gemma4
  max-model-len: auto
  max-num-seqs: 64
needs:
  chat-template: the path of examples/tool_chat_template_gemma4.jinja from vLLM's repository
memory_gb: 21  # weights 16 + cache 0.7 + overhead 4
tested: false
notes: >-
  Strict does nothing here: the gemma4 parser has no structural tag, and leaves even required calls
  unmasked.
