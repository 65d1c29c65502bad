output:
- engines:
  - {in_use: true, name: wheel-vllm-0.35.0, python: <folder>/home/engines/wheel-vllm-0.35.0/bin/python, version: 0.35.0}
  unfinished: []
status: 0
