status: 0
output:
- lanes:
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
    changes: null
    masked: true
    same_prompt: true
    mask: {steps: 10, compile_ms: 17.0, fill_us_p50: 50.0, total_ms: 4.5}
    xray: null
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
    models_own: null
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
    changes: null
    masked: true
    same_prompt: true
    mask: {steps: 10, compile_ms: 17.0, fill_us_p50: 50.0, total_ms: 4.5}
    xray: null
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
    repeat: 1
    models_own: null
