version: 1
model: zai-org/GLM-5.1-FP8
flags:
  tool-call-parser: glm47
  reasoning-parser: glm45
  tool-strict-level: auto  # before vLLM 0.35, this parser still holds the envelope
  chat-template-content-format: string
  tensor-parallel-size: 8
  trust-remote-code: true
memory_gb: 893
tested: false
notes: >-
  GLM 5.1 is reported to answer worse under strict decoding, so other clients get level auto: only the
  tools that they mark strict are held. The playground still compares both lanes.
