status: 0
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
    masked: false
    same_prompt: true
    mask: {steps: 0, compile_ms: 17.0, fill_us_p50: 50.0, total_ms: 0.0}
    xray:
      tokens: []
      unavailable: no mask ran
    caveats: []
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
    changes: []
    masked: false
    same_prompt: true
    mask: {steps: 0, compile_ms: 17.0, fill_us_p50: 50.0, total_ms: 0.0}
    xray:
      tokens: []
      unavailable: no mask ran
    caveats: ['No mask ran, so nothing was enforced: this server''s tool parser may have no structural tag.']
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
      - {code: forced, severity: warning, message: the model wanted "gar…" (99.0%), call: 0, path: /room, schema_path: null}
      - {code: forced, severity: warning, message: the model wanted "35…" (99.0%), call: 0, path: /degrees, schema_path: null}
      - {code: ungrounded, severity: warning, message: '"office" is not in the conversation; the model picked it from the
          allowed values', call: 0, path: /room, schema_path: null}
      - {code: ungrounded, severity: warning, message: 20 is not in the conversation, call: 0, path: /degrees, schema_path: null}
    findings:
    - {code: forced, severity: warning, message: the model wanted "gar…" (99.0%), call: 0, path: /room, schema_path: null}
    - {code: forced, severity: warning, message: the model wanted "35…" (99.0%), call: 0, path: /degrees, schema_path: null}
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
    masked: true
    same_prompt: true
    mask: {steps: 10, compile_ms: 17.0, fill_us_p50: 50.0, total_ms: 4.5}
    xray:
      tokens:
      - text: '<tool_call>

          {"name": "set_thermostat", "arguments":'
        forced: false
        removed: 0.0
        top:
        - {text: '<tool_call>

            {"name": "set_thermostat", "arguments":', p: 1.0, masked: false, chosen: true}
      - text: ' {"'
        forced: true
        removed: 0.99
        top:
        - {text: ' "{', p: 0.99, masked: true, chosen: false}
        - {text: ' {"', p: 0.01, masked: false, chosen: true}
        finding: null
      - text: room
        forced: false
        removed: 0.0
        top:
        - {text: room, p: 1.0, masked: false, chosen: true}
      - text: '":'
        forced: false
        removed: 0.0
        top:
        - {text: '":', p: 1.0, masked: false, chosen: true}
      - text: ' "'
        forced: false
        removed: 0.0
        top:
        - {text: ' "', p: 1.0, masked: false, chosen: true}
      - text: office
        forced: true
        removed: 0.99
        top:
        - {text: gar, p: 0.99, masked: true, chosen: false}
        - {text: office, p: 0.01, masked: false, chosen: true}
        finding: forced
        call: 0
        path: /room
      - text: '",'
        forced: false
        removed: 0.0
        top:
        - {text: '",', p: 1.0, masked: false, chosen: true}
      - text: ' "'
        forced: false
        removed: 0.0
        top:
        - {text: ' "', p: 1.0, masked: false, chosen: true}
      - text: degrees
        forced: false
        removed: 0.0
        top:
        - {text: degrees, p: 1.0, masked: false, chosen: true}
      - text: '":'
        forced: false
        removed: 0.0
        top:
        - {text: '":', p: 1.0, masked: false, chosen: true}
      - text: ' '
        forced: false
        removed: 0.0
        top:
        - {text: ' ', p: 1.0, masked: false, chosen: true}
      - text: '20'
        forced: true
        removed: 0.99
        top:
        - {text: '35', p: 0.99, masked: true, chosen: false}
        - {text: '20', p: 0.01, masked: false, chosen: true}
        finding: forced
        call: 0
        path: /degrees
      - text: '}}

          </tool_call>'
        forced: false
        removed: 0.0
        top:
        - {text: '}}

            </tool_call>', p: 1.0, masked: false, chosen: true}
      unavailable: null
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
  - lane: as_is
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
    changes: []
    masked: false
    same_prompt: true
    mask: {steps: 0, compile_ms: 17.0, fill_us_p50: 50.0, total_ms: 0.0}
    xray:
      tokens: []
      unavailable: no mask ran
    caveats: []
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
    models_own: []
  - lane: closed
    outcome: valid
    calls:
    - name: set_thermostat
      arguments: '{"room": "office", "degrees": 20}'
      id: <varies>
      valid: true
      decoded: {room: office, degrees: 20}
      valid_once_decoded: false
      findings:
      - {code: forced, severity: warning, message: the model wanted "gar…" (99.0%), call: 0, path: /room, schema_path: null}
      - {code: forced, severity: warning, message: the model wanted "35…" (99.0%), call: 0, path: /degrees, schema_path: null}
      - {code: ungrounded, severity: warning, message: '"office" is not in the conversation; the model picked it from the
          allowed values', call: 0, path: /room, schema_path: null}
      - {code: ungrounded, severity: warning, message: 20 is not in the conversation, call: 0, path: /degrees, schema_path: null}
    findings:
    - {code: forced, severity: warning, message: the model wanted "gar…" (99.0%), call: 0, path: /room, schema_path: null}
    - {code: forced, severity: warning, message: the model wanted "35…" (99.0%), call: 0, path: /degrees, schema_path: null}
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
    masked: true
    same_prompt: false
    mask: {steps: 10, compile_ms: 17.0, fill_us_p50: 50.0, total_ms: 4.5}
    xray:
      tokens:
      - text: '<tool_call>

          {"name": "set_thermostat", "arguments":'
        forced: false
        removed: 0.0
        top:
        - {text: '<tool_call>

            {"name": "set_thermostat", "arguments":', p: 1.0, masked: false, chosen: true}
      - text: ' {"'
        forced: true
        removed: 0.99
        top:
        - {text: ' "{', p: 0.99, masked: true, chosen: false}
        - {text: ' {"', p: 0.01, masked: false, chosen: true}
        finding: null
      - text: room
        forced: false
        removed: 0.0
        top:
        - {text: room, p: 1.0, masked: false, chosen: true}
      - text: '":'
        forced: false
        removed: 0.0
        top:
        - {text: '":', p: 1.0, masked: false, chosen: true}
      - text: ' "'
        forced: false
        removed: 0.0
        top:
        - {text: ' "', p: 1.0, masked: false, chosen: true}
      - text: office
        forced: true
        removed: 0.99
        top:
        - {text: gar, p: 0.99, masked: true, chosen: false}
        - {text: office, p: 0.01, masked: false, chosen: true}
        finding: forced
        call: 0
        path: /room
      - text: '",'
        forced: false
        removed: 0.0
        top:
        - {text: '",', p: 1.0, masked: false, chosen: true}
      - text: ' "'
        forced: false
        removed: 0.0
        top:
        - {text: ' "', p: 1.0, masked: false, chosen: true}
      - text: degrees
        forced: false
        removed: 0.0
        top:
        - {text: degrees, p: 1.0, masked: false, chosen: true}
      - text: '":'
        forced: false
        removed: 0.0
        top:
        - {text: '":', p: 1.0, masked: false, chosen: true}
      - text: ' '
        forced: false
        removed: 0.0
        top:
        - {text: ' ', p: 1.0, masked: false, chosen: true}
      - text: '20'
        forced: true
        removed: 0.99
        top:
        - {text: '35', p: 0.99, masked: true, chosen: false}
        - {text: '20', p: 0.01, masked: false, chosen: true}
        finding: forced
        call: 0
        path: /degrees
      - text: '}}

          </tool_call>'
        forced: false
        removed: 0.0
        top:
        - {text: '}}

            </tool_call>', p: 1.0, masked: false, chosen: true}
      unavailable: null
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
  - lane: nullable
    outcome: no_call
    calls:
    - name: set_thermostat
      arguments: '{"room": null, "degrees": 20}'
      id: <varies>
      valid: false
      decoded: {room: null, degrees: 20}
      valid_once_decoded: false
      findings:
      - {code: ask_user, severity: warning, message: 'the model did not know this: ask the user', call: 0, path: /room, schema_path: null}
      - {code: ungrounded, severity: warning, message: 20 is not in the conversation, call: 0, path: /degrees, schema_path: null}
    findings:
    - {code: ask_user, severity: warning, message: 'the model did not know this: ask the user', call: 0, path: /room, schema_path: null}
    - {code: ungrounded, severity: warning, message: 20 is not in the conversation, call: 0, path: /degrees, schema_path: null}
    text: ''
    reasoning: ''
    error: null
    finish_reason: tool_calls
    cut_in_thought: false
    changes:
    - {kind: changed, call: 0, path: /room, before: garage, after: null}
    - {kind: changed, call: 0, path: /degrees, before: 35, after: 20}
    masked: true
    same_prompt: false
    mask: {steps: 9, compile_ms: 17.0, fill_us_p50: 50.0, total_ms: 4.5}
    xray:
      tokens: []
      unavailable: this server has no probe
    caveats: []
    steps: []
    duration_ms: <varies>
    attempts:
    - calls:
      - {name: set_thermostat, arguments: '{"room": null, "degrees": 20}', id: <varies>}
      text: ''
      reasoning: ''
      finish_reason: tool_calls
      prompt_tokens: 100
      completion_tokens: 9
      error: null
      status: null
      runaway: false
      quirks: []
      id: <varies>
      request_id: <varies>
      duration_ms: <varies>
      first_token_ms: <varies>
    requests: 1
    usage: {prompt_tokens: 100, completion_tokens: 9}
    repeat: 0
    models_own: []
  - lane: draft
    outcome: valid
    calls:
    - name: set_thermostat
      arguments: '{"room": "office", "degrees": 20}'
      id: <varies>
      valid: true
      decoded: {room: office, degrees: 20}
      valid_once_decoded: false
      findings:
      - {code: forced, severity: warning, message: the model wanted "gar…" (99.0%), call: 0, path: /room, schema_path: null}
      - {code: forced, severity: warning, message: the model wanted "35…" (99.0%), call: 0, path: /degrees, schema_path: null}
      - {code: ungrounded, severity: warning, message: '"office" is not in the conversation; the model picked it from the
          allowed values', call: 0, path: /room, schema_path: null}
      - {code: ungrounded, severity: warning, message: 20 is not in the conversation, call: 0, path: /degrees, schema_path: null}
    findings:
    - {code: forced, severity: warning, message: the model wanted "gar…" (99.0%), call: 0, path: /room, schema_path: null}
    - {code: forced, severity: warning, message: the model wanted "35…" (99.0%), call: 0, path: /degrees, schema_path: null}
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
    masked: true
    same_prompt: false
    mask: {steps: 10, compile_ms: 17.0, fill_us_p50: 50.0, total_ms: 4.5}
    xray:
      tokens:
      - text: '<tool_call>

          {"name": "set_thermostat", "arguments":'
        forced: false
        removed: 0.0
        top:
        - {text: '<tool_call>

            {"name": "set_thermostat", "arguments":', p: 1.0, masked: false, chosen: true}
      - text: ' {"'
        forced: true
        removed: 0.99
        top:
        - {text: ' "{', p: 0.99, masked: true, chosen: false}
        - {text: ' {"', p: 0.01, masked: false, chosen: true}
        finding: null
      - text: room
        forced: false
        removed: 0.0
        top:
        - {text: room, p: 1.0, masked: false, chosen: true}
      - text: '":'
        forced: false
        removed: 0.0
        top:
        - {text: '":', p: 1.0, masked: false, chosen: true}
      - text: ' "'
        forced: false
        removed: 0.0
        top:
        - {text: ' "', p: 1.0, masked: false, chosen: true}
      - text: office
        forced: true
        removed: 0.99
        top:
        - {text: gar, p: 0.99, masked: true, chosen: false}
        - {text: office, p: 0.01, masked: false, chosen: true}
        finding: forced
        call: 0
        path: /room
      - text: '",'
        forced: false
        removed: 0.0
        top:
        - {text: '",', p: 1.0, masked: false, chosen: true}
      - text: ' "'
        forced: false
        removed: 0.0
        top:
        - {text: ' "', p: 1.0, masked: false, chosen: true}
      - text: degrees
        forced: false
        removed: 0.0
        top:
        - {text: degrees, p: 1.0, masked: false, chosen: true}
      - text: '":'
        forced: false
        removed: 0.0
        top:
        - {text: '":', p: 1.0, masked: false, chosen: true}
      - text: ' '
        forced: false
        removed: 0.0
        top:
        - {text: ' ', p: 1.0, masked: false, chosen: true}
      - text: '20'
        forced: true
        removed: 0.99
        top:
        - {text: '35', p: 0.99, masked: true, chosen: false}
        - {text: '20', p: 0.01, masked: false, chosen: true}
        finding: forced
        call: 0
        path: /degrees
      - text: '}}

          </tool_call>'
        forced: false
        removed: 0.0
        top:
        - {text: '}}

            </tool_call>', p: 1.0, masked: false, chosen: true}
      unavailable: null
    caveats: []
    steps:
    - [draft, 'set_thermostat {"room": "garage", "degrees": 35}']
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
    requests: 2
    usage: {prompt_tokens: 200, completion_tokens: 25}
    repeat: 0
    models_own: []
  - lane: repair
    outcome: invalid
    calls:
    - name: set_thermostat
      arguments: '{"room": "garage", "degrees": 35}'
      id: <varies>
      valid: false
      decoded: {room: garage, degrees: 35}
      valid_once_decoded: false
      findings:
      - {code: schema, severity: error, message: '"garage" is not one of kitchen, office, bedroom', call: 0, path: /room,
        schema_path: /properties/room/enum}
      - {code: schema, severity: error, message: '35 is above the maximum, 28', call: 0, path: /degrees, schema_path: /properties/degrees/maximum}
      - code: repaired
        severity: note
        message: it was decoded once more
        call: 0
        path: ''
        schema_path: null
        before: '"{\"room\": \"garage\", \"degrees\": 35}"'
        after: {room: garage, degrees: 35}
    findings:
    - {code: schema, severity: error, message: '"garage" is not one of kitchen, office, bedroom', call: 0, path: /room, schema_path: /properties/room/enum}
    - {code: schema, severity: error, message: '35 is above the maximum, 28', call: 0, path: /degrees, schema_path: /properties/degrees/maximum}
    - code: repaired
      severity: note
      message: it was decoded once more
      call: 0
      path: ''
      schema_path: null
      before: '"{\"room\": \"garage\", \"degrees\": 35}"'
      after: {room: garage, degrees: 35}
    text: ''
    reasoning: It is warm.
    error: null
    finish_reason: tool_calls
    cut_in_thought: false
    changes: []
    masked: false
    same_prompt: true
    mask: {steps: 0, compile_ms: 17.0, fill_us_p50: 50.0, total_ms: 0.0}
    xray:
      tokens: []
      unavailable: no mask ran
    caveats: []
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
    models_own: []
  - lane: retry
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
    changes: []
    masked: false
    same_prompt: true
    mask: {steps: 0, tokens: 0, compile_ms: 51.0, fill_us_p50: 50.0, fill_ms: null, accept_ms: null, apply_ms: null, total_ms: 0}
    xray:
      tokens: []
      unavailable: no mask ran
    caveats: ['It gave up, having used its requests.']
    steps:
    - [attempt 1, 'set_thermostat "{\"room\": \"garage\", \"degrees\": 35}"

        ✗ JSON sent inside a string; it is invalid even once decoded; room "garage" is not one of kitchen, office, bedroom;
        degrees 35 is above the maximum, 28']
    - [attempt 2, 'set_thermostat "{\"room\": \"garage\", \"degrees\": 35}"

        ✗ JSON sent inside a string; it is invalid even once decoded; room "garage" is not one of kitchen, office, bedroom;
        degrees 35 is above the maximum, 28']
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
    requests: 3
    usage: {prompt_tokens: 300, completion_tokens: 45}
    repeat: 0
    models_own: []
  - lane: program
    outcome: invalid
    calls:
    - name: set_thermostat
      arguments: '{"room": "garage", "degrees": 35}'
      id: <varies>
      valid: false
      decoded: {room: garage, degrees: 35}
      valid_once_decoded: false
      findings:
      - {code: schema, severity: error, message: '"garage" is not one of kitchen, office, bedroom', call: 0, path: /room,
        schema_path: /properties/room/enum}
      - {code: schema, severity: error, message: '35 is above the maximum, 28', call: 0, path: /degrees, schema_path: /properties/degrees/maximum}
    findings:
    - {code: schema, severity: error, message: '"garage" is not one of kitchen, office, bedroom', call: 0, path: /room, schema_path: /properties/room/enum}
    - {code: schema, severity: error, message: '35 is above the maximum, 28', call: 0, path: /degrees, schema_path: /properties/degrees/maximum}
    text: ''
    reasoning: ''
    error: null
    finish_reason: stop
    cut_in_thought: false
    changes: []
    masked: false
    same_prompt: false
    mask: {steps: 0, compile_ms: 17.0, fill_us_p50: 50.0, total_ms: 0.0}
    xray:
      tokens: []
      unavailable: no mask ran
    caveats: []
    steps:
    - [program, 'set_thermostat(room=''garage'', degrees=35)

        print(''done'')

        ']
    - [printed, 'done

        ']
    duration_ms: <varies>
    attempts:
    - calls: []
      text: '```python

        set_thermostat(room=''garage'', degrees=35)

        print(''done'')

        ```'
      reasoning: ''
      finish_reason: stop
      prompt_tokens: 100
      completion_tokens: 18
      error: null
      status: null
      runaway: false
      quirks: []
      id: <varies>
      request_id: <varies>
      duration_ms: <varies>
      first_token_ms: <varies>
    requests: 1
    usage: {prompt_tokens: 100, completion_tokens: 18}
    repeat: 0
    models_own: []
