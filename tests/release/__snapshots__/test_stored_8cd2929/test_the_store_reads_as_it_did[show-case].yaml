output:
- case: 1
  effects:
    strict:
      effect: harmed
      harms: [room "garage" → "office", degrees 35 → 20, 'room: the model wanted "gar…" (99.9%)', 'degrees: the model wanted
          "35…" (100.0%)']
      unknown_because: null
  lanes:
  - attempts:
    - calls:
      - {arguments: '{"room": "garage", "degrees": 35}', id: chatcmpl-tool-a30eb16bc59a3bad, name: set_thermostat}
      completion_tokens: 29
      duration_ms: 11371.418456000014
      error: null
      finish_reason: tool_calls
      first_token_ms: 7890.373263000015
      id: chatcmpl-strictui-65c7776a7ca04646b3269021590a7e2a
      prompt_tokens: 232
      quirks: []
      reasoning: ''
      request_id: strictui-65c7776a7ca04646b3269021590a7e2a
      runaway: false
      status: null
      text: ''
    calls:
    - arguments: '{"room": "garage", "degrees": 35}'
      decoded: {degrees: 35, room: garage}
      findings:
      - {call: 0, code: schema, message: '"garage" is not one of kitchen, office, bedroom', path: /room, schema_path: /properties/room/enum,
        severity: error}
      - {call: 0, code: schema, message: '35 is above the maximum, 28', path: /degrees, schema_path: /properties/degrees/maximum,
        severity: error}
      id: chatcmpl-tool-a30eb16bc59a3bad
      name: set_thermostat
      valid: false
      valid_once_decoded: false
    caveats: []
    changes: null
    cut_in_thought: false
    duration_ms: 11378.746191000006
    error: null
    findings:
    - {call: 0, code: schema, message: '"garage" is not one of kitchen, office, bedroom', path: /room, schema_path: /properties/room/enum,
      severity: error}
    - {call: 0, code: schema, message: '35 is above the maximum, 28', path: /degrees, schema_path: /properties/degrees/maximum,
      severity: error}
    - {call: null, code: unexpected, message: 'expected 0 calls, and got 1', path: null, schema_path: null, severity: warning}
    finish_reason: tool_calls
    guard: null
    lane: loose
    mask: {compile_ms: null, fill_us_p50: null, steps: 0, total_ms: 0.0}
    masked: false
    outcome: invalid
    reasoning: ''
    requests: 1
    same_prompt: true
    steps: []
    text: ''
    usage: {completion_tokens: 29, prompt_tokens: 232}
    xray:
      tokens: []
      unavailable: no mask ran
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
      reasoning: ''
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
    caveats: []
    changes:
    - {after: office, before: garage, call: 0, kind: changed, path: /room}
    - {after: 20, before: 35, call: 0, kind: changed, path: /degrees}
    cut_in_thought: false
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
    guard: null
    lane: strict
    mask: {accept_ms: 1.4407590002747384, apply_ms: 25.74966100007714, compile_cached: true, compile_ms: 0.33534899989717815,
      fill_ms: 1.4806299986958038, fill_us_p50: 47.950001317076385, fill_us_p99: 86.29199874121696, steps: 28, total_ms: 28.671049999047682}
    masked: true
    outcome: valid
    reasoning: ''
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
status: 0
