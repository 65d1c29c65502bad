status: 0
output:
- id: a
  task: b3c887e2394a993b177ee0df
  candidate: 0
  state: confirmed
  values: {gpu_model: H100, count: 8, duration_hours: 48, city: Bergen}
  missing: []
  fields:
    gpu_model: {value: H100, quote: H100, start: 10, end: 14, original: null, problem: null}
    count: {value: 8, quote: 8 H100, start: 8, end: 14, original: null, problem: null}
    duration_hours: {value: 48, quote: 2 days, start: 27, end: 33, original: 2 days, problem: null}
    city: {value: Oslo, quote: in Oslo, start: 15, end: 22, original: null, problem: null}
  decision: confirmed
  reviews:
  - {candidate: 0, action: edit, field: city, value: Bergen, who: user, at: '2026-12-26T09:57:54+00:00'}
  - {candidate: 0, action: confirm, who: user, at: '2026-12-26T09:57:54+00:00'}
- id: b
  task: 1262f2ce08060ffedae49abd
  candidate: 0
  state: rejected
  values: {gpu_model: A100, count: null, duration_hours: 1.5, city: Paris}
  missing: [count]
  fields:
    gpu_model: {value: A100, quote: A100, start: 6, end: 10, original: null, problem: null}
    count:
      value: 3
      quote: A few
      start: 0
      end: 5
      original: null
      problem: {code: vague, message: the text gives no exact amount}
    duration_hours: {value: 1.5, quote: 1.5 hours, start: 15, end: 24, original: 1.5 hours, problem: null}
    city:
      value: Paris
      quote: Paris
      start: 33
      end: 38
      original: null
      problem: {code: negated, message: its quotation stands in a denial}
  decision: rejected
  reviews:
  - {candidate: 0, action: edit, field: count, value: null, who: user, at: '2026-12-26T09:57:54+00:00'}
  - {candidate: 0, action: reject, who: user, at: '2026-12-26T09:57:54+00:00'}
- id: c
  task: 6922638004ddf595e92d92e6
  candidate: 0
  state: failed
  values: {}
  decision: null
