status: 0
output:
- {url: 'http://<address>', pid: <varies>, model: ibm-granite/granite-4.0-350m, vllm: 0.35.0, strict: enforced, reason: a
    test call's logprobs show its value masked to the schema, strict_lane: enforced, policy: null, held: null}
