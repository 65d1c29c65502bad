failed_at: []
failed_requests: 0
recent:
- {api: chat, at: 1.5, guard_obstacle: null, level: envelope, outcome: invalid, policy_level: envelope, rule: degrees is over
    30, tool: set_thermostat}
tools:
  set_thermostat:
    asked_again: 0
    declined: 0
    guard_obstacle: null
    invalid: 1
    last_at: 1.5
    latest: [invalid]
    level: envelope
    policy_level: envelope
    respelled: 0
    rules: {degrees is over 30: 1}
    since_change: 1
    unchecked: 0
    valid: 0
uncounted_replies: 0
