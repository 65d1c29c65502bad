output:
- candidate: 0
  decision: confirmed
  fields:
    city: {end: 22, original: null, problem: null, quote: in Oslo, start: 15, value: Oslo}
    count: {end: 14, original: null, problem: null, quote: 8 H100, start: 8, value: 8}
    duration_hours: {end: 33, original: 2 days, problem: null, quote: 2 days, start: 27, value: 48}
    gpu_model: {end: 14, original: null, problem: null, quote: H100, start: 10, value: H100}
  id: a
  missing: []
  reviews:
  - {action: edit, at: '2026-12-26T09:57:54+00:00', candidate: 0, field: city, value: Bergen, who: user}
  - {action: confirm, at: '2026-12-26T09:57:54+00:00', candidate: 0, who: user}
  state: confirmed
  task: b3c887e2394a993b177ee0df
  values: {city: Bergen, count: 8, duration_hours: 48, gpu_model: H100}
- candidate: 0
  decision: rejected
  fields:
    city:
      end: 38
      original: null
      problem: {code: negated, message: its quotation stands in a denial}
      quote: Paris
      start: 33
      value: Paris
    count:
      end: 5
      original: null
      problem: {code: vague, message: the text gives no exact amount}
      quote: A few
      start: 0
      value: 3
    duration_hours: {end: 24, original: 1.5 hours, problem: null, quote: 1.5 hours, start: 15, value: 1.5}
    gpu_model: {end: 10, original: null, problem: null, quote: A100, start: 6, value: A100}
  id: b
  missing: [count]
  reviews:
  - {action: edit, at: '2026-12-26T09:57:54+00:00', candidate: 0, field: count, value: null, who: user}
  - {action: reject, at: '2026-12-26T09:57:54+00:00', candidate: 0, who: user}
  state: rejected
  task: 1262f2ce08060ffedae49abd
  values: {city: Paris, count: null, duration_hours: 1.5, gpu_model: A100}
- candidate: 0
  decision: null
  id: c
  state: failed
  task: 6922638004ddf595e92d92e6
  values: {}
status: 0
