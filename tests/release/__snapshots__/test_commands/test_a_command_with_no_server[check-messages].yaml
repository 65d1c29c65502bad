output:
- calls:
  - arguments: '{"room": "office", "degrees": 21}'
    decoded: {degrees: 21, room: office}
    findings: []
    id: c0
    name: set_thermostat
    place: messages-replies.jsonl, line 1
    valid: true
    valid_once_decoded: false
  - arguments: '{"room": "garage", "degrees": 35}'
    decoded: {degrees: 35, room: garage}
    findings:
    - {call: 0, code: schema, message: '"garage" is not one of kitchen, office, bedroom', path: /room, schema_path: /properties/room/enum,
      severity: error}
    - {call: 0, code: schema, message: '35 is above the maximum, 28', path: /degrees, schema_path: /properties/degrees/maximum,
      severity: error}
    id: c0
    name: set_thermostat
    place: messages-replies.jsonl, line 2
    valid: false
    valid_once_decoded: false
status: 1
