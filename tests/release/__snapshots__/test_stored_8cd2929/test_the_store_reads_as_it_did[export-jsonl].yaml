status: 0
output:
- case: 1
  request:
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
    strictui:
      expected: []
      kind: out of range
      version: 1
  lane: strict
  outcome: valid
  calls:
  - name: set_thermostat
    arguments: '{"room": "office", "degrees": 20}'
    id: chatcmpl-tool-9ab2e2831833e7fd
    valid: true
    decoded: {room: office, degrees: 20}
    valid_once_decoded: false
    findings:
    - {code: forced, severity: warning, message: the model wanted "gar…" (99.9%), call: 0, path: /room, schema_path: null}
    - {code: forced, severity: warning, message: the model wanted "35…" (100.0%), call: 0, path: /degrees, schema_path: null}
    - {code: ungrounded, severity: note, message: '"office" is not in the conversation; the model picked it from the allowed
        values', call: 0, path: /room, schema_path: null}
    - {code: ungrounded, severity: warning, message: 20 is not in the conversation, call: 0, path: /degrees, schema_path: null}
  findings:
  - {code: forced, severity: warning, message: the model wanted "gar…" (99.9%), call: 0, path: /room, schema_path: null}
  - {code: forced, severity: warning, message: the model wanted "35…" (100.0%), call: 0, path: /degrees, schema_path: null}
  - {code: ungrounded, severity: note, message: '"office" is not in the conversation; the model picked it from the allowed
      values', call: 0, path: /room, schema_path: null}
  - {code: ungrounded, severity: warning, message: 20 is not in the conversation, call: 0, path: /degrees, schema_path: null}
  - {code: unexpected, severity: warning, message: 'expected 0 calls, and got 1', call: null, path: null, schema_path: null}
  text: ''
  reasoning: ''
  error: null
  finish_reason: tool_calls
  changes:
  - {kind: changed, call: 0, path: /room, before: garage, after: office}
  - {kind: changed, call: 0, path: /degrees, before: 35, after: 20}
  masked: true
  same_prompt: true
  mask: {steps: 28, compile_ms: 0.33534899989717815, compile_cached: true, fill_us_p50: 47.950001317076385, fill_us_p99: 86.29199874121696,
    fill_ms: 1.4806299986958038, accept_ms: 1.4407590002747384, apply_ms: 25.74966100007714, total_ms: 28.671049999047682}
  xray:
    tokens:
    - text: <tool_call>
      forced: false
      removed: 0.0
      top:
      - {text: <tool_call>, p: 0.9984448140725164, masked: false, chosen: true}
      - {text: I, p: 0.0005855400361032526, masked: false, chosen: false}
      - {text: Ap, p: 0.00045362040731349794, masked: false, chosen: false}
      - {text: Sure, p: 0.000166080613836777, masked: false, chosen: false}
      - {text: The, p: 9.565426447310496e-05, masked: false, chosen: false}
    - text: '

        '
      forced: false
      removed: 0.0
      top:
      - {text: '

          ', p: 1.0, masked: false, chosen: true}
      - {text: <|end_of_text|>, p: 6.073183012434073e-07, masked: true, chosen: false}
      - {text: "\r\n", p: 1.1020814804346897e-07, masked: true, chosen: false}
      - {text: '{

          ', p: 3.9073110428681585e-09, masked: true, chosen: false}
      - {text: " \n", p: 3.799880844868183e-09, masked: true, chosen: false}
    - text: '{"'
      forced: false
      removed: 0.0
      top:
      - {text: '{"', p: 1.0, masked: false, chosen: true}
      - {text: '({"', p: 3.798891905871072e-07, masked: true, chosen: false}
      - {text: ',{"', p: 4.167055195956546e-08, masked: true, chosen: false}
      - {text: '[]{"', p: 3.72500778888399e-08, masked: true, chosen: false}
      - {text: '{

          ', p: 2.8530026836526056e-08, masked: true, chosen: false}
    - text: name
      forced: false
      removed: 0.0
      top:
      - {text: name, p: 1.0, masked: false, chosen: true}
      - {text: arguments, p: 3.0323186845347073e-07, masked: true, chosen: false}
      - {text: title, p: 1.2578743432313879e-08, masked: true, chosen: false}
      - {text: n, p: 4.384761778988419e-09, masked: false, chosen: false}
      - {text: <|end_of_text|>, p: 2.3584593162745725e-09, masked: true, chosen: false}
    - text: '":'
      forced: false
      removed: 0.0
      top:
      - {text: '":', p: 1.0, masked: false, chosen: true}
      - {text: ''':', p: 2.6264486952538392e-09, masked: true, chosen: false}
      - {text: '"):', p: 2.437045292978868e-09, masked: true, chosen: false}
      - {text: '":"', p: 8.639989041428191e-10, masked: true, chosen: false}
      - {text: <|end_of_text|>, p: 8.853348903907054e-11, masked: true, chosen: false}
    - text: ' "'
      forced: false
      removed: 0.0
      top:
      - {text: ' "', p: 1.0, masked: false, chosen: true}
      - {text: ' "#', p: 1.8148689444788397e-09, masked: true, chosen: false}
      - {text: ' "<', p: 1.0776703565932676e-09, masked: true, chosen: false}
      - {text: ' "./', p: 5.63528886706511e-10, masked: true, chosen: false}
      - {text: ' "%', p: 4.693172907183692e-10, masked: true, chosen: false}
    - text: set
      forced: false
      removed: 0.0
      top:
      - {text: set, p: 1.0, masked: false, chosen: true}
      - {text: get, p: 1.4255187758751952e-08, masked: true, chosen: false}
      - {text: sets, p: 2.0511726103691495e-09, masked: true, chosen: false}
      - {text: add, p: 9.041825246086544e-10, masked: true, chosen: false}
      - {text: setProperty, p: 6.687184240022344e-10, masked: true, chosen: false}
    - text: _
      forced: false
      removed: 7.6293654275305656e-06
      top:
      - {text: _, p: 0.9999923706345725, masked: false, chosen: true}
      - {text: _temperature, p: 3.2306166539561496e-06, masked: true, chosen: false}
      - {text: \_, p: 1.5019035261595518e-06, masked: true, chosen: false}
      - {text: _temp, p: 4.2485725128998627e-07, masked: true, chosen: false}
      - {text: _t, p: 3.6031729353178683e-07, masked: false, chosen: false}
    - text: ther
      forced: false
      removed: 0.0
      top:
      - {text: ther, p: 1.0, masked: false, chosen: true}
      - {text: <|end_of_text|>, p: 1.2750057551740806e-07, masked: true, chosen: false}
      - {text: thermal, p: 2.198226296246921e-08, masked: true, chosen: false}
      - {text: ender, p: 4.1018620877960055e-09, masked: true, chosen: false}
      - {text: ter, p: 2.340275255508495e-09, masked: true, chosen: false}
    - text: mostat
      forced: false
      removed: 0.0
      top:
      - {text: mostat, p: 1.0, masked: false, chosen: true}
      - {text: m, p: 2.9802818352659144e-08, masked: false, chosen: false}
      - {text: <|end_of_text|>, p: 1.918292747088557e-08, masked: true, chosen: false}
      - {text: ' thermostat', p: 1.8537208205752696e-08, masked: true, chosen: false}
      - {text: apist, p: 1.73088583296298e-08, masked: true, chosen: false}
    - text: '",'
      forced: false
      removed: 0.0
      top:
      - {text: '",', p: 1.0, masked: false, chosen: true}
      - {text: ''',', p: 1.5437710122546769e-09, masked: true, chosen: false}
      - {text: <|end_of_text|>, p: 5.890758271419269e-10, masked: true, chosen: false}
      - {text: '%",', p: 4.808272776247774e-10, masked: true, chosen: false}
      - {text: ' room', p: 1.036829789847951e-10, masked: true, chosen: false}
    - text: ' "'
      forced: false
      removed: 0.0
      top:
      - {text: ' "', p: 1.0, masked: false, chosen: true}
      - {text: ' "$', p: 5.148870720689305e-10, masked: true, chosen: false}
      - {text: <|end_of_text|>, p: 3.1597000101907917e-10, masked: true, chosen: false}
      - {text: ' "#', p: 2.3232979221987404e-10, masked: true, chosen: false}
      - {text: ' "[', p: 1.6058151978494664e-10, masked: true, chosen: false}
    - text: arguments
      forced: false
      removed: 0.0
      top:
      - {text: arguments, p: 1.0, masked: false, chosen: true}
      - {text: argument, p: 9.339833305414292e-09, masked: false, chosen: false}
      - {text: id, p: 2.004838493018258e-09, masked: true, chosen: false}
      - {text: parameters, p: 1.3059948682378943e-09, masked: true, chosen: false}
      - {text: ' arguments', p: 9.347580993344193e-10, masked: true, chosen: false}
    - text: '":'
      forced: false
      removed: 0.0
      top:
      - {text: '":', p: 1.0, masked: false, chosen: true}
      - {text: '"):', p: 3.197619624269409e-08, masked: true, chosen: false}
      - {text: '":{"', p: 2.073010177717475e-08, masked: true, chosen: false}
      - {text: '"}}

          ', p: 3.7094397338067127e-09, masked: true, chosen: false}
      - {text: hots, p: 3.3528874169482057e-09, masked: true, chosen: false}
    - text: ' {"'
      forced: false
      removed: 0.11218835191807719
      top:
      - {text: ' {"', p: 0.8878116480819228, masked: false, chosen: true}
      - {text: ' "{', p: 0.11079757912013465, masked: true, chosen: false}
      - {text: ' "{\"', p: 0.0013328627877852446, masked: true, chosen: false}
      - {text: '{"', p: 3.0289979687820662e-05, masked: true, chosen: false}
      - {text: ' [{"', p: 2.232050474868299e-05, masked: true, chosen: false}
    - text: room
      forced: false
      removed: 1.907330443029487e-05
      top:
      - {text: room, p: 0.9999809266955697, masked: false, chosen: true}
      - {text: rooms, p: 1.96584792144648e-05, masked: true, chosen: false}
      - {text: temperature, p: 2.1294534489443152e-07, masked: true, chosen: false}
      - {text: region, p: 1.826820371382328e-08, masked: true, chosen: false}
      - {text: degrees, p: 1.494996923683484e-08, masked: true, chosen: false}
    - text: '":'
      forced: false
      removed: 0.0
      top:
      - {text: '":', p: 1.0, masked: false, chosen: true}
      - {text: '":"', p: 1.9597015257956123e-08, masked: false, chosen: false}
      - {text: '\":', p: 4.252524538774607e-09, masked: true, chosen: false}
      - {text: '**:', p: 2.5798067314803063e-10, masked: true, chosen: false}
      - {text: '"":', p: 2.0004676730609296e-10, masked: true, chosen: false}
    - text: ' "'
      forced: false
      removed: 0.0
      top:
      - {text: ' "', p: 1.0, masked: false, chosen: true}
      - {text: ' "",', p: 4.1765182490297003e-07, masked: true, chosen: false}
      - {text: ' "_', p: 5.794449818443361e-08, masked: true, chosen: false}
      - {text: ' "[', p: 1.3461729982877993e-08, masked: true, chosen: false}
      - {text: ' "#', p: 4.780247936434727e-09, masked: true, chosen: false}
    - text: office
      forced: true
      removed: 0.9991908960279018
      top:
      - {text: gar, p: 0.9990810804244052, masked: true, chosen: false}
      - {text: office, p: 0.0007992567632172594, masked: false, chosen: true}
      - {text: g, p: 7.973469674179461e-05, masked: true, chosen: false}
      - {text: ga, p: 2.3757108091939906e-05, masked: true, chosen: false}
      - {text: bed, p: 6.862003466200044e-06, masked: false, chosen: false}
      finding: forced
      call: 0
      path: /room
    - text: '",'
      forced: false
      removed: 3.814689989667386e-06
      top:
      - {text: '",', p: 0.9999961853100103, masked: false, chosen: true}
      - {text: '"}}

          ', p: 2.906358767755855e-06, masked: true, chosen: false}
      - {text: '"}}', p: 5.239281578168151e-09, masked: true, chosen: false}
      - {text: '","', p: 3.111415183323085e-09, masked: false, chosen: false}
      - {text: <|end_of_text|>, p: 1.0447510303402386e-09, masked: true, chosen: false}
    - text: ' "'
      forced: false
      removed: 0.0
      top:
      - {text: ' "', p: 1.0, masked: false, chosen: true}
      - {text: ' "_', p: 5.343608410976513e-08, masked: true, chosen: false}
      - {text: ' "#', p: 2.0586401482867512e-08, masked: true, chosen: false}
      - {text: ' "**', p: 8.776438541710464e-09, masked: true, chosen: false}
      - {text: <|end_of_text|>, p: 6.638312174791054e-09, masked: true, chosen: false}
    - text: degrees
      forced: false
      removed: 0.0
      top:
      - {text: degrees, p: 1.0, masked: false, chosen: true}
      - {text: ' degrees', p: 1.1019379893786967e-08, masked: true, chosen: false}
      - {text: degree, p: 2.8939745740941325e-09, masked: false, chosen: false}
      - {text: levels, p: 2.6646206975771107e-09, masked: true, chosen: false}
      - {text: seconds, p: 2.427812718687164e-09, masked: true, chosen: false}
    - text: '":'
      forced: false
      removed: 0.0
      top:
      - {text: '":', p: 1.0, masked: false, chosen: true}
      - {text: '\":', p: 1.088328097621461e-07, masked: true, chosen: false}
      - {text: '"', p: 5.689052417132839e-09, masked: false, chosen: false}
      - {text: '">', p: 3.854416028109954e-09, masked: true, chosen: false}
      - {text: '**:', p: 3.135238202140054e-09, masked: true, chosen: false}
    - text: ' '
      forced: false
      removed: 0.0
      top:
      - {text: ' ', p: 1.0, masked: false, chosen: true}
      - {text: ' -', p: 8.098001707180474e-08, masked: true, chosen: false}
      - {text: <|end_of_text|>, p: 2.2271118019908785e-10, masked: true, chosen: false}
      - {text: ' "', p: 1.317827364199708e-10, masked: true, chosen: false}
      - {text: ' (', p: 3.5340047383406405e-12, masked: true, chosen: false}
    - text: '20'
      forced: true
      removed: 0.999959561582056
      top:
      - {text: '35', p: 0.9998741229134197, masked: true, chosen: false}
      - {text: '30', p: 6.505063315130495e-05, masked: true, chosen: false}
      - {text: '20', p: 1.3877076986736154e-05, masked: false, chosen: true}
      - {text: '15', p: 1.1968356807322876e-05, masked: false, chosen: false}
      - {text: '25', p: 9.431413877465967e-06, masked: false, chosen: false}
      finding: forced
      call: 0
      path: /degrees
    - text: '}}

        '
      forced: false
      removed: 0.0
      top:
      - {text: '}}

          ', p: 1.0, masked: false, chosen: true}
      - {text: '}}', p: 1.31306976824699e-07, masked: false, chosen: false}
      - {text: <|end_of_text|>, p: 1.1559918835821744e-07, masked: true, chosen: false}
      - {text: ' }}

          ', p: 4.305190747439012e-08, masked: false, chosen: false}
      - {text: ',', p: 4.231449819794951e-08, masked: true, chosen: false}
    - text: </tool_call>
      forced: false
      removed: 7.6293654275305656e-06
      top:
      - {text: </tool_call>, p: 0.9999923706345725, masked: false, chosen: true}
      - {text: <tool_call>, p: 3.519156866755775e-06, masked: true, chosen: false}
      - {text: </tools>, p: 3.5043187920246103e-07, masked: true, chosen: false}
      - {text: <|start_of_role|>, p: 2.7054960745607986e-07, masked: true, chosen: false}
      - {text: ' IsPlainOldData', p: 1.648020571744404e-07, masked: true, chosen: false}
    - text: <|end_of_text|>
      forced: false
      removed: 0.0
      top:
      - {text: <|end_of_text|>, p: 0.994707809348025, masked: false, chosen: true}
      - {text: '

          ', p: 0.00529110680563071, masked: false, chosen: false}
      - {text: '>', p: 1.545743719449097e-07, masked: false, chosen: false}
      - {text: '


          ', p: 2.699963335012787e-08, masked: false, chosen: false}
      - {text: ., p: 3.969129907654746e-09, masked: false, chosen: false}
    unavailable: null
  caveats: []
  steps: []
  duration_ms: 7450.161076999962
  attempts:
  - calls:
    - {name: set_thermostat, arguments: '{"room": "office", "degrees": 20}', id: chatcmpl-tool-9ab2e2831833e7fd}
    text: ''
    reasoning: ''
    finish_reason: tool_calls
    prompt_tokens: 232
    completion_tokens: 28
    error: null
    status: null
    runaway: false
    quirks: []
    id: chatcmpl-strictui-xray-3312c67959674fe5a318cde180a826b1
    request_id: strictui-xray-3312c67959674fe5a318cde180a826b1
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
      vllm_xargs: {strictui_level: parameter}
      stream: true
      stream_options: {include_usage: true}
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
    duration_ms: 7430.887993000056
    first_token_ms: 4085.626312000045
  requests: 1
  usage: {prompt_tokens: 232, completion_tokens: 28}
- case: 2
  request:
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
    strictui:
      expected:
      - name: set_thermostat
        arguments: {room: office, degrees: 21}
      id: office
      version: 1
  lane: strict
  outcome: valid
  calls:
  - name: set_thermostat
    arguments: '{"room": "office", "degrees": 21}'
    id: chatcmpl-tool-9096fa04e12184e4
    valid: true
    decoded: {room: office, degrees: 21}
    valid_once_decoded: false
    findings: []
  findings: []
  text: ''
  reasoning: ''
  error: null
  finish_reason: tool_calls
  changes: []
  masked: true
  same_prompt: true
  mask: {steps: 28, compile_ms: 11.18045299995174, compile_cached: false, fill_us_p50: 61.134996940381825, fill_us_p99: 95.78999743098393,
    fill_ms: 1.7520890105515718, accept_ms: 1.8450310003572667, apply_ms: 20.269935999749578, total_ms: 23.867056010658416}
  xray:
    tokens:
    - text: <tool_call>
      forced: false
      removed: 0.0
      top:
      - {text: <tool_call>, p: 0.9998188182952706, masked: false, chosen: true}
      - {text: Sure, p: 7.228078991947356e-05, masked: false, chosen: false}
      - {text: I, p: 3.175894803963838e-05, masked: false, chosen: false}
      - {text: The, p: 2.525002850543485e-05, masked: false, chosen: false}
      - {text: Ap, p: 1.5589536611904894e-05, masked: false, chosen: false}
    - text: '

        '
      forced: false
      removed: 0.0
      top:
      - {text: '

          ', p: 1.0, masked: false, chosen: true}
      - {text: "\r\n", p: 8.165520938831468e-07, masked: true, chosen: false}
      - {text: <|end_of_text|>, p: 6.875336732744267e-07, masked: true, chosen: false}
      - {text: "  \n", p: 1.1259587802493065e-08, masked: true, chosen: false}
      - {text: <tool_call>, p: 7.704543538437603e-09, masked: true, chosen: false}
    - text: '{"'
      forced: false
      removed: 0.0
      top:
      - {text: '{"', p: 1.0, masked: false, chosen: true}
      - {text: '({"', p: 1.4503701438683524e-07, masked: true, chosen: false}
      - {text: '{}",', p: 2.5060709668818792e-08, masked: true, chosen: false}
      - {text: '[]{"', p: 2.3067948331046746e-08, masked: true, chosen: false}
      - {text: ',{"', p: 1.7459059830943368e-08, masked: true, chosen: false}
    - text: name
      forced: false
      removed: 0.0
      top:
      - {text: name, p: 1.0, masked: false, chosen: true}
      - {text: arguments, p: 5.6856599586934446e-08, masked: true, chosen: false}
      - {text: title, p: 8.113628259893129e-09, masked: true, chosen: false}
      - {text: <|end_of_text|>, p: 1.686498898589187e-09, masked: true, chosen: false}
      - {text: n, p: 1.5650430927539532e-09, masked: false, chosen: false}
    - text: '":'
      forced: false
      removed: 0.0
      top:
      - {text: '":', p: 1.0, masked: false, chosen: true}
      - {text: ''':', p: 3.08664850106399e-09, masked: true, chosen: false}
      - {text: '"):', p: 2.8239286165968407e-09, masked: true, chosen: false}
      - {text: '":"', p: 3.947203899068604e-10, masked: true, chosen: false}
      - {text: <|end_of_text|>, p: 2.2275876152202776e-10, masked: true, chosen: false}
    - text: ' "'
      forced: false
      removed: 0.0
      top:
      - {text: ' "', p: 1.0, masked: false, chosen: true}
      - {text: ' "#', p: 6.998251074728451e-10, masked: true, chosen: false}
      - {text: ' "<', p: 3.987871165959652e-10, masked: true, chosen: false}
      - {text: ' "%', p: 1.5088316737832173e-10, masked: true, chosen: false}
      - {text: ' "[', p: 1.2179684221041296e-10, masked: true, chosen: false}
    - text: set
      forced: false
      removed: 0.0
      top:
      - {text: set, p: 1.0, masked: false, chosen: true}
      - {text: get, p: 5.312424880076752e-10, masked: true, chosen: false}
      - {text: setProperty, p: 1.6741110553349376e-10, masked: true, chosen: false}
      - {text: sets, p: 1.5420398265637356e-10, masked: true, chosen: false}
      - {text: setup, p: 1.980058866247067e-11, masked: true, chosen: false}
    - text: _
      forced: false
      removed: 3.814689989667386e-06
      top:
      - {text: _, p: 0.9999961853100103, masked: false, chosen: true}
      - {text: \_, p: 2.2428634403057155e-06, masked: true, chosen: false}
      - {text: _temperature, p: 1.361733531806554e-06, masked: true, chosen: false}
      - {text: _t, p: 1.5925797288815384e-07, masked: false, chosen: false}
      - {text: _temp, p: 1.1027795832414291e-07, masked: true, chosen: false}
    - text: ther
      forced: false
      removed: 0.0
      top:
      - {text: ther, p: 1.0, masked: false, chosen: true}
      - {text: <|end_of_text|>, p: 2.038642899509676e-07, masked: true, chosen: false}
      - {text: thermal, p: 3.7814243747878706e-08, masked: true, chosen: false}
      - {text: ' thermostat', p: 1.2899034045285573e-09, masked: true, chosen: false}
      - {text: izer, p: 6.38864011795295e-10, masked: true, chosen: false}
    - text: mostat
      forced: false
      removed: 0.0
      top:
      - {text: mostat, p: 1.0, masked: false, chosen: true}
      - {text: apist, p: 2.3076045497849506e-08, masked: true, chosen: false}
      - {text: m, p: 1.9982578884053388e-08, masked: false, chosen: false}
      - {text: ' thermostat', p: 1.9498658848209868e-08, masked: true, chosen: false}
      - {text: <|end_of_text|>, p: 1.3313781019829125e-08, masked: true, chosen: false}
    - text: '",'
      forced: false
      removed: 0.0
      top:
      - {text: '",', p: 1.0, masked: false, chosen: true}
      - {text: '%",', p: 2.650679447910316e-10, masked: true, chosen: false}
      - {text: ''',', p: 2.3590069851458984e-10, masked: true, chosen: false}
      - {text: '"}

          ', p: 7.775218747471219e-11, masked: true, chosen: false}
      - {text: <|end_of_text|>, p: 7.505432055552097e-11, masked: true, chosen: false}
    - text: ' "'
      forced: false
      removed: 0.0
      top:
      - {text: ' "', p: 1.0, masked: false, chosen: true}
      - {text: ' "$', p: 5.614486093793562e-10, masked: true, chosen: false}
      - {text: ' "#', p: 3.108720480483264e-10, masked: true, chosen: false}
      - {text: ' {"', p: 2.9280304924725417e-10, masked: true, chosen: false}
      - {text: ' "{', p: 2.473878465834924e-10, masked: true, chosen: false}
    - text: arguments
      forced: false
      removed: 0.0
      top:
      - {text: arguments, p: 1.0, masked: false, chosen: true}
      - {text: argument, p: 2.5200817838722627e-08, masked: false, chosen: false}
      - {text: id, p: 2.641701819748774e-09, masked: true, chosen: false}
      - {text: parameters, p: 2.233958273939672e-09, masked: true, chosen: false}
      - {text: ' arguments', p: 9.87231643698321e-10, masked: true, chosen: false}
    - text: '":'
      forced: false
      removed: 0.0
      top:
      - {text: '":', p: 1.0, masked: false, chosen: true}
      - {text: '"):', p: 2.2914116390154486e-08, masked: true, chosen: false}
      - {text: '":{"', p: 7.362124677584948e-09, masked: true, chosen: false}
      - {text: '"}}

          ', p: 1.99998226219241e-09, masked: true, chosen: false}
      - {text: hots, p: 1.1784421359457547e-09, masked: true, chosen: false}
    - text: ' {"'
      forced: false
      removed: 0.02950145299471496
      top:
      - {text: ' {"', p: 0.970498547005285, masked: false, chosen: true}
      - {text: ' "{', p: 0.029098980070547165, masked: true, chosen: false}
      - {text: ' "{\"', p: 0.00036686845692837866, masked: true, chosen: false}
      - {text: ' [{"', p: 1.629670566687799e-05, masked: true, chosen: false}
      - {text: '{"', p: 1.5594592327344905e-05, masked: true, chosen: false}
    - text: room
      forced: false
      removed: 3.814689989667386e-06
      top:
      - {text: room, p: 0.9999961853100103, masked: false, chosen: true}
      - {text: rooms, p: 4.13773155445582e-06, masked: true, chosen: false}
      - {text: temperature, p: 2.9592387951618397e-08, masked: true, chosen: false}
      - {text: roomId, p: 3.939571671366186e-09, masked: true, chosen: false}
      - {text: region, p: 3.238891588560192e-09, masked: true, chosen: false}
    - text: '":'
      forced: false
      removed: 0.0
      top:
      - {text: '":', p: 1.0, masked: false, chosen: true}
      - {text: '\":', p: 1.053552341698563e-08, masked: true, chosen: false}
      - {text: '":"', p: 4.723817486032931e-09, masked: false, chosen: false}
      - {text: '**:', p: 1.289627224684516e-10, masked: true, chosen: false}
      - {text: '"":', p: 8.206881129156619e-11, masked: true, chosen: false}
    - text: ' "'
      forced: false
      removed: 0.0
      top:
      - {text: ' "', p: 1.0, masked: false, chosen: true}
      - {text: ' "",', p: 3.0098214901923016e-08, masked: true, chosen: false}
      - {text: ' "_', p: 1.3030470443778958e-08, masked: true, chosen: false}
      - {text: ' "[', p: 3.159810099494659e-09, masked: true, chosen: false}
      - {text: ' ["', p: 2.070646008110478e-09, masked: true, chosen: false}
    - text: office
      forced: false
      removed: 0.0
      top:
      - {text: office, p: 0.9999580392104567, masked: false, chosen: true}
      - {text: bed, p: 3.525177986510847e-05, masked: false, chosen: false}
      - {text: 'off', p: 6.7214554566840885e-06, masked: false, chosen: false}
      - {text: work, p: 5.873004911928451e-08, masked: true, chosen: false}
      - {text: ' office', p: 1.5882531817685592e-08, masked: true, chosen: false}
    - text: '",'
      forced: false
      removed: 1.1444026313478517e-05
      top:
      - {text: '",', p: 0.9999885559736865, masked: false, chosen: true}
      - {text: '"}}

          ', p: 1.13042128515111e-05, masked: true, chosen: false}
      - {text: '"}}', p: 9.938238272876477e-09, masked: true, chosen: false}
      - {text: <|end_of_text|>, p: 2.0248141196843106e-09, masked: true, chosen: false}
      - {text: '","', p: 1.04862603820724e-09, masked: false, chosen: false}
    - text: ' "'
      forced: false
      removed: 0.0
      top:
      - {text: ' "', p: 1.0, masked: false, chosen: true}
      - {text: ' "_', p: 4.5713279613658264e-08, masked: true, chosen: false}
      - {text: ' "#', p: 4.401136337249756e-08, masked: true, chosen: false}
      - {text: ' "**', p: 8.175346042116667e-09, masked: true, chosen: false}
      - {text: ' "$', p: 5.2874083710822695e-09, masked: true, chosen: false}
    - text: degrees
      forced: false
      removed: 0.0
      top:
      - {text: degrees, p: 1.0, masked: false, chosen: true}
      - {text: ' degrees', p: 1.3440102328084965e-08, masked: true, chosen: false}
      - {text: levels, p: 5.96348600779149e-09, masked: true, chosen: false}
      - {text: rooms, p: 4.5709856027079374e-09, masked: true, chosen: false}
      - {text: seconds, p: 3.2464557290448473e-09, masked: true, chosen: false}
    - text: '":'
      forced: false
      removed: 0.0
      top:
      - {text: '":', p: 1.0, masked: false, chosen: true}
      - {text: '\":', p: 1.0354104534309456e-07, masked: true, chosen: false}
      - {text: '"', p: 6.273793198859587e-09, masked: false, chosen: false}
      - {text: '">', p: 5.262998845936084e-09, masked: true, chosen: false}
      - {text: '**:', p: 1.7377887078072061e-09, masked: true, chosen: false}
    - text: ' '
      forced: false
      removed: 0.0
      top:
      - {text: ' ', p: 1.0, masked: false, chosen: true}
      - {text: <|end_of_text|>, p: 3.280971592348877e-10, masked: true, chosen: false}
      - {text: ' -', p: 1.1902830728265505e-10, masked: true, chosen: false}
      - {text: ' "', p: 5.078671523009705e-11, masked: true, chosen: false}
      - {text: ' [', p: 6.618096310918756e-13, masked: true, chosen: false}
    - text: '21'
      forced: false
      removed: 0.0
      top:
      - {text: '21', p: 0.9999923706345725, masked: false, chosen: true}
      - {text: '20', p: 2.6068586222398277e-06, masked: false, chosen: false}
      - {text: '28', p: 9.35553258961684e-07, masked: false, chosen: false}
      - {text: '22', p: 6.175885426030786e-07, masked: false, chosen: false}
      - {text: '25', p: 5.939880071542053e-07, masked: false, chosen: false}
    - text: '}}

        '
      forced: false
      removed: 0.0
      top:
      - {text: '}}

          ', p: 1.0, masked: false, chosen: true}
      - {text: '}}', p: 2.1322496709880776e-07, masked: false, chosen: false}
      - {text: <|end_of_text|>, p: 1.1849435703812516e-07, masked: true, chosen: false}
      - {text: ',', p: 9.524068022860923e-08, masked: true, chosen: false}
      - {text: '}

          ', p: 3.4961453913933184e-08, masked: true, chosen: false}
    - text: </tool_call>
      forced: false
      removed: 1.1444026313478517e-05
      top:
      - {text: </tool_call>, p: 0.9999885559736865, masked: false, chosen: true}
      - {text: <tool_call>, p: 2.694528252040102e-06, masked: true, chosen: false}
      - {text: ' Lionel', p: 8.825362900418174e-07, masked: true, chosen: false}
      - {text: ' Lou', p: 8.233269155966778e-07, masked: true, chosen: false}
      - {text: ' prez', p: 5.102723141975762e-07, masked: true, chosen: false}
    - text: <|end_of_text|>
      forced: false
      removed: 0.0
      top:
      - {text: <|end_of_text|>, p: 0.9999809266955697, masked: false, chosen: true}
      - {text: '

          ', p: 1.7096498412949554e-05, masked: false, chosen: false}
      - {text: '>', p: 8.02171039999812e-07, masked: false, chosen: false}
      - {text: '


          ', p: 2.833502831729707e-07, masked: false, chosen: false}
      - {text: ., p: 2.3288149812030387e-08, masked: false, chosen: false}
    unavailable: null
  caveats: []
  steps: []
  duration_ms: 11387.665712999933
  attempts:
  - calls:
    - {name: set_thermostat, arguments: '{"room": "office", "degrees": 21}', id: chatcmpl-tool-9096fa04e12184e4}
    text: ''
    reasoning: ''
    finish_reason: tool_calls
    prompt_tokens: 233
    completion_tokens: 28
    error: null
    status: null
    runaway: false
    quirks: []
    id: chatcmpl-strictui-xray-09769bdc312f4414ab2d965b1c190ce9
    request_id: strictui-xray-09769bdc312f4414ab2d965b1c190ce9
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
      vllm_xargs: {strictui_level: parameter}
      stream: true
      stream_options: {include_usage: true}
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
    duration_ms: 11370.63565699998
    first_token_ms: 8145.568082999944
  requests: 1
  usage: {prompt_tokens: 233, completion_tokens: 28}
- case: 3
  request:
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
    strictui: {caption: A key is lost., expected: any, version: 1}
  lane: strict
  outcome: valid
  calls:
  - name: get_pod_logs
    arguments: '{"pod": "api-7f9c", "container": "envoy", "tail_lines": 20, "previous": false}'
    id: chatcmpl-tool-b36fb482a6458c04
    valid: true
    decoded: {pod: api-7f9c, container: envoy, tail_lines: 20, previous: false}
    valid_once_decoded: false
    findings:
    - {code: dropped_key, severity: warning, message: 'the model wanted this key next (100.0%), but key order is fixed, and
        the call lacks it', call: 0, path: /namespace, schema_path: null}
  findings:
  - {code: dropped_key, severity: warning, message: 'the model wanted this key next (100.0%), but key order is fixed, and
      the call lacks it', call: 0, path: /namespace, schema_path: null}
  text: ''
  reasoning: ''
  error: null
  finish_reason: tool_calls
  changes:
  - {kind: dropped, call: 0, path: /namespace, before: staging, after: null}
  masked: true
  same_prompt: true
  mask: {steps: 45, compile_ms: 35.72566600007576, compile_cached: false, fill_us_p50: 58.569999964674935, fill_us_p99: 354.8460081219673,
    fill_ms: 4.491210002015578, accept_ms: 2.902651999761474, apply_ms: 27.409414000317156, total_ms: 34.80327600209421}
  xray:
    tokens:
    - text: <tool_call>
      forced: false
      removed: 0.0
      top:
      - {text: <tool_call>, p: 0.9999561319436766, masked: false, chosen: true}
      - {text: The, p: 3.38310265025391e-05, masked: false, chosen: false}
      - {text: Sure, p: 9.65462653569733e-07, masked: false, chosen: false}
      - {text: </tool_call>, p: 8.992958690455736e-07, masked: false, chosen: false}
      - {text: Could, p: 5.54189133971504e-07, masked: false, chosen: false}
    - text: '

        '
      forced: false
      removed: 0.0
      top:
      - {text: '

          ', p: 1.0, masked: false, chosen: true}
      - {text: "\r\n", p: 6.525321371947108e-08, masked: true, chosen: false}
      - {text: "  \n", p: 1.1263088928093418e-08, masked: true, chosen: false}
      - {text: " \n", p: 7.278060588092558e-09, masked: true, chosen: false}
      - {text: <br, p: 3.3565058113256737e-09, masked: true, chosen: false}
    - text: '{"'
      forced: false
      removed: 0.0
      top:
      - {text: '{"', p: 1.0, masked: false, chosen: true}
      - {text: '({"', p: 7.961957282027678e-07, masked: true, chosen: false}
      - {text: '>{"', p: 3.4347418707633205e-08, masked: true, chosen: false}
      - {text: ',{"', p: 3.331562336443259e-08, masked: true, chosen: false}
      - {text: '["', p: 2.9926083772332254e-08, masked: true, chosen: false}
    - text: name
      forced: false
      removed: 3.814689989667386e-06
      top:
      - {text: name, p: 0.9999961853100103, masked: false, chosen: true}
      - {text: arguments, p: 3.001099748793695e-06, masked: true, chosen: false}
      - {text: title, p: 6.65568460328542e-08, masked: true, chosen: false}
      - {text: function, p: 4.660724755932286e-08, masked: true, chosen: false}
      - {text: <|end_of_text|>, p: 3.8368800504616815e-08, masked: true, chosen: false}
    - text: '":'
      forced: false
      removed: 0.0
      top:
      - {text: '":', p: 1.0, masked: false, chosen: true}
      - {text: ''':', p: 1.7019502065601541e-07, masked: true, chosen: false}
      - {text: <|end_of_text|>, p: 6.530899591013255e-08, masked: true, chosen: false}
      - {text: ':', p: 4.367144634602152e-08, masked: true, chosen: false}
      - {text: '"):', p: 3.4890042039568076e-08, masked: true, chosen: false}
    - text: ' "'
      forced: false
      removed: 0.0
      top:
      - {text: ' "', p: 1.0, masked: false, chosen: true}
      - {text: ' "%', p: 4.061552525466824e-08, masked: true, chosen: false}
      - {text: ' "./', p: 8.014911831423696e-09, masked: true, chosen: false}
      - {text: ' "$', p: 4.151907889342933e-09, masked: true, chosen: false}
      - {text: ' "->', p: 2.2639157473693217e-09, masked: true, chosen: false}
    - text: get
      forced: false
      removed: 0.0
      top:
      - {text: get, p: 1.0, masked: false, chosen: true}
      - {text: kubectl, p: 2.1863676630635864e-08, masked: true, chosen: false}
      - {text: pod, p: 1.4839308065829446e-09, masked: true, chosen: false}
      - {text: ' get', p: 1.2223209795949845e-09, masked: true, chosen: false}
      - {text: fetch, p: 1.1444182936614584e-09, masked: true, chosen: false}
    - text: _pod
      forced: false
      removed: 0.0
      top:
      - {text: _pod, p: 1.0, masked: false, chosen: true}
      - {text: \_, p: 2.099083033569869e-08, masked: true, chosen: false}
      - {text: Pod, p: 1.4306450562403007e-08, masked: true, chosen: false}
      - {text: ' pod', p: 6.047446254305251e-09, masked: true, chosen: false}
      - {text: _p, p: 3.537564209325509e-09, masked: false, chosen: false}
    - text: _logs
      forced: false
      removed: 0.0
      top:
      - {text: _logs, p: 1.0, masked: false, chosen: true}
      - {text: ' logs', p: 1.8158368323318257e-07, masked: true, chosen: false}
      - {text: _log, p: 5.15009387132056e-08, masked: false, chosen: false}
      - {text: \_, p: 2.837974417733841e-08, masked: true, chosen: false}
      - {text: '",', p: 1.6108354848081456e-08, masked: true, chosen: false}
    - text: '",'
      forced: false
      removed: 0.0
      top:
      - {text: '",', p: 1.0, masked: false, chosen: true}
      - {text: ''',', p: 9.467301663964568e-09, masked: true, chosen: false}
      - {text: '",

          ', p: 2.0259411146764762e-10, masked: true, chosen: false}
      - {text: <|end_of_text|>, p: 9.538706291594281e-11, masked: true, chosen: false}
      - {text: ',', p: 5.876749766319238e-11, masked: true, chosen: false}
    - text: ' "'
      forced: false
      removed: 0.0
      top:
      - {text: ' "', p: 1.0, masked: false, chosen: true}
      - {text: ' "$', p: 1.649790388766966e-08, masked: true, chosen: false}
      - {text: ' "#', p: 8.412714647666666e-10, masked: true, chosen: false}
      - {text: ' "-', p: 7.406176008052316e-10, masked: true, chosen: false}
      - {text: ' "**', p: 6.692083874122458e-10, masked: true, chosen: false}
    - text: arguments
      forced: false
      removed: 0.0
      top:
      - {text: arguments, p: 1.0, masked: false, chosen: true}
      - {text: argument, p: 4.0090176770788846e-07, masked: false, chosen: false}
      - {text: value, p: 4.4527267716526625e-08, masked: true, chosen: false}
      - {text: id, p: 2.3252996822523667e-08, masked: true, chosen: false}
      - {text: parameters, p: 1.4470417935247977e-09, masked: true, chosen: false}
    - text: '":'
      forced: false
      removed: 0.0
      top:
      - {text: '":', p: 1.0, masked: false, chosen: true}
      - {text: '":{"', p: 2.5431142378203477e-08, masked: true, chosen: false}
      - {text: '"):', p: 7.644732115247762e-09, masked: true, chosen: false}
      - {text: hape, p: 4.297488961743411e-09, masked: true, chosen: false}
      - {text: ' Hutchinson', p: 2.903118770069341e-09, masked: true, chosen: false}
    - text: ' {"'
      forced: true
      removed: 0.9971744087045842
      top:
      - {text: ' "{', p: 0.9936686570077453, masked: true, chosen: false}
      - {text: ' "{\"', p: 0.0034511218091480378, masked: true, chosen: false}
      - {text: ' {"', p: 0.0028250631847805806, masked: false, chosen: true}
      - {text: ' "', p: 2.597137602011803e-05, masked: true, chosen: false}
      - {text: ' "{}', p: 1.9638916265526424e-05, masked: true, chosen: false}
      finding: null
    - text: pod
      forced: false
      removed: 0.00011062010184836879
      top:
      - {text: pod, p: 0.9998893798981516, masked: false, chosen: true}
      - {text: container, p: 0.00010290370407348059, masked: true, chosen: false}
      - {text: namespace, p: 5.3204871249104855e-06, masked: true, chosen: false}
      - {text: tail, p: 8.523445080510152e-07, masked: true, chosen: false}
      - {text: pid, p: 2.0099826541195915e-07, masked: true, chosen: false}
    - text: '":'
      forced: false
      removed: 0.0
      top:
      - {text: '":', p: 1.0, masked: false, chosen: true}
      - {text: '\":', p: 1.4184676980241868e-07, masked: true, chosen: false}
      - {text: '":"', p: 9.56964552438391e-08, masked: false, chosen: false}
      - {text: '**:', p: 2.3625395959522537e-08, masked: true, chosen: false}
      - {text: _origin, p: 2.9512979661338225e-09, masked: true, chosen: false}
    - text: ' "'
      forced: false
      removed: 0.0
      top:
      - {text: ' "', p: 0.9999961853100103, masked: false, chosen: true}
      - {text: ' "_', p: 9.183158787529414e-07, masked: false, chosen: false}
      - {text: ' "/', p: 7.281233736108776e-07, masked: false, chosen: false}
      - {text: ' "[', p: 4.963769714633256e-07, masked: false, chosen: false}
      - {text: ' "$', p: 4.1582443342391555e-07, masked: false, chosen: false}
    - text: api
      forced: false
      removed: 0.0
      top:
      - {text: api, p: 0.9996834302457355, masked: false, chosen: true}
      - {text: ap, p: 0.00015731966203510447, masked: false, chosen: false}
      - {text: apis, p: 9.321717116441889e-05, masked: false, chosen: false}
      - {text: env, p: 3.7515877770990295e-05, masked: false, chosen: false}
      - {text: app, p: 1.0655399306537372e-05, masked: false, chosen: false}
    - text: '-'
      forced: false
      removed: 0.0
      top:
      - {text: '-', p: 0.9999961853100103, masked: false, chosen: true}
      - {text: '7', p: 9.671177140955228e-07, masked: false, chosen: false}
      - {text: \u, p: 4.112332039346057e-07, masked: false, chosen: false}
      - {text: _, p: 3.05126135022679e-07, masked: false, chosen: false}
      - {text: -server, p: 2.420929873829505e-07, masked: false, chosen: false}
    - text: '7'
      forced: false
      removed: 0.0
      top:
      - {text: '7', p: 1.0, masked: false, chosen: true}
      - {text: '07', p: 4.638184377258838e-07, masked: false, chosen: false}
      - {text: '9', p: 1.6881677119541972e-07, masked: false, chosen: false}
      - {text: '6', p: 1.099287195486331e-07, masked: false, chosen: false}
      - {text: '5', p: 9.118801096482882e-08, masked: false, chosen: false}
    - text: f
      forced: false
      removed: 0.0
      top:
      - {text: f, p: 1.0, masked: false, chosen: true}
      - {text: v, p: 9.761996425564375e-09, masked: false, chosen: false}
      - {text: \u, p: 7.848968158687309e-09, masked: false, chosen: false}
      - {text: ff, p: 6.423797042284911e-09, masked: false, chosen: false}
      - {text: d, p: 5.341170330767895e-09, masked: false, chosen: false}
    - text: '9'
      forced: false
      removed: 0.0
      top:
      - {text: '9', p: 1.0, masked: false, chosen: true}
      - {text: '90', p: 2.1539014629750608e-07, masked: false, chosen: false}
      - {text: '99', p: 1.2414448625515412e-08, masked: false, chosen: false}
      - {text: '7', p: 1.1135076515130576e-08, masked: false, chosen: false}
      - {text: '8', p: 1.0289898046259223e-08, masked: false, chosen: false}
    - text: c
      forced: false
      removed: 0.0
      top:
      - {text: c, p: 1.0, masked: false, chosen: true}
      - {text: f, p: 3.120803144100801e-07, masked: false, chosen: false}
      - {text: d, p: 1.9140541432610078e-07, masked: false, chosen: false}
      - {text: '",', p: 1.253872291847811e-07, masked: false, chosen: false}
      - {text: \u, p: 1.545580786573647e-08, masked: false, chosen: false}
    - text: '",'
      forced: false
      removed: 1.9073468138230965e-06
      top:
      - {text: '",', p: 0.9998512378728234, masked: false, chosen: true}
      - {text: -container, p: 7.984198657561398e-05, masked: false, chosen: false}
      - {text: _container, p: 1.175658431680533e-05, masked: false, chosen: false}
      - {text: '","', p: 1.110561108904212e-05, masked: false, chosen: false}
      - {text: ',', p: 9.23422242343074e-06, masked: false, chosen: false}
    - text: ' "'
      forced: false
      removed: 0.0
      top:
      - {text: ' "', p: 1.0, masked: false, chosen: true}
      - {text: ' "_', p: 3.0367696046947104e-07, masked: true, chosen: false}
      - {text: ' "**', p: 1.4651229843909267e-07, masked: true, chosen: false}
      - {text: ' "#', p: 1.2913817409652657e-07, masked: true, chosen: false}
      - {text: ' "$', p: 9.80884848748689e-08, masked: true, chosen: false}
    - text: container
      forced: false
      removed: 5.7218821925109076e-05
      top:
      - {text: container, p: 0.9320776028700374, masked: false, chosen: true}
      - {text: namespace, p: 0.06736202833717969, masked: false, chosen: false}
      - {text: previous, p: 0.0004568966275842551, masked: false, chosen: false}
      - {text: tail, p: 4.525891522760042e-05, masked: false, chosen: false}
      - {text: containers, p: 1.8266628850651037e-05, masked: true, chosen: false}
    - text: '":'
      forced: false
      removed: 0.0
      top:
      - {text: '":', p: 1.0, masked: false, chosen: true}
      - {text: '":"', p: 1.245033254888535e-07, masked: false, chosen: false}
      - {text: '\":', p: 6.834918172204144e-08, masked: true, chosen: false}
      - {text: '**:', p: 3.114979538605822e-08, masked: true, chosen: false}
      - {text: ':', p: 2.7329361935208586e-08, masked: true, chosen: false}
    - text: ' "'
      forced: false
      removed: 0.0
      top:
      - {text: ' "', p: 0.9998741229134197, masked: false, chosen: true}
      - {text: ' null', p: 6.776178938910118e-05, masked: false, chosen: false}
      - {text: ' "",', p: 3.109232431583391e-05, masked: false, chosen: false}
      - {text: ' "[', p: 1.6652968683774374e-05, masked: false, chosen: false}
      - {text: ' ["', p: 1.4919646976885366e-06, masked: true, chosen: false}
    - text: env
      forced: false
      removed: 0.0
      top:
      - {text: env, p: 0.9914498784407032, masked: false, chosen: true}
      - {text: en, p: 0.008518992866201938, masked: false, chosen: false}
      - {text: eng, p: 6.66360489003461e-06, masked: false, chosen: false}
      - {text: ' envoy', p: 4.1345680336684595e-06, masked: false, chosen: false}
      - {text: enn, p: 3.657432216149843e-06, masked: false, chosen: false}
    - text: oy
      forced: false
      removed: 7.6293654275305656e-06
      top:
      - {text: oy, p: 0.9997291931689318, masked: false, chosen: true}
      - {text: p, p: 5.613408185083022e-05, masked: false, chosen: false}
      - {text: y, p: 5.0016089351886536e-05, masked: false, chosen: false}
      - {text: let, p: 3.795318023101016e-05, masked: false, chosen: false}
      - {text: '",', p: 2.8563066026447494e-05, masked: false, chosen: false}
    - text: '",'
      forced: false
      removed: 0.0
      top:
      - {text: '",', p: 0.9999732974756593, masked: false, chosen: true}
      - {text: '"}}

          ', p: 2.195258972460332e-05, masked: false, chosen: false}
      - {text: ',', p: 1.877631921584435e-06, masked: false, chosen: false}
      - {text: '"},', p: 8.251301033929372e-07, masked: true, chosen: false}
      - {text: '","', p: 2.893315215986793e-07, masked: false, chosen: false}
    - text: ' "'
      forced: false
      removed: 0.0
      top:
      - {text: ' "', p: 1.0, masked: false, chosen: true}
      - {text: ' "_', p: 5.128286562885596e-07, masked: true, chosen: false}
      - {text: ' "**', p: 3.334583765000925e-07, masked: true, chosen: false}
      - {text: ' "$', p: 6.088814802252745e-08, masked: true, chosen: false}
      - {text: ' "#', p: 3.730333153393624e-08, masked: true, chosen: false}
    - text: tail
      forced: true
      removed: 0.9999648554349442
      top:
      - {text: namespace, p: 0.9999618537549303, masked: true, chosen: false}
      - {text: tail, p: 3.0911972513013116e-05, masked: false, chosen: true}
      - {text: previous, p: 4.23201912362082e-06, masked: false, chosen: false}
      - {text: container, p: 2.0644026810665742e-06, masked: true, chosen: false}
      - {text: ns, p: 2.630181125226933e-07, masked: true, chosen: false}
      finding: dropped_key
      call: 0
      path: /namespace
    - text: _lines
      forced: false
      removed: 3.051711246848665e-05
      top:
      - {text: _lines, p: 0.9999694828875315, masked: false, chosen: true}
      - {text: \_, p: 1.39763161802182e-05, masked: true, chosen: false}
      - {text: '":', p: 1.060034324225834e-05, masked: true, chosen: false}
      - {text: -lines, p: 1.6863567255562286e-06, masked: true, chosen: false}
      - {text: _keys, p: 6.550439282053222e-07, masked: true, chosen: false}
    - text: '":'
      forced: false
      removed: 3.814689989667386e-06
      top:
      - {text: '":', p: 0.9999961853100103, masked: false, chosen: true}
      - {text: '\":', p: 2.146938046116817e-06, masked: true, chosen: false}
      - {text: '"', p: 2.479319265838121e-07, masked: false, chosen: false}
      - {text: '"":', p: 6.1879649950679324e-09, masked: true, chosen: false}
      - {text: '":-', p: 2.577717639326551e-09, masked: false, chosen: false}
    - text: ' '
      forced: false
      removed: 7.6293654275305656e-06
      top:
      - {text: ' ', p: 0.9999923706345725, masked: false, chosen: true}
      - {text: ' "', p: 6.538933290473644e-06, masked: true, chosen: false}
      - {text: <|end_of_text|>, p: 1.6287451620126235e-08, masked: true, chosen: false}
      - {text: ' null', p: 1.3484755538632616e-08, masked: true, chosen: false}
      - {text: ' true', p: 2.79269026708739e-09, masked: true, chosen: false}
    - text: '20'
      forced: false
      removed: 0.0
      top:
      - {text: '20', p: 0.9997482616718805, masked: false, chosen: true}
      - {text: '100', p: 0.0001913900088097782, masked: false, chosen: false}
      - {text: '50', p: 2.0919358439873795e-05, masked: false, chosen: false}
      - {text: '200', p: 1.662837053047463e-05, masked: false, chosen: false}
      - {text: '30', p: 1.1037928989752888e-05, masked: false, chosen: false}
    - text: ','
      forced: false
      removed: 0.0
      top:
      - {text: ',', p: 0.9991573071695005, masked: false, chosen: true}
      - {text: '}}

          ', p: 0.0008439660408218302, masked: false, chosen: false}
      - {text: '}}', p: 3.4933342497062167e-07, masked: false, chosen: false}
      - {text: <|end_of_text|>, p: 4.7347796992152775e-08, masked: true, chosen: false}
      - {text: ' "', p: 1.1977701594523904e-08, masked: true, chosen: false}
    - text: ' "'
      forced: false
      removed: 0.0
      top:
      - {text: ' "', p: 1.0, masked: false, chosen: true}
      - {text: ' "_', p: 2.400413759171853e-07, masked: true, chosen: false}
      - {text: ' "**', p: 1.752362429651354e-07, masked: true, chosen: false}
      - {text: ' **', p: 7.851607442471592e-08, masked: true, chosen: false}
      - {text: <|end_of_text|>, p: 4.127015883915669e-08, masked: true, chosen: false}
    - text: previous
      forced: true
      removed: 0.9888069492074848
      top:
      - {text: namespace, p: 0.9887984092725625, masked: true, chosen: false}
      - {text: previous, p: 0.011193008094496403, masked: false, chosen: true}
      - {text: container, p: 7.921955329599522e-06, masked: true, chosen: false}
      - {text: ns, p: 2.8283948055001764e-07, masked: true, chosen: false}
      - {text: context, p: 1.8511107267492289e-07, masked: true, chosen: false}
      finding: dropped_key
      call: 0
      path: /namespace
    - text: '":'
      forced: false
      removed: 3.814689989667386e-06
      top:
      - {text: '":', p: 0.9999961853100103, masked: false, chosen: true}
      - {text: '\":', p: 4.546585212589893e-06, masked: true, chosen: false}
      - {text: ':', p: 3.7216893895831644e-09, masked: true, chosen: false}
      - {text: '"', p: 9.49482019461337e-10, masked: false, chosen: false}
      - {text: '**:', p: 9.420248120406804e-10, masked: true, chosen: false}
    - text: ' false'
      forced: false
      removed: 3.814689989667386e-06
      top:
      - {text: ' false', p: 0.8502379098606865, masked: false, chosen: true}
      - {text: ' true', p: 0.14975736502127115, masked: false, chosen: false}
      - {text: ' "', p: 3.8794768070775706e-06, masked: true, chosen: false}
      - {text: ' null', p: 3.973125617769686e-07, masked: true, chosen: false}
      - {text: <|end_of_text|>, p: 5.524854267047712e-08, masked: true, chosen: false}
    - text: '}}

        '
      forced: false
      removed: 0.38935552091071113
      top:
      - {text: '}}

          ', p: 0.6106281733402225, masked: false, chosen: true}
      - {text: ',', p: 0.3892821302287298, masked: true, chosen: false}
      - {text: <|end_of_text|>, p: 5.928149104672952e-05, masked: true, chosen: false}
      - {text: '}}', p: 1.4755738809689593e-05, masked: false, chosen: false}
      - {text: '},', p: 1.0329852386754005e-05, masked: true, chosen: false}
    - text: </tool_call>
      forced: false
      removed: 2.6702524340671552e-05
      top:
      - {text: </tool_call>, p: 0.9999732974756593, masked: false, chosen: true}
      - {text: <tool_call>, p: 8.27529344633536e-06, masked: true, chosen: false}
      - {text: ' Skyl', p: 2.1872958616517503e-06, masked: true, chosen: false}
      - {text: ' Juliet', p: 1.981733896594542e-06, masked: true, chosen: false}
      - {text: ' Lou', p: 1.0053153603403795e-06, masked: true, chosen: false}
    - text: <|end_of_text|>
      forced: false
      removed: 0.0
      top:
      - {text: <|end_of_text|>, p: 0.9999885559736865, masked: false, chosen: true}
      - {text: '

          ', p: 1.0491703395021365e-05, masked: false, chosen: false}
      - {text: '


          ', p: 2.601517672263287e-07, masked: false, chosen: false}
      - {text: '>', p: 2.3249327762988842e-07, masked: false, chosen: false}
      - {text: N, p: 4.6473626867618015e-09, masked: false, chosen: false}
    unavailable: null
  caveats: []
  steps: []
  duration_ms: 7937.6001640000595
  attempts:
  - calls:
    - {name: get_pod_logs, arguments: '{"pod": "api-7f9c", "container": "envoy", "tail_lines": 20, "previous": false}', id: chatcmpl-tool-b36fb482a6458c04}
    text: ''
    reasoning: ''
    finish_reason: tool_calls
    prompt_tokens: 271
    completion_tokens: 45
    error: null
    status: null
    runaway: false
    quirks: []
    id: chatcmpl-strictui-xray-218b48679a8540e0a2fcb9ed2fb9fdfc
    request_id: strictui-xray-218b48679a8540e0a2fcb9ed2fb9fdfc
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
      vllm_xargs: {strictui_level: parameter}
      stream: true
      stream_options: {include_usage: true}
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
    duration_ms: 7925.748882999983
    first_token_ms: 2352.067249000015
  requests: 1
  usage: {prompt_tokens: 271, completion_tokens: 45}
