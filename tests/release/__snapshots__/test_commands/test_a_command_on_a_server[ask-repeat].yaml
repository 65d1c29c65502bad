output:
- lanes:
  - attempts:
    - calls:
      - {arguments: '{"room": "office", "degrees": 20}', id: <varies>, name: set_thermostat}
      completion_tokens: 10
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
    - arguments: '{"room": "office", "degrees": 20}'
      decoded: {degrees: 20, room: office}
      findings:
      - {call: 0, code: ungrounded, message: '"office" is not in the conversation; the model picked it from the allowed values',
        path: /room, schema_path: null, severity: warning}
      - {call: 0, code: ungrounded, message: 20 is not in the conversation, path: /degrees, schema_path: null, severity: warning}
      id: <varies>
      name: set_thermostat
      valid: true
      valid_once_decoded: false
    caveats: []
    changes: null
    cut_in_thought: false
    duration_ms: <varies>
    error: null
    findings:
    - {call: 0, code: ungrounded, message: '"office" is not in the conversation; the model picked it from the allowed values',
      path: /room, schema_path: null, severity: warning}
    - {call: 0, code: ungrounded, message: 20 is not in the conversation, path: /degrees, schema_path: null, severity: warning}
    finish_reason: tool_calls
    guard: null
    lane: strict
    mask: {compile_ms: 17.0, fill_us_p50: 50.0, steps: 10, total_ms: 4.5}
    masked: true
    models_own: null
    outcome: valid
    reasoning: ''
    repeat: 0
    requests: 1
    same_prompt: true
    steps: []
    text: ''
    usage: {completion_tokens: 10, prompt_tokens: 100}
    xray: null
  - attempts:
    - calls:
      - {arguments: '{"room": "office", "degrees": 20}', id: <varies>, name: set_thermostat}
      completion_tokens: 10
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
    - arguments: '{"room": "office", "degrees": 20}'
      decoded: {degrees: 20, room: office}
      findings:
      - {call: 0, code: ungrounded, message: '"office" is not in the conversation; the model picked it from the allowed values',
        path: /room, schema_path: null, severity: warning}
      - {call: 0, code: ungrounded, message: 20 is not in the conversation, path: /degrees, schema_path: null, severity: warning}
      id: <varies>
      name: set_thermostat
      valid: true
      valid_once_decoded: false
    caveats: []
    changes: null
    cut_in_thought: false
    duration_ms: <varies>
    error: null
    findings:
    - {call: 0, code: ungrounded, message: '"office" is not in the conversation; the model picked it from the allowed values',
      path: /room, schema_path: null, severity: warning}
    - {call: 0, code: ungrounded, message: 20 is not in the conversation, path: /degrees, schema_path: null, severity: warning}
    finish_reason: tool_calls
    guard: null
    lane: strict
    mask: {compile_ms: 17.0, fill_us_p50: 50.0, steps: 10, total_ms: 4.5}
    masked: true
    models_own: null
    outcome: valid
    reasoning: ''
    repeat: 1
    requests: 1
    same_prompt: true
    steps: []
    text: ''
    usage: {completion_tokens: 10, prompt_tokens: 100}
    xray: null
status: 0
