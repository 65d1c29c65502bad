call_entries: 1
machine:
  gpus:
  - {compute_capability: 8.9, drives_display: null, index: 0, memory_total: 42949672960, memory_used: 19327352832, mig: false,
    name: RTX, power: 310.0, power_limit: null, server_memory: null, shared_memory: false, stale: false, temperature: 61,
    utilisation: 82, uuid: GPU-a, visible: true}
  host: {cpu: 37.0, ram_total: 17179869184, ram_used: 8589934592}
  no_gpu_because: null
mask:
  accept: {total_ms: 125.0, us_p50: 125000.0, us_p99: 125000.0}
  apply: {total_ms: 62.5, us_p50: 62500.0, us_p99: 62500.0}
  clock: host
  compile:
    cached: {last_ms: null, ms_p50: null}
    cold: {last_ms: 500.0, ms_p50: 500.0}
  compiling: 0
  decode_ms: 0.0
  fill: {total_ms: 250.0, us_p50: 250000.0, us_p99: 250000.0}
  rejections: 0
  steps: 1
  token_us_p50: 437500.0
  token_us_p99: 437500.0
  tokens: 1
  total_ms: 437.5
  unavailable: {}
policy:
  default: typed
  fallbacks: {note: a $ref leads nowhere}
  problem: 'policy.yaml, line 2: tight is not a level. Give guarded, envelope, typed or strict.'
  tools: {browser_*: envelope, lookup_order: strict}
  version: 1
policy_fault: null
