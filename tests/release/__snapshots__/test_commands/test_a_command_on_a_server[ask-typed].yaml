output:
- lanes:
  - attempts:
    - calls:
      - {arguments: '"{\"room\": \"garage\", \"degrees\": 35}"', id: <varies>, name: set_thermostat}
      completion_tokens: 15
      duration_ms: <varies>
      error: null
      finish_reason: tool_calls
      first_token_ms: <varies>
      id: <varies>
      prompt_tokens: 100
      quirks: []
      reasoning: It is warm.
      request_id: <varies>
      runaway: false
      status: null
      text: ''
    calls:
    - arguments: '"{\"room\": \"garage\", \"degrees\": 35}"'
      decoded: {degrees: 35, room: garage}
      findings:
      - {call: 0, code: double_encoded, message: JSON sent inside a string; it is invalid even once decoded, path: '', schema_path: null,
        severity: error}
      - {call: 0, code: schema, message: '"garage" is not one of kitchen, office, bedroom', path: /room, schema_path: /properties/room/enum,
        severity: error}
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
    - {call: 0, code: double_encoded, message: JSON sent inside a string; it is invalid even once decoded, path: '', schema_path: null,
      severity: error}
    - {call: 0, code: schema, message: '"garage" is not one of kitchen, office, bedroom', path: /room, schema_path: /properties/room/enum,
      severity: error}
    - {call: 0, code: schema, message: '35 is above the maximum, 28', path: /degrees, schema_path: /properties/degrees/maximum,
      severity: error}
    finish_reason: tool_calls
    guard: null
    lane: loose
    mask: {compile_ms: 17.0, fill_us_p50: 50.0, steps: 0, total_ms: 0.0}
    masked: false
    models_own: null
    outcome: invalid
    reasoning: It is warm.
    repeat: 0
    requests: 1
    same_prompt: true
    steps: []
    text: ''
    usage: {completion_tokens: 15, prompt_tokens: 100}
    xray: null
  - attempts:
    - calls:
      - {arguments: '{"room": "garage", "degrees": 35}', id: <varies>, name: set_thermostat}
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
    - arguments: '{"room": "garage", "degrees": 35}'
      decoded: {degrees: 35, room: garage}
      findings:
      - {call: 0, code: schema, message: '"garage" is not one of kitchen, office, bedroom', path: /room, schema_path: /properties/room/enum,
        severity: error}
      - {call: 0, code: schema, message: '35 is above the maximum, 28', path: /degrees, schema_path: /properties/degrees/maximum,
        severity: error}
      id: <varies>
      name: set_thermostat
      valid: false
      valid_once_decoded: false
    caveats: []
    changes: []
    cut_in_thought: false
    duration_ms: <varies>
    error: null
    findings:
    - {call: 0, code: schema, message: '"garage" is not one of kitchen, office, bedroom', path: /room, schema_path: /properties/room/enum,
      severity: error}
    - {call: 0, code: schema, message: '35 is above the maximum, 28', path: /degrees, schema_path: /properties/degrees/maximum,
      severity: error}
    finish_reason: tool_calls
    guard: null
    lane: typed
    levels: {set_thermostat: typed}
    mask: {compile_ms: 17.0, fill_us_p50: 50.0, steps: 10, total_ms: 4.5}
    masked: true
    models_own: []
    outcome: invalid
    reasoning: ''
    repeat: 0
    requests: 1
    same_prompt: true
    steps: []
    text: ''
    usage: {completion_tokens: 10, prompt_tokens: 100}
    xray: null
status: 0
