output:
- case: 1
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
      - {arguments: '{"room": "kitchen", "degrees": 35}', id: c0, name: home__set_thermostat}
      completion_tokens: 13
      duration_ms: 7.82307800000126
      error: null
      finish_reason: tool_calls
      first_token_ms: 6.099005999999463
      id: strictui-0ad23f7b8ea8416f8137404769fd03aa
      prompt_tokens: 100
      quirks: []
      reasoning: It is cold.
      request_id: strictui-0ad23f7b8ea8416f8137404769fd03aa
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
      name: home__set_thermostat
      valid: false
      valid_once_decoded: false
    caveats: []
    changes: null
    cut_in_thought: false
    duration_ms: 13.038957000048867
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
      - {arguments: '{"room": "kitchen", "degrees": 35}', id: c0, name: home__set_thermostat}
      completion_tokens: 13
      duration_ms: 6.563058999972782
      error: null
      finish_reason: tool_calls
      first_token_ms: 4.984523999951307
      id: strictui-xray-e8f7a5938d6c4b2bb3bc5ecadbc7d518
      prompt_tokens: 100
      quirks: []
      reasoning: It is cold.
      request_id: strictui-xray-e8f7a5938d6c4b2bb3bc5ecadbc7d518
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
      name: home__set_thermostat
      valid: false
      valid_once_decoded: false
    caveats: []
    changes: []
    cut_in_thought: false
    duration_ms: 15.384885999992548
    error: null
    findings:
    - {call: 0, code: schema, message: '35 is above the maximum, 28', path: /degrees, schema_path: /properties/degrees/maximum,
      severity: error}
    finish_reason: tool_calls
    guard: null
    lane: typed
    levels: {home__set_thermostat: typed}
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
      - {arguments: '{"room": "kitchen", "degrees": 25}', id: c0, name: home__set_thermostat}
      completion_tokens: 13
      duration_ms: 4.526249999912579
      error: null
      finish_reason: tool_calls
      first_token_ms: 3.4386579999363676
      id: strictui-xray-d5e141ed82954d6cb555ce25660348be
      prompt_tokens: 100
      quirks: []
      reasoning: It is cold.
      request_id: strictui-xray-d5e141ed82954d6cb555ce25660348be
      runaway: false
      status: null
      text: ''
    calls:
    - arguments: '{"room": "kitchen", "degrees": 25}'
      decoded: {degrees: 25, room: kitchen}
      findings:
      - {call: 0, code: ungrounded, message: 25 is not in the conversation, path: /degrees, schema_path: null, severity: warning}
      id: c0
      name: home__set_thermostat
      valid: true
      valid_once_decoded: false
    caveats: []
    changes:
    - {after: 25, before: 35, call: 0, kind: changed, path: /degrees}
    cut_in_thought: false
    duration_ms: 12.532001000067794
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
    input:
    - content:
      - {text: Be brief., type: input_text}
      role: developer
      type: message
    - {content: Set the office to 21 degrees., role: user}
    - content:
      - {text: One call will do., type: reasoning_text}
      id: rs_1
      summary: []
      type: reasoning
    - {arguments: '{"room": "office", "degrees": 21}', call_id: c1, name: set_thermostat, namespace: home, type: function_call}
    - {call_id: c1, output: done, type: function_call_output}
    - content:
      - {text: Now make the kitchen 35 degrees., type: input_text}
      role: user
    instructions: 'You run the heating. Rule 0: between 0:00 and 0:59, keep each room as it was asked for, and say so in one
      short sentence. Rule 1: between 1:00 and 1:59, keep each room as it was asked for, and say so in one short sentence.
      Rule 2: between 2:00 and 2:59, keep each room as it was asked for, and say so in one short sentence. Rule 3: between
      3:00 and 3:59, keep each room as it was asked for, and say so in one short sentence. Rule 4: between 4:00 and 4:59,
      keep each room as it was asked for, and say so in one short sentence. Rule 5: between 5:00 and 5:59, keep each room
      as it was asked for, and say so in one short sentence. Rule 6: between 6:00 and 6:59, keep each room as it was asked
      for, and say so in one short sentence. Rule 7: between 7:00 and 7:59, keep each room as it was asked for, and say so
      in one short sentence. Rule 8: between 8:00 and 8:59, keep each room as it was asked for, and say so in one short sentence.
      Rule 9: between 9:00 and 9:59, keep each room as it was asked for, and say so in one short sentence. Rule 10: between
      10:00 and 10:59, keep each room as it was asked for, and say so in one short sentence. Rule 11: between 11:00 and 11:59,
      keep each room as it was asked for, and say so in one short sentence. Rule 12: between 12:00 and 12:59, keep each room
      as it was asked for, and say so in one short sentence. Rule 13: between 13:00 and 13:59, keep each room as it was asked
      for, and say so in one short sentence. Rule 14: between 14:00 and 14:59, keep each room as it was asked for, and say
      so in one short sentence. Rule 15: between 15:00 and 15:59, keep each room as it was asked for, and say so in one short
      sentence. Rule 16: between 16:00 and 16:59, keep each room as it was asked for, and say so in one short sentence. Rule
      17: between 17:00 and 17:59, keep each room as it was asked for, and say so in one short sentence. Rule 18: between
      18:00 and 18:59, keep each room as it was asked for, and say so in one short sentence. Rule 19: between 19:00 and 19:59,
      keep each room as it was asked for, and say so in one short sentence. Rule 20: between 20:00 and 20:59, keep each room
      as it was asked for, and say so in one short sentence. Rule 21: between 21:00 and 21:59, keep each room as it was asked
      for, and say so in one short sentence. Rule 22: between 22:00 and 22:59, keep each room as it was asked for, and say
      so in one short sentence. Rule 23: between 23:00 and 23:59, keep each room as it was asked for, and say so in one short
      sentence.'
    max_output_tokens: 80
    store: true
    strictui: {api: responses, recorded: '2026-12-31T10:26:28+00:00', version: 2}
    temperature: 0
    tools:
    - {type: web_search}
    - description: The house
      name: home
      tools:
      - description: Set a room's temperature
        name: set_thermostat
        parameters:
          additionalProperties: false
          properties:
            degrees: {maximum: 28, minimum: 10, type: integer}
            room:
              enum: [kitchen, office, bedroom]
              type: string
          required: [room, degrees]
          type: object
        strict: true
        type: function
      type: namespace
    - {description: Write a note, name: note, type: custom}
status: 0
