output:
- constraint_ignored: false
  records:
  - attempt_log:
    - {at: <varies>, failure: network, max_tokens: 512, reason: 'HTTP 500: It broke. See the server''s log.', request_id: <varies>}
    - {at: <varies>, failure: network, max_tokens: 512, reason: 'HTTP 500: It broke. See the server''s log.', request_id: <varies>}
    attempts: 2
    candidates: []
    error: network
    id: a
    reason: 'HTTP 500: It broke. See the server''s log.'
    state: failed
    task: b3c887e2394a993b177ee0df
  - attempt_log:
    - {at: <varies>, failure: network, max_tokens: 512, reason: 'HTTP 500: It broke. See the server''s log.', request_id: <varies>}
    - {at: <varies>, failure: network, max_tokens: 512, reason: 'HTTP 500: It broke. See the server''s log.', request_id: <varies>}
    attempts: 2
    candidates: []
    error: network
    id: b
    reason: 'HTTP 500: It broke. See the server''s log.'
    state: failed
    task: 1262f2ce08060ffedae49abd
  - attempt_log:
    - {at: <varies>, failure: network, max_tokens: 512, reason: 'HTTP 500: It broke. See the server''s log.', request_id: <varies>}
    - {at: <varies>, failure: network, max_tokens: 512, reason: 'HTTP 500: It broke. See the server''s log.', request_id: <varies>}
    attempts: 2
    candidates: []
    error: network
    id: c
    reason: 'HTTP 500: It broke. See the server''s log.'
    state: failed
    task: 6922638004ddf595e92d92e6
  run: texts-dfd1b559
  scores:
    bad_fields_flagged: {part: 0, share: null, whole: 0}
    bad_fields_in_review: {part: 0, share: null, whole: 0}
    false_fill_rate: {part: 0, share: null, whole: 0}
    field_accuracy: {part: 0, share: null, whole: 0}
    fields:
      city: {invented: 0, missing: 0, right: 0, rightly_empty: 0, wrong: 0}
      count: {invented: 0, missing: 0, right: 0, rightly_empty: 0, wrong: 0}
      duration_hours: {invented: 0, missing: 0, right: 0, rightly_empty: 0, wrong: 0}
      gpu_model: {invented: 0, missing: 0, right: 0, rightly_empty: 0, wrong: 0}
    json_validity: {part: 0, share: null, whole: 0}
    missing_field_recall: {part: 0, share: null, whole: 0}
    right_fields_flagged: {part: 0, share: null, whole: 0}
    states: {failed: 3}
  skipped_attachments: 0
  skipped_files: 0
  warnings: []
status: 3
