output:
- {removed: wheel-vllm-0.35.0}
status: 0
