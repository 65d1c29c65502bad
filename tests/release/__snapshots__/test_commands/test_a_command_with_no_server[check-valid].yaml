status: 0
output:
- calls:
  - name: set_thermostat
    arguments: '{"room": "office", "degrees": 21}'
    id: ''
    valid: true
    decoded: {room: office, degrees: 21}
    valid_once_decoded: false
    findings: []
    place: valid-calls.jsonl, line 1
