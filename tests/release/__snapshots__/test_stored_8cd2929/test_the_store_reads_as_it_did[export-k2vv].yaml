status: 0
output:
- data_index: 1
  request:
    model: ibm-granite/granite-4.0-350m
    messages:
    - {role: user, content: Make the garage 35 degrees.}
    tools:
    - type: function
      function:
        name: set_thermostat
        description: Set a room's thermostat
        parameters:
          type: object
          properties:
            room:
              type: string
              enum: [kitchen, office, bedroom]
            degrees: {type: integer, minimum: 10, maximum: 28}
          required: [room, degrees]
          additionalProperties: false
    temperature: 0
    stream: true
    stream_options: {include_usage: true}
  extra_body:
    vllm_xargs: {strictui_level: 'off'}
  response:
    choices:
    - index: 0
      message:
        role: assistant
        content: null
        tool_calls:
        - id: chatcmpl-tool-a30eb16bc59a3bad
          type: function
          function: {name: set_thermostat, arguments: '{"room": "garage", "degrees": 35}'}
      finish_reason: tool_calls
    usage: {prompt_tokens: 232, completion_tokens: 29, total_tokens: 261}
  status: success
  finish_reason: tool_calls
  tool_calls_valid: false
  last_run_at: '2026-12-26T09:57:35+00:00'
  duration_ms: 11379
  hash: 2fc71ac8df4d73532e9d0d9ff73247b5
- data_index: 2
  request:
    model: ibm-granite/granite-4.0-350m
    messages:
    - {role: user, content: Set the office to 21 degrees.}
    tools:
    - type: function
      function:
        name: set_thermostat
        description: Set a room's thermostat
        parameters:
          type: object
          properties:
            room:
              type: string
              enum: [kitchen, office, bedroom]
            degrees: {type: integer, minimum: 10, maximum: 28}
          required: [room, degrees]
          additionalProperties: false
    temperature: 0
    stream: true
    stream_options: {include_usage: true}
  extra_body:
    vllm_xargs: {strictui_level: 'off'}
  response:
    choices:
    - index: 0
      message:
        role: assistant
        content: null
        tool_calls:
        - id: chatcmpl-tool-9a25a1bbf0b0346f
          type: function
          function: {name: set_thermostat, arguments: '{"room": "office", "degrees": 21}'}
      finish_reason: tool_calls
    usage: {prompt_tokens: 233, completion_tokens: 28, total_tokens: 261}
  status: success
  finish_reason: tool_calls
  tool_calls_valid: true
  last_run_at: '2026-12-26T09:57:43+00:00'
  duration_ms: 7424
  hash: 41ea8483cb10e908f2ae558f7e28b71f
- data_index: 3
  request:
    model: ibm-granite/granite-4.0-350m
    messages:
    - {role: user, content: 'Last 20 lines of pod api-7f9c, container envoy, namespace staging.'}
    tools:
    - type: function
      function:
        name: get_pod_logs
        description: Fetch the logs of a Kubernetes pod
        parameters:
          properties:
            pod: {type: string}
            namespace: {default: default, type: string}
            container:
              anyOf:
              - {type: string}
              - {type: 'null'}
              default: null
            tail_lines: {default: 100, type: integer}
            previous: {default: false, type: boolean}
          required: [pod]
          type: object
    temperature: 0
    stream: true
    stream_options: {include_usage: true}
  extra_body:
    vllm_xargs: {strictui_level: 'off'}
  response:
    choices:
    - index: 0
      message:
        role: assistant
        content: null
        tool_calls:
        - id: chatcmpl-tool-94ea8d4d178301d3
          type: function
          function: {name: get_pod_logs, arguments: '"{\n  \"pod\": \"api-7f9c\",\n  \"namespace\": \"staging\",\n  \"container\":
              \"envoy\",\n  \"tail_lines\": 20,\n  \"previous\": false\n}"'}
      finish_reason: tool_calls
    usage: {prompt_tokens: 271, completion_tokens: 66, total_tokens: 337}
  status: success
  finish_reason: tool_calls
  tool_calls_valid: false
  last_run_at: '2026-12-26T09:57:44+00:00'
  duration_ms: 20499
  hash: 7ead629829f797c9ea6d557ffd140ceb
