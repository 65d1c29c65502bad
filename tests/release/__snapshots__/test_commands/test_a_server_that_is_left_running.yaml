output:
- {held: null, model: ibm-granite/granite-4.0-350m, pid: <varies>, policy: null, reason: a test call's logprobs show its value
    masked to the schema, strict: enforced, strict_lane: enforced, url: 'http://<address>', vllm: 0.35.0}
status: 0
