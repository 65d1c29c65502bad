status: 1
output:
- calls:
  - name: set_thermostat
    arguments: '{"room": "office", "degrees": 21}'
    id: ''
    valid: true
    decoded: {room: office, degrees: 21}
    valid_once_decoded: false
    findings:
    - {code: ungrounded, severity: warning, message: 21 is not in the conversation, call: 0, path: /degrees, schema_path: null}
    place: calls.jsonl, line 1
  - name: set_thermostat
    arguments: '"{\"room\": \"attic\", \"degrees\": 21.0}"'
    id: a
    valid: false
    decoded: {room: attic, degrees: 21.0}
    valid_once_decoded: false
    findings:
    - {code: double_encoded, severity: error, message: JSON sent inside a string; it is invalid even once decoded, call: 0,
      path: '', schema_path: null}
    - {code: schema, severity: error, message: '"attic" is not one of kitchen, office, bedroom', call: 0, path: /room, schema_path: /properties/room/enum}
    place: calls.jsonl, line 2
  - name: ''
    arguments: '<tool_call>{"name": "set_thermostat"'
    valid: false
    findings:
    - {code: call_in_text, severity: error, message: a call was left in the text; check the tool parser, call: null, path: null,
      schema_path: null}
    place: calls.jsonl, line 3
  - name: set_thermo
    arguments: '{'
    id: ''
    valid: false
    decoded: null
    valid_once_decoded: false
    findings:
    - {code: unknown_tool, severity: error, message: 'set_thermo was not offered. Did you mean set_thermostat?', call: 0,
      path: null, schema_path: null}
    - {code: bad_json, severity: error, message: 'the arguments are not JSON: expecting property name enclosed in double quotes
        at character 2', call: 0, path: null, schema_path: null}
    place: calls.jsonl, line 4
