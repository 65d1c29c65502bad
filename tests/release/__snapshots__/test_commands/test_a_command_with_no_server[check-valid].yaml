output:
- calls:
  - arguments: '{"room": "office", "degrees": 21}'
    decoded: {degrees: 21, room: office}
    findings: []
    id: ''
    name: set_thermostat
    place: valid-calls.jsonl, line 1
    valid: true
    valid_once_decoded: false
status: 0
