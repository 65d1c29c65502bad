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
    xray:
      tokens: []
      unavailable: no mask ran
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
    caveats: ['No mask ran, so nothing was enforced: this server''s tool parser may have no structural tag.']
    changes: []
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
    lane: envelope
    mask: {compile_ms: 17.0, fill_us_p50: 50.0, steps: 0, total_ms: 0.0}
    masked: false
    models_own: []
    outcome: invalid
    reasoning: It is warm.
    repeat: 0
    requests: 1
    same_prompt: true
    steps: []
    text: ''
    usage: {completion_tokens: 15, prompt_tokens: 100}
    xray:
      tokens: []
      unavailable: no mask ran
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
      - {call: 0, code: forced, message: the model wanted "gar…" (99.0%), path: /room, schema_path: null, severity: warning}
      - {call: 0, code: forced, message: the model wanted "35…" (99.0%), path: /degrees, schema_path: null, severity: warning}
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
    - {call: 0, code: forced, message: the model wanted "gar…" (99.0%), path: /room, schema_path: null, severity: warning}
    - {call: 0, code: forced, message: the model wanted "35…" (99.0%), path: /degrees, schema_path: null, severity: warning}
    - {call: 0, code: ungrounded, message: '"office" is not in the conversation; the model picked it from the allowed values',
      path: /room, schema_path: null, severity: warning}
    - {call: 0, code: ungrounded, message: 20 is not in the conversation, path: /degrees, schema_path: null, severity: warning}
    finish_reason: tool_calls
    guard: null
    lane: strict
    mask: {compile_ms: 17.0, fill_us_p50: 50.0, steps: 10, total_ms: 4.5}
    masked: true
    models_own: []
    outcome: valid
    reasoning: ''
    repeat: 0
    requests: 1
    same_prompt: true
    steps: []
    text: ''
    usage: {completion_tokens: 10, prompt_tokens: 100}
    xray:
      tokens:
      - forced: false
        removed: 0.0
        text: '<tool_call>

          {"name": "set_thermostat", "arguments":'
        top:
        - {chosen: true, masked: false, p: 1.0, text: '<tool_call>

            {"name": "set_thermostat", "arguments":'}
      - finding: null
        forced: true
        removed: 0.99
        text: ' {"'
        top:
        - {chosen: false, masked: true, p: 0.99, text: ' "{'}
        - {chosen: true, masked: false, p: 0.01, text: ' {"'}
      - forced: false
        removed: 0.0
        text: room
        top:
        - {chosen: true, masked: false, p: 1.0, text: room}
      - forced: false
        removed: 0.0
        text: '":'
        top:
        - {chosen: true, masked: false, p: 1.0, text: '":'}
      - forced: false
        removed: 0.0
        text: ' "'
        top:
        - {chosen: true, masked: false, p: 1.0, text: ' "'}
      - call: 0
        finding: forced
        forced: true
        path: /room
        removed: 0.99
        text: office
        top:
        - {chosen: false, masked: true, p: 0.99, text: gar}
        - {chosen: true, masked: false, p: 0.01, text: office}
      - forced: false
        removed: 0.0
        text: '",'
        top:
        - {chosen: true, masked: false, p: 1.0, text: '",'}
      - forced: false
        removed: 0.0
        text: ' "'
        top:
        - {chosen: true, masked: false, p: 1.0, text: ' "'}
      - forced: false
        removed: 0.0
        text: degrees
        top:
        - {chosen: true, masked: false, p: 1.0, text: degrees}
      - forced: false
        removed: 0.0
        text: '":'
        top:
        - {chosen: true, masked: false, p: 1.0, text: '":'}
      - forced: false
        removed: 0.0
        text: ' '
        top:
        - {chosen: true, masked: false, p: 1.0, text: ' '}
      - call: 0
        finding: forced
        forced: true
        path: /degrees
        removed: 0.99
        text: '20'
        top:
        - {chosen: false, masked: true, p: 0.99, text: '35'}
        - {chosen: true, masked: false, p: 0.01, text: '20'}
      - forced: false
        removed: 0.0
        text: '}}

          </tool_call>'
        top:
        - {chosen: true, masked: false, p: 1.0, text: '}}

            </tool_call>'}
      unavailable: null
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
    changes: []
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
    lane: as_is
    mask: {compile_ms: 17.0, fill_us_p50: 50.0, steps: 0, total_ms: 0.0}
    masked: false
    models_own: []
    outcome: invalid
    reasoning: It is warm.
    repeat: 0
    requests: 1
    same_prompt: true
    steps: []
    text: ''
    usage: {completion_tokens: 15, prompt_tokens: 100}
    xray:
      tokens: []
      unavailable: no mask ran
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
      - {call: 0, code: forced, message: the model wanted "gar…" (99.0%), path: /room, schema_path: null, severity: warning}
      - {call: 0, code: forced, message: the model wanted "35…" (99.0%), path: /degrees, schema_path: null, severity: warning}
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
    - {call: 0, code: forced, message: the model wanted "gar…" (99.0%), path: /room, schema_path: null, severity: warning}
    - {call: 0, code: forced, message: the model wanted "35…" (99.0%), path: /degrees, schema_path: null, severity: warning}
    - {call: 0, code: ungrounded, message: '"office" is not in the conversation; the model picked it from the allowed values',
      path: /room, schema_path: null, severity: warning}
    - {call: 0, code: ungrounded, message: 20 is not in the conversation, path: /degrees, schema_path: null, severity: warning}
    finish_reason: tool_calls
    guard: null
    lane: closed
    mask: {compile_ms: 17.0, fill_us_p50: 50.0, steps: 10, total_ms: 4.5}
    masked: true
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
      tokens:
      - forced: false
        removed: 0.0
        text: '<tool_call>

          {"name": "set_thermostat", "arguments":'
        top:
        - {chosen: true, masked: false, p: 1.0, text: '<tool_call>

            {"name": "set_thermostat", "arguments":'}
      - finding: null
        forced: true
        removed: 0.99
        text: ' {"'
        top:
        - {chosen: false, masked: true, p: 0.99, text: ' "{'}
        - {chosen: true, masked: false, p: 0.01, text: ' {"'}
      - forced: false
        removed: 0.0
        text: room
        top:
        - {chosen: true, masked: false, p: 1.0, text: room}
      - forced: false
        removed: 0.0
        text: '":'
        top:
        - {chosen: true, masked: false, p: 1.0, text: '":'}
      - forced: false
        removed: 0.0
        text: ' "'
        top:
        - {chosen: true, masked: false, p: 1.0, text: ' "'}
      - call: 0
        finding: forced
        forced: true
        path: /room
        removed: 0.99
        text: office
        top:
        - {chosen: false, masked: true, p: 0.99, text: gar}
        - {chosen: true, masked: false, p: 0.01, text: office}
      - forced: false
        removed: 0.0
        text: '",'
        top:
        - {chosen: true, masked: false, p: 1.0, text: '",'}
      - forced: false
        removed: 0.0
        text: ' "'
        top:
        - {chosen: true, masked: false, p: 1.0, text: ' "'}
      - forced: false
        removed: 0.0
        text: degrees
        top:
        - {chosen: true, masked: false, p: 1.0, text: degrees}
      - forced: false
        removed: 0.0
        text: '":'
        top:
        - {chosen: true, masked: false, p: 1.0, text: '":'}
      - forced: false
        removed: 0.0
        text: ' '
        top:
        - {chosen: true, masked: false, p: 1.0, text: ' '}
      - call: 0
        finding: forced
        forced: true
        path: /degrees
        removed: 0.99
        text: '20'
        top:
        - {chosen: false, masked: true, p: 0.99, text: '35'}
        - {chosen: true, masked: false, p: 0.01, text: '20'}
      - forced: false
        removed: 0.0
        text: '}}

          </tool_call>'
        top:
        - {chosen: true, masked: false, p: 1.0, text: '}}

            </tool_call>'}
      unavailable: null
  - attempts:
    - calls:
      - {arguments: '{"room": null, "degrees": 20}', id: <varies>, name: set_thermostat}
      completion_tokens: 9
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
    - arguments: '{"room": null, "degrees": 20}'
      decoded: {degrees: 20, room: null}
      findings:
      - {call: 0, code: ask_user, message: 'the model did not know this: ask the user', path: /room, schema_path: null, severity: warning}
      - {call: 0, code: ungrounded, message: 20 is not in the conversation, path: /degrees, schema_path: null, severity: warning}
      id: <varies>
      name: set_thermostat
      valid: false
      valid_once_decoded: false
    caveats: []
    changes:
    - {after: null, before: garage, call: 0, kind: changed, path: /room}
    - {after: 20, before: 35, call: 0, kind: changed, path: /degrees}
    cut_in_thought: false
    duration_ms: <varies>
    error: null
    findings:
    - {call: 0, code: ask_user, message: 'the model did not know this: ask the user', path: /room, schema_path: null, severity: warning}
    - {call: 0, code: ungrounded, message: 20 is not in the conversation, path: /degrees, schema_path: null, severity: warning}
    finish_reason: tool_calls
    guard: null
    lane: nullable
    mask: {compile_ms: 17.0, fill_us_p50: 50.0, steps: 9, total_ms: 4.5}
    masked: true
    models_own: []
    outcome: no_call
    reasoning: ''
    repeat: 0
    requests: 1
    same_prompt: false
    steps: []
    text: ''
    usage: {completion_tokens: 9, prompt_tokens: 100}
    xray:
      tokens: []
      unavailable: this server has no probe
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
      - {call: 0, code: forced, message: the model wanted "gar…" (99.0%), path: /room, schema_path: null, severity: warning}
      - {call: 0, code: forced, message: the model wanted "35…" (99.0%), path: /degrees, schema_path: null, severity: warning}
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
    - {call: 0, code: forced, message: the model wanted "gar…" (99.0%), path: /room, schema_path: null, severity: warning}
    - {call: 0, code: forced, message: the model wanted "35…" (99.0%), path: /degrees, schema_path: null, severity: warning}
    - {call: 0, code: ungrounded, message: '"office" is not in the conversation; the model picked it from the allowed values',
      path: /room, schema_path: null, severity: warning}
    - {call: 0, code: ungrounded, message: 20 is not in the conversation, path: /degrees, schema_path: null, severity: warning}
    finish_reason: tool_calls
    guard: null
    lane: draft
    mask: {compile_ms: 17.0, fill_us_p50: 50.0, steps: 10, total_ms: 4.5}
    masked: true
    models_own: []
    outcome: valid
    reasoning: ''
    repeat: 0
    requests: 2
    same_prompt: false
    steps:
    - [draft, 'set_thermostat {"room": "garage", "degrees": 35}']
    text: ''
    usage: {completion_tokens: 25, prompt_tokens: 200}
    xray:
      tokens:
      - forced: false
        removed: 0.0
        text: '<tool_call>

          {"name": "set_thermostat", "arguments":'
        top:
        - {chosen: true, masked: false, p: 1.0, text: '<tool_call>

            {"name": "set_thermostat", "arguments":'}
      - finding: null
        forced: true
        removed: 0.99
        text: ' {"'
        top:
        - {chosen: false, masked: true, p: 0.99, text: ' "{'}
        - {chosen: true, masked: false, p: 0.01, text: ' {"'}
      - forced: false
        removed: 0.0
        text: room
        top:
        - {chosen: true, masked: false, p: 1.0, text: room}
      - forced: false
        removed: 0.0
        text: '":'
        top:
        - {chosen: true, masked: false, p: 1.0, text: '":'}
      - forced: false
        removed: 0.0
        text: ' "'
        top:
        - {chosen: true, masked: false, p: 1.0, text: ' "'}
      - call: 0
        finding: forced
        forced: true
        path: /room
        removed: 0.99
        text: office
        top:
        - {chosen: false, masked: true, p: 0.99, text: gar}
        - {chosen: true, masked: false, p: 0.01, text: office}
      - forced: false
        removed: 0.0
        text: '",'
        top:
        - {chosen: true, masked: false, p: 1.0, text: '",'}
      - forced: false
        removed: 0.0
        text: ' "'
        top:
        - {chosen: true, masked: false, p: 1.0, text: ' "'}
      - forced: false
        removed: 0.0
        text: degrees
        top:
        - {chosen: true, masked: false, p: 1.0, text: degrees}
      - forced: false
        removed: 0.0
        text: '":'
        top:
        - {chosen: true, masked: false, p: 1.0, text: '":'}
      - forced: false
        removed: 0.0
        text: ' '
        top:
        - {chosen: true, masked: false, p: 1.0, text: ' '}
      - call: 0
        finding: forced
        forced: true
        path: /degrees
        removed: 0.99
        text: '20'
        top:
        - {chosen: false, masked: true, p: 0.99, text: '35'}
        - {chosen: true, masked: false, p: 0.01, text: '20'}
      - forced: false
        removed: 0.0
        text: '}}

          </tool_call>'
        top:
        - {chosen: true, masked: false, p: 1.0, text: '}}

            </tool_call>'}
      unavailable: null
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
    - arguments: '{"room": "garage", "degrees": 35}'
      decoded: {degrees: 35, room: garage}
      findings:
      - {call: 0, code: schema, message: '"garage" is not one of kitchen, office, bedroom', path: /room, schema_path: /properties/room/enum,
        severity: error}
      - {call: 0, code: schema, message: '35 is above the maximum, 28', path: /degrees, schema_path: /properties/degrees/maximum,
        severity: error}
      - after: {degrees: 35, room: garage}
        before: '"{\"room\": \"garage\", \"degrees\": 35}"'
        call: 0
        code: repaired
        message: it was decoded once more
        path: ''
        schema_path: null
        severity: note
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
    - after: {degrees: 35, room: garage}
      before: '"{\"room\": \"garage\", \"degrees\": 35}"'
      call: 0
      code: repaired
      message: it was decoded once more
      path: ''
      schema_path: null
      severity: note
    finish_reason: tool_calls
    guard: null
    lane: repair
    mask: {compile_ms: 17.0, fill_us_p50: 50.0, steps: 0, total_ms: 0.0}
    masked: false
    models_own: []
    outcome: invalid
    reasoning: It is warm.
    repeat: 0
    requests: 1
    same_prompt: true
    steps: []
    text: ''
    usage: {completion_tokens: 15, prompt_tokens: 100}
    xray:
      tokens: []
      unavailable: no mask ran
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
    caveats: ['It gave up, having used its requests.']
    changes: []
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
    lane: retry
    mask: {accept_ms: null, apply_ms: null, compile_ms: 51.0, fill_ms: null, fill_us_p50: 50.0, steps: 0, tokens: 0, total_ms: 0}
    masked: false
    models_own: []
    outcome: invalid
    reasoning: It is warm.
    repeat: 0
    requests: 3
    same_prompt: true
    steps:
    - [attempt 1, 'set_thermostat "{\"room\": \"garage\", \"degrees\": 35}"

        ✗ JSON sent inside a string; it is invalid even once decoded; room "garage" is not one of kitchen, office, bedroom;
        degrees 35 is above the maximum, 28']
    - [attempt 2, 'set_thermostat "{\"room\": \"garage\", \"degrees\": 35}"

        ✗ JSON sent inside a string; it is invalid even once decoded; room "garage" is not one of kitchen, office, bedroom;
        degrees 35 is above the maximum, 28']
    text: ''
    usage: {completion_tokens: 45, prompt_tokens: 300}
    xray:
      tokens: []
      unavailable: no mask ran
  - attempts:
    - calls: []
      completion_tokens: 18
      duration_ms: <varies>
      error: null
      finish_reason: stop
      first_token_ms: <varies>
      id: <varies>
      prompt_tokens: 100
      quirks: []
      reasoning: ''
      request_id: <varies>
      runaway: false
      status: null
      text: '```python

        set_thermostat(room=''garage'', degrees=35)

        print(''done'')

        ```'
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
    finish_reason: stop
    guard: null
    lane: program
    mask: {compile_ms: 17.0, fill_us_p50: 50.0, steps: 0, total_ms: 0.0}
    masked: false
    models_own: []
    outcome: invalid
    reasoning: ''
    repeat: 0
    requests: 1
    same_prompt: false
    steps:
    - [program, 'set_thermostat(room=''garage'', degrees=35)

        print(''done'')

        ']
    - [printed, 'done

        ']
    text: ''
    usage: {completion_tokens: 18, prompt_tokens: 100}
    xray:
      tokens: []
      unavailable: no mask ran
status: 0
