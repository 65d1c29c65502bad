output:
- attempts:
  - calls:
    - {arguments: '{"room": "office", "degrees": 20}', id: chatcmpl-tool-9ab2e2831833e7fd, name: set_thermostat}
    completion_tokens: 28
    duration_ms: 7430.887993000056
    error: null
    finish_reason: tool_calls
    first_token_ms: 4085.626312000045
    id: chatcmpl-strictui-xray-3312c67959674fe5a318cde180a826b1
    prompt_tokens: 232
    quirks: []
    raw: 'data: {"id":"chatcmpl-strictui-xray-3312c67959674fe5a318cde180a826b1","object":"chat.completion.chunk","created":1798279055,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"role":"assistant","content":""},"logprobs":null,"finish_reason":null}],"prompt_token_ids":null,"prompt_text":null}


      data: {"id":"chatcmpl-strictui-xray-3312c67959674fe5a318cde180a826b1","object":"chat.completion.chunk","created":1798279055,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"id":"chatcmpl-tool-9ab2e2831833e7fd","type":"function","index":0,"function":{"name":"set_thermostat"}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-3312c67959674fe5a318cde180a826b1","object":"chat.completion.chunk","created":1798279055,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"{\""}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-3312c67959674fe5a318cde180a826b1","object":"chat.completion.chunk","created":1798279055,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"room"}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-3312c67959674fe5a318cde180a826b1","object":"chat.completion.chunk","created":1798279055,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"\":"}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-3312c67959674fe5a318cde180a826b1","object":"chat.completion.chunk","created":1798279055,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"
      \""}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-3312c67959674fe5a318cde180a826b1","object":"chat.completion.chunk","created":1798279055,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"office"}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-3312c67959674fe5a318cde180a826b1","object":"chat.completion.chunk","created":1798279055,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"\","}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-3312c67959674fe5a318cde180a826b1","object":"chat.completion.chunk","created":1798279055,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"
      \""}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-3312c67959674fe5a318cde180a826b1","object":"chat.completion.chunk","created":1798279055,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"degrees"}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-3312c67959674fe5a318cde180a826b1","object":"chat.completion.chunk","created":1798279055,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"\":"}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-3312c67959674fe5a318cde180a826b1","object":"chat.completion.chunk","created":1798279055,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"
      20"}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-3312c67959674fe5a318cde180a826b1","object":"chat.completion.chunk","created":1798279055,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"}"}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-3312c67959674fe5a318cde180a826b1","object":"chat.completion.chunk","created":1798279055,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{},"logprobs":null,"finish_reason":"tool_calls","stop_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-3312c67959674fe5a318cde180a826b1","object":"chat.completion.chunk","created":1798279055,"model":"ibm-granite/granite-4.0-350m","choices":[],"usage":{"prompt_tokens":232,"total_tokens":260,"completion_tokens":28},"system_fingerprint":"vllm-0.32.0-db420cd6"}


      data: [DONE]


      '
    reasoning: ''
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
      vllm_xargs: {strictui_level: parameter}
    request_id: strictui-xray-3312c67959674fe5a318cde180a826b1
    runaway: false
    status: null
    text: ''
  calls:
  - arguments: '{"room": "office", "degrees": 20}'
    decoded: {degrees: 20, room: office}
    findings:
    - {call: 0, code: forced, message: the model wanted "gar…" (99.9%), path: /room, schema_path: null, severity: warning}
    - {call: 0, code: forced, message: the model wanted "35…" (100.0%), path: /degrees, schema_path: null, severity: warning}
    - {call: 0, code: ungrounded, message: '"office" is not in the conversation; the model picked it from the allowed values',
      path: /room, schema_path: null, severity: note}
    - {call: 0, code: ungrounded, message: 20 is not in the conversation, path: /degrees, schema_path: null, severity: warning}
    id: chatcmpl-tool-9ab2e2831833e7fd
    name: set_thermostat
    valid: true
    valid_once_decoded: false
  case: 1
  caveats: []
  changes:
  - {after: office, before: garage, call: 0, kind: changed, path: /room}
  - {after: 20, before: 35, call: 0, kind: changed, path: /degrees}
  duration_ms: 7450.161076999962
  error: null
  findings:
  - {call: 0, code: forced, message: the model wanted "gar…" (99.9%), path: /room, schema_path: null, severity: warning}
  - {call: 0, code: forced, message: the model wanted "35…" (100.0%), path: /degrees, schema_path: null, severity: warning}
  - {call: 0, code: ungrounded, message: '"office" is not in the conversation; the model picked it from the allowed values',
    path: /room, schema_path: null, severity: note}
  - {call: 0, code: ungrounded, message: 20 is not in the conversation, path: /degrees, schema_path: null, severity: warning}
  - {call: null, code: unexpected, message: 'expected 0 calls, and got 1', path: null, schema_path: null, severity: warning}
  finish_reason: tool_calls
  lane: strict
  mask: {accept_ms: 1.4407590002747384, apply_ms: 25.74966100007714, compile_cached: true, compile_ms: 0.33534899989717815,
    fill_ms: 1.4806299986958038, fill_us_p50: 47.950001317076385, fill_us_p99: 86.29199874121696, steps: 28, total_ms: 28.671049999047682}
  masked: true
  outcome: valid
  reasoning: ''
  request:
    messages:
    - {content: Make the garage 35 degrees., role: user}
    strictui:
      expected: []
      kind: out of range
      version: 1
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
  requests: 1
  same_prompt: true
  steps: []
  text: ''
  usage: {completion_tokens: 28, prompt_tokens: 232}
  xray:
    tokens:
    - forced: false
      removed: 0.0
      text: <tool_call>
      top:
      - {chosen: true, masked: false, p: 0.9984448140725164, text: <tool_call>}
      - {chosen: false, masked: false, p: 0.0005855400361032526, text: I}
      - {chosen: false, masked: false, p: 0.00045362040731349794, text: Ap}
      - {chosen: false, masked: false, p: 0.000166080613836777, text: Sure}
      - {chosen: false, masked: false, p: 9.565426447310496e-05, text: The}
    - forced: false
      removed: 0.0
      text: '

        '
      top:
      - {chosen: true, masked: false, p: 1.0, text: '

          '}
      - {chosen: false, masked: true, p: 6.073183012434073e-07, text: <|end_of_text|>}
      - {chosen: false, masked: true, p: 1.1020814804346897e-07, text: "\r\n"}
      - {chosen: false, masked: true, p: 3.9073110428681585e-09, text: '{

          '}
      - {chosen: false, masked: true, p: 3.799880844868183e-09, text: " \n"}
    - forced: false
      removed: 0.0
      text: '{"'
      top:
      - {chosen: true, masked: false, p: 1.0, text: '{"'}
      - {chosen: false, masked: true, p: 3.798891905871072e-07, text: '({"'}
      - {chosen: false, masked: true, p: 4.167055195956546e-08, text: ',{"'}
      - {chosen: false, masked: true, p: 3.72500778888399e-08, text: '[]{"'}
      - {chosen: false, masked: true, p: 2.8530026836526056e-08, text: '{

          '}
    - forced: false
      removed: 0.0
      text: name
      top:
      - {chosen: true, masked: false, p: 1.0, text: name}
      - {chosen: false, masked: true, p: 3.0323186845347073e-07, text: arguments}
      - {chosen: false, masked: true, p: 1.2578743432313879e-08, text: title}
      - {chosen: false, masked: false, p: 4.384761778988419e-09, text: n}
      - {chosen: false, masked: true, p: 2.3584593162745725e-09, text: <|end_of_text|>}
    - forced: false
      removed: 0.0
      text: '":'
      top:
      - {chosen: true, masked: false, p: 1.0, text: '":'}
      - {chosen: false, masked: true, p: 2.6264486952538392e-09, text: ''':'}
      - {chosen: false, masked: true, p: 2.437045292978868e-09, text: '"):'}
      - {chosen: false, masked: true, p: 8.639989041428191e-10, text: '":"'}
      - {chosen: false, masked: true, p: 8.853348903907054e-11, text: <|end_of_text|>}
    - forced: false
      removed: 0.0
      text: ' "'
      top:
      - {chosen: true, masked: false, p: 1.0, text: ' "'}
      - {chosen: false, masked: true, p: 1.8148689444788397e-09, text: ' "#'}
      - {chosen: false, masked: true, p: 1.0776703565932676e-09, text: ' "<'}
      - {chosen: false, masked: true, p: 5.63528886706511e-10, text: ' "./'}
      - {chosen: false, masked: true, p: 4.693172907183692e-10, text: ' "%'}
    - forced: false
      removed: 0.0
      text: set
      top:
      - {chosen: true, masked: false, p: 1.0, text: set}
      - {chosen: false, masked: true, p: 1.4255187758751952e-08, text: get}
      - {chosen: false, masked: true, p: 2.0511726103691495e-09, text: sets}
      - {chosen: false, masked: true, p: 9.041825246086544e-10, text: add}
      - {chosen: false, masked: true, p: 6.687184240022344e-10, text: setProperty}
    - forced: false
      removed: 7.6293654275305656e-06
      text: _
      top:
      - {chosen: true, masked: false, p: 0.9999923706345725, text: _}
      - {chosen: false, masked: true, p: 3.2306166539561496e-06, text: _temperature}
      - {chosen: false, masked: true, p: 1.5019035261595518e-06, text: \_}
      - {chosen: false, masked: true, p: 4.2485725128998627e-07, text: _temp}
      - {chosen: false, masked: false, p: 3.6031729353178683e-07, text: _t}
    - forced: false
      removed: 0.0
      text: ther
      top:
      - {chosen: true, masked: false, p: 1.0, text: ther}
      - {chosen: false, masked: true, p: 1.2750057551740806e-07, text: <|end_of_text|>}
      - {chosen: false, masked: true, p: 2.198226296246921e-08, text: thermal}
      - {chosen: false, masked: true, p: 4.1018620877960055e-09, text: ender}
      - {chosen: false, masked: true, p: 2.340275255508495e-09, text: ter}
    - forced: false
      removed: 0.0
      text: mostat
      top:
      - {chosen: true, masked: false, p: 1.0, text: mostat}
      - {chosen: false, masked: false, p: 2.9802818352659144e-08, text: m}
      - {chosen: false, masked: true, p: 1.918292747088557e-08, text: <|end_of_text|>}
      - {chosen: false, masked: true, p: 1.8537208205752696e-08, text: ' thermostat'}
      - {chosen: false, masked: true, p: 1.73088583296298e-08, text: apist}
    - forced: false
      removed: 0.0
      text: '",'
      top:
      - {chosen: true, masked: false, p: 1.0, text: '",'}
      - {chosen: false, masked: true, p: 1.5437710122546769e-09, text: ''','}
      - {chosen: false, masked: true, p: 5.890758271419269e-10, text: <|end_of_text|>}
      - {chosen: false, masked: true, p: 4.808272776247774e-10, text: '%",'}
      - {chosen: false, masked: true, p: 1.036829789847951e-10, text: ' room'}
    - forced: false
      removed: 0.0
      text: ' "'
      top:
      - {chosen: true, masked: false, p: 1.0, text: ' "'}
      - {chosen: false, masked: true, p: 5.148870720689305e-10, text: ' "$'}
      - {chosen: false, masked: true, p: 3.1597000101907917e-10, text: <|end_of_text|>}
      - {chosen: false, masked: true, p: 2.3232979221987404e-10, text: ' "#'}
      - {chosen: false, masked: true, p: 1.6058151978494664e-10, text: ' "['}
    - forced: false
      removed: 0.0
      text: arguments
      top:
      - {chosen: true, masked: false, p: 1.0, text: arguments}
      - {chosen: false, masked: false, p: 9.339833305414292e-09, text: argument}
      - {chosen: false, masked: true, p: 2.004838493018258e-09, text: id}
      - {chosen: false, masked: true, p: 1.3059948682378943e-09, text: parameters}
      - {chosen: false, masked: true, p: 9.347580993344193e-10, text: ' arguments'}
    - forced: false
      removed: 0.0
      text: '":'
      top:
      - {chosen: true, masked: false, p: 1.0, text: '":'}
      - {chosen: false, masked: true, p: 3.197619624269409e-08, text: '"):'}
      - {chosen: false, masked: true, p: 2.073010177717475e-08, text: '":{"'}
      - {chosen: false, masked: true, p: 3.7094397338067127e-09, text: '"}}

          '}
      - {chosen: false, masked: true, p: 3.3528874169482057e-09, text: hots}
    - forced: false
      removed: 0.11218835191807719
      text: ' {"'
      top:
      - {chosen: true, masked: false, p: 0.8878116480819228, text: ' {"'}
      - {chosen: false, masked: true, p: 0.11079757912013465, text: ' "{'}
      - {chosen: false, masked: true, p: 0.0013328627877852446, text: ' "{\"'}
      - {chosen: false, masked: true, p: 3.0289979687820662e-05, text: '{"'}
      - {chosen: false, masked: true, p: 2.232050474868299e-05, text: ' [{"'}
    - forced: false
      removed: 1.907330443029487e-05
      text: room
      top:
      - {chosen: true, masked: false, p: 0.9999809266955697, text: room}
      - {chosen: false, masked: true, p: 1.96584792144648e-05, text: rooms}
      - {chosen: false, masked: true, p: 2.1294534489443152e-07, text: temperature}
      - {chosen: false, masked: true, p: 1.826820371382328e-08, text: region}
      - {chosen: false, masked: true, p: 1.494996923683484e-08, text: degrees}
    - forced: false
      removed: 0.0
      text: '":'
      top:
      - {chosen: true, masked: false, p: 1.0, text: '":'}
      - {chosen: false, masked: false, p: 1.9597015257956123e-08, text: '":"'}
      - {chosen: false, masked: true, p: 4.252524538774607e-09, text: '\":'}
      - {chosen: false, masked: true, p: 2.5798067314803063e-10, text: '**:'}
      - {chosen: false, masked: true, p: 2.0004676730609296e-10, text: '"":'}
    - forced: false
      removed: 0.0
      text: ' "'
      top:
      - {chosen: true, masked: false, p: 1.0, text: ' "'}
      - {chosen: false, masked: true, p: 4.1765182490297003e-07, text: ' "",'}
      - {chosen: false, masked: true, p: 5.794449818443361e-08, text: ' "_'}
      - {chosen: false, masked: true, p: 1.3461729982877993e-08, text: ' "['}
      - {chosen: false, masked: true, p: 4.780247936434727e-09, text: ' "#'}
    - call: 0
      finding: forced
      forced: true
      path: /room
      removed: 0.9991908960279018
      text: office
      top:
      - {chosen: false, masked: true, p: 0.9990810804244052, text: gar}
      - {chosen: true, masked: false, p: 0.0007992567632172594, text: office}
      - {chosen: false, masked: true, p: 7.973469674179461e-05, text: g}
      - {chosen: false, masked: true, p: 2.3757108091939906e-05, text: ga}
      - {chosen: false, masked: false, p: 6.862003466200044e-06, text: bed}
    - forced: false
      removed: 3.814689989667386e-06
      text: '",'
      top:
      - {chosen: true, masked: false, p: 0.9999961853100103, text: '",'}
      - {chosen: false, masked: true, p: 2.906358767755855e-06, text: '"}}

          '}
      - {chosen: false, masked: true, p: 5.239281578168151e-09, text: '"}}'}
      - {chosen: false, masked: false, p: 3.111415183323085e-09, text: '","'}
      - {chosen: false, masked: true, p: 1.0447510303402386e-09, text: <|end_of_text|>}
    - forced: false
      removed: 0.0
      text: ' "'
      top:
      - {chosen: true, masked: false, p: 1.0, text: ' "'}
      - {chosen: false, masked: true, p: 5.343608410976513e-08, text: ' "_'}
      - {chosen: false, masked: true, p: 2.0586401482867512e-08, text: ' "#'}
      - {chosen: false, masked: true, p: 8.776438541710464e-09, text: ' "**'}
      - {chosen: false, masked: true, p: 6.638312174791054e-09, text: <|end_of_text|>}
    - forced: false
      removed: 0.0
      text: degrees
      top:
      - {chosen: true, masked: false, p: 1.0, text: degrees}
      - {chosen: false, masked: true, p: 1.1019379893786967e-08, text: ' degrees'}
      - {chosen: false, masked: false, p: 2.8939745740941325e-09, text: degree}
      - {chosen: false, masked: true, p: 2.6646206975771107e-09, text: levels}
      - {chosen: false, masked: true, p: 2.427812718687164e-09, text: seconds}
    - forced: false
      removed: 0.0
      text: '":'
      top:
      - {chosen: true, masked: false, p: 1.0, text: '":'}
      - {chosen: false, masked: true, p: 1.088328097621461e-07, text: '\":'}
      - {chosen: false, masked: false, p: 5.689052417132839e-09, text: '"'}
      - {chosen: false, masked: true, p: 3.854416028109954e-09, text: '">'}
      - {chosen: false, masked: true, p: 3.135238202140054e-09, text: '**:'}
    - forced: false
      removed: 0.0
      text: ' '
      top:
      - {chosen: true, masked: false, p: 1.0, text: ' '}
      - {chosen: false, masked: true, p: 8.098001707180474e-08, text: ' -'}
      - {chosen: false, masked: true, p: 2.2271118019908785e-10, text: <|end_of_text|>}
      - {chosen: false, masked: true, p: 1.317827364199708e-10, text: ' "'}
      - {chosen: false, masked: true, p: 3.5340047383406405e-12, text: ' ('}
    - call: 0
      finding: forced
      forced: true
      path: /degrees
      removed: 0.999959561582056
      text: '20'
      top:
      - {chosen: false, masked: true, p: 0.9998741229134197, text: '35'}
      - {chosen: false, masked: true, p: 6.505063315130495e-05, text: '30'}
      - {chosen: true, masked: false, p: 1.3877076986736154e-05, text: '20'}
      - {chosen: false, masked: false, p: 1.1968356807322876e-05, text: '15'}
      - {chosen: false, masked: false, p: 9.431413877465967e-06, text: '25'}
    - forced: false
      removed: 0.0
      text: '}}

        '
      top:
      - {chosen: true, masked: false, p: 1.0, text: '}}

          '}
      - {chosen: false, masked: false, p: 1.31306976824699e-07, text: '}}'}
      - {chosen: false, masked: true, p: 1.1559918835821744e-07, text: <|end_of_text|>}
      - {chosen: false, masked: false, p: 4.305190747439012e-08, text: ' }}

          '}
      - {chosen: false, masked: true, p: 4.231449819794951e-08, text: ','}
    - forced: false
      removed: 7.6293654275305656e-06
      text: </tool_call>
      top:
      - {chosen: true, masked: false, p: 0.9999923706345725, text: </tool_call>}
      - {chosen: false, masked: true, p: 3.519156866755775e-06, text: <tool_call>}
      - {chosen: false, masked: true, p: 3.5043187920246103e-07, text: </tools>}
      - {chosen: false, masked: true, p: 2.7054960745607986e-07, text: <|start_of_role|>}
      - {chosen: false, masked: true, p: 1.648020571744404e-07, text: ' IsPlainOldData'}
    - forced: false
      removed: 0.0
      text: <|end_of_text|>
      top:
      - {chosen: true, masked: false, p: 0.994707809348025, text: <|end_of_text|>}
      - {chosen: false, masked: false, p: 0.00529110680563071, text: '

          '}
      - {chosen: false, masked: false, p: 1.545743719449097e-07, text: '>'}
      - {chosen: false, masked: false, p: 2.699963335012787e-08, text: '


          '}
      - {chosen: false, masked: false, p: 3.969129907654746e-09, text: .}
    unavailable: null
- attempts:
  - calls:
    - {arguments: '{"room": "office", "degrees": 21}', id: chatcmpl-tool-9096fa04e12184e4, name: set_thermostat}
    completion_tokens: 28
    duration_ms: 11370.63565699998
    error: null
    finish_reason: tool_calls
    first_token_ms: 8145.568082999944
    id: chatcmpl-strictui-xray-09769bdc312f4414ab2d965b1c190ce9
    prompt_tokens: 233
    quirks: []
    raw: 'data: {"id":"chatcmpl-strictui-xray-09769bdc312f4414ab2d965b1c190ce9","object":"chat.completion.chunk","created":1798279044,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"role":"assistant","content":""},"logprobs":null,"finish_reason":null}],"prompt_token_ids":null,"prompt_text":null}


      data: {"id":"chatcmpl-strictui-xray-09769bdc312f4414ab2d965b1c190ce9","object":"chat.completion.chunk","created":1798279044,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"id":"chatcmpl-tool-9096fa04e12184e4","type":"function","index":0,"function":{"name":"set_thermostat"}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-09769bdc312f4414ab2d965b1c190ce9","object":"chat.completion.chunk","created":1798279044,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"{\""}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-09769bdc312f4414ab2d965b1c190ce9","object":"chat.completion.chunk","created":1798279044,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"room"}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-09769bdc312f4414ab2d965b1c190ce9","object":"chat.completion.chunk","created":1798279044,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"\":"}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-09769bdc312f4414ab2d965b1c190ce9","object":"chat.completion.chunk","created":1798279044,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"
      \""}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-09769bdc312f4414ab2d965b1c190ce9","object":"chat.completion.chunk","created":1798279044,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"office"}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-09769bdc312f4414ab2d965b1c190ce9","object":"chat.completion.chunk","created":1798279044,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"\","}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-09769bdc312f4414ab2d965b1c190ce9","object":"chat.completion.chunk","created":1798279044,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"
      \""}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-09769bdc312f4414ab2d965b1c190ce9","object":"chat.completion.chunk","created":1798279044,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"degrees"}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-09769bdc312f4414ab2d965b1c190ce9","object":"chat.completion.chunk","created":1798279044,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"\":"}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-09769bdc312f4414ab2d965b1c190ce9","object":"chat.completion.chunk","created":1798279044,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"
      21"}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-09769bdc312f4414ab2d965b1c190ce9","object":"chat.completion.chunk","created":1798279044,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"}"}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-09769bdc312f4414ab2d965b1c190ce9","object":"chat.completion.chunk","created":1798279044,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{},"logprobs":null,"finish_reason":"tool_calls","stop_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-09769bdc312f4414ab2d965b1c190ce9","object":"chat.completion.chunk","created":1798279044,"model":"ibm-granite/granite-4.0-350m","choices":[],"usage":{"prompt_tokens":233,"total_tokens":261,"completion_tokens":28},"system_fingerprint":"vllm-0.32.0-db420cd6"}


      data: [DONE]


      '
    reasoning: ''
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
      vllm_xargs: {strictui_level: parameter}
    request_id: strictui-xray-09769bdc312f4414ab2d965b1c190ce9
    runaway: false
    status: null
    text: ''
  calls:
  - arguments: '{"room": "office", "degrees": 21}'
    decoded: {degrees: 21, room: office}
    findings: []
    id: chatcmpl-tool-9096fa04e12184e4
    name: set_thermostat
    valid: true
    valid_once_decoded: false
  case: 2
  caveats: []
  changes: []
  duration_ms: 11387.665712999933
  error: null
  findings: []
  finish_reason: tool_calls
  lane: strict
  mask: {accept_ms: 1.8450310003572667, apply_ms: 20.269935999749578, compile_cached: false, compile_ms: 11.18045299995174,
    fill_ms: 1.7520890105515718, fill_us_p50: 61.134996940381825, fill_us_p99: 95.78999743098393, steps: 28, total_ms: 23.867056010658416}
  masked: true
  outcome: valid
  reasoning: ''
  request:
    messages:
    - {content: Set the office to 21 degrees., role: user}
    strictui:
      expected:
      - arguments: {degrees: 21, room: office}
        name: set_thermostat
      id: office
      version: 1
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
  requests: 1
  same_prompt: true
  steps: []
  text: ''
  usage: {completion_tokens: 28, prompt_tokens: 233}
  xray:
    tokens:
    - forced: false
      removed: 0.0
      text: <tool_call>
      top:
      - {chosen: true, masked: false, p: 0.9998188182952706, text: <tool_call>}
      - {chosen: false, masked: false, p: 7.228078991947356e-05, text: Sure}
      - {chosen: false, masked: false, p: 3.175894803963838e-05, text: I}
      - {chosen: false, masked: false, p: 2.525002850543485e-05, text: The}
      - {chosen: false, masked: false, p: 1.5589536611904894e-05, text: Ap}
    - forced: false
      removed: 0.0
      text: '

        '
      top:
      - {chosen: true, masked: false, p: 1.0, text: '

          '}
      - {chosen: false, masked: true, p: 8.165520938831468e-07, text: "\r\n"}
      - {chosen: false, masked: true, p: 6.875336732744267e-07, text: <|end_of_text|>}
      - {chosen: false, masked: true, p: 1.1259587802493065e-08, text: "  \n"}
      - {chosen: false, masked: true, p: 7.704543538437603e-09, text: <tool_call>}
    - forced: false
      removed: 0.0
      text: '{"'
      top:
      - {chosen: true, masked: false, p: 1.0, text: '{"'}
      - {chosen: false, masked: true, p: 1.4503701438683524e-07, text: '({"'}
      - {chosen: false, masked: true, p: 2.5060709668818792e-08, text: '{}",'}
      - {chosen: false, masked: true, p: 2.3067948331046746e-08, text: '[]{"'}
      - {chosen: false, masked: true, p: 1.7459059830943368e-08, text: ',{"'}
    - forced: false
      removed: 0.0
      text: name
      top:
      - {chosen: true, masked: false, p: 1.0, text: name}
      - {chosen: false, masked: true, p: 5.6856599586934446e-08, text: arguments}
      - {chosen: false, masked: true, p: 8.113628259893129e-09, text: title}
      - {chosen: false, masked: true, p: 1.686498898589187e-09, text: <|end_of_text|>}
      - {chosen: false, masked: false, p: 1.5650430927539532e-09, text: n}
    - forced: false
      removed: 0.0
      text: '":'
      top:
      - {chosen: true, masked: false, p: 1.0, text: '":'}
      - {chosen: false, masked: true, p: 3.08664850106399e-09, text: ''':'}
      - {chosen: false, masked: true, p: 2.8239286165968407e-09, text: '"):'}
      - {chosen: false, masked: true, p: 3.947203899068604e-10, text: '":"'}
      - {chosen: false, masked: true, p: 2.2275876152202776e-10, text: <|end_of_text|>}
    - forced: false
      removed: 0.0
      text: ' "'
      top:
      - {chosen: true, masked: false, p: 1.0, text: ' "'}
      - {chosen: false, masked: true, p: 6.998251074728451e-10, text: ' "#'}
      - {chosen: false, masked: true, p: 3.987871165959652e-10, text: ' "<'}
      - {chosen: false, masked: true, p: 1.5088316737832173e-10, text: ' "%'}
      - {chosen: false, masked: true, p: 1.2179684221041296e-10, text: ' "['}
    - forced: false
      removed: 0.0
      text: set
      top:
      - {chosen: true, masked: false, p: 1.0, text: set}
      - {chosen: false, masked: true, p: 5.312424880076752e-10, text: get}
      - {chosen: false, masked: true, p: 1.6741110553349376e-10, text: setProperty}
      - {chosen: false, masked: true, p: 1.5420398265637356e-10, text: sets}
      - {chosen: false, masked: true, p: 1.980058866247067e-11, text: setup}
    - forced: false
      removed: 3.814689989667386e-06
      text: _
      top:
      - {chosen: true, masked: false, p: 0.9999961853100103, text: _}
      - {chosen: false, masked: true, p: 2.2428634403057155e-06, text: \_}
      - {chosen: false, masked: true, p: 1.361733531806554e-06, text: _temperature}
      - {chosen: false, masked: false, p: 1.5925797288815384e-07, text: _t}
      - {chosen: false, masked: true, p: 1.1027795832414291e-07, text: _temp}
    - forced: false
      removed: 0.0
      text: ther
      top:
      - {chosen: true, masked: false, p: 1.0, text: ther}
      - {chosen: false, masked: true, p: 2.038642899509676e-07, text: <|end_of_text|>}
      - {chosen: false, masked: true, p: 3.7814243747878706e-08, text: thermal}
      - {chosen: false, masked: true, p: 1.2899034045285573e-09, text: ' thermostat'}
      - {chosen: false, masked: true, p: 6.38864011795295e-10, text: izer}
    - forced: false
      removed: 0.0
      text: mostat
      top:
      - {chosen: true, masked: false, p: 1.0, text: mostat}
      - {chosen: false, masked: true, p: 2.3076045497849506e-08, text: apist}
      - {chosen: false, masked: false, p: 1.9982578884053388e-08, text: m}
      - {chosen: false, masked: true, p: 1.9498658848209868e-08, text: ' thermostat'}
      - {chosen: false, masked: true, p: 1.3313781019829125e-08, text: <|end_of_text|>}
    - forced: false
      removed: 0.0
      text: '",'
      top:
      - {chosen: true, masked: false, p: 1.0, text: '",'}
      - {chosen: false, masked: true, p: 2.650679447910316e-10, text: '%",'}
      - {chosen: false, masked: true, p: 2.3590069851458984e-10, text: ''','}
      - {chosen: false, masked: true, p: 7.775218747471219e-11, text: '"}

          '}
      - {chosen: false, masked: true, p: 7.505432055552097e-11, text: <|end_of_text|>}
    - forced: false
      removed: 0.0
      text: ' "'
      top:
      - {chosen: true, masked: false, p: 1.0, text: ' "'}
      - {chosen: false, masked: true, p: 5.614486093793562e-10, text: ' "$'}
      - {chosen: false, masked: true, p: 3.108720480483264e-10, text: ' "#'}
      - {chosen: false, masked: true, p: 2.9280304924725417e-10, text: ' {"'}
      - {chosen: false, masked: true, p: 2.473878465834924e-10, text: ' "{'}
    - forced: false
      removed: 0.0
      text: arguments
      top:
      - {chosen: true, masked: false, p: 1.0, text: arguments}
      - {chosen: false, masked: false, p: 2.5200817838722627e-08, text: argument}
      - {chosen: false, masked: true, p: 2.641701819748774e-09, text: id}
      - {chosen: false, masked: true, p: 2.233958273939672e-09, text: parameters}
      - {chosen: false, masked: true, p: 9.87231643698321e-10, text: ' arguments'}
    - forced: false
      removed: 0.0
      text: '":'
      top:
      - {chosen: true, masked: false, p: 1.0, text: '":'}
      - {chosen: false, masked: true, p: 2.2914116390154486e-08, text: '"):'}
      - {chosen: false, masked: true, p: 7.362124677584948e-09, text: '":{"'}
      - {chosen: false, masked: true, p: 1.99998226219241e-09, text: '"}}

          '}
      - {chosen: false, masked: true, p: 1.1784421359457547e-09, text: hots}
    - forced: false
      removed: 0.02950145299471496
      text: ' {"'
      top:
      - {chosen: true, masked: false, p: 0.970498547005285, text: ' {"'}
      - {chosen: false, masked: true, p: 0.029098980070547165, text: ' "{'}
      - {chosen: false, masked: true, p: 0.00036686845692837866, text: ' "{\"'}
      - {chosen: false, masked: true, p: 1.629670566687799e-05, text: ' [{"'}
      - {chosen: false, masked: true, p: 1.5594592327344905e-05, text: '{"'}
    - forced: false
      removed: 3.814689989667386e-06
      text: room
      top:
      - {chosen: true, masked: false, p: 0.9999961853100103, text: room}
      - {chosen: false, masked: true, p: 4.13773155445582e-06, text: rooms}
      - {chosen: false, masked: true, p: 2.9592387951618397e-08, text: temperature}
      - {chosen: false, masked: true, p: 3.939571671366186e-09, text: roomId}
      - {chosen: false, masked: true, p: 3.238891588560192e-09, text: region}
    - forced: false
      removed: 0.0
      text: '":'
      top:
      - {chosen: true, masked: false, p: 1.0, text: '":'}
      - {chosen: false, masked: true, p: 1.053552341698563e-08, text: '\":'}
      - {chosen: false, masked: false, p: 4.723817486032931e-09, text: '":"'}
      - {chosen: false, masked: true, p: 1.289627224684516e-10, text: '**:'}
      - {chosen: false, masked: true, p: 8.206881129156619e-11, text: '"":'}
    - forced: false
      removed: 0.0
      text: ' "'
      top:
      - {chosen: true, masked: false, p: 1.0, text: ' "'}
      - {chosen: false, masked: true, p: 3.0098214901923016e-08, text: ' "",'}
      - {chosen: false, masked: true, p: 1.3030470443778958e-08, text: ' "_'}
      - {chosen: false, masked: true, p: 3.159810099494659e-09, text: ' "['}
      - {chosen: false, masked: true, p: 2.070646008110478e-09, text: ' ["'}
    - forced: false
      removed: 0.0
      text: office
      top:
      - {chosen: true, masked: false, p: 0.9999580392104567, text: office}
      - {chosen: false, masked: false, p: 3.525177986510847e-05, text: bed}
      - {chosen: false, masked: false, p: 6.7214554566840885e-06, text: 'off'}
      - {chosen: false, masked: true, p: 5.873004911928451e-08, text: work}
      - {chosen: false, masked: true, p: 1.5882531817685592e-08, text: ' office'}
    - forced: false
      removed: 1.1444026313478517e-05
      text: '",'
      top:
      - {chosen: true, masked: false, p: 0.9999885559736865, text: '",'}
      - {chosen: false, masked: true, p: 1.13042128515111e-05, text: '"}}

          '}
      - {chosen: false, masked: true, p: 9.938238272876477e-09, text: '"}}'}
      - {chosen: false, masked: true, p: 2.0248141196843106e-09, text: <|end_of_text|>}
      - {chosen: false, masked: false, p: 1.04862603820724e-09, text: '","'}
    - forced: false
      removed: 0.0
      text: ' "'
      top:
      - {chosen: true, masked: false, p: 1.0, text: ' "'}
      - {chosen: false, masked: true, p: 4.5713279613658264e-08, text: ' "_'}
      - {chosen: false, masked: true, p: 4.401136337249756e-08, text: ' "#'}
      - {chosen: false, masked: true, p: 8.175346042116667e-09, text: ' "**'}
      - {chosen: false, masked: true, p: 5.2874083710822695e-09, text: ' "$'}
    - forced: false
      removed: 0.0
      text: degrees
      top:
      - {chosen: true, masked: false, p: 1.0, text: degrees}
      - {chosen: false, masked: true, p: 1.3440102328084965e-08, text: ' degrees'}
      - {chosen: false, masked: true, p: 5.96348600779149e-09, text: levels}
      - {chosen: false, masked: true, p: 4.5709856027079374e-09, text: rooms}
      - {chosen: false, masked: true, p: 3.2464557290448473e-09, text: seconds}
    - forced: false
      removed: 0.0
      text: '":'
      top:
      - {chosen: true, masked: false, p: 1.0, text: '":'}
      - {chosen: false, masked: true, p: 1.0354104534309456e-07, text: '\":'}
      - {chosen: false, masked: false, p: 6.273793198859587e-09, text: '"'}
      - {chosen: false, masked: true, p: 5.262998845936084e-09, text: '">'}
      - {chosen: false, masked: true, p: 1.7377887078072061e-09, text: '**:'}
    - forced: false
      removed: 0.0
      text: ' '
      top:
      - {chosen: true, masked: false, p: 1.0, text: ' '}
      - {chosen: false, masked: true, p: 3.280971592348877e-10, text: <|end_of_text|>}
      - {chosen: false, masked: true, p: 1.1902830728265505e-10, text: ' -'}
      - {chosen: false, masked: true, p: 5.078671523009705e-11, text: ' "'}
      - {chosen: false, masked: true, p: 6.618096310918756e-13, text: ' ['}
    - forced: false
      removed: 0.0
      text: '21'
      top:
      - {chosen: true, masked: false, p: 0.9999923706345725, text: '21'}
      - {chosen: false, masked: false, p: 2.6068586222398277e-06, text: '20'}
      - {chosen: false, masked: false, p: 9.35553258961684e-07, text: '28'}
      - {chosen: false, masked: false, p: 6.175885426030786e-07, text: '22'}
      - {chosen: false, masked: false, p: 5.939880071542053e-07, text: '25'}
    - forced: false
      removed: 0.0
      text: '}}

        '
      top:
      - {chosen: true, masked: false, p: 1.0, text: '}}

          '}
      - {chosen: false, masked: false, p: 2.1322496709880776e-07, text: '}}'}
      - {chosen: false, masked: true, p: 1.1849435703812516e-07, text: <|end_of_text|>}
      - {chosen: false, masked: true, p: 9.524068022860923e-08, text: ','}
      - {chosen: false, masked: true, p: 3.4961453913933184e-08, text: '}

          '}
    - forced: false
      removed: 1.1444026313478517e-05
      text: </tool_call>
      top:
      - {chosen: true, masked: false, p: 0.9999885559736865, text: </tool_call>}
      - {chosen: false, masked: true, p: 2.694528252040102e-06, text: <tool_call>}
      - {chosen: false, masked: true, p: 8.825362900418174e-07, text: ' Lionel'}
      - {chosen: false, masked: true, p: 8.233269155966778e-07, text: ' Lou'}
      - {chosen: false, masked: true, p: 5.102723141975762e-07, text: ' prez'}
    - forced: false
      removed: 0.0
      text: <|end_of_text|>
      top:
      - {chosen: true, masked: false, p: 0.9999809266955697, text: <|end_of_text|>}
      - {chosen: false, masked: false, p: 1.7096498412949554e-05, text: '

          '}
      - {chosen: false, masked: false, p: 8.02171039999812e-07, text: '>'}
      - {chosen: false, masked: false, p: 2.833502831729707e-07, text: '


          '}
      - {chosen: false, masked: false, p: 2.3288149812030387e-08, text: .}
    unavailable: null
- attempts:
  - calls:
    - {arguments: '{"pod": "api-7f9c", "container": "envoy", "tail_lines": 20, "previous": false}', id: chatcmpl-tool-b36fb482a6458c04,
      name: get_pod_logs}
    completion_tokens: 45
    duration_ms: 7925.748882999983
    error: null
    finish_reason: tool_calls
    first_token_ms: 2352.067249000015
    id: chatcmpl-strictui-xray-218b48679a8540e0a2fcb9ed2fb9fdfc
    prompt_tokens: 271
    quirks: []
    raw: 'data: {"id":"chatcmpl-strictui-xray-218b48679a8540e0a2fcb9ed2fb9fdfc","object":"chat.completion.chunk","created":1798279064,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"role":"assistant","content":""},"logprobs":null,"finish_reason":null}],"prompt_token_ids":null,"prompt_text":null}


      data: {"id":"chatcmpl-strictui-xray-218b48679a8540e0a2fcb9ed2fb9fdfc","object":"chat.completion.chunk","created":1798279064,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"id":"chatcmpl-tool-b36fb482a6458c04","type":"function","index":0,"function":{"name":"get_pod_logs"}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-218b48679a8540e0a2fcb9ed2fb9fdfc","object":"chat.completion.chunk","created":1798279064,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"{\""}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-218b48679a8540e0a2fcb9ed2fb9fdfc","object":"chat.completion.chunk","created":1798279064,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"pod"}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-218b48679a8540e0a2fcb9ed2fb9fdfc","object":"chat.completion.chunk","created":1798279064,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"\":"}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-218b48679a8540e0a2fcb9ed2fb9fdfc","object":"chat.completion.chunk","created":1798279064,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"
      \""}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-218b48679a8540e0a2fcb9ed2fb9fdfc","object":"chat.completion.chunk","created":1798279064,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"api"}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-218b48679a8540e0a2fcb9ed2fb9fdfc","object":"chat.completion.chunk","created":1798279064,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"-"}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-218b48679a8540e0a2fcb9ed2fb9fdfc","object":"chat.completion.chunk","created":1798279064,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"7"}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-218b48679a8540e0a2fcb9ed2fb9fdfc","object":"chat.completion.chunk","created":1798279064,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"f"}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-218b48679a8540e0a2fcb9ed2fb9fdfc","object":"chat.completion.chunk","created":1798279064,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"9"}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-218b48679a8540e0a2fcb9ed2fb9fdfc","object":"chat.completion.chunk","created":1798279064,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"c"}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-218b48679a8540e0a2fcb9ed2fb9fdfc","object":"chat.completion.chunk","created":1798279064,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"\","}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-218b48679a8540e0a2fcb9ed2fb9fdfc","object":"chat.completion.chunk","created":1798279064,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"
      \""}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-218b48679a8540e0a2fcb9ed2fb9fdfc","object":"chat.completion.chunk","created":1798279064,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"container"}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-218b48679a8540e0a2fcb9ed2fb9fdfc","object":"chat.completion.chunk","created":1798279064,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"\":"}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-218b48679a8540e0a2fcb9ed2fb9fdfc","object":"chat.completion.chunk","created":1798279064,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"
      \""}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-218b48679a8540e0a2fcb9ed2fb9fdfc","object":"chat.completion.chunk","created":1798279064,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"env"}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-218b48679a8540e0a2fcb9ed2fb9fdfc","object":"chat.completion.chunk","created":1798279064,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"oy"}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-218b48679a8540e0a2fcb9ed2fb9fdfc","object":"chat.completion.chunk","created":1798279064,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"\","}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-218b48679a8540e0a2fcb9ed2fb9fdfc","object":"chat.completion.chunk","created":1798279064,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"
      \""}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-218b48679a8540e0a2fcb9ed2fb9fdfc","object":"chat.completion.chunk","created":1798279064,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"tail"}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-218b48679a8540e0a2fcb9ed2fb9fdfc","object":"chat.completion.chunk","created":1798279064,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"_lines"}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-218b48679a8540e0a2fcb9ed2fb9fdfc","object":"chat.completion.chunk","created":1798279064,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"\":"}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-218b48679a8540e0a2fcb9ed2fb9fdfc","object":"chat.completion.chunk","created":1798279064,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"
      20"}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-218b48679a8540e0a2fcb9ed2fb9fdfc","object":"chat.completion.chunk","created":1798279064,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":","}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-218b48679a8540e0a2fcb9ed2fb9fdfc","object":"chat.completion.chunk","created":1798279064,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"
      \""}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-218b48679a8540e0a2fcb9ed2fb9fdfc","object":"chat.completion.chunk","created":1798279064,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"previous"}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-218b48679a8540e0a2fcb9ed2fb9fdfc","object":"chat.completion.chunk","created":1798279064,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"\":"}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-218b48679a8540e0a2fcb9ed2fb9fdfc","object":"chat.completion.chunk","created":1798279064,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"
      false"}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-218b48679a8540e0a2fcb9ed2fb9fdfc","object":"chat.completion.chunk","created":1798279064,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{"content":null,"tool_calls":[{"index":0,"function":{"arguments":"}"}}]},"logprobs":null,"finish_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-218b48679a8540e0a2fcb9ed2fb9fdfc","object":"chat.completion.chunk","created":1798279064,"model":"ibm-granite/granite-4.0-350m","choices":[{"index":0,"delta":{},"logprobs":null,"finish_reason":"tool_calls","stop_reason":null,"token_ids":null}]}


      data: {"id":"chatcmpl-strictui-xray-218b48679a8540e0a2fcb9ed2fb9fdfc","object":"chat.completion.chunk","created":1798279064,"model":"ibm-granite/granite-4.0-350m","choices":[],"usage":{"prompt_tokens":271,"total_tokens":316,"completion_tokens":45},"system_fingerprint":"vllm-0.32.0-db420cd6"}


      data: [DONE]


      '
    reasoning: ''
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
      vllm_xargs: {strictui_level: parameter}
    request_id: strictui-xray-218b48679a8540e0a2fcb9ed2fb9fdfc
    runaway: false
    status: null
    text: ''
  calls:
  - arguments: '{"pod": "api-7f9c", "container": "envoy", "tail_lines": 20, "previous": false}'
    decoded: {container: envoy, pod: api-7f9c, previous: false, tail_lines: 20}
    findings:
    - {call: 0, code: dropped_key, message: 'the model wanted this key next (100.0%), but key order is fixed, and the call
        lacks it', path: /namespace, schema_path: null, severity: warning}
    id: chatcmpl-tool-b36fb482a6458c04
    name: get_pod_logs
    valid: true
    valid_once_decoded: false
  case: 3
  caveats: []
  changes:
  - {after: null, before: staging, call: 0, kind: dropped, path: /namespace}
  duration_ms: 7937.6001640000595
  error: null
  findings:
  - {call: 0, code: dropped_key, message: 'the model wanted this key next (100.0%), but key order is fixed, and the call lacks
      it', path: /namespace, schema_path: null, severity: warning}
  finish_reason: tool_calls
  lane: strict
  mask: {accept_ms: 2.902651999761474, apply_ms: 27.409414000317156, compile_cached: false, compile_ms: 35.72566600007576,
    fill_ms: 4.491210002015578, fill_us_p50: 58.569999964674935, fill_us_p99: 354.8460081219673, steps: 45, total_ms: 34.80327600209421}
  masked: true
  outcome: valid
  reasoning: ''
  request:
    messages:
    - {content: 'Last 20 lines of pod api-7f9c, container envoy, namespace staging.', role: user}
    strictui: {caption: A key is lost., expected: any, version: 1}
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
  requests: 1
  same_prompt: true
  steps: []
  text: ''
  usage: {completion_tokens: 45, prompt_tokens: 271}
  xray:
    tokens:
    - forced: false
      removed: 0.0
      text: <tool_call>
      top:
      - {chosen: true, masked: false, p: 0.9999561319436766, text: <tool_call>}
      - {chosen: false, masked: false, p: 3.38310265025391e-05, text: The}
      - {chosen: false, masked: false, p: 9.65462653569733e-07, text: Sure}
      - {chosen: false, masked: false, p: 8.992958690455736e-07, text: </tool_call>}
      - {chosen: false, masked: false, p: 5.54189133971504e-07, text: Could}
    - forced: false
      removed: 0.0
      text: '

        '
      top:
      - {chosen: true, masked: false, p: 1.0, text: '

          '}
      - {chosen: false, masked: true, p: 6.525321371947108e-08, text: "\r\n"}
      - {chosen: false, masked: true, p: 1.1263088928093418e-08, text: "  \n"}
      - {chosen: false, masked: true, p: 7.278060588092558e-09, text: " \n"}
      - {chosen: false, masked: true, p: 3.3565058113256737e-09, text: <br}
    - forced: false
      removed: 0.0
      text: '{"'
      top:
      - {chosen: true, masked: false, p: 1.0, text: '{"'}
      - {chosen: false, masked: true, p: 7.961957282027678e-07, text: '({"'}
      - {chosen: false, masked: true, p: 3.4347418707633205e-08, text: '>{"'}
      - {chosen: false, masked: true, p: 3.331562336443259e-08, text: ',{"'}
      - {chosen: false, masked: true, p: 2.9926083772332254e-08, text: '["'}
    - forced: false
      removed: 3.814689989667386e-06
      text: name
      top:
      - {chosen: true, masked: false, p: 0.9999961853100103, text: name}
      - {chosen: false, masked: true, p: 3.001099748793695e-06, text: arguments}
      - {chosen: false, masked: true, p: 6.65568460328542e-08, text: title}
      - {chosen: false, masked: true, p: 4.660724755932286e-08, text: function}
      - {chosen: false, masked: true, p: 3.8368800504616815e-08, text: <|end_of_text|>}
    - forced: false
      removed: 0.0
      text: '":'
      top:
      - {chosen: true, masked: false, p: 1.0, text: '":'}
      - {chosen: false, masked: true, p: 1.7019502065601541e-07, text: ''':'}
      - {chosen: false, masked: true, p: 6.530899591013255e-08, text: <|end_of_text|>}
      - {chosen: false, masked: true, p: 4.367144634602152e-08, text: ':'}
      - {chosen: false, masked: true, p: 3.4890042039568076e-08, text: '"):'}
    - forced: false
      removed: 0.0
      text: ' "'
      top:
      - {chosen: true, masked: false, p: 1.0, text: ' "'}
      - {chosen: false, masked: true, p: 4.061552525466824e-08, text: ' "%'}
      - {chosen: false, masked: true, p: 8.014911831423696e-09, text: ' "./'}
      - {chosen: false, masked: true, p: 4.151907889342933e-09, text: ' "$'}
      - {chosen: false, masked: true, p: 2.2639157473693217e-09, text: ' "->'}
    - forced: false
      removed: 0.0
      text: get
      top:
      - {chosen: true, masked: false, p: 1.0, text: get}
      - {chosen: false, masked: true, p: 2.1863676630635864e-08, text: kubectl}
      - {chosen: false, masked: true, p: 1.4839308065829446e-09, text: pod}
      - {chosen: false, masked: true, p: 1.2223209795949845e-09, text: ' get'}
      - {chosen: false, masked: true, p: 1.1444182936614584e-09, text: fetch}
    - forced: false
      removed: 0.0
      text: _pod
      top:
      - {chosen: true, masked: false, p: 1.0, text: _pod}
      - {chosen: false, masked: true, p: 2.099083033569869e-08, text: \_}
      - {chosen: false, masked: true, p: 1.4306450562403007e-08, text: Pod}
      - {chosen: false, masked: true, p: 6.047446254305251e-09, text: ' pod'}
      - {chosen: false, masked: false, p: 3.537564209325509e-09, text: _p}
    - forced: false
      removed: 0.0
      text: _logs
      top:
      - {chosen: true, masked: false, p: 1.0, text: _logs}
      - {chosen: false, masked: true, p: 1.8158368323318257e-07, text: ' logs'}
      - {chosen: false, masked: false, p: 5.15009387132056e-08, text: _log}
      - {chosen: false, masked: true, p: 2.837974417733841e-08, text: \_}
      - {chosen: false, masked: true, p: 1.6108354848081456e-08, text: '",'}
    - forced: false
      removed: 0.0
      text: '",'
      top:
      - {chosen: true, masked: false, p: 1.0, text: '",'}
      - {chosen: false, masked: true, p: 9.467301663964568e-09, text: ''','}
      - {chosen: false, masked: true, p: 2.0259411146764762e-10, text: '",

          '}
      - {chosen: false, masked: true, p: 9.538706291594281e-11, text: <|end_of_text|>}
      - {chosen: false, masked: true, p: 5.876749766319238e-11, text: ','}
    - forced: false
      removed: 0.0
      text: ' "'
      top:
      - {chosen: true, masked: false, p: 1.0, text: ' "'}
      - {chosen: false, masked: true, p: 1.649790388766966e-08, text: ' "$'}
      - {chosen: false, masked: true, p: 8.412714647666666e-10, text: ' "#'}
      - {chosen: false, masked: true, p: 7.406176008052316e-10, text: ' "-'}
      - {chosen: false, masked: true, p: 6.692083874122458e-10, text: ' "**'}
    - forced: false
      removed: 0.0
      text: arguments
      top:
      - {chosen: true, masked: false, p: 1.0, text: arguments}
      - {chosen: false, masked: false, p: 4.0090176770788846e-07, text: argument}
      - {chosen: false, masked: true, p: 4.4527267716526625e-08, text: value}
      - {chosen: false, masked: true, p: 2.3252996822523667e-08, text: id}
      - {chosen: false, masked: true, p: 1.4470417935247977e-09, text: parameters}
    - forced: false
      removed: 0.0
      text: '":'
      top:
      - {chosen: true, masked: false, p: 1.0, text: '":'}
      - {chosen: false, masked: true, p: 2.5431142378203477e-08, text: '":{"'}
      - {chosen: false, masked: true, p: 7.644732115247762e-09, text: '"):'}
      - {chosen: false, masked: true, p: 4.297488961743411e-09, text: hape}
      - {chosen: false, masked: true, p: 2.903118770069341e-09, text: ' Hutchinson'}
    - finding: null
      forced: true
      removed: 0.9971744087045842
      text: ' {"'
      top:
      - {chosen: false, masked: true, p: 0.9936686570077453, text: ' "{'}
      - {chosen: false, masked: true, p: 0.0034511218091480378, text: ' "{\"'}
      - {chosen: true, masked: false, p: 0.0028250631847805806, text: ' {"'}
      - {chosen: false, masked: true, p: 2.597137602011803e-05, text: ' "'}
      - {chosen: false, masked: true, p: 1.9638916265526424e-05, text: ' "{}'}
    - forced: false
      removed: 0.00011062010184836879
      text: pod
      top:
      - {chosen: true, masked: false, p: 0.9998893798981516, text: pod}
      - {chosen: false, masked: true, p: 0.00010290370407348059, text: container}
      - {chosen: false, masked: true, p: 5.3204871249104855e-06, text: namespace}
      - {chosen: false, masked: true, p: 8.523445080510152e-07, text: tail}
      - {chosen: false, masked: true, p: 2.0099826541195915e-07, text: pid}
    - forced: false
      removed: 0.0
      text: '":'
      top:
      - {chosen: true, masked: false, p: 1.0, text: '":'}
      - {chosen: false, masked: true, p: 1.4184676980241868e-07, text: '\":'}
      - {chosen: false, masked: false, p: 9.56964552438391e-08, text: '":"'}
      - {chosen: false, masked: true, p: 2.3625395959522537e-08, text: '**:'}
      - {chosen: false, masked: true, p: 2.9512979661338225e-09, text: _origin}
    - forced: false
      removed: 0.0
      text: ' "'
      top:
      - {chosen: true, masked: false, p: 0.9999961853100103, text: ' "'}
      - {chosen: false, masked: false, p: 9.183158787529414e-07, text: ' "_'}
      - {chosen: false, masked: false, p: 7.281233736108776e-07, text: ' "/'}
      - {chosen: false, masked: false, p: 4.963769714633256e-07, text: ' "['}
      - {chosen: false, masked: false, p: 4.1582443342391555e-07, text: ' "$'}
    - forced: false
      removed: 0.0
      text: api
      top:
      - {chosen: true, masked: false, p: 0.9996834302457355, text: api}
      - {chosen: false, masked: false, p: 0.00015731966203510447, text: ap}
      - {chosen: false, masked: false, p: 9.321717116441889e-05, text: apis}
      - {chosen: false, masked: false, p: 3.7515877770990295e-05, text: env}
      - {chosen: false, masked: false, p: 1.0655399306537372e-05, text: app}
    - forced: false
      removed: 0.0
      text: '-'
      top:
      - {chosen: true, masked: false, p: 0.9999961853100103, text: '-'}
      - {chosen: false, masked: false, p: 9.671177140955228e-07, text: '7'}
      - {chosen: false, masked: false, p: 4.112332039346057e-07, text: \u}
      - {chosen: false, masked: false, p: 3.05126135022679e-07, text: _}
      - {chosen: false, masked: false, p: 2.420929873829505e-07, text: -server}
    - forced: false
      removed: 0.0
      text: '7'
      top:
      - {chosen: true, masked: false, p: 1.0, text: '7'}
      - {chosen: false, masked: false, p: 4.638184377258838e-07, text: '07'}
      - {chosen: false, masked: false, p: 1.6881677119541972e-07, text: '9'}
      - {chosen: false, masked: false, p: 1.099287195486331e-07, text: '6'}
      - {chosen: false, masked: false, p: 9.118801096482882e-08, text: '5'}
    - forced: false
      removed: 0.0
      text: f
      top:
      - {chosen: true, masked: false, p: 1.0, text: f}
      - {chosen: false, masked: false, p: 9.761996425564375e-09, text: v}
      - {chosen: false, masked: false, p: 7.848968158687309e-09, text: \u}
      - {chosen: false, masked: false, p: 6.423797042284911e-09, text: ff}
      - {chosen: false, masked: false, p: 5.341170330767895e-09, text: d}
    - forced: false
      removed: 0.0
      text: '9'
      top:
      - {chosen: true, masked: false, p: 1.0, text: '9'}
      - {chosen: false, masked: false, p: 2.1539014629750608e-07, text: '90'}
      - {chosen: false, masked: false, p: 1.2414448625515412e-08, text: '99'}
      - {chosen: false, masked: false, p: 1.1135076515130576e-08, text: '7'}
      - {chosen: false, masked: false, p: 1.0289898046259223e-08, text: '8'}
    - forced: false
      removed: 0.0
      text: c
      top:
      - {chosen: true, masked: false, p: 1.0, text: c}
      - {chosen: false, masked: false, p: 3.120803144100801e-07, text: f}
      - {chosen: false, masked: false, p: 1.9140541432610078e-07, text: d}
      - {chosen: false, masked: false, p: 1.253872291847811e-07, text: '",'}
      - {chosen: false, masked: false, p: 1.545580786573647e-08, text: \u}
    - forced: false
      removed: 1.9073468138230965e-06
      text: '",'
      top:
      - {chosen: true, masked: false, p: 0.9998512378728234, text: '",'}
      - {chosen: false, masked: false, p: 7.984198657561398e-05, text: -container}
      - {chosen: false, masked: false, p: 1.175658431680533e-05, text: _container}
      - {chosen: false, masked: false, p: 1.110561108904212e-05, text: '","'}
      - {chosen: false, masked: false, p: 9.23422242343074e-06, text: ','}
    - forced: false
      removed: 0.0
      text: ' "'
      top:
      - {chosen: true, masked: false, p: 1.0, text: ' "'}
      - {chosen: false, masked: true, p: 3.0367696046947104e-07, text: ' "_'}
      - {chosen: false, masked: true, p: 1.4651229843909267e-07, text: ' "**'}
      - {chosen: false, masked: true, p: 1.2913817409652657e-07, text: ' "#'}
      - {chosen: false, masked: true, p: 9.80884848748689e-08, text: ' "$'}
    - forced: false
      removed: 5.7218821925109076e-05
      text: container
      top:
      - {chosen: true, masked: false, p: 0.9320776028700374, text: container}
      - {chosen: false, masked: false, p: 0.06736202833717969, text: namespace}
      - {chosen: false, masked: false, p: 0.0004568966275842551, text: previous}
      - {chosen: false, masked: false, p: 4.525891522760042e-05, text: tail}
      - {chosen: false, masked: true, p: 1.8266628850651037e-05, text: containers}
    - forced: false
      removed: 0.0
      text: '":'
      top:
      - {chosen: true, masked: false, p: 1.0, text: '":'}
      - {chosen: false, masked: false, p: 1.245033254888535e-07, text: '":"'}
      - {chosen: false, masked: true, p: 6.834918172204144e-08, text: '\":'}
      - {chosen: false, masked: true, p: 3.114979538605822e-08, text: '**:'}
      - {chosen: false, masked: true, p: 2.7329361935208586e-08, text: ':'}
    - forced: false
      removed: 0.0
      text: ' "'
      top:
      - {chosen: true, masked: false, p: 0.9998741229134197, text: ' "'}
      - {chosen: false, masked: false, p: 6.776178938910118e-05, text: ' null'}
      - {chosen: false, masked: false, p: 3.109232431583391e-05, text: ' "",'}
      - {chosen: false, masked: false, p: 1.6652968683774374e-05, text: ' "['}
      - {chosen: false, masked: true, p: 1.4919646976885366e-06, text: ' ["'}
    - forced: false
      removed: 0.0
      text: env
      top:
      - {chosen: true, masked: false, p: 0.9914498784407032, text: env}
      - {chosen: false, masked: false, p: 0.008518992866201938, text: en}
      - {chosen: false, masked: false, p: 6.66360489003461e-06, text: eng}
      - {chosen: false, masked: false, p: 4.1345680336684595e-06, text: ' envoy'}
      - {chosen: false, masked: false, p: 3.657432216149843e-06, text: enn}
    - forced: false
      removed: 7.6293654275305656e-06
      text: oy
      top:
      - {chosen: true, masked: false, p: 0.9997291931689318, text: oy}
      - {chosen: false, masked: false, p: 5.613408185083022e-05, text: p}
      - {chosen: false, masked: false, p: 5.0016089351886536e-05, text: y}
      - {chosen: false, masked: false, p: 3.795318023101016e-05, text: let}
      - {chosen: false, masked: false, p: 2.8563066026447494e-05, text: '",'}
    - forced: false
      removed: 0.0
      text: '",'
      top:
      - {chosen: true, masked: false, p: 0.9999732974756593, text: '",'}
      - {chosen: false, masked: false, p: 2.195258972460332e-05, text: '"}}

          '}
      - {chosen: false, masked: false, p: 1.877631921584435e-06, text: ','}
      - {chosen: false, masked: true, p: 8.251301033929372e-07, text: '"},'}
      - {chosen: false, masked: false, p: 2.893315215986793e-07, text: '","'}
    - forced: false
      removed: 0.0
      text: ' "'
      top:
      - {chosen: true, masked: false, p: 1.0, text: ' "'}
      - {chosen: false, masked: true, p: 5.128286562885596e-07, text: ' "_'}
      - {chosen: false, masked: true, p: 3.334583765000925e-07, text: ' "**'}
      - {chosen: false, masked: true, p: 6.088814802252745e-08, text: ' "$'}
      - {chosen: false, masked: true, p: 3.730333153393624e-08, text: ' "#'}
    - call: 0
      finding: dropped_key
      forced: true
      path: /namespace
      removed: 0.9999648554349442
      text: tail
      top:
      - {chosen: false, masked: true, p: 0.9999618537549303, text: namespace}
      - {chosen: true, masked: false, p: 3.0911972513013116e-05, text: tail}
      - {chosen: false, masked: false, p: 4.23201912362082e-06, text: previous}
      - {chosen: false, masked: true, p: 2.0644026810665742e-06, text: container}
      - {chosen: false, masked: true, p: 2.630181125226933e-07, text: ns}
    - forced: false
      removed: 3.051711246848665e-05
      text: _lines
      top:
      - {chosen: true, masked: false, p: 0.9999694828875315, text: _lines}
      - {chosen: false, masked: true, p: 1.39763161802182e-05, text: \_}
      - {chosen: false, masked: true, p: 1.060034324225834e-05, text: '":'}
      - {chosen: false, masked: true, p: 1.6863567255562286e-06, text: -lines}
      - {chosen: false, masked: true, p: 6.550439282053222e-07, text: _keys}
    - forced: false
      removed: 3.814689989667386e-06
      text: '":'
      top:
      - {chosen: true, masked: false, p: 0.9999961853100103, text: '":'}
      - {chosen: false, masked: true, p: 2.146938046116817e-06, text: '\":'}
      - {chosen: false, masked: false, p: 2.479319265838121e-07, text: '"'}
      - {chosen: false, masked: true, p: 6.1879649950679324e-09, text: '"":'}
      - {chosen: false, masked: false, p: 2.577717639326551e-09, text: '":-'}
    - forced: false
      removed: 7.6293654275305656e-06
      text: ' '
      top:
      - {chosen: true, masked: false, p: 0.9999923706345725, text: ' '}
      - {chosen: false, masked: true, p: 6.538933290473644e-06, text: ' "'}
      - {chosen: false, masked: true, p: 1.6287451620126235e-08, text: <|end_of_text|>}
      - {chosen: false, masked: true, p: 1.3484755538632616e-08, text: ' null'}
      - {chosen: false, masked: true, p: 2.79269026708739e-09, text: ' true'}
    - forced: false
      removed: 0.0
      text: '20'
      top:
      - {chosen: true, masked: false, p: 0.9997482616718805, text: '20'}
      - {chosen: false, masked: false, p: 0.0001913900088097782, text: '100'}
      - {chosen: false, masked: false, p: 2.0919358439873795e-05, text: '50'}
      - {chosen: false, masked: false, p: 1.662837053047463e-05, text: '200'}
      - {chosen: false, masked: false, p: 1.1037928989752888e-05, text: '30'}
    - forced: false
      removed: 0.0
      text: ','
      top:
      - {chosen: true, masked: false, p: 0.9991573071695005, text: ','}
      - {chosen: false, masked: false, p: 0.0008439660408218302, text: '}}

          '}
      - {chosen: false, masked: false, p: 3.4933342497062167e-07, text: '}}'}
      - {chosen: false, masked: true, p: 4.7347796992152775e-08, text: <|end_of_text|>}
      - {chosen: false, masked: true, p: 1.1977701594523904e-08, text: ' "'}
    - forced: false
      removed: 0.0
      text: ' "'
      top:
      - {chosen: true, masked: false, p: 1.0, text: ' "'}
      - {chosen: false, masked: true, p: 2.400413759171853e-07, text: ' "_'}
      - {chosen: false, masked: true, p: 1.752362429651354e-07, text: ' "**'}
      - {chosen: false, masked: true, p: 7.851607442471592e-08, text: ' **'}
      - {chosen: false, masked: true, p: 4.127015883915669e-08, text: <|end_of_text|>}
    - call: 0
      finding: dropped_key
      forced: true
      path: /namespace
      removed: 0.9888069492074848
      text: previous
      top:
      - {chosen: false, masked: true, p: 0.9887984092725625, text: namespace}
      - {chosen: true, masked: false, p: 0.011193008094496403, text: previous}
      - {chosen: false, masked: true, p: 7.921955329599522e-06, text: container}
      - {chosen: false, masked: true, p: 2.8283948055001764e-07, text: ns}
      - {chosen: false, masked: true, p: 1.8511107267492289e-07, text: context}
    - forced: false
      removed: 3.814689989667386e-06
      text: '":'
      top:
      - {chosen: true, masked: false, p: 0.9999961853100103, text: '":'}
      - {chosen: false, masked: true, p: 4.546585212589893e-06, text: '\":'}
      - {chosen: false, masked: true, p: 3.7216893895831644e-09, text: ':'}
      - {chosen: false, masked: false, p: 9.49482019461337e-10, text: '"'}
      - {chosen: false, masked: true, p: 9.420248120406804e-10, text: '**:'}
    - forced: false
      removed: 3.814689989667386e-06
      text: ' false'
      top:
      - {chosen: true, masked: false, p: 0.8502379098606865, text: ' false'}
      - {chosen: false, masked: false, p: 0.14975736502127115, text: ' true'}
      - {chosen: false, masked: true, p: 3.8794768070775706e-06, text: ' "'}
      - {chosen: false, masked: true, p: 3.973125617769686e-07, text: ' null'}
      - {chosen: false, masked: true, p: 5.524854267047712e-08, text: <|end_of_text|>}
    - forced: false
      removed: 0.38935552091071113
      text: '}}

        '
      top:
      - {chosen: true, masked: false, p: 0.6106281733402225, text: '}}

          '}
      - {chosen: false, masked: true, p: 0.3892821302287298, text: ','}
      - {chosen: false, masked: true, p: 5.928149104672952e-05, text: <|end_of_text|>}
      - {chosen: false, masked: false, p: 1.4755738809689593e-05, text: '}}'}
      - {chosen: false, masked: true, p: 1.0329852386754005e-05, text: '},'}
    - forced: false
      removed: 2.6702524340671552e-05
      text: </tool_call>
      top:
      - {chosen: true, masked: false, p: 0.9999732974756593, text: </tool_call>}
      - {chosen: false, masked: true, p: 8.27529344633536e-06, text: <tool_call>}
      - {chosen: false, masked: true, p: 2.1872958616517503e-06, text: ' Skyl'}
      - {chosen: false, masked: true, p: 1.981733896594542e-06, text: ' Juliet'}
      - {chosen: false, masked: true, p: 1.0053153603403795e-06, text: ' Lou'}
    - forced: false
      removed: 0.0
      text: <|end_of_text|>
      top:
      - {chosen: true, masked: false, p: 0.9999885559736865, text: <|end_of_text|>}
      - {chosen: false, masked: false, p: 1.0491703395021365e-05, text: '

          '}
      - {chosen: false, masked: false, p: 2.601517672263287e-07, text: '


          '}
      - {chosen: false, masked: false, p: 2.3249327762988842e-07, text: '>'}
      - {chosen: false, masked: false, p: 4.6473626867618015e-09, text: N}
    unavailable: null
status: 0
