version: 1
model: ibm-granite/granite-4.0-350m
flags:
  tool-call-parser: hermes
  max-model-len: 8192
env:
  VLLM_LOGGING_LEVEL: INFO
memory_gb: 3
notes: My own flags.
