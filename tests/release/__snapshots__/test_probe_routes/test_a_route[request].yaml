masked: true
mask: {steps: 1, tokens: 1, compile_ms: 500.0, compile_cached: false, fill_us_p50: 250000.0, fill_us_p99: 250000.0, fill_ms: 250.0,
  accept_ms: 125.0, apply_ms: 62.5, total_ms: 437.5}
unavailable: {}
xray:
  tokens:
  - text: a
    forced: true
    removed: 0.8646647167633873
    top:
    - {text: x, p: 0.7788007830714049, masked: true, chosen: false}
    - {text: a, p: 0.1353352832366127, masked: false, chosen: true}
    - {text: b, p: 0.049787068367863944, masked: true, chosen: false}
    - {text: c, p: 0.01831563888873418, masked: true, chosen: false}
    - {text: d, p: 0.006737946999085467, masked: true, chosen: false}
  unavailable: null
held: null
