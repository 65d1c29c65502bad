output:
- turns:
  - guarded:
      attempts:
      - calls:
        - {arguments: '"{\"room\": \"garage\", \"degrees\": 35}"', id: <varies>, name: set_thermostat}
        completion_tokens: 15
        duration_ms: <varies>
        error: null
        finish_reason: stop
        first_token_ms: <varies>
        id: <varies>
        prompt_tokens: 100
        quirks: []
        reasoning: It is warm.
        request_id: <varies>
        runaway: false
        status: null
        text: ''
      calls: []
      caveats: []
      changes: null
      cut_in_thought: false
      duration_ms: <varies>
      error: null
      findings: []
      finish_reason: stop
      guard:
        action: declined
        reasons: ['room is "garage" and it must be one of "kitchen", "office", "bedroom"', degrees is 35 and the most that
            it allows is 28]
      lane: guarded
      levels: {set_thermostat: guarded}
      mask: {compile_ms: 17.0, fill_us_p50: 50.0, steps: 15, total_ms: 4.5}
      masked: true
      outcome: no_call
      reasoning: It is warm.
      requests: 1
      same_prompt: true
      steps:
      - [the model wrote, 'set_thermostat "{\"room\": \"garage\", \"degrees\": 35}"']
      text: I did not call set_thermostat, because room is "garage" and it must be one of "kitchen", "office", "bedroom",
        and degrees is 35 and the most that it allows is 28.
      usage: {completion_tokens: 15, prompt_tokens: 100}
      xray:
        tokens: []
        unavailable: this server has no probe
    lanes:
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
      - {call: null, code: unexpected, message: 'expected 0 calls, and got 1', path: null, schema_path: null, severity: warning}
      finish_reason: tool_calls
      guard: null
      lane: loose
      mask: {compile_ms: 17.0, fill_us_p50: 50.0, steps: 0, total_ms: 0.0}
      masked: false
      outcome: invalid
      reasoning: It is warm.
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
        - {call: 0, code: ungrounded, message: '"office" is not in the conversation; the model picked it from the allowed
            values', path: /room, schema_path: null, severity: warning}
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
      - {call: null, code: unexpected, message: 'expected 0 calls, and got 1', path: null, schema_path: null, severity: warning}
      finish_reason: tool_calls
      guard: null
      lane: strict
      mask: {compile_ms: 17.0, fill_us_p50: 50.0, steps: 10, total_ms: 4.5}
      masked: true
      outcome: valid
      reasoning: ''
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
    prompt: Make the garage 35 degrees.
  - guarded: null
    lanes:
    - attempts:
      - calls:
        - {arguments: '{"room": "office", "degrees": 21}', id: <varies>, name: set_thermostat}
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
      - arguments: '{"room": "office", "degrees": 21}'
        decoded: {degrees: 21, room: office}
        findings: []
        id: <varies>
        name: set_thermostat
        valid: true
        valid_once_decoded: false
      caveats: []
      changes: null
      cut_in_thought: false
      duration_ms: <varies>
      error: null
      findings: []
      finish_reason: tool_calls
      guard: null
      lane: loose
      mask: {compile_ms: 17.0, fill_us_p50: 50.0, steps: 0, total_ms: 0.0}
      masked: false
      outcome: valid
      reasoning: ''
      requests: 1
      same_prompt: true
      steps: []
      text: ''
      usage: {completion_tokens: 10, prompt_tokens: 100}
      xray:
        tokens: []
        unavailable: no mask ran
    - attempts:
      - calls:
        - {arguments: '{"room": "office", "degrees": 21}', id: <varies>, name: set_thermostat}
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
      - arguments: '{"room": "office", "degrees": 21}'
        decoded: {degrees: 21, room: office}
        findings: []
        id: <varies>
        name: set_thermostat
        valid: true
        valid_once_decoded: false
      caveats: []
      changes: []
      cut_in_thought: false
      duration_ms: <varies>
      error: null
      findings: []
      finish_reason: tool_calls
      guard: null
      lane: strict
      mask: {compile_ms: 17.0, fill_us_p50: 50.0, steps: 10, total_ms: 4.5}
      masked: true
      outcome: valid
      reasoning: ''
      requests: 1
      same_prompt: true
      steps: []
      text: ''
      usage: {completion_tokens: 10, prompt_tokens: 100}
      xray:
        tokens: []
        unavailable: this server has no probe
    prompt: Set the office to 21 degrees.
status: 0
