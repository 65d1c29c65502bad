version: 1
model: ibm-granite/granite-4.0-350m
flags:
  tool-call-parser: hermes  # the granite4 parser has no structural tag, so strict does nothing with it
memory_gb: 4  # weights 0.7 + cache 0.2 + overhead 3
tested: on a CPU, with vLLM 0.32, 0.35 and 0.36
notes: >-
  Runs anywhere, and errs often enough to show what strict changes. Strict is on for every client.
