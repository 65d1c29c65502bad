status: 0
output:
- engines:
  - {name: wheel-vllm-0.35.0, version: 0.35.0, python: <folder>/home/engines/wheel-vllm-0.35.0/bin/python, in_use: true}
  unfinished: []
