status: 3
output:
- run: texts-dfd1b559
  records:
  - task: b3c887e2394a993b177ee0df
    id: a
    state: failed
    error: network
    reason: 'HTTP 500: It broke. See the server''s log.'
    attempts: 2
    attempt_log:
    - {request_id: <varies>, failure: network, reason: 'HTTP 500: It broke. See the server''s log.', max_tokens: 512, at: <varies>}
    - {request_id: <varies>, failure: network, reason: 'HTTP 500: It broke. See the server''s log.', max_tokens: 512, at: <varies>}
    candidates: []
  - task: 1262f2ce08060ffedae49abd
    id: b
    state: failed
    error: network
    reason: 'HTTP 500: It broke. See the server''s log.'
    attempts: 2
    attempt_log:
    - {request_id: <varies>, failure: network, reason: 'HTTP 500: It broke. See the server''s log.', max_tokens: 512, at: <varies>}
    - {request_id: <varies>, failure: network, reason: 'HTTP 500: It broke. See the server''s log.', max_tokens: 512, at: <varies>}
    candidates: []
  - task: 6922638004ddf595e92d92e6
    id: c
    state: failed
    error: network
    reason: 'HTTP 500: It broke. See the server''s log.'
    attempts: 2
    attempt_log:
    - {request_id: <varies>, failure: network, reason: 'HTTP 500: It broke. See the server''s log.', max_tokens: 512, at: <varies>}
    - {request_id: <varies>, failure: network, reason: 'HTTP 500: It broke. See the server''s log.', max_tokens: 512, at: <varies>}
    candidates: []
  scores:
    states: {failed: 3}
    json_validity: {share: null, part: 0, whole: 0}
    field_accuracy: {share: null, part: 0, whole: 0}
    missing_field_recall: {share: null, part: 0, whole: 0}
    false_fill_rate: {share: null, part: 0, whole: 0}
    bad_fields_in_review: {share: null, part: 0, whole: 0}
    bad_fields_flagged: {share: null, part: 0, whole: 0}
    right_fields_flagged: {share: null, part: 0, whole: 0}
    fields:
      gpu_model: {right: 0, wrong: 0, missing: 0, invented: 0, rightly_empty: 0}
      count: {right: 0, wrong: 0, missing: 0, invented: 0, rightly_empty: 0}
      duration_hours: {right: 0, wrong: 0, missing: 0, invented: 0, rightly_empty: 0}
      city: {right: 0, wrong: 0, missing: 0, invented: 0, rightly_empty: 0}
  constraint_ignored: false
  skipped_files: 0
  skipped_attachments: 0
  warnings: []
