status: 0
output:
- {removed: wheel-vllm-0.35.0}
