services:
  cache:
    image: redis:7
    command: redis-server --save 60 1
  llm:
    image: vllm/vllm-openai:latest
    ipc: host
    environment:
      - X=1
      - HF_TOKEN=${HF_TOKEN}
    command: >
      --model a/b
      --tensor-parallel-size ${TP:-2}
      --speculative-config '{"method": "ngram"}'
      --api-key hunter2-hunter2
