#!/bin/sh
export VLLM_LOGGING_LEVEL=INFO
export STRICTUI_POLICY=policy.yaml
vllm serve Qwen/Qwen3-8B --tool-call-parser hermes --max-model-len 8192 --api-key sk-secret
