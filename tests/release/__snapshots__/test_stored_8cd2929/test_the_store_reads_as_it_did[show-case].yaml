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
  lanes:
  - lane: loose
    outcome: invalid
    calls:
    - name: set_thermostat
      arguments: '{"room": "garage", "degrees": 35}'
      id: chatcmpl-tool-a30eb16bc59a3bad
      valid: false
      decoded: {room: garage, degrees: 35}
      valid_once_decoded: false
      findings:
      - {code: schema, severity: error, message: '"garage" is not one of kitchen, office, bedroom', call: 0, path: /room,
        schema_path: /properties/room/enum}
      - {code: schema, severity: error, message: '35 is above the maximum, 28', call: 0, path: /degrees, schema_path: /properties/degrees/maximum}
    findings:
    - {code: schema, severity: error, message: '"garage" is not one of kitchen, office, bedroom', call: 0, path: /room, schema_path: /properties/room/enum}
    - {code: schema, severity: error, message: '35 is above the maximum, 28', call: 0, path: /degrees, schema_path: /properties/degrees/maximum}
    - {code: unexpected, severity: warning, message: 'expected 0 calls, and got 1', call: null, path: null, schema_path: null}
    text: ''
    reasoning: ''
    error: null
    finish_reason: tool_calls
    cut_in_thought: false
    changes: null
    masked: false
    same_prompt: true
    mask: {steps: 0, compile_ms: null, fill_us_p50: null, total_ms: 0.0}
    xray:
      tokens: []
      unavailable: no mask ran
    caveats: []
    steps: []
    duration_ms: 11378.746191000006
    attempts:
    - calls:
      - {name: set_thermostat, arguments: '{"room": "garage", "degrees": 35}', id: chatcmpl-tool-a30eb16bc59a3bad}
      text: ''
      reasoning: ''
      finish_reason: tool_calls
      prompt_tokens: 232
      completion_tokens: 29
      error: null
      status: null
      runaway: false
      quirks: []
      id: chatcmpl-strictui-65c7776a7ca04646b3269021590a7e2a
      request_id: strictui-65c7776a7ca04646b3269021590a7e2a
      duration_ms: 11371.418456000014
      first_token_ms: 7890.373263000015
    requests: 1
    usage: {prompt_tokens: 232, completion_tokens: 29}
  - lane: strict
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
    cut_in_thought: false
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
      duration_ms: 7430.887993000056
      first_token_ms: 4085.626312000045
    requests: 1
    usage: {prompt_tokens: 232, completion_tokens: 28}
  effects:
    strict:
      effect: harmed
      harms: [room "garage" → "office", degrees 35 → 20, 'room: the model wanted "gar…" (99.9%)', 'degrees: the model wanted
          "35…" (100.0%)']
      unknown_because: null
