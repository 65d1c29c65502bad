version: 1
model: openai/gpt-oss-20b
flags:
  tool-call-parser: openai  # its reasoning parser is automatic
  tool-strict-level: auto
  max-model-len: auto
  max-num-seqs: 64
memory_gb: 19  # weights 14.7 + cache 0.4 + overhead 3
compute_capability: 8.0  # for MXFP4
tested: false
notes: >-
  gpt-oss is reported to answer worse under strict decoding, so other clients get level auto: only the
  tools that they mark strict are held. The playground still compares both lanes.
