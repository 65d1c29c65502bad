sudo docker run -it --rm --gpus all --ipc=host -p 8000:8000 \
    -v ~/.cache/huggingface:/root/.cache/huggingface \
    -e X=1 --env "HF_TOKEN=hunter2-hunter2" \
    vllm/vllm-openai:latest \
    --model a/b --tensor-parallel-size 2 \
    --speculative-config '{"method": "ngram"}'
