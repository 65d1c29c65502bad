attempts: []
guard: null
held: null
mask: {compile_ms: null, fill_us_p50: null, steps: 0, tokens: 0, total_ms: 0.0}
masked: false
unavailable: {}
xray: null
