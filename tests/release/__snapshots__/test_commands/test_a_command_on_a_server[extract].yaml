status: 0
output:
- run: texts-dfd1b559
  records:
  - task: b3c887e2394a993b177ee0df
    id: a
    state: candidate
    error: null
    reason: null
    attempts: 1
    attempt_log:
    - {request_id: <varies>, failure: null, reason: null, max_tokens: 512, at: <varies>}
    candidates:
    - values: {gpu_model: H100, count: 8, duration_hours: 48, city: Oslo}
      missing: []
      fields:
        gpu_model: {value: H100, quote: H100, start: 10, end: 14, original: null, problem: null}
        count: {value: 8, quote: 8 H100, start: 8, end: 14, original: null, problem: null}
        duration_hours: {value: 48, quote: 2 days, start: 27, end: 33, original: 2 days, problem: null}
        city: {value: Oslo, quote: in Oslo, start: 15, end: 22, original: null, problem: null}
      decision: null
      reviews: []
  - task: 1262f2ce08060ffedae49abd
    id: b
    state: needs_review
    error: unreliable
    reason: negated, vague
    attempts: 1
    attempt_log:
    - {request_id: <varies>, failure: unreliable, reason: 'negated, vague', max_tokens: 512, at: <varies>}
    candidates:
    - values: {gpu_model: A100, count: 3, duration_hours: 1.5, city: Paris}
      missing: []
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
      decision: null
      reviews: []
  - task: 6922638004ddf595e92d92e6
    id: c
    state: failed
    error: invalid
    reason: The reply was cut off by its token budget.
    attempts: 2
    attempt_log:
    - {request_id: <varies>, failure: invalid, reason: The reply was cut off by its token budget., max_tokens: 512, at: <varies>}
    - {request_id: <varies>, failure: invalid, reason: The reply was cut off by its token budget., max_tokens: 1024, at: <varies>}
    candidates: []
  scores:
    states: {candidate: 1, needs_review: 1, failed: 1}
    json_validity: {share: 0.6666666666666666, part: 2, whole: 3}
    field_accuracy: {share: 1.0, part: 6, whole: 6}
    missing_field_recall: {share: 0.0, part: 0, whole: 2}
    false_fill_rate: {share: 0.25, part: 2, whole: 8}
    bad_fields_in_review: {share: 1.0, part: 2, whole: 2}
    bad_fields_flagged: {share: 1.0, part: 2, whole: 2}
    right_fields_flagged: {share: 0.0, part: 0, whole: 6}
    fields:
      gpu_model: {right: 2, wrong: 0, missing: 0, invented: 0, rightly_empty: 0}
      count: {right: 1, wrong: 0, missing: 0, invented: 1, rightly_empty: 0}
      duration_hours: {right: 2, wrong: 0, missing: 0, invented: 0, rightly_empty: 0}
      city: {right: 1, wrong: 0, missing: 0, invented: 1, rightly_empty: 0}
  constraint_ignored: false
  skipped_files: 0
  skipped_attachments: 0
  warnings: []
