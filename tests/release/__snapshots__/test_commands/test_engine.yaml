output:
- {name: wheel-vllm-0.35.0, python: <folder>/home/engines/wheel-vllm-0.35.0/bin/python, version: 0.35.0}
status: 0
