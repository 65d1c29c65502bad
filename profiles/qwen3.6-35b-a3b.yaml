version: 1
model: Qwen/Qwen3.6-35B-A3B
flags:
  tool-call-parser: qwen3_coder
  reasoning-parser: qwen3
  tool-strict-level: auto
  tensor-parallel-size: 2  # 1 on a GPU with 96 GB or more
  trust-remote-code: true
memory_gb: 84
tested: false
notes: >-
  Qwen 3.6 is reported to answer worse under strict decoding, so other clients get level auto: only
  the tools that they mark strict are held. The playground still compares both lanes.
