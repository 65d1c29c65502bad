version: 1
model: ibm-granite/granite-4.0-350m
flags:
  tool-call-parser: hermes
  max-model-len: 8192
policy:
  default: typed
  tools:
    lookup_order: strict  # It adds the ORD- that users leave out.
    "browser_*": envelope
