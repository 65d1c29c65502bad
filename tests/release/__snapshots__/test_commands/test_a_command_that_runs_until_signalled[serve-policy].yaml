output:
- held: typed
  model: ibm-granite/granite-4.0-350m
  pid: <varies>
  policy:
    default: typed
    fallbacks: {}
    problem: null
    tools: {browser_*: envelope, lookup_order: strict}
  reason: a mask ran, but a test call broke its schema. The policy gives the test tool the typed level, which leaves values
    free, and the probe held it there
  strict: envelope_only
  strict_lane: enforced
  url: http://<address>
  vllm: 0.35.0
status: 0
