version: 1
model: openai/gpt-oss-20b
flags:
  tool-call-parser: openai  # its reasoning parser is automatic
  tool-strict-level: auto
memory_gb: 16
tested: false
notes: >-
  gpt-oss is reported to answer worse under strict decoding, so other clients get level auto: only the
  tools that they mark strict are held. The playground still compares both lanes.
