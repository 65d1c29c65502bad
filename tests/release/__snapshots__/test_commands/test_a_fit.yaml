output:
- basis: estimated
  context: 8000
  fit_detail: <varies>
  fits: <varies>
  fits_after_stop: <varies>
  from_profile: false
  gpus: []
  kv_cache_gb: 0.4624
  longest_context: <varies>
  measured: null
  model: ibm-granite/granite-4.0-350m
  need_gb: 6.557
  note: ''
  overhead_gb: 4.6851
  reserved_cache_gb: 2.1475
  weights_gb: 1.4095
status: 0
