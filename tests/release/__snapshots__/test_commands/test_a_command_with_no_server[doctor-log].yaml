output:
- cause: kv_cache_too_small
  env: {}
  fix: Set --max-model-len to 18560 or less, or give the cache more memory.
  flags: {max-model-len: 18560}
  line: 'ValueError: To serve at least one request with the model''s max seq len (32768), (1.75 GiB KV cache is needed, which
    is larger than the available KV cache memory (0.99 GiB). Based on the available memory, the estimated maximum model length
    is 18560. Try increasing `gpu_memory_utilization` (which also controls CPU memory on the CPU backend) or decreasing `max_model_len`
    when initializing the engine. See https://docs.vllm.ai/en/latest/configuration/conserving_memory/ for more details.'
  line_number: 3
  message: The KV cache cannot hold one request of the full context.
status: 0
