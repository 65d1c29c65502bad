version: 1
model: Qwen/Qwen3.6-27B
flags:
  tool-call-parser: qwen3_coder
  reasoning-parser: qwen3
  tool-strict-level: auto
  max-model-len: auto
  max-num-seqs: 64  # each sequence holds a block of Mamba state
  trust-remote-code: true
memory_gb: 65
tested: false
notes: >-
  Qwen 3.6 is reported to answer worse under strict decoding, so other clients get level auto: only
  the tools that they mark strict are held. The playground still compares both lanes.
