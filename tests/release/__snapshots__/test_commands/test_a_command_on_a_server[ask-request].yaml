output:
- lanes:
  - attempts:
    - calls:
      - {arguments: '{"order_id": "482913", "amount": 40, "currency": "EUR", "reason": "broken"}', id: <varies>, name: refund_order}
      completion_tokens: 20
      duration_ms: <varies>
      error: null
      finish_reason: tool_calls
      first_token_ms: <varies>
      id: <varies>
      prompt_tokens: 100
      quirks: []
      reasoning: ''
      request_id: <varies>
      runaway: false
      status: null
      text: ''
    calls:
    - arguments: '{"order_id": "482913", "amount": 40, "currency": "EUR", "reason": "broken"}'
      decoded: {amount: 40, currency: EUR, order_id: '482913', reason: broken}
      findings:
      - {call: 0, code: schema, message: '"482913" does not match ^ORD-\d{6}$', path: /order_id, schema_path: /properties/order_id/pattern,
        severity: error}
      - {call: 0, code: schema, message: '"broken" is not one of damaged, late, wrong_item', path: /reason, schema_path: /properties/reason/enum,
        severity: error}
      id: <varies>
      name: refund_order
      valid: false
      valid_once_decoded: false
    caveats: []
    changes: null
    cut_in_thought: false
    duration_ms: <varies>
    error: null
    findings:
    - {call: 0, code: schema, message: '"482913" does not match ^ORD-\d{6}$', path: /order_id, schema_path: /properties/order_id/pattern,
      severity: error}
    - {call: 0, code: schema, message: '"broken" is not one of damaged, late, wrong_item', path: /reason, schema_path: /properties/reason/enum,
      severity: error}
    finish_reason: tool_calls
    guard: null
    lane: loose
    mask: {compile_ms: 17.0, fill_us_p50: 50.0, steps: 0, total_ms: 0.0}
    masked: false
    models_own: null
    outcome: invalid
    reasoning: ''
    repeat: 0
    requests: 1
    same_prompt: true
    steps: []
    text: ''
    usage: {completion_tokens: 20, prompt_tokens: 100}
    xray: null
  - attempts:
    - calls:
      - {arguments: '{"order_id": "ORD-482913", "amount": 40, "currency": "EUR", "reason": "damaged"}', id: <varies>, name: refund_order}
      completion_tokens: 21
      duration_ms: <varies>
      error: null
      finish_reason: tool_calls
      first_token_ms: <varies>
      id: <varies>
      prompt_tokens: 100
      quirks: []
      reasoning: ''
      request_id: <varies>
      runaway: false
      status: null
      text: ''
    calls:
    - arguments: '{"order_id": "ORD-482913", "amount": 40, "currency": "EUR", "reason": "damaged"}'
      decoded: {amount: 40, currency: EUR, order_id: ORD-482913, reason: damaged}
      findings:
      - {call: 0, code: ungrounded, message: '"damaged" is not in the conversation; the model picked it from the allowed values',
        path: /reason, schema_path: null, severity: warning}
      id: <varies>
      name: refund_order
      valid: true
      valid_once_decoded: false
    caveats: []
    changes:
    - {after: ORD-482913, before: '482913', call: 0, kind: changed, path: /order_id}
    - {after: damaged, before: broken, call: 0, kind: changed, path: /reason}
    cut_in_thought: false
    duration_ms: <varies>
    error: null
    findings:
    - {call: 0, code: ungrounded, message: '"damaged" is not in the conversation; the model picked it from the allowed values',
      path: /reason, schema_path: null, severity: warning}
    finish_reason: tool_calls
    guard: null
    lane: strict
    mask: {compile_ms: 17.0, fill_us_p50: 50.0, steps: 21, total_ms: 4.5}
    masked: true
    models_own: []
    outcome: valid
    reasoning: ''
    repeat: 0
    requests: 1
    same_prompt: true
    steps: []
    text: ''
    usage: {completion_tokens: 21, prompt_tokens: 100}
    xray: null
status: 0
