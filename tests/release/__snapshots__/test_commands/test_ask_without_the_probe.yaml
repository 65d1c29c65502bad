status: 3
output:
- lanes:
  - lane: loose
    outcome: invalid
    calls:
    - name: set_thermostat
      arguments: '"{\"room\": \"garage\", \"degrees\": 35}"'
      id: <varies>
      valid: false
      decoded: {room: garage, degrees: 35}
      valid_once_decoded: false
      findings:
      - {code: double_encoded, severity: error, message: JSON sent inside a string; it is invalid even once decoded, call: 0,
        path: '', schema_path: null}
      - {code: schema, severity: error, message: '"garage" is not one of kitchen, office, bedroom', call: 0, path: /room,
        schema_path: /properties/room/enum}
      - {code: schema, severity: error, message: '35 is above the maximum, 28', call: 0, path: /degrees, schema_path: /properties/degrees/maximum}
    findings:
    - {code: double_encoded, severity: error, message: JSON sent inside a string; it is invalid even once decoded, call: 0,
      path: '', schema_path: null}
    - {code: schema, severity: error, message: '"garage" is not one of kitchen, office, bedroom', call: 0, path: /room, schema_path: /properties/room/enum}
    - {code: schema, severity: error, message: '35 is above the maximum, 28', call: 0, path: /degrees, schema_path: /properties/degrees/maximum}
    text: ''
    reasoning: It is warm.
    error: null
    finish_reason: tool_calls
    cut_in_thought: false
    changes: null
    masked: null
    same_prompt: false
    mask: null
    xray:
      tokens: []
      unavailable: this server has no probe
    caveats: ['It may be masked all the same: without the probe, the server''s own level applies.']
    steps: []
    duration_ms: <varies>
    attempts:
    - calls:
      - {name: set_thermostat, arguments: '"{\"room\": \"garage\", \"degrees\": 35}"', id: <varies>}
      text: ''
      reasoning: It is warm.
      finish_reason: tool_calls
      prompt_tokens: 100
      completion_tokens: 15
      error: null
      status: null
      runaway: false
      quirks: []
      id: <varies>
      request_id: <varies>
      duration_ms: <varies>
      first_token_ms: <varies>
    requests: 1
    usage: {prompt_tokens: 100, completion_tokens: 15}
    repeat: 0
    models_own: null
  - lane: envelope
    outcome: error
    calls: []
    findings: []
    text: ''
    reasoning: ''
    error: The envelope lane needs the probe. Start the server with `strictui serve`.
    finish_reason: null
    cut_in_thought: false
    changes: null
    masked: null
    same_prompt: false
    mask: null
    xray:
      tokens: []
      unavailable: the request failed
    caveats: []
    steps: []
    duration_ms: <varies>
    attempts: []
    requests: 0
    usage: {prompt_tokens: null, completion_tokens: null}
    repeat: 0
    models_own: []
  - lane: strict
    outcome: valid
    calls:
    - name: set_thermostat
      arguments: '{"room": "office", "degrees": 20}'
      id: <varies>
      valid: true
      decoded: {room: office, degrees: 20}
      valid_once_decoded: false
      findings:
      - {code: ungrounded, severity: warning, message: '"office" is not in the conversation; the model picked it from the
          allowed values', call: 0, path: /room, schema_path: null}
      - {code: ungrounded, severity: warning, message: 20 is not in the conversation, call: 0, path: /degrees, schema_path: null}
    findings:
    - {code: ungrounded, severity: warning, message: '"office" is not in the conversation; the model picked it from the allowed
        values', call: 0, path: /room, schema_path: null}
    - {code: ungrounded, severity: warning, message: 20 is not in the conversation, call: 0, path: /degrees, schema_path: null}
    text: ''
    reasoning: ''
    error: null
    finish_reason: tool_calls
    cut_in_thought: false
    changes:
    - {kind: changed, call: 0, path: /room, before: garage, after: office}
    - {kind: changed, call: 0, path: /degrees, before: 35, after: 20}
    masked: null
    same_prompt: false
    mask: null
    xray:
      tokens: []
      unavailable: this server has no probe
    caveats: []
    steps: []
    duration_ms: <varies>
    attempts:
    - calls:
      - {name: set_thermostat, arguments: '{"room": "office", "degrees": 20}', id: <varies>}
      text: ''
      reasoning: ''
      finish_reason: tool_calls
      prompt_tokens: 100
      completion_tokens: 10
      error: null
      status: null
      runaway: false
      quirks: []
      id: <varies>
      request_id: <varies>
      duration_ms: <varies>
      first_token_ms: <varies>
    requests: 1
    usage: {prompt_tokens: 100, completion_tokens: 10}
    repeat: 0
    models_own: []
