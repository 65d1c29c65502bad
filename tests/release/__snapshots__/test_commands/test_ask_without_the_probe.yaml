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
    caveats: ['It may be masked all the same: without the probe, the server''s own level applies.']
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
    mask: null
    masked: null
    models_own: null
    outcome: invalid
    reasoning: It is warm.
    repeat: 0
    requests: 1
    same_prompt: false
    steps: []
    text: ''
    usage: {completion_tokens: 15, prompt_tokens: 100}
    xray:
      tokens: []
      unavailable: this server has no probe
  - attempts: []
    calls: []
    caveats: []
    changes: null
    cut_in_thought: false
    duration_ms: <varies>
    error: The envelope lane needs the probe. Start the server with `strictui serve`.
    findings: []
    finish_reason: null
    guard: null
    lane: envelope
    mask: null
    masked: null
    models_own: []
    outcome: error
    reasoning: ''
    repeat: 0
    requests: 0
    same_prompt: false
    steps: []
    text: ''
    usage: {completion_tokens: null, prompt_tokens: null}
    xray:
      tokens: []
      unavailable: the request failed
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
    changes:
    - {after: office, before: garage, call: 0, kind: changed, path: /room}
    - {after: 20, before: 35, call: 0, kind: changed, path: /degrees}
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
    mask: null
    masked: null
    models_own: []
    outcome: valid
    reasoning: ''
    repeat: 0
    requests: 1
    same_prompt: false
    steps: []
    text: ''
    usage: {completion_tokens: 10, prompt_tokens: 100}
    xray:
      tokens: []
      unavailable: this server has no probe
status: 3
