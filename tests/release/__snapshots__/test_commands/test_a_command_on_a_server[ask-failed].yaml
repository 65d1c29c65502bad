status: 3
output:
- lanes:
  - lane: loose
    outcome: error
    calls: []
    findings: []
    text: ''
    reasoning: ''
    error: 'HTTP 400: That is not allowed.'
    finish_reason: null
    cut_in_thought: false
    changes: null
    masked: null
    same_prompt: true
    mask: null
    xray:
      tokens: []
      unavailable: the request failed
    caveats: []
    steps: []
    duration_ms: <varies>
    attempts:
    - calls: []
      text: ''
      reasoning: ''
      finish_reason: null
      prompt_tokens: null
      completion_tokens: null
      error: 'HTTP 400: That is not allowed.'
      status: 400
      runaway: false
      quirks: []
      id: <varies>
      request_id: <varies>
      duration_ms: <varies>
      first_token_ms: null
    requests: 1
    usage: {prompt_tokens: null, completion_tokens: null}
    repeat: 0
    models_own: null
  - lane: strict
    outcome: error
    calls: []
    findings: []
    text: ''
    reasoning: ''
    error: 'HTTP 400: That is not allowed.'
    finish_reason: null
    cut_in_thought: false
    changes: null
    masked: null
    same_prompt: true
    mask: null
    xray:
      tokens: []
      unavailable: the request failed
    caveats: []
    steps: []
    duration_ms: <varies>
    attempts:
    - calls: []
      text: ''
      reasoning: ''
      finish_reason: null
      prompt_tokens: null
      completion_tokens: null
      error: 'HTTP 400: That is not allowed.'
      status: 400
      runaway: false
      quirks: []
      id: <varies>
      request_id: <varies>
      duration_ms: <varies>
      first_token_ms: null
    requests: 1
    usage: {prompt_tokens: null, completion_tokens: null}
    repeat: 0
    models_own: null
