['case,lane,prompt,outcome,right,calls,text,findings,changes,error,requests,prompt_tokens,completion_tokens,duration_ms,mask_ms',
  '1,loose,Make the garage 35 degrees.,invalid,False,"set_thermostat {""room"": ""garage"", ""degrees"": 35}",,"schema room:
    ""garage"" is not one of kitchen, office, bedroom', 'schema degrees: 35 is above the maximum, 28', 'unexpected : expected
    0 calls, and got 1",,,1,232,29,11379,0.0', '1,strict,Make the garage 35 degrees.,valid,False,"set_thermostat {""room"":
    ""office"", ""degrees"": 20}",,"forced room: the model wanted ""gar…"" (99.9%)', 'forced degrees: the model wanted ""35…""
    (100.0%)', 'ungrounded room: ""office"" is not in the conversation; the model picked it from the allowed values', 'ungrounded
    degrees: 20 is not in the conversation', 'unexpected : expected 0 calls, and got 1","room ""garage"" → ""office""', 'degrees
    35 → 20",,1,232,28,7450,28.671049999047682', '2,loose,Set the office to 21 degrees.,valid,True,"set_thermostat {""room"":
    ""office"", ""degrees"": 21}",,,,,1,233,28,7424,0.0', '2,strict,Set the office to 21 degrees.,valid,True,"set_thermostat
    {""room"": ""office"", ""degrees"": 21}",,,,,1,233,28,11388,23.867056010658416', '3,loose,"Last 20 lines of pod api-7f9c,
    container envoy, namespace staging.",invalid,True,"get_pod_logs ""{\n  \""pod\"": \""api-7f9c\"",\n  \""namespace\"":
    \""staging\"",\n  \""container\"": \""envoy\"",\n  \""tail_lines\"": 20,\n  \""previous\"": false\n}""",,double_encoded
    : JSON sent inside a string; it would be valid once decoded,,,1,271,66,20499,0.0', '3,strict,"Last 20 lines of pod api-7f9c,
    container envoy, namespace staging.",valid,True,"get_pod_logs {""pod"": ""api-7f9c"", ""container"": ""envoy"", ""tail_lines"":
    20, ""previous"": false}",,"dropped_key namespace: the model wanted this key next (100.0%), but key order is fixed, and
    the call lacks it","namespace dropped (was ""staging"")",,1,271,45,7938,34.80327600209421']
