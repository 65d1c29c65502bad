output:
- lanes:
  - attempts:
    - calls:
      - {arguments: '{"room": "kitchen", "degrees": 35}', id: <varies>, name: set_thermostat}
      completion_tokens: 13
      duration_ms: <varies>
      error: null
      finish_reason: tool_calls
      first_token_ms: <varies>
      id: <varies>
      prompt_tokens: 100
      quirks: []
      reasoning: It is cold.
      request_id: <varies>
      runaway: false
      status: null
      text: ''
    calls:
    - arguments: '{"room": "kitchen", "degrees": 35}'
      decoded: {degrees: 35, room: kitchen}
      findings:
      - {call: 0, code: schema, message: '35 is above the maximum, 28', path: /degrees, schema_path: /properties/degrees/maximum,
        severity: error}
      id: <varies>
      name: set_thermostat
      valid: false
      valid_once_decoded: false
    caveats: []
    changes: null
    cut_in_thought: false
    duration_ms: <varies>
    error: null
    findings:
    - {call: 0, code: schema, message: '35 is above the maximum, 28', path: /degrees, schema_path: /properties/degrees/maximum,
      severity: error}
    finish_reason: tool_calls
    guard: null
    lane: loose
    mask: {compile_ms: 17.0, fill_us_p50: 50.0, steps: 0, total_ms: 0.0}
    masked: false
    models_own: null
    outcome: invalid
    reasoning: It is cold.
    repeat: 0
    requests: 1
    same_prompt: true
    steps: []
    text: ''
    usage: {completion_tokens: 13, prompt_tokens: 100}
    xray: null
  - attempts:
    - calls:
      - {arguments: '{"room": "kitchen", "degrees": 25}', id: <varies>, name: set_thermostat}
      completion_tokens: 13
      duration_ms: <varies>
      error: null
      finish_reason: tool_calls
      first_token_ms: <varies>
      id: <varies>
      prompt_tokens: 100
      quirks: []
      reasoning: It is cold.
      request_id: <varies>
      runaway: false
      status: null
      text: ''
    calls:
    - arguments: '{"room": "kitchen", "degrees": 25}'
      decoded: {degrees: 25, room: kitchen}
      findings:
      - {call: 0, code: ungrounded, message: 25 is not in the conversation, path: /degrees, schema_path: null, severity: warning}
      id: <varies>
      name: set_thermostat
      valid: true
      valid_once_decoded: false
    caveats: []
    changes:
    - {after: 25, before: 35, call: 0, kind: changed, path: /degrees}
    cut_in_thought: false
    duration_ms: <varies>
    error: null
    findings:
    - {call: 0, code: ungrounded, message: 25 is not in the conversation, path: /degrees, schema_path: null, severity: warning}
    finish_reason: tool_calls
    guard: null
    lane: strict
    mask: {compile_ms: 17.0, fill_us_p50: 50.0, steps: 13, total_ms: 4.5}
    masked: true
    models_own: []
    outcome: valid
    reasoning: It is cold.
    repeat: 0
    requests: 1
    same_prompt: true
    steps: []
    text: ''
    usage: {completion_tokens: 13, prompt_tokens: 100}
    xray: null
status: 0
