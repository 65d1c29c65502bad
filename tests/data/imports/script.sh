#!/usr/bin/env bash
# Don't run this twice: vllm serve takes the whole card.
set -euo pipefail
MODEL="${1:-a/b}"
export X=1 HF_TOKEN=hunter2-hunter2
ARGS=(
  --tensor-parallel-size 2  # it's a pair
  --speculative-config '{"method": "ngram"}'
)
echo vllm serve is starting
nohup vllm serve "$MODEL" \
  "${ARGS[@]}" > "$(date +%s).log" 2>&1 &
echo started
