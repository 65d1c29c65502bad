attempts: []
guard: null
held: null
mask: {accept_ms: 125.0, apply_ms: 62.5, compile_cached: false, compile_ms: 500.0, fill_ms: 250.0, fill_us_p50: 250000.0,
  fill_us_p99: 250000.0, steps: 1, tokens: 1, total_ms: 437.5}
masked: true
unavailable: {}
xray:
  tokens:
  - forced: true
    removed: 0.8646647167633873
    text: a
    top:
    - {chosen: false, masked: true, p: 0.7788007830714049, text: x}
    - {chosen: true, masked: false, p: 0.1353352832366127, text: a}
    - {chosen: false, masked: true, p: 0.049787068367863944, text: b}
    - {chosen: false, masked: true, p: 0.01831563888873418, text: c}
    - {chosen: false, masked: true, p: 0.006737946999085467, text: d}
  unavailable: null
