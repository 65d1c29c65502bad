mask:
  steps: 1
  tokens: 1
  fill: {us_p50: 250000.0, us_p99: 250000.0, total_ms: 250.0}
  accept: {us_p50: 125000.0, us_p99: 125000.0, total_ms: 125.0}
  apply: {us_p50: 62500.0, us_p99: 62500.0, total_ms: 62.5}
  token_us_p50: 437500.0
  token_us_p99: 437500.0
  total_ms: 437.5
  decode_ms: 0.0
  compile:
    cold: {last_ms: 500.0, ms_p50: 500.0}
    cached: {last_ms: null, ms_p50: null}
  compiling: 0
  rejections: 0
  clock: host
  unavailable: {}
machine:
  host: {cpu: 37.0, ram_used: 8589934592, ram_total: 17179869184}
  gpus:
  - {index: 0, uuid: GPU-a, name: RTX, mig: false, visible: true, utilisation: 82, memory_used: 19327352832, memory_total: 42949672960,
    shared_memory: false, server_memory: null, temperature: 61, power: 310.0, stale: false, compute_capability: 8.9, drives_display: null,
    power_limit: null}
  no_gpu_because: null
policy: null
policy_fault: null
