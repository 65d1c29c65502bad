output:
- calls:
  - arguments: '{"room": "office", "degrees": 21}'
    decoded: {degrees: 21, room: office}
    findings:
    - {call: 0, code: ungrounded, message: 21 is not in the conversation, path: /degrees, schema_path: null, severity: warning}
    id: ''
    name: set_thermostat
    place: calls.jsonl, line 1
    valid: true
    valid_once_decoded: false
  - arguments: '"{\"room\": \"attic\", \"degrees\": 21.0}"'
    decoded: {degrees: 21.0, room: attic}
    findings:
    - {call: 0, code: double_encoded, message: JSON sent inside a string; it is invalid even once decoded, path: '', schema_path: null,
      severity: error}
    - {call: 0, code: schema, message: '"attic" is not one of kitchen, office, bedroom', path: /room, schema_path: /properties/room/enum,
      severity: error}
    id: a
    name: set_thermostat
    place: calls.jsonl, line 2
    valid: false
    valid_once_decoded: false
  - arguments: '<tool_call>{"name": "set_thermostat"'
    findings:
    - {call: null, code: call_in_text, message: a call was left in the text; check the tool parser, path: null, schema_path: null,
      severity: error}
    name: ''
    place: calls.jsonl, line 3
    valid: false
  - arguments: '{'
    decoded: null
    findings:
    - {call: 0, code: unknown_tool, message: 'set_thermo was not offered. Did you mean set_thermostat?', path: null, schema_path: null,
      severity: error}
    - {call: 0, code: bad_json, message: 'the arguments are not JSON: expecting property name enclosed in double quotes at
        character 2', path: null, schema_path: null, severity: error}
    id: ''
    name: set_thermo
    place: calls.jsonl, line 4
    valid: false
    valid_once_decoded: false
status: 1
