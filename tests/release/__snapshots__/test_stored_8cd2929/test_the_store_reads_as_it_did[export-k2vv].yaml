output:
- data_index: 1
  duration_ms: 11379
  extra_body:
    vllm_xargs: {strictui_level: 'off'}
  finish_reason: tool_calls
  hash: 2fc71ac8df4d73532e9d0d9ff73247b5
  last_run_at: '2026-12-26T09:57:35+00:00'
  request:
    messages:
    - {content: Make the garage 35 degrees., role: user}
    model: ibm-granite/granite-4.0-350m
    stream: true
    stream_options: {include_usage: true}
    temperature: 0
    tools:
    - function:
        description: Set a room's thermostat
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
      type: function
  response:
    choices:
    - finish_reason: tool_calls
      index: 0
      message:
        content: null
        role: assistant
        tool_calls:
        - function: {arguments: '{"room": "garage", "degrees": 35}', name: set_thermostat}
          id: chatcmpl-tool-a30eb16bc59a3bad
          type: function
    usage: {completion_tokens: 29, prompt_tokens: 232, total_tokens: 261}
  status: success
  tool_calls_valid: false
- data_index: 2
  duration_ms: 7424
  extra_body:
    vllm_xargs: {strictui_level: 'off'}
  finish_reason: tool_calls
  hash: 41ea8483cb10e908f2ae558f7e28b71f
  last_run_at: '2026-12-26T09:57:43+00:00'
  request:
    messages:
    - {content: Set the office to 21 degrees., role: user}
    model: ibm-granite/granite-4.0-350m
    stream: true
    stream_options: {include_usage: true}
    temperature: 0
    tools:
    - function:
        description: Set a room's thermostat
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
      type: function
  response:
    choices:
    - finish_reason: tool_calls
      index: 0
      message:
        content: null
        role: assistant
        tool_calls:
        - function: {arguments: '{"room": "office", "degrees": 21}', name: set_thermostat}
          id: chatcmpl-tool-9a25a1bbf0b0346f
          type: function
    usage: {completion_tokens: 28, prompt_tokens: 233, total_tokens: 261}
  status: success
  tool_calls_valid: true
- data_index: 3
  duration_ms: 20499
  extra_body:
    vllm_xargs: {strictui_level: 'off'}
  finish_reason: tool_calls
  hash: 7ead629829f797c9ea6d557ffd140ceb
  last_run_at: '2026-12-26T09:57:44+00:00'
  request:
    messages:
    - {content: 'Last 20 lines of pod api-7f9c, container envoy, namespace staging.', role: user}
    model: ibm-granite/granite-4.0-350m
    stream: true
    stream_options: {include_usage: true}
    temperature: 0
    tools:
    - function:
        description: Fetch the logs of a Kubernetes pod
        name: get_pod_logs
        parameters:
          properties:
            container:
              anyOf:
              - {type: string}
              - {type: 'null'}
              default: null
            namespace: {default: default, type: string}
            pod: {type: string}
            previous: {default: false, type: boolean}
            tail_lines: {default: 100, type: integer}
          required: [pod]
          type: object
      type: function
  response:
    choices:
    - finish_reason: tool_calls
      index: 0
      message:
        content: null
        role: assistant
        tool_calls:
        - function: {arguments: '"{\n  \"pod\": \"api-7f9c\",\n  \"namespace\": \"staging\",\n  \"container\": \"envoy\",\n  \"tail_lines\":
              20,\n  \"previous\": false\n}"', name: get_pod_logs}
          id: chatcmpl-tool-94ea8d4d178301d3
          type: function
    usage: {completion_tokens: 66, prompt_tokens: 271, total_tokens: 337}
  status: success
  tool_calls_valid: false
status: 0
