output:
- constraint_ignored: false
  records:
  - attempt_log:
    - {at: <varies>, failure: null, max_tokens: 512, reason: null, request_id: <varies>}
    attempts: 1
    candidates:
    - decision: null
      fields:
        city: {end: 22, original: null, problem: null, quote: in Oslo, start: 15, value: Oslo}
        count: {end: 14, original: null, problem: null, quote: 8 H100, start: 8, value: 8}
        duration_hours: {end: 33, original: 2 days, problem: null, quote: 2 days, start: 27, value: 48}
        gpu_model: {end: 14, original: null, problem: null, quote: H100, start: 10, value: H100}
      missing: []
      reviews: []
      values: {city: Oslo, count: 8, duration_hours: 48, gpu_model: H100}
    error: null
    id: a
    reason: null
    state: candidate
    task: b3c887e2394a993b177ee0df
  - attempt_log:
    - {at: <varies>, failure: unreliable, max_tokens: 512, reason: 'negated, vague', request_id: <varies>}
    attempts: 1
    candidates:
    - decision: null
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
      missing: []
      reviews: []
      values: {city: Paris, count: 3, duration_hours: 1.5, gpu_model: A100}
    error: unreliable
    id: b
    reason: negated, vague
    state: needs_review
    task: 1262f2ce08060ffedae49abd
  - attempt_log:
    - {at: <varies>, failure: invalid, max_tokens: 512, reason: The reply was cut off by its token budget., request_id: <varies>}
    - {at: <varies>, failure: invalid, max_tokens: 1024, reason: The reply was cut off by its token budget., request_id: <varies>}
    attempts: 2
    candidates: []
    error: invalid
    id: c
    reason: The reply was cut off by its token budget.
    state: failed
    task: 6922638004ddf595e92d92e6
  run: texts-dfd1b559
  scores:
    bad_fields_flagged: {part: 2, share: 1.0, whole: 2}
    bad_fields_in_review: {part: 2, share: 1.0, whole: 2}
    false_fill_rate: {part: 2, share: 0.25, whole: 8}
    field_accuracy: {part: 6, share: 1.0, whole: 6}
    fields:
      city: {invented: 1, missing: 0, right: 1, rightly_empty: 0, wrong: 0}
      count: {invented: 1, missing: 0, right: 1, rightly_empty: 0, wrong: 0}
      duration_hours: {invented: 0, missing: 0, right: 2, rightly_empty: 0, wrong: 0}
      gpu_model: {invented: 0, missing: 0, right: 2, rightly_empty: 0, wrong: 0}
    json_validity: {part: 2, share: 0.6666666666666666, whole: 3}
    missing_field_recall: {part: 0, share: 0.0, whole: 2}
    right_fields_flagged: {part: 0, share: 0.0, whole: 6}
    states: {candidate: 1, failed: 1, needs_review: 1}
  skipped_attachments: 0
  skipped_files: 0
  warnings: []
status: 0
