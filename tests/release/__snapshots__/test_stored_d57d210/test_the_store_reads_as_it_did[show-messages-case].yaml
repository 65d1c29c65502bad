output:
- case: 2
  effects:
    strict:
      effect: harmed
      harms: [degrees 35 → 25]
      unknown_because: null
    typed:
      effect: same
      harms: []
      unknown_because: null
  lanes:
  - attempts:
    - calls:
      - {arguments: '{"room": "kitchen", "degrees": 35}', id: c0, name: set_thermostat}
      completion_tokens: 13
      duration_ms: 8.448290000046654
      error: null
      finish_reason: tool_calls
      first_token_ms: 8.086130000037883
      id: chatcmpl-strictui-d5859f69670f491ca2acc806bda1d0c9
      prompt_tokens: 100
      quirks: []
      reasoning: It is cold.
      request_id: strictui-d5859f69670f491ca2acc806bda1d0c9
      runaway: false
      status: null
      text: ''
    calls:
    - arguments: '{"room": "kitchen", "degrees": 35}'
      decoded: {degrees: 35, room: kitchen}
      findings:
      - {call: 0, code: schema, message: '35 is above the maximum, 28', path: /degrees, schema_path: /properties/degrees/maximum,
        severity: error}
      id: c0
      name: set_thermostat
      valid: false
      valid_once_decoded: false
    caveats: []
    changes: null
    cut_in_thought: false
    duration_ms: 12.270210999986375
    error: null
    findings:
    - {call: 0, code: schema, message: '35 is above the maximum, 28', path: /degrees, schema_path: /properties/degrees/maximum,
      severity: error}
    finish_reason: tool_calls
    guard: null
    lane: loose
    mask: {compile_ms: 17.0, fill_us_p50: 50.0, steps: 0, total_ms: 0.0}
    masked: false
    outcome: invalid
    reasoning: It is cold.
    requests: 1
    same_prompt: true
    steps: []
    text: ''
    usage: {completion_tokens: 13, prompt_tokens: 100}
    xray:
      tokens: []
      unavailable: no mask ran
  - attempts:
    - calls:
      - {arguments: '{"room": "kitchen", "degrees": 35}', id: c0, name: set_thermostat}
      completion_tokens: 13
      duration_ms: 8.255492999978742
      error: null
      finish_reason: tool_calls
      first_token_ms: 7.3593570000412
      id: chatcmpl-strictui-xray-deb7f75106424738bad9118d2867daad
      prompt_tokens: 100
      quirks: []
      reasoning: It is cold.
      request_id: strictui-xray-deb7f75106424738bad9118d2867daad
      runaway: false
      status: null
      text: ''
    calls:
    - arguments: '{"room": "kitchen", "degrees": 35}'
      decoded: {degrees: 35, room: kitchen}
      findings:
      - {call: 0, code: schema, message: '35 is above the maximum, 28', path: /degrees, schema_path: /properties/degrees/maximum,
        severity: error}
      id: c0
      name: set_thermostat
      valid: false
      valid_once_decoded: false
    caveats: []
    changes: []
    cut_in_thought: false
    duration_ms: 23.995678999995107
    error: null
    findings:
    - {call: 0, code: schema, message: '35 is above the maximum, 28', path: /degrees, schema_path: /properties/degrees/maximum,
      severity: error}
    finish_reason: tool_calls
    guard: null
    lane: typed
    levels: {set_thermostat: typed}
    mask: {compile_ms: 17.0, fill_us_p50: 50.0, steps: 13, total_ms: 4.5}
    masked: true
    outcome: invalid
    reasoning: It is cold.
    requests: 1
    same_prompt: true
    steps: []
    text: ''
    usage: {completion_tokens: 13, prompt_tokens: 100}
    xray:
      tokens: []
      unavailable: this server has no probe
  - attempts:
    - calls:
      - {arguments: '{"room": "kitchen", "degrees": 25}', id: c0, name: set_thermostat}
      completion_tokens: 13
      duration_ms: 5.309219000082521
      error: null
      finish_reason: tool_calls
      first_token_ms: 4.552070000045205
      id: chatcmpl-strictui-xray-53189570a4fe4d3cb4290198cd7497e1
      prompt_tokens: 100
      quirks: []
      reasoning: It is cold.
      request_id: strictui-xray-53189570a4fe4d3cb4290198cd7497e1
      runaway: false
      status: null
      text: ''
    calls:
    - arguments: '{"room": "kitchen", "degrees": 25}'
      decoded: {degrees: 25, room: kitchen}
      findings:
      - {call: 0, code: ungrounded, message: 25 is not in the conversation, path: /degrees, schema_path: null, severity: warning}
      id: c0
      name: set_thermostat
      valid: true
      valid_once_decoded: false
    caveats: []
    changes:
    - {after: 25, before: 35, call: 0, kind: changed, path: /degrees}
    cut_in_thought: false
    duration_ms: 19.10759899999448
    error: null
    findings:
    - {call: 0, code: ungrounded, message: 25 is not in the conversation, path: /degrees, schema_path: null, severity: warning}
    finish_reason: tool_calls
    guard: null
    lane: strict
    mask: {compile_ms: 17.0, fill_us_p50: 50.0, steps: 13, total_ms: 4.5}
    masked: true
    outcome: valid
    reasoning: It is cold.
    requests: 1
    same_prompt: true
    steps: []
    text: ''
    usage: {completion_tokens: 13, prompt_tokens: 100}
    xray:
      tokens: []
      unavailable: this server has no probe
  request:
    max_tokens: 80
    messages:
    - {content: Set the office to 21 degrees., role: user}
    - content:
      - {signature: s, thinking: One call will do., type: thinking}
      - id: c1
        input: {degrees: 21, room: office}
        name: set_thermostat
        type: tool_use
      role: assistant
    - content:
      - content:
        - {text: done, type: text}
        tool_use_id: c1
        type: tool_result
      - {text: Now make the kitchen 35 degrees., type: text}
      role: user
    strictui: {api: messages, recorded: '2026-12-31T10:26:28+00:00', version: 2}
    system:
    - cache_control: {type: ephemeral}
      text: 'You run the heating. Rule 0: between 0:00 and 0:59, keep each room as it was asked for, and say so in one short
        sentence. Rule 1: between 1:00 and 1:59, keep each room as it was asked for, and say so in one short sentence. Rule
        2: between 2:00 and 2:59, keep each room as it was asked for, and say so in one short sentence. Rule 3: between 3:00
        and 3:59, keep each room as it was asked for, and say so in one short sentence. Rule 4: between 4:00 and 4:59, keep
        each room as it was asked for, and say so in one short sentence. Rule 5: between 5:00 and 5:59, keep each room as
        it was asked for, and say so in one short sentence. Rule 6: between 6:00 and 6:59, keep each room as it was asked
        for, and say so in one short sentence. Rule 7: between 7:00 and 7:59, keep each room as it was asked for, and say
        so in one short sentence. Rule 8: between 8:00 and 8:59, keep each room as it was asked for, and say so in one short
        sentence. Rule 9: between 9:00 and 9:59, keep each room as it was asked for, and say so in one short sentence. Rule
        10: between 10:00 and 10:59, keep each room as it was asked for, and say so in one short sentence. Rule 11: between
        11:00 and 11:59, keep each room as it was asked for, and say so in one short sentence. Rule 12: between 12:00 and
        12:59, keep each room as it was asked for, and say so in one short sentence. Rule 13: between 13:00 and 13:59, keep
        each room as it was asked for, and say so in one short sentence. Rule 14: between 14:00 and 14:59, keep each room
        as it was asked for, and say so in one short sentence. Rule 15: between 15:00 and 15:59, keep each room as it was
        asked for, and say so in one short sentence. Rule 16: between 16:00 and 16:59, keep each room as it was asked for,
        and say so in one short sentence. Rule 17: between 17:00 and 17:59, keep each room as it was asked for, and say so
        in one short sentence. Rule 18: between 18:00 and 18:59, keep each room as it was asked for, and say so in one short
        sentence. Rule 19: between 19:00 and 19:59, keep each room as it was asked for, and say so in one short sentence.
        Rule 20: between 20:00 and 20:59, keep each room as it was asked for, and say so in one short sentence. Rule 21: between
        21:00 and 21:59, keep each room as it was asked for, and say so in one short sentence. Rule 22: between 22:00 and
        22:59, keep each room as it was asked for, and say so in one short sentence. Rule 23: between 23:00 and 23:59, keep
        each room as it was asked for, and say so in one short sentence.'
      type: text
    temperature: 0
    tools:
    - cache_control: {type: ephemeral}
      description: Set a room's temperature
      input_schema:
        additionalProperties: false
        properties:
          degrees: {maximum: 28, minimum: 10, type: integer}
          room:
            enum: [kitchen, office, bedroom]
            type: string
        required: [room, degrees]
        type: object
      name: set_thermostat
status: 0
