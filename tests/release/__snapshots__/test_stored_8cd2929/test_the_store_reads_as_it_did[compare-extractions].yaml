output:
- after:
    bad_fields_flagged: {part: 2, share: 1.0, whole: 2}
    bad_fields_in_review: {part: 2, share: 1.0, whole: 2}
    false_fill_rate: {part: 1, share: 0.3333333333333333, whole: 3}
    field_accuracy: {part: 1, share: 0.16666666666666666, whole: 6}
    fields:
      city: {invented: 0, missing: 1, right: 0, rightly_empty: 1, wrong: 0}
      count: {invented: 0, missing: 1, right: 0, rightly_empty: 1, wrong: 0}
      duration_hours: {invented: 0, missing: 2, right: 0, rightly_empty: 0, wrong: 0}
      gpu_model: {invented: 1, missing: 0, right: 1, rightly_empty: 0, wrong: 1}
    json_validity: {part: 3, share: 1.0, whole: 3}
    missing_field_recall: {part: 2, share: 0.6666666666666666, whole: 3}
    right_fields_flagged: {part: 0, share: 0.0, whole: 1}
    states: {candidate: 1, needs_review: 2}
  before:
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
  improvements:
  - {fault: invented, field: count, id: b}
  - {fault: invented, field: city, id: b}
  regressions:
  - {fault: missing, field: count, id: a}
  - {fault: missing, field: duration_hours, id: a}
  - {fault: missing, field: city, id: a}
  - {fault: wrong, field: gpu_model, id: b}
  - {fault: missing, field: duration_hours, id: b}
  - {fault: invented, field: gpu_model, id: c}
  runs: [orders, other-orders]
  setup:
    model: [tiny, other]
    suite_hash: [dfd1b5591743b8430aabae9177f49cd027965e81e266b16e10b2557c167dcdac, a74f4db4105973f51b67f7ea05fb790cc80c17a5d89cb10a26c99f89996e840c]
status: 0
