output:
- lanes:
  - attempts:
    - calls: []
      completion_tokens: null
      duration_ms: <varies>
      error: 'HTTP 400: That is not allowed.'
      finish_reason: null
      first_token_ms: null
      id: <varies>
      prompt_tokens: null
      quirks: []
      reasoning: ''
      request_id: <varies>
      runaway: false
      status: 400
      text: ''
    calls: []
    caveats: []
    changes: null
    cut_in_thought: false
    duration_ms: <varies>
    error: 'HTTP 400: That is not allowed.'
    findings: []
    finish_reason: null
    guard: null
    lane: loose
    mask: null
    masked: null
    models_own: null
    outcome: error
    reasoning: ''
    repeat: 0
    requests: 1
    same_prompt: true
    steps: []
    text: ''
    usage: {completion_tokens: null, prompt_tokens: null}
    xray:
      tokens: []
      unavailable: the request failed
  - attempts:
    - calls: []
      completion_tokens: null
      duration_ms: <varies>
      error: 'HTTP 400: That is not allowed.'
      finish_reason: null
      first_token_ms: null
      id: <varies>
      prompt_tokens: null
      quirks: []
      reasoning: ''
      request_id: <varies>
      runaway: false
      status: 400
      text: ''
    calls: []
    caveats: []
    changes: null
    cut_in_thought: false
    duration_ms: <varies>
    error: 'HTTP 400: That is not allowed.'
    findings: []
    finish_reason: null
    guard: null
    lane: strict
    mask: null
    masked: null
    models_own: null
    outcome: error
    reasoning: ''
    repeat: 0
    requests: 1
    same_prompt: true
    steps: []
    text: ''
    usage: {completion_tokens: null, prompt_tokens: null}
    xray:
      tokens: []
      unavailable: the request failed
status: 3
