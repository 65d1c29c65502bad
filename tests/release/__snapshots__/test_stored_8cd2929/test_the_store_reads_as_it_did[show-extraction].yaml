output:
- records:
  - attempt_log:
    - {at: '2026-12-26T09:57:54+00:00', failure: null, max_tokens: 512, reason: null, request_id: chatcmpl-strictui-23189fdc893b4adb90504d12eb742d02}
    attempts: 1
    candidates:
    - decision: confirmed
      fields:
        city: {end: 22, original: null, problem: null, quote: in Oslo, start: 15, value: Oslo}
        count: {end: 14, original: null, problem: null, quote: 8 H100, start: 8, value: 8}
        duration_hours: {end: 33, original: 2 days, problem: null, quote: 2 days, start: 27, value: 48}
        gpu_model: {end: 14, original: null, problem: null, quote: H100, start: 10, value: H100}
      missing: []
      reviews:
      - {action: edit, at: '2026-12-26T09:57:54+00:00', candidate: 0, field: city, value: Bergen, who: user}
      - {action: confirm, at: '2026-12-26T09:57:54+00:00', candidate: 0, who: user}
      values: {city: Bergen, count: 8, duration_hours: 48, gpu_model: H100}
    error: null
    id: a
    reason: null
    state: confirmed
    task: b3c887e2394a993b177ee0df
  - attempt_log:
    - {at: '2026-12-26T09:57:54+00:00', failure: unreliable, max_tokens: 512, reason: 'negated, vague', request_id: chatcmpl-strictui-427820b82eb249f7ad92b18919d47d73}
    attempts: 1
    candidates:
    - decision: rejected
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
      missing: [count]
      reviews:
      - {action: edit, at: '2026-12-26T09:57:54+00:00', candidate: 0, field: count, value: null, who: user}
      - {action: reject, at: '2026-12-26T09:57:54+00:00', candidate: 0, who: user}
      values: {city: Paris, count: null, duration_hours: 1.5, gpu_model: A100}
    error: unreliable
    id: b
    reason: negated, vague
    state: rejected
    task: 1262f2ce08060ffedae49abd
  - attempt_log:
    - {at: '2026-12-26T09:57:54+00:00', failure: invalid, max_tokens: 512, reason: The reply was cut off by its token budget.,
      request_id: chatcmpl-strictui-224dfc637fe74a0db57e82073a8b2599}
    - {at: '2026-12-26T09:57:54+00:00', failure: invalid, max_tokens: 1024, reason: The reply was cut off by its token budget.,
      request_id: chatcmpl-strictui-e30bab516bc24c598ebcbe501fff4851}
    attempts: 2
    candidates: []
    error: invalid
    id: c
    reason: The reply was cut off by its token budget.
    state: failed
    task: 6922638004ddf595e92d92e6
  run: orders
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
    states: {confirmed: 1, failed: 1, rejected: 1}
  setup:
    flags: {tool-call-parser: hermes}
    gpus: [NVIDIA GeForce RTX 4090]
    max_tokens: 512
    model: tiny
    prompt_version: 1
    revision: abc
    schema:
      additionalProperties: false
      description: one request to rent GPUs of one model
      properties:
        city: {description: where the GPUs should be, type: string}
        count: {description: how many GPUs, maximum: 4096, minimum: 1, type: integer}
        duration_hours: {description: for how long, exclusiveMinimum: 0, type: number, x-unit: hours}
        gpu_model: {description: 'the GPU''s model, such as its part number', type: string}
      required: [gpu_model, count]
      title: GPU order
      type: object
    schema_version: b4962e6b08c8
    strictui: 0.1.0
    suite: texts
    suite_hash: dfd1b5591743b8430aabae9177f49cd027965e81e266b16e10b2557c167dcdac
    vllm: 0.35.0
    xgrammar: 0.2.9
status: 0
