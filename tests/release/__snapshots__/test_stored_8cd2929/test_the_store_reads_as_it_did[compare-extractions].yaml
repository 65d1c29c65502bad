status: 0
output:
- runs: [orders, other-orders]
  setup:
    suite_hash: [dfd1b5591743b8430aabae9177f49cd027965e81e266b16e10b2557c167dcdac, a74f4db4105973f51b67f7ea05fb790cc80c17a5d89cb10a26c99f89996e840c]
    model: [tiny, other]
  before:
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
  after:
    states: {candidate: 1, needs_review: 2}
    json_validity: {share: 1.0, part: 3, whole: 3}
    field_accuracy: {share: 0.16666666666666666, part: 1, whole: 6}
    missing_field_recall: {share: 0.6666666666666666, part: 2, whole: 3}
    false_fill_rate: {share: 0.3333333333333333, part: 1, whole: 3}
    bad_fields_in_review: {share: 1.0, part: 2, whole: 2}
    bad_fields_flagged: {share: 1.0, part: 2, whole: 2}
    right_fields_flagged: {share: 0.0, part: 0, whole: 1}
    fields:
      gpu_model: {right: 1, wrong: 1, missing: 0, invented: 1, rightly_empty: 0}
      count: {right: 0, wrong: 0, missing: 1, invented: 0, rightly_empty: 1}
      duration_hours: {right: 0, wrong: 0, missing: 2, invented: 0, rightly_empty: 0}
      city: {right: 0, wrong: 0, missing: 1, invented: 0, rightly_empty: 1}
  regressions:
  - {id: a, field: count, fault: missing}
  - {id: a, field: duration_hours, fault: missing}
  - {id: a, field: city, fault: missing}
  - {id: b, field: gpu_model, fault: wrong}
  - {id: b, field: duration_hours, fault: missing}
  - {id: c, field: gpu_model, fault: invented}
  improvements:
  - {id: b, field: count, fault: invented}
  - {id: b, field: city, fault: invented}
