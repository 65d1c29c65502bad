masked: false
mask: {steps: 0, tokens: 0, compile_ms: null, fill_us_p50: null, total_ms: 0.0}
unavailable: {}
xray: null
held: null
