status: 0
output:
- lanes:
  - lane: loose
    outcome: invalid
    calls:
    - name: refund_order
      arguments: '{"order_id": "482913", "amount": 40, "currency": "EUR", "reason": "broken"}'
      id: <varies>
      valid: false
      decoded: {order_id: '482913', amount: 40, currency: EUR, reason: broken}
      valid_once_decoded: false
      findings:
      - {code: schema, severity: error, message: '"482913" does not match ^ORD-\d{6}$', call: 0, path: /order_id, schema_path: /properties/order_id/pattern}
      - {code: schema, severity: error, message: '"broken" is not one of damaged, late, wrong_item', call: 0, path: /reason,
        schema_path: /properties/reason/enum}
    findings:
    - {code: schema, severity: error, message: '"482913" does not match ^ORD-\d{6}$', call: 0, path: /order_id, schema_path: /properties/order_id/pattern}
    - {code: schema, severity: error, message: '"broken" is not one of damaged, late, wrong_item', call: 0, path: /reason,
      schema_path: /properties/reason/enum}
    text: ''
    reasoning: ''
    error: null
    finish_reason: tool_calls
    cut_in_thought: false
    changes: null
    masked: false
    same_prompt: true
    mask: {steps: 0, compile_ms: 17.0, fill_us_p50: 50.0, total_ms: 0.0}
    xray: null
    caveats: []
    steps: []
    duration_ms: <varies>
    attempts:
    - calls:
      - {name: refund_order, arguments: '{"order_id": "482913", "amount": 40, "currency": "EUR", "reason": "broken"}', id: <varies>}
      text: ''
      reasoning: ''
      finish_reason: tool_calls
      prompt_tokens: 100
      completion_tokens: 20
      error: null
      status: null
      runaway: false
      quirks: []
      id: <varies>
      request_id: <varies>
      duration_ms: <varies>
      first_token_ms: <varies>
    requests: 1
    usage: {prompt_tokens: 100, completion_tokens: 20}
    repeat: 0
    models_own: null
  - lane: strict
    outcome: valid
    calls:
    - name: refund_order
      arguments: '{"order_id": "ORD-482913", "amount": 40, "currency": "EUR", "reason": "damaged"}'
      id: <varies>
      valid: true
      decoded: {order_id: ORD-482913, amount: 40, currency: EUR, reason: damaged}
      valid_once_decoded: false
      findings:
      - {code: ungrounded, severity: warning, message: '"damaged" is not in the conversation; the model picked it from the
          allowed values', call: 0, path: /reason, schema_path: null}
    findings:
    - {code: ungrounded, severity: warning, message: '"damaged" is not in the conversation; the model picked it from the allowed
        values', call: 0, path: /reason, schema_path: null}
    text: ''
    reasoning: ''
    error: null
    finish_reason: tool_calls
    cut_in_thought: false
    changes:
    - {kind: changed, call: 0, path: /order_id, before: '482913', after: ORD-482913}
    - {kind: changed, call: 0, path: /reason, before: broken, after: damaged}
    masked: true
    same_prompt: true
    mask: {steps: 21, compile_ms: 17.0, fill_us_p50: 50.0, total_ms: 4.5}
    xray: null
    caveats: []
    steps: []
    duration_ms: <varies>
    attempts:
    - calls:
      - {name: refund_order, arguments: '{"order_id": "ORD-482913", "amount": 40, "currency": "EUR", "reason": "damaged"}',
        id: <varies>}
      text: ''
      reasoning: ''
      finish_reason: tool_calls
      prompt_tokens: 100
      completion_tokens: 21
      error: null
      status: null
      runaway: false
      quirks: []
      id: <varies>
      request_id: <varies>
      duration_ms: <varies>
      first_token_ms: <varies>
    requests: 1
    usage: {prompt_tokens: 100, completion_tokens: 21}
    repeat: 0
    models_own: []
