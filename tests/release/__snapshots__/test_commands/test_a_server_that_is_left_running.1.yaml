output:
- servers:
  - {log: <varies>, model: ibm-granite/granite-4.0-350m, pid: <varies>, port: <varies>, profile: mine, url: 'http://<address>'}
status: 0
