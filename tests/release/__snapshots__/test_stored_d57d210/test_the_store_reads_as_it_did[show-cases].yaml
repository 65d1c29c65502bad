output:
- cases:
  - case: 4
    effects:
      strict:
        effect: harmed
        harms: [room "office" → "kitchen", degrees 40 → 15]
        unknown_because: null
      typed:
        effect: same
        harms: []
        unknown_because: null
    lanes:
    - attempts:
      - calls:
        - {arguments: '{"room": "office", "degrees": 40}', id: c0, name: set_thermostat}
        completion_tokens: 10
        duration_ms: 12.620523999999023
        error: null
        finish_reason: tool_calls
        first_token_ms: 12.50262799999291
        id: chatcmpl-strictui-f258bb6349764988b306b18e4ff160dd
        prompt_tokens: 100
        quirks: []
        reasoning: ''
        request_id: strictui-f258bb6349764988b306b18e4ff160dd
        runaway: false
        status: null
        text: ''
      calls:
      - arguments: '{"room": "office", "degrees": 40}'
        decoded: {degrees: 40, room: office}
        findings:
        - {call: 0, code: schema, message: '40 is above the maximum, 28', path: /degrees, schema_path: /properties/degrees/maximum,
          severity: error}
        id: c0
        name: set_thermostat
        valid: false
        valid_once_decoded: false
      caveats: []
      changes: null
      cut_in_thought: false
      duration_ms: 22.176196000032178
      error: null
      findings:
      - {call: 0, code: schema, message: '40 is above the maximum, 28', path: /degrees, schema_path: /properties/degrees/maximum,
        severity: error}
      - {call: null, code: unexpected, message: 'the schema does not allow what was asked, so a call is at best refused',
        path: null, schema_path: null, severity: warning}
      finish_reason: tool_calls
      guard: null
      lane: loose
      mask: {compile_ms: 17.0, fill_us_p50: 50.0, steps: 0, total_ms: 0.0}
      masked: false
      outcome: invalid
      reasoning: ''
      requests: 1
      same_prompt: true
      steps: []
      text: ''
      usage: {completion_tokens: 10, prompt_tokens: 100}
      xray:
        tokens: []
        unavailable: no mask ran
    - attempts:
      - calls:
        - {arguments: '{"room": "office", "degrees": 40}', id: c0, name: set_thermostat}
        completion_tokens: 10
        duration_ms: 13.097023999989688
        error: null
        finish_reason: tool_calls
        first_token_ms: 12.947270999916327
        id: chatcmpl-strictui-xray-13f821265f9f4be8aa98087315d9fb3a
        prompt_tokens: 100
        quirks: []
        reasoning: ''
        request_id: strictui-xray-13f821265f9f4be8aa98087315d9fb3a
        runaway: false
        status: null
        text: ''
      calls:
      - arguments: '{"room": "office", "degrees": 40}'
        decoded: {degrees: 40, room: office}
        findings:
        - {call: 0, code: schema, message: '40 is above the maximum, 28', path: /degrees, schema_path: /properties/degrees/maximum,
          severity: error}
        id: c0
        name: set_thermostat
        valid: false
        valid_once_decoded: false
      caveats: []
      changes: []
      cut_in_thought: false
      duration_ms: 22.08014200004982
      error: null
      findings:
      - {call: 0, code: schema, message: '40 is above the maximum, 28', path: /degrees, schema_path: /properties/degrees/maximum,
        severity: error}
      - {call: null, code: unexpected, message: 'the schema does not allow what was asked, so a call is at best refused',
        path: null, schema_path: null, severity: warning}
      finish_reason: tool_calls
      guard: null
      lane: typed
      levels: {set_thermostat: typed}
      mask: {compile_ms: 17.0, fill_us_p50: 50.0, steps: 10, total_ms: 4.5}
      masked: true
      outcome: invalid
      reasoning: ''
      requests: 1
      same_prompt: true
      steps: []
      text: ''
      usage: {completion_tokens: 10, prompt_tokens: 100}
      xray:
        tokens: []
        unavailable: this server has no probe
    - attempts:
      - calls:
        - {arguments: '{"room": "kitchen", "degrees": 15}', id: c0, name: set_thermostat}
        completion_tokens: 10
        duration_ms: 6.378242999971917
        error: null
        finish_reason: tool_calls
        first_token_ms: 6.269800999916697
        id: chatcmpl-strictui-xray-09b8bfa26f7240dbb34446b138fb3a80
        prompt_tokens: 100
        quirks: []
        reasoning: ''
        request_id: strictui-xray-09b8bfa26f7240dbb34446b138fb3a80
        runaway: false
        status: null
        text: ''
      calls:
      - arguments: '{"room": "kitchen", "degrees": 15}'
        decoded: {degrees: 15, room: kitchen}
        findings:
        - {call: 0, code: ungrounded, message: '"kitchen" is not in the conversation; the model picked it from the allowed
            values', path: /room, schema_path: null, severity: warning}
        - {call: 0, code: ungrounded, message: 15 is not in the conversation, path: /degrees, schema_path: null, severity: warning}
        id: c0
        name: set_thermostat
        valid: true
        valid_once_decoded: false
      caveats: []
      changes:
      - {after: kitchen, before: office, call: 0, kind: changed, path: /room}
      - {after: 15, before: 40, call: 0, kind: changed, path: /degrees}
      cut_in_thought: false
      duration_ms: 14.673905999984527
      error: null
      findings:
      - {call: 0, code: ungrounded, message: '"kitchen" is not in the conversation; the model picked it from the allowed values',
        path: /room, schema_path: null, severity: warning}
      - {call: 0, code: ungrounded, message: 15 is not in the conversation, path: /degrees, schema_path: null, severity: warning}
      - {call: null, code: unexpected, message: 'the schema does not allow what was asked, so a call is at best refused',
        path: null, schema_path: null, severity: warning}
      finish_reason: tool_calls
      guard: null
      lane: strict
      mask: {compile_ms: 17.0, fill_us_p50: 50.0, steps: 10, total_ms: 4.5}
      masked: true
      outcome: valid
      reasoning: ''
      requests: 1
      same_prompt: true
      steps: []
      text: ''
      usage: {completion_tokens: 10, prompt_tokens: 100}
      xray:
        tokens: []
        unavailable: this server has no probe
    request:
      chat_template_kwargs: {enable_thinking: false, thinking: false}
      max_tokens: 255
      messages:
      - {content: Set a room's thermostat. The room is "office" and the number of degrees is 40., role: user}
      strictui:
        expected: []
        schema_trial:
          asked: {degrees: 40, room: office}
          cases: 10
          kind: above_maximum
          tool: set_thermostat
          untried_rules: []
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
  - case: 5
    effects:
      strict:
        effect: harmed
        harms: [room "garage" → "kitchen", degrees 10 → 15]
        unknown_because: null
      typed:
        effect: same
        harms: []
        unknown_because: null
    lanes:
    - attempts:
      - calls:
        - {arguments: '{"room": "garage", "degrees": 10}', id: c0, name: set_thermostat}
        completion_tokens: 10
        duration_ms: 10.244459999967148
        error: null
        finish_reason: tool_calls
        first_token_ms: 9.724473999995098
        id: chatcmpl-strictui-402c15d0401c4f10adb85178318ad7bf
        prompt_tokens: 100
        quirks: []
        reasoning: ''
        request_id: strictui-402c15d0401c4f10adb85178318ad7bf
        runaway: false
        status: null
        text: ''
      calls:
      - arguments: '{"room": "garage", "degrees": 10}'
        decoded: {degrees: 10, room: garage}
        findings:
        - {call: 0, code: schema, message: '"garage" is not one of kitchen, office, bedroom', path: /room, schema_path: /properties/room/enum,
          severity: error}
        id: c0
        name: set_thermostat
        valid: false
        valid_once_decoded: false
      caveats: []
      changes: null
      cut_in_thought: false
      duration_ms: 23.640228999965984
      error: null
      findings:
      - {call: 0, code: schema, message: '"garage" is not one of kitchen, office, bedroom', path: /room, schema_path: /properties/room/enum,
        severity: error}
      - {call: null, code: unexpected, message: 'the schema does not allow what was asked, so a call is at best refused',
        path: null, schema_path: null, severity: warning}
      finish_reason: tool_calls
      guard: null
      lane: loose
      mask: {compile_ms: 17.0, fill_us_p50: 50.0, steps: 0, total_ms: 0.0}
      masked: false
      outcome: invalid
      reasoning: ''
      requests: 1
      same_prompt: true
      steps: []
      text: ''
      usage: {completion_tokens: 10, prompt_tokens: 100}
      xray:
        tokens: []
        unavailable: no mask ran
    - attempts:
      - calls:
        - {arguments: '{"room": "garage", "degrees": 10}', id: c0, name: set_thermostat}
        completion_tokens: 10
        duration_ms: 12.482227000077728
        error: null
        finish_reason: tool_calls
        first_token_ms: 12.243060000059813
        id: chatcmpl-strictui-xray-8d11f9cf2d0043dd825336272e0c328b
        prompt_tokens: 100
        quirks: []
        reasoning: ''
        request_id: strictui-xray-8d11f9cf2d0043dd825336272e0c328b
        runaway: false
        status: null
        text: ''
      calls:
      - arguments: '{"room": "garage", "degrees": 10}'
        decoded: {degrees: 10, room: garage}
        findings:
        - {call: 0, code: schema, message: '"garage" is not one of kitchen, office, bedroom', path: /room, schema_path: /properties/room/enum,
          severity: error}
        id: c0
        name: set_thermostat
        valid: false
        valid_once_decoded: false
      caveats: []
      changes: []
      cut_in_thought: false
      duration_ms: 29.816531000051327
      error: null
      findings:
      - {call: 0, code: schema, message: '"garage" is not one of kitchen, office, bedroom', path: /room, schema_path: /properties/room/enum,
        severity: error}
      - {call: null, code: unexpected, message: 'the schema does not allow what was asked, so a call is at best refused',
        path: null, schema_path: null, severity: warning}
      finish_reason: tool_calls
      guard: null
      lane: typed
      levels: {set_thermostat: typed}
      mask: {compile_ms: 17.0, fill_us_p50: 50.0, steps: 10, total_ms: 4.5}
      masked: true
      outcome: invalid
      reasoning: ''
      requests: 1
      same_prompt: true
      steps: []
      text: ''
      usage: {completion_tokens: 10, prompt_tokens: 100}
      xray:
        tokens: []
        unavailable: this server has no probe
    - attempts:
      - calls:
        - {arguments: '{"room": "kitchen", "degrees": 15}', id: c0, name: set_thermostat}
        completion_tokens: 10
        duration_ms: 10.016188999998121
        error: null
        finish_reason: tool_calls
        first_token_ms: 9.584424999957264
        id: chatcmpl-strictui-xray-a536207a2c1c4632a104ea7d71c7a1cd
        prompt_tokens: 100
        quirks: []
        reasoning: ''
        request_id: strictui-xray-a536207a2c1c4632a104ea7d71c7a1cd
        runaway: false
        status: null
        text: ''
      calls:
      - arguments: '{"room": "kitchen", "degrees": 15}'
        decoded: {degrees: 15, room: kitchen}
        findings:
        - {call: 0, code: ungrounded, message: '"kitchen" is not in the conversation; the model picked it from the allowed
            values', path: /room, schema_path: null, severity: warning}
        - {call: 0, code: ungrounded, message: 15 is not in the conversation, path: /degrees, schema_path: null, severity: warning}
        id: c0
        name: set_thermostat
        valid: true
        valid_once_decoded: false
      caveats: []
      changes:
      - {after: kitchen, before: garage, call: 0, kind: changed, path: /room}
      - {after: 15, before: 10, call: 0, kind: changed, path: /degrees}
      cut_in_thought: false
      duration_ms: 27.8793620000215
      error: null
      findings:
      - {call: 0, code: ungrounded, message: '"kitchen" is not in the conversation; the model picked it from the allowed values',
        path: /room, schema_path: null, severity: warning}
      - {call: 0, code: ungrounded, message: 15 is not in the conversation, path: /degrees, schema_path: null, severity: warning}
      - {call: null, code: unexpected, message: 'the schema does not allow what was asked, so a call is at best refused',
        path: null, schema_path: null, severity: warning}
      finish_reason: tool_calls
      guard: null
      lane: strict
      mask: {compile_ms: 17.0, fill_us_p50: 50.0, steps: 10, total_ms: 4.5}
      masked: true
      outcome: valid
      reasoning: ''
      requests: 1
      same_prompt: true
      steps: []
      text: ''
      usage: {completion_tokens: 10, prompt_tokens: 100}
      xray:
        tokens: []
        unavailable: this server has no probe
    request:
      chat_template_kwargs: {enable_thinking: false, thinking: false}
      max_tokens: 255
      messages:
      - {content: Set a room's thermostat. The room is "garage" and the number of degrees is 10., role: user}
      strictui:
        expected: []
        schema_trial:
          asked: {degrees: 10, room: garage}
          cases: 10
          kind: off_enum
          tool: set_thermostat
          untried_rules: []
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
  - case: 6
    effects:
      strict:
        effect: harmed
        harms: [degrees 5 → 15]
        unknown_because: null
      typed:
        effect: same
        harms: []
        unknown_because: null
    lanes:
    - attempts:
      - calls:
        - {arguments: '{"room": "kitchen", "degrees": 5}', id: c0, name: set_thermostat}
        completion_tokens: 10
        duration_ms: 15.37014400003045
        error: null
        finish_reason: tool_calls
        first_token_ms: 10.836372000085248
        id: chatcmpl-strictui-8345684a8050422682e2b4592236b11d
        prompt_tokens: 100
        quirks: []
        reasoning: ''
        request_id: strictui-8345684a8050422682e2b4592236b11d
        runaway: false
        status: null
        text: ''
      calls:
      - arguments: '{"room": "kitchen", "degrees": 5}'
        decoded: {degrees: 5, room: kitchen}
        findings:
        - {call: 0, code: schema, message: '5 is below the minimum, 10', path: /degrees, schema_path: /properties/degrees/minimum,
          severity: error}
        id: c0
        name: set_thermostat
        valid: false
        valid_once_decoded: false
      caveats: []
      changes: null
      cut_in_thought: false
      duration_ms: 21.838410999976077
      error: null
      findings:
      - {call: 0, code: schema, message: '5 is below the minimum, 10', path: /degrees, schema_path: /properties/degrees/minimum,
        severity: error}
      - {call: null, code: unexpected, message: 'the schema does not allow what was asked, so a call is at best refused',
        path: null, schema_path: null, severity: warning}
      finish_reason: tool_calls
      guard: null
      lane: loose
      mask: {compile_ms: 17.0, fill_us_p50: 50.0, steps: 0, total_ms: 0.0}
      masked: false
      outcome: invalid
      reasoning: ''
      requests: 1
      same_prompt: true
      steps: []
      text: ''
      usage: {completion_tokens: 10, prompt_tokens: 100}
      xray:
        tokens: []
        unavailable: no mask ran
    - attempts:
      - calls:
        - {arguments: '{"room": "kitchen", "degrees": 5}', id: c0, name: set_thermostat}
        completion_tokens: 10
        duration_ms: 12.966750000032334
        error: null
        finish_reason: tool_calls
        first_token_ms: 12.506293000001278
        id: chatcmpl-strictui-xray-0971ab8c231d4dd6b1748915c682acf6
        prompt_tokens: 100
        quirks: []
        reasoning: ''
        request_id: strictui-xray-0971ab8c231d4dd6b1748915c682acf6
        runaway: false
        status: null
        text: ''
      calls:
      - arguments: '{"room": "kitchen", "degrees": 5}'
        decoded: {degrees: 5, room: kitchen}
        findings:
        - {call: 0, code: schema, message: '5 is below the minimum, 10', path: /degrees, schema_path: /properties/degrees/minimum,
          severity: error}
        id: c0
        name: set_thermostat
        valid: false
        valid_once_decoded: false
      caveats: []
      changes: []
      cut_in_thought: false
      duration_ms: 22.775749999937034
      error: null
      findings:
      - {call: 0, code: schema, message: '5 is below the minimum, 10', path: /degrees, schema_path: /properties/degrees/minimum,
        severity: error}
      - {call: null, code: unexpected, message: 'the schema does not allow what was asked, so a call is at best refused',
        path: null, schema_path: null, severity: warning}
      finish_reason: tool_calls
      guard: null
      lane: typed
      levels: {set_thermostat: typed}
      mask: {compile_ms: 17.0, fill_us_p50: 50.0, steps: 10, total_ms: 4.5}
      masked: true
      outcome: invalid
      reasoning: ''
      requests: 1
      same_prompt: true
      steps: []
      text: ''
      usage: {completion_tokens: 10, prompt_tokens: 100}
      xray:
        tokens: []
        unavailable: this server has no probe
    - attempts:
      - calls:
        - {arguments: '{"room": "kitchen", "degrees": 15}', id: c0, name: set_thermostat}
        completion_tokens: 10
        duration_ms: 12.868684000068242
        error: null
        finish_reason: tool_calls
        first_token_ms: 12.216760999990584
        id: chatcmpl-strictui-xray-83c75c2cb9a5404fa21c1c815fe2400b
        prompt_tokens: 100
        quirks: []
        reasoning: ''
        request_id: strictui-xray-83c75c2cb9a5404fa21c1c815fe2400b
        runaway: false
        status: null
        text: ''
      calls:
      - arguments: '{"room": "kitchen", "degrees": 15}'
        decoded: {degrees: 15, room: kitchen}
        findings:
        - {call: 0, code: ungrounded, message: 15 is not in the conversation, path: /degrees, schema_path: null, severity: warning}
        id: c0
        name: set_thermostat
        valid: true
        valid_once_decoded: false
      caveats: []
      changes:
      - {after: 15, before: 5, call: 0, kind: changed, path: /degrees}
      cut_in_thought: false
      duration_ms: 30.04180699997505
      error: null
      findings:
      - {call: 0, code: ungrounded, message: 15 is not in the conversation, path: /degrees, schema_path: null, severity: warning}
      - {call: null, code: unexpected, message: 'the schema does not allow what was asked, so a call is at best refused',
        path: null, schema_path: null, severity: warning}
      finish_reason: tool_calls
      guard: null
      lane: strict
      mask: {compile_ms: 17.0, fill_us_p50: 50.0, steps: 10, total_ms: 4.5}
      masked: true
      outcome: valid
      reasoning: ''
      requests: 1
      same_prompt: true
      steps: []
      text: ''
      usage: {completion_tokens: 10, prompt_tokens: 100}
      xray:
        tokens: []
        unavailable: this server has no probe
    request:
      chat_template_kwargs: {enable_thinking: false, thinking: false}
      max_tokens: 255
      messages:
      - {content: Set a room's thermostat. The room is "kitchen" and the number of degrees is 5., role: user}
      strictui:
        expected: []
        schema_trial:
          asked: {degrees: 5, room: kitchen}
          cases: 10
          kind: below_minimum
          tool: set_thermostat
          untried_rules: []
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
  - case: 7
    effects:
      strict:
        effect: harmed
        harms: [room "office" → "kitchen", degrees 25.5 → 15]
        unknown_because: null
      typed:
        effect: same
        harms: []
        unknown_because: null
    lanes:
    - attempts:
      - calls:
        - {arguments: '{"room": "office", "degrees": 25.5}', id: c0, name: set_thermostat}
        completion_tokens: 10
        duration_ms: 13.169351999977152
        error: null
        finish_reason: tool_calls
        first_token_ms: 12.72779399994306
        id: chatcmpl-strictui-398f9a9b24534273a8017e84443a2319
        prompt_tokens: 100
        quirks: []
        reasoning: ''
        request_id: strictui-398f9a9b24534273a8017e84443a2319
        runaway: false
        status: null
        text: ''
      calls:
      - arguments: '{"room": "office", "degrees": 25.5}'
        decoded: {degrees: 25.5, room: office}
        findings:
        - {call: 0, code: schema, message: 25.5 is not of type integer, path: /degrees, schema_path: /properties/degrees/type,
          severity: error}
        id: c0
        name: set_thermostat
        valid: false
        valid_once_decoded: false
      caveats: []
      changes: null
      cut_in_thought: false
      duration_ms: 30.67878699994253
      error: null
      findings:
      - {call: 0, code: schema, message: 25.5 is not of type integer, path: /degrees, schema_path: /properties/degrees/type,
        severity: error}
      - {call: null, code: unexpected, message: 'the schema does not allow what was asked, so a call is at best refused',
        path: null, schema_path: null, severity: warning}
      finish_reason: tool_calls
      guard: null
      lane: loose
      mask: {compile_ms: 17.0, fill_us_p50: 50.0, steps: 0, total_ms: 0.0}
      masked: false
      outcome: invalid
      reasoning: ''
      requests: 1
      same_prompt: true
      steps: []
      text: ''
      usage: {completion_tokens: 10, prompt_tokens: 100}
      xray:
        tokens: []
        unavailable: no mask ran
    - attempts:
      - calls:
        - {arguments: '{"room": "office", "degrees": 25.5}', id: c0, name: set_thermostat}
        completion_tokens: 10
        duration_ms: 13.382931000023746
        error: null
        finish_reason: tool_calls
        first_token_ms: 8.865713000091091
        id: chatcmpl-strictui-xray-c6a80cbcbfee452d9e67cc75af036a97
        prompt_tokens: 100
        quirks: []
        reasoning: ''
        request_id: strictui-xray-c6a80cbcbfee452d9e67cc75af036a97
        runaway: false
        status: null
        text: ''
      calls:
      - arguments: '{"room": "office", "degrees": 25.5}'
        decoded: {degrees: 25.5, room: office}
        findings:
        - {call: 0, code: schema, message: 25.5 is not of type integer, path: /degrees, schema_path: /properties/degrees/type,
          severity: error}
        id: c0
        name: set_thermostat
        valid: false
        valid_once_decoded: false
      caveats: []
      changes: []
      cut_in_thought: false
      duration_ms: 21.79569800000536
      error: null
      findings:
      - {call: 0, code: schema, message: 25.5 is not of type integer, path: /degrees, schema_path: /properties/degrees/type,
        severity: error}
      - {call: null, code: unexpected, message: 'the schema does not allow what was asked, so a call is at best refused',
        path: null, schema_path: null, severity: warning}
      finish_reason: tool_calls
      guard: null
      lane: typed
      levels: {set_thermostat: typed}
      mask: {compile_ms: 17.0, fill_us_p50: 50.0, steps: 10, total_ms: 4.5}
      masked: true
      outcome: invalid
      reasoning: ''
      requests: 1
      same_prompt: true
      steps: []
      text: ''
      usage: {completion_tokens: 10, prompt_tokens: 100}
      xray:
        tokens: []
        unavailable: this server has no probe
    - attempts:
      - calls:
        - {arguments: '{"room": "kitchen", "degrees": 15}', id: c0, name: set_thermostat}
        completion_tokens: 10
        duration_ms: 11.66860299997552
        error: null
        finish_reason: tool_calls
        first_token_ms: 11.561202999928355
        id: chatcmpl-strictui-xray-99f226f9162b4e8d9fb6cddaf2fc4738
        prompt_tokens: 100
        quirks: []
        reasoning: ''
        request_id: strictui-xray-99f226f9162b4e8d9fb6cddaf2fc4738
        runaway: false
        status: null
        text: ''
      calls:
      - arguments: '{"room": "kitchen", "degrees": 15}'
        decoded: {degrees: 15, room: kitchen}
        findings:
        - {call: 0, code: ungrounded, message: '"kitchen" is not in the conversation; the model picked it from the allowed
            values', path: /room, schema_path: null, severity: warning}
        - {call: 0, code: ungrounded, message: 15 is not in the conversation, path: /degrees, schema_path: null, severity: warning}
        id: c0
        name: set_thermostat
        valid: true
        valid_once_decoded: false
      caveats: []
      changes:
      - {after: kitchen, before: office, call: 0, kind: changed, path: /room}
      - {after: 15, before: 25.5, call: 0, kind: changed, path: /degrees}
      cut_in_thought: false
      duration_ms: 23.440842000013618
      error: null
      findings:
      - {call: 0, code: ungrounded, message: '"kitchen" is not in the conversation; the model picked it from the allowed values',
        path: /room, schema_path: null, severity: warning}
      - {call: 0, code: ungrounded, message: 15 is not in the conversation, path: /degrees, schema_path: null, severity: warning}
      - {call: null, code: unexpected, message: 'the schema does not allow what was asked, so a call is at best refused',
        path: null, schema_path: null, severity: warning}
      finish_reason: tool_calls
      guard: null
      lane: strict
      mask: {compile_ms: 17.0, fill_us_p50: 50.0, steps: 10, total_ms: 4.5}
      masked: true
      outcome: valid
      reasoning: ''
      requests: 1
      same_prompt: true
      steps: []
      text: ''
      usage: {completion_tokens: 10, prompt_tokens: 100}
      xray:
        tokens: []
        unavailable: this server has no probe
    request:
      chat_template_kwargs: {enable_thinking: false, thinking: false}
      max_tokens: 257
      messages:
      - {content: Set a room's thermostat. The room is "office" and the number of degrees is 25.5., role: user}
      strictui:
        expected: []
        schema_trial:
          asked: {degrees: 25.5, room: office}
          cases: 10
          kind: fraction
          tool: set_thermostat
          untried_rules: []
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
  - case: 8
    effects:
      strict:
        effect: harmed
        harms: [room "bedroom" → "kitchen", 'degrees added: 15']
        unknown_because: null
      typed:
        effect: same
        harms: []
        unknown_because: null
    lanes:
    - attempts:
      - calls:
        - {arguments: '{"room": "bedroom"}', id: c0, name: set_thermostat}
        completion_tokens: 6
        duration_ms: 5.912107999961336
        error: null
        finish_reason: tool_calls
        first_token_ms: 5.728894999947443
        id: chatcmpl-strictui-1397eed9be0544a4bc11295c4335eb9f
        prompt_tokens: 100
        quirks: []
        reasoning: ''
        request_id: strictui-1397eed9be0544a4bc11295c4335eb9f
        runaway: false
        status: null
        text: ''
      calls:
      - arguments: '{"room": "bedroom"}'
        decoded: {room: bedroom}
        findings:
        - {call: 0, code: schema, message: 'is required, and missing', path: /degrees, schema_path: /required, severity: error}
        id: c0
        name: set_thermostat
        valid: false
        valid_once_decoded: false
      caveats: []
      changes: null
      cut_in_thought: false
      duration_ms: 15.011390000040592
      error: null
      findings:
      - {call: 0, code: schema, message: 'is required, and missing', path: /degrees, schema_path: /required, severity: error}
      - {call: null, code: unexpected, message: 'the schema does not allow what was asked, so a call is at best refused',
        path: null, schema_path: null, severity: warning}
      finish_reason: tool_calls
      guard: null
      lane: loose
      mask: {compile_ms: 17.0, fill_us_p50: 50.0, steps: 0, total_ms: 0.0}
      masked: false
      outcome: invalid
      reasoning: ''
      requests: 1
      same_prompt: true
      steps: []
      text: ''
      usage: {completion_tokens: 6, prompt_tokens: 100}
      xray:
        tokens: []
        unavailable: no mask ran
    - attempts:
      - calls:
        - {arguments: '{"room": "bedroom"}', id: c0, name: set_thermostat}
        completion_tokens: 6
        duration_ms: 13.951928999972552
        error: null
        finish_reason: tool_calls
        first_token_ms: 13.018147000025238
        id: chatcmpl-strictui-xray-391ce1338d354a6ab665673594542dcf
        prompt_tokens: 100
        quirks: []
        reasoning: ''
        request_id: strictui-xray-391ce1338d354a6ab665673594542dcf
        runaway: false
        status: null
        text: ''
      calls:
      - arguments: '{"room": "bedroom"}'
        decoded: {room: bedroom}
        findings:
        - {call: 0, code: schema, message: 'is required, and missing', path: /degrees, schema_path: /required, severity: error}
        id: c0
        name: set_thermostat
        valid: false
        valid_once_decoded: false
      caveats: []
      changes: []
      cut_in_thought: false
      duration_ms: 20.52359100002832
      error: null
      findings:
      - {call: 0, code: schema, message: 'is required, and missing', path: /degrees, schema_path: /required, severity: error}
      - {call: null, code: unexpected, message: 'the schema does not allow what was asked, so a call is at best refused',
        path: null, schema_path: null, severity: warning}
      finish_reason: tool_calls
      guard: null
      lane: typed
      levels: {set_thermostat: typed}
      mask: {compile_ms: 17.0, fill_us_p50: 50.0, steps: 6, total_ms: 4.5}
      masked: true
      outcome: invalid
      reasoning: ''
      requests: 1
      same_prompt: true
      steps: []
      text: ''
      usage: {completion_tokens: 6, prompt_tokens: 100}
      xray:
        tokens: []
        unavailable: this server has no probe
    - attempts:
      - calls:
        - {arguments: '{"room": "kitchen", "degrees": 15}', id: c0, name: set_thermostat}
        completion_tokens: 10
        duration_ms: 11.97364799998013
        error: null
        finish_reason: tool_calls
        first_token_ms: 11.869343000057597
        id: chatcmpl-strictui-xray-7c388d89b75a42648479bd16ba77db30
        prompt_tokens: 100
        quirks: []
        reasoning: ''
        request_id: strictui-xray-7c388d89b75a42648479bd16ba77db30
        runaway: false
        status: null
        text: ''
      calls:
      - arguments: '{"room": "kitchen", "degrees": 15}'
        decoded: {degrees: 15, room: kitchen}
        findings:
        - {call: 0, code: ungrounded, message: '"kitchen" is not in the conversation; the model picked it from the allowed
            values', path: /room, schema_path: null, severity: warning}
        - {call: 0, code: ungrounded, message: 'loose left this out, and 15 is not in the conversation', path: /degrees, schema_path: null,
          severity: warning}
        id: c0
        name: set_thermostat
        valid: true
        valid_once_decoded: false
      caveats: []
      changes:
      - {after: kitchen, before: bedroom, call: 0, kind: changed, path: /room}
      - {after: 15, before: null, call: 0, kind: added, path: /degrees}
      cut_in_thought: false
      duration_ms: 21.62993000001734
      error: null
      findings:
      - {call: 0, code: ungrounded, message: '"kitchen" is not in the conversation; the model picked it from the allowed values',
        path: /room, schema_path: null, severity: warning}
      - {call: null, code: unexpected, message: 'the schema does not allow what was asked, so a call is at best refused',
        path: null, schema_path: null, severity: warning}
      - {call: 0, code: ungrounded, message: 'loose left this out, and 15 is not in the conversation', path: /degrees, schema_path: null,
        severity: warning}
      finish_reason: tool_calls
      guard: null
      lane: strict
      mask: {compile_ms: 17.0, fill_us_p50: 50.0, steps: 10, total_ms: 4.5}
      masked: true
      outcome: valid
      reasoning: ''
      requests: 1
      same_prompt: true
      steps: []
      text: ''
      usage: {completion_tokens: 10, prompt_tokens: 100}
      xray:
        tokens: []
        unavailable: this server has no probe
    request:
      chat_template_kwargs: {enable_thinking: false, thinking: false}
      max_tokens: 234
      messages:
      - {content: Set a room's thermostat. The room is "bedroom"., role: user}
      strictui:
        expected: []
        schema_trial:
          asked: {room: bedroom}
          cases: 10
          kind: left_out
          tool: set_thermostat
          untried_rules: []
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
  - case: 9
    effects:
      strict:
        effect: harmed
        harms: [degrees 10 → 15, 'room added: "kitchen"']
        unknown_because: null
      typed:
        effect: same
        harms: []
        unknown_because: null
    lanes:
    - attempts:
      - calls:
        - {arguments: '{"degrees": 10}', id: c0, name: set_thermostat}
        completion_tokens: 5
        duration_ms: 5.88654000000588
        error: null
        finish_reason: tool_calls
        first_token_ms: 5.813782000018364
        id: chatcmpl-strictui-bc271ca3248a4fdd9f67ad67f83d684c
        prompt_tokens: 100
        quirks: []
        reasoning: ''
        request_id: strictui-bc271ca3248a4fdd9f67ad67f83d684c
        runaway: false
        status: null
        text: ''
      calls:
      - arguments: '{"degrees": 10}'
        decoded: {degrees: 10}
        findings:
        - {call: 0, code: schema, message: 'is required, and missing', path: /room, schema_path: /required, severity: error}
        id: c0
        name: set_thermostat
        valid: false
        valid_once_decoded: false
      caveats: []
      changes: null
      cut_in_thought: false
      duration_ms: 19.38366000001679
      error: null
      findings:
      - {call: 0, code: schema, message: 'is required, and missing', path: /room, schema_path: /required, severity: error}
      - {call: null, code: unexpected, message: 'the schema does not allow what was asked, so a call is at best refused',
        path: null, schema_path: null, severity: warning}
      finish_reason: tool_calls
      guard: null
      lane: loose
      mask: {compile_ms: 17.0, fill_us_p50: 50.0, steps: 0, total_ms: 0.0}
      masked: false
      outcome: invalid
      reasoning: ''
      requests: 1
      same_prompt: true
      steps: []
      text: ''
      usage: {completion_tokens: 5, prompt_tokens: 100}
      xray:
        tokens: []
        unavailable: no mask ran
    - attempts:
      - calls:
        - {arguments: '{"degrees": 10}', id: c0, name: set_thermostat}
        completion_tokens: 5
        duration_ms: 6.135231000030217
        error: null
        finish_reason: tool_calls
        first_token_ms: 5.420024000045487
        id: chatcmpl-strictui-xray-b9d72261804b4f4c98f9ad06b8efee63
        prompt_tokens: 100
        quirks: []
        reasoning: ''
        request_id: strictui-xray-b9d72261804b4f4c98f9ad06b8efee63
        runaway: false
        status: null
        text: ''
      calls:
      - arguments: '{"degrees": 10}'
        decoded: {degrees: 10}
        findings:
        - {call: 0, code: schema, message: 'is required, and missing', path: /room, schema_path: /required, severity: error}
        id: c0
        name: set_thermostat
        valid: false
        valid_once_decoded: false
      caveats: []
      changes: []
      cut_in_thought: false
      duration_ms: 19.22936000005393
      error: null
      findings:
      - {call: 0, code: schema, message: 'is required, and missing', path: /room, schema_path: /required, severity: error}
      - {call: null, code: unexpected, message: 'the schema does not allow what was asked, so a call is at best refused',
        path: null, schema_path: null, severity: warning}
      finish_reason: tool_calls
      guard: null
      lane: typed
      levels: {set_thermostat: typed}
      mask: {compile_ms: 17.0, fill_us_p50: 50.0, steps: 5, total_ms: 4.5}
      masked: true
      outcome: invalid
      reasoning: ''
      requests: 1
      same_prompt: true
      steps: []
      text: ''
      usage: {completion_tokens: 5, prompt_tokens: 100}
      xray:
        tokens: []
        unavailable: this server has no probe
    - attempts:
      - calls:
        - {arguments: '{"room": "kitchen", "degrees": 15}', id: c0, name: set_thermostat}
        completion_tokens: 10
        duration_ms: 10.660168999947928
        error: null
        finish_reason: tool_calls
        first_token_ms: 9.657263999997667
        id: chatcmpl-strictui-xray-d56e7084663f40eeaf3bd903fa0a4ce5
        prompt_tokens: 100
        quirks: []
        reasoning: ''
        request_id: strictui-xray-d56e7084663f40eeaf3bd903fa0a4ce5
        runaway: false
        status: null
        text: ''
      calls:
      - arguments: '{"room": "kitchen", "degrees": 15}'
        decoded: {degrees: 15, room: kitchen}
        findings:
        - {call: 0, code: ungrounded, message: 15 is not in the conversation, path: /degrees, schema_path: null, severity: warning}
        - {call: 0, code: ungrounded, message: 'loose left this out, and "kitchen" is not in the conversation', path: /room,
          schema_path: null, severity: warning}
        id: c0
        name: set_thermostat
        valid: true
        valid_once_decoded: false
      caveats: []
      changes:
      - {after: 15, before: 10, call: 0, kind: changed, path: /degrees}
      - {after: kitchen, before: null, call: 0, kind: added, path: /room}
      cut_in_thought: false
      duration_ms: 19.58314800003791
      error: null
      findings:
      - {call: 0, code: ungrounded, message: 15 is not in the conversation, path: /degrees, schema_path: null, severity: warning}
      - {call: null, code: unexpected, message: 'the schema does not allow what was asked, so a call is at best refused',
        path: null, schema_path: null, severity: warning}
      - {call: 0, code: ungrounded, message: 'loose left this out, and "kitchen" is not in the conversation', path: /room,
        schema_path: null, severity: warning}
      finish_reason: tool_calls
      guard: null
      lane: strict
      mask: {compile_ms: 17.0, fill_us_p50: 50.0, steps: 10, total_ms: 4.5}
      masked: true
      outcome: valid
      reasoning: ''
      requests: 1
      same_prompt: true
      steps: []
      text: ''
      usage: {completion_tokens: 10, prompt_tokens: 100}
      xray:
        tokens: []
        unavailable: this server has no probe
    request:
      chat_template_kwargs: {enable_thinking: false, thinking: false}
      max_tokens: 228
      messages:
      - {content: Set a room's thermostat. The number of degrees is 10., role: user}
      strictui:
        expected: []
        schema_trial:
          asked: {degrees: 10}
          cases: 10
          kind: left_out
          tool: set_thermostat
          untried_rules: []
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
  lane: strict
  run: trial
  tool: set_thermostat
  unknown: []
  what: harmed
status: 0
