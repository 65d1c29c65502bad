status: 0
output:
- run: orders
  setup:
    suite: texts
    suite_hash: dfd1b5591743b8430aabae9177f49cd027965e81e266b16e10b2557c167dcdac
    schema:
      title: GPU order
      description: one request to rent GPUs of one model
      type: object
      properties:
        gpu_model: {type: string, description: 'the GPU''s model, such as its part number'}
        count: {type: integer, minimum: 1, maximum: 4096, description: how many GPUs}
        duration_hours: {type: number, exclusiveMinimum: 0, x-unit: hours, description: for how long}
        city: {type: string, description: where the GPUs should be}
      required: [gpu_model, count]
      additionalProperties: false
    model: tiny
    revision: abc
    vllm: 0.35.0
    xgrammar: 0.2.9
    flags: {tool-call-parser: hermes}
    gpus: [NVIDIA GeForce RTX 4090]
    strictui: 0.1.0
    max_tokens: 512
    prompt_version: 1
    schema_version: b4962e6b08c8
  records:
  - task: b3c887e2394a993b177ee0df
    id: a
    state: confirmed
    error: null
    reason: null
    attempts: 1
    attempt_log:
    - {request_id: chatcmpl-strictui-23189fdc893b4adb90504d12eb742d02, failure: null, reason: null, max_tokens: 512, at: '2026-12-26T09:57:54+00:00'}
    candidates:
    - values: {gpu_model: H100, count: 8, duration_hours: 48, city: Bergen}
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
  - task: 1262f2ce08060ffedae49abd
    id: b
    state: rejected
    error: unreliable
    reason: negated, vague
    attempts: 1
    attempt_log:
    - {request_id: chatcmpl-strictui-427820b82eb249f7ad92b18919d47d73, failure: unreliable, reason: 'negated, vague', max_tokens: 512,
      at: '2026-12-26T09:57:54+00:00'}
    candidates:
    - values: {gpu_model: A100, count: null, duration_hours: 1.5, city: Paris}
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
  - task: 6922638004ddf595e92d92e6
    id: c
    state: failed
    error: invalid
    reason: The reply was cut off by its token budget.
    attempts: 2
    attempt_log:
    - {request_id: chatcmpl-strictui-224dfc637fe74a0db57e82073a8b2599, failure: invalid, reason: The reply was cut off by
        its token budget., max_tokens: 512, at: '2026-12-26T09:57:54+00:00'}
    - {request_id: chatcmpl-strictui-e30bab516bc24c598ebcbe501fff4851, failure: invalid, reason: The reply was cut off by
        its token budget., max_tokens: 1024, at: '2026-12-26T09:57:54+00:00'}
    candidates: []
  scores:
    states: {confirmed: 1, rejected: 1, failed: 1}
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
