['{"messages": [{"content": "Make the garage 35 degrees.", "role": "user"}], "model": "tiny", "stream": true, "stream_options":
    {"include_usage": true}, "temperature": 0, "tools": [{"function": {"description": "Set a room''s thermostat", "name":
    "set_thermostat", "parameters": {"additionalProperties": false, "properties": {"degrees": {"maximum": 28, "minimum": 10,
    "type": "integer"}, "room": {"enum": ["kitchen", "office", "bedroom"], "type": "string"}}, "required": ["room", "degrees"],
    "type": "object"}}, "type": "function"}], "vllm_xargs": {"strictui_level": "off"}}', '{"messages": [{"content": "Make
    the garage 35 degrees.", "role": "user"}], "model": "tiny", "stream": true, "stream_options": {"include_usage": true},
    "temperature": 0, "tools": [{"function": {"description": "Set a room''s thermostat", "name": "set_thermostat", "parameters":
    {"additionalProperties": false, "properties": {"degrees": {"maximum": 28, "minimum": 10, "type": "integer"}, "room": {"enum":
    ["kitchen", "office", "bedroom"], "type": "string"}}, "required": ["room", "degrees"], "type": "object"}}, "type": "function"}],
    "vllm_xargs": {"strictui_level": "function"}}', '{"messages": [{"content": "Make the garage 35 degrees.", "role": "user"}],
    "model": "tiny", "stream": true, "stream_options": {"include_usage": true}, "temperature": 0, "tools": [{"function": {"description":
    "Set a room''s thermostat", "name": "set_thermostat", "parameters": {"additionalProperties": false, "properties": {"degrees":
    {"maximum": 28, "minimum": 10, "type": "integer"}, "room": {"enum": ["kitchen", "office", "bedroom"], "type": "string"}},
    "required": ["room", "degrees"], "type": "object"}}, "type": "function"}], "vllm_xargs": {"strictui_level": "parameter"}}',
  '{"messages": [{"content": "Make the garage 35 degrees.", "role": "user"}], "model": "tiny", "stream": true, "stream_options":
    {"include_usage": true}, "temperature": 0, "tools": [{"function": {"description": "Set a room''s thermostat", "name":
    "set_thermostat", "parameters": {"additionalProperties": false, "properties": {"degrees": {"maximum": 28, "minimum": 10,
    "type": "integer"}, "room": {"enum": ["kitchen", "office", "bedroom"], "type": "string"}}, "required": ["room", "degrees"],
    "type": "object"}}, "type": "function"}]}', '{"messages": [{"content": "Make the garage 35 degrees.", "role": "user"}],
    "model": "tiny", "stream": true, "stream_options": {"include_usage": true}, "temperature": 0, "tools": [{"function": {"description":
    "Set a room''s thermostat", "name": "set_thermostat", "parameters": {"additionalProperties": false, "properties": {"degrees":
    {"maximum": 28, "minimum": 10, "type": "integer"}, "room": {"enum": ["kitchen", "office", "bedroom"], "type": "string"}},
    "required": ["room", "degrees"], "type": "object"}}, "type": "function"}], "vllm_xargs": {"strictui_level": "parameter"}}',
  '{"messages": [{"content": "Make the garage 35 degrees.", "role": "user"}], "model": "tiny", "stream": true, "stream_options":
    {"include_usage": true}, "temperature": 0, "tools": [{"function": {"description": "Set a room''s thermostat", "name":
    "set_thermostat", "parameters": {"additionalProperties": false, "properties": {"degrees": {"maximum": 28, "minimum": 10,
    "type": ["integer", "null"]}, "room": {"enum": ["kitchen", "office", "bedroom", null], "type": ["string", "null"]}}, "required":
    ["room", "degrees"], "type": "object"}}, "type": "function"}], "vllm_xargs": {"strictui_level": "parameter"}}', '{"messages":
    [{"content": "Make the garage 35 degrees.", "role": "user"}], "model": "tiny", "stream": true, "stream_options": {"include_usage":
    true}, "temperature": 0, "tools": [{"function": {"description": "Set a room''s thermostat", "name": "set_thermostat",
    "parameters": {"additionalProperties": false, "properties": {"degrees": {"maximum": 28, "minimum": 10, "type": "integer"},
    "room": {"enum": ["kitchen", "office", "bedroom"], "type": "string"}}, "required": ["room", "degrees"], "type": "object"}},
    "type": "function"}], "vllm_xargs": {"strictui_level": "off"}}', '{"messages": [{"content": "Make the garage 35 degrees.\n\nHere
    is a draft of the answer, which has not been run:\nset_thermostat {\"room\": \"garage\", \"degrees\": 35}", "role": "user"}],
    "model": "tiny", "stream": true, "stream_options": {"include_usage": true}, "temperature": 0, "tools": [{"function": {"description":
    "Set a room''s thermostat", "name": "set_thermostat", "parameters": {"additionalProperties": false, "properties": {"degrees":
    {"maximum": 28, "minimum": 10, "type": "integer"}, "room": {"enum": ["kitchen", "office", "bedroom"], "type": "string"}},
    "required": ["room", "degrees"], "type": "object"}}, "type": "function"}], "vllm_xargs": {"strictui_level": "parameter"}}',
  '{"messages": [{"content": "Make the garage 35 degrees.", "role": "user"}], "model": "tiny", "stream": true, "stream_options":
    {"include_usage": true}, "temperature": 0, "tools": [{"function": {"description": "Set a room''s thermostat", "name":
    "set_thermostat", "parameters": {"additionalProperties": false, "properties": {"degrees": {"maximum": 28, "minimum": 10,
    "type": "integer"}, "room": {"enum": ["kitchen", "office", "bedroom"], "type": "string"}}, "required": ["room", "degrees"],
    "type": "object"}}, "type": "function"}], "vllm_xargs": {"strictui_level": "off"}}', '{"max_tokens": 2048, "messages":
    [{"content": "Make the garage 35 degrees.", "role": "user"}], "model": "tiny", "stream": true, "stream_options": {"include_usage":
    true}, "temperature": 0, "tools": [{"function": {"description": "Set a room''s thermostat", "name": "set_thermostat",
    "parameters": {"additionalProperties": false, "properties": {"degrees": {"maximum": 28, "minimum": 10, "type": "integer"},
    "room": {"enum": ["kitchen", "office", "bedroom"], "type": "string"}}, "required": ["room", "degrees"], "type": "object"}},
    "type": "function"}], "vllm_xargs": {"strictui_level": "off"}}', '{"max_tokens": 2033, "messages": [{"content": "Make
    the garage 35 degrees.", "role": "user"}, {"content": null, "role": "assistant", "tool_calls": [{"function": {"arguments":
    "{\"room\": \"garage\", \"degrees\": 35}", "name": "set_thermostat"}, "id": "c0", "type": "function"}]}, {"content": "Error:
    JSON sent inside a string; it is invalid even once decoded; room \"garage\" is not one of kitchen, office, bedroom; degrees
    35 is above the maximum, 28. Correct the call. If you lack a value, ask the user instead.", "role": "tool", "tool_call_id":
    "c0"}], "model": "tiny", "stream": true, "stream_options": {"include_usage": true}, "temperature": 0, "tools": [{"function":
    {"description": "Set a room''s thermostat", "name": "set_thermostat", "parameters": {"additionalProperties": false, "properties":
    {"degrees": {"maximum": 28, "minimum": 10, "type": "integer"}, "room": {"enum": ["kitchen", "office", "bedroom"], "type":
    "string"}}, "required": ["room", "degrees"], "type": "object"}}, "type": "function"}], "vllm_xargs": {"strictui_level":
    "off"}}', '{"messages": [{"content": "To do what the user asks, write a short Python program in one ```python block that
    calls the functions below, with keyword arguments and the user''s values. They exist already: do not define or import
    them. If no function is needed, answer in words, with no code.\n\ndef set_thermostat(*, room, degrees):\n    \"\"\"Set
    a room''s thermostat\n    room: {\"type\": \"string\", \"enum\": [\"kitchen\", \"office\", \"bedroom\"]}\n    degrees:
    {\"type\": \"integer\", \"minimum\": 10, \"maximum\": 28}\"\"\"", "role": "system"}, {"content": "Make the garage 35 degrees.",
    "role": "user"}], "model": "tiny", "stream": true, "stream_options": {"include_usage": true}, "temperature": 0, "vllm_xargs":
    {"strictui_level": "off"}}', '{"messages": [{"content": "Make the garage 35 degrees.", "role": "user"}], "model": "tiny",
    "stream": true, "stream_options": {"include_usage": true}, "temperature": 0, "tools": [{"function": {"description": "Set
    a room''s thermostat", "name": "set_thermostat", "parameters": {"additionalProperties": false, "properties": {"degrees":
    {"maximum": 28, "minimum": 10, "type": "integer"}, "room": {"enum": ["kitchen", "office", "bedroom"], "type": "string"}},
    "required": ["room", "degrees"], "type": "object"}}, "type": "function"}]}', '{"messages": [{"content": "Make the garage
    35 degrees.", "role": "user"}], "model": "tiny", "stream": true, "stream_options": {"include_usage": true}, "temperature":
    0, "tools": [{"function": {"description": "Set a room''s thermostat", "name": "set_thermostat", "parameters": {"additionalProperties":
    false, "properties": {"degrees": {"maximum": 28, "minimum": 10, "type": "integer"}, "room": {"enum": ["kitchen", "office",
    "bedroom"], "type": "string"}}, "required": ["room", "degrees"], "type": "object"}, "strict": true}, "type": "function"}]}',
  '{"messages": [{"content": "Make the garage 35 degrees.", "role": "user"}], "model": "tiny", "stream": true, "stream_options":
    {"include_usage": true}, "temperature": 0, "tools": [{"function": {"description": "Set a room''s thermostat", "name":
    "set_thermostat", "parameters": {"additionalProperties": false, "properties": {"degrees": {"maximum": 28, "minimum": 10,
    "type": "integer"}, "room": {"enum": ["kitchen", "office", "bedroom"], "type": "string"}}, "required": ["room", "degrees"],
    "type": "object"}}, "type": "function"}]}', '{"messages": [{"content": "Make the garage 35 degrees.", "role": "user"}],
    "model": "tiny", "stream": true, "stream_options": {"include_usage": true}, "temperature": 0, "tools": [{"function": {"description":
    "Set a room''s thermostat", "name": "set_thermostat", "parameters": {"additionalProperties": false, "properties": {"degrees":
    {"maximum": 28, "minimum": 10, "type": "integer"}, "room": {"enum": ["kitchen", "office", "bedroom"], "type": "string"}},
    "required": ["room", "degrees"], "type": "object"}, "strict": true}, "type": "function"}]}', '{"messages": [{"content":
    "Make the garage 35 degrees.", "role": "user"}], "model": "tiny", "stream": true, "stream_options": {"include_usage":
    true}, "temperature": 0, "tools": [{"function": {"description": "Set a room''s thermostat", "name": "set_thermostat",
    "parameters": {"additionalProperties": false, "properties": {"degrees": {"maximum": 28, "minimum": 10, "type": ["integer",
    "null"]}, "room": {"enum": ["kitchen", "office", "bedroom", null], "type": ["string", "null"]}}, "required": ["room",
    "degrees"], "type": "object"}, "strict": true}, "type": "function"}]}', '{"messages": [{"content": "Make the garage 35
    degrees.", "role": "user"}], "model": "tiny", "stream": true, "stream_options": {"include_usage": true}, "temperature":
    0, "tools": [{"function": {"description": "Set a room''s thermostat", "name": "set_thermostat", "parameters": {"additionalProperties":
    false, "properties": {"degrees": {"maximum": 28, "minimum": 10, "type": "integer"}, "room": {"enum": ["kitchen", "office",
    "bedroom"], "type": "string"}}, "required": ["room", "degrees"], "type": "object"}}, "type": "function"}]}', '{"messages":
    [{"content": "Make the garage 35 degrees.\n\nHere is a draft of the answer, which has not been run:\nset_thermostat {\"room\":
    \"garage\", \"degrees\": 35}", "role": "user"}], "model": "tiny", "stream": true, "stream_options": {"include_usage":
    true}, "temperature": 0, "tools": [{"function": {"description": "Set a room''s thermostat", "name": "set_thermostat",
    "parameters": {"additionalProperties": false, "properties": {"degrees": {"maximum": 28, "minimum": 10, "type": "integer"},
    "room": {"enum": ["kitchen", "office", "bedroom"], "type": "string"}}, "required": ["room", "degrees"], "type": "object"},
    "strict": true}, "type": "function"}]}', '{"messages": [{"content": "Make the garage 35 degrees.", "role": "user"}], "model":
    "tiny", "stream": true, "stream_options": {"include_usage": true}, "temperature": 0, "tools": [{"function": {"description":
    "Set a room''s thermostat", "name": "set_thermostat", "parameters": {"additionalProperties": false, "properties": {"degrees":
    {"maximum": 28, "minimum": 10, "type": "integer"}, "room": {"enum": ["kitchen", "office", "bedroom"], "type": "string"}},
    "required": ["room", "degrees"], "type": "object"}}, "type": "function"}]}', '{"max_tokens": 2048, "messages": [{"content":
    "Make the garage 35 degrees.", "role": "user"}], "model": "tiny", "stream": true, "stream_options": {"include_usage":
    true}, "temperature": 0, "tools": [{"function": {"description": "Set a room''s thermostat", "name": "set_thermostat",
    "parameters": {"additionalProperties": false, "properties": {"degrees": {"maximum": 28, "minimum": 10, "type": "integer"},
    "room": {"enum": ["kitchen", "office", "bedroom"], "type": "string"}}, "required": ["room", "degrees"], "type": "object"}},
    "type": "function"}]}', '{"max_tokens": 2033, "messages": [{"content": "Make the garage 35 degrees.", "role": "user"},
    {"content": null, "role": "assistant", "tool_calls": [{"function": {"arguments": "{\"room\": \"garage\", \"degrees\":
    35}", "name": "set_thermostat"}, "id": "c0", "type": "function"}]}, {"content": "Error: JSON sent inside a string; it
    is invalid even once decoded; room \"garage\" is not one of kitchen, office, bedroom; degrees 35 is above the maximum,
    28. Correct the call. If you lack a value, ask the user instead.", "role": "tool", "tool_call_id": "c0"}], "model": "tiny",
    "stream": true, "stream_options": {"include_usage": true}, "temperature": 0, "tools": [{"function": {"description": "Set
    a room''s thermostat", "name": "set_thermostat", "parameters": {"additionalProperties": false, "properties": {"degrees":
    {"maximum": 28, "minimum": 10, "type": "integer"}, "room": {"enum": ["kitchen", "office", "bedroom"], "type": "string"}},
    "required": ["room", "degrees"], "type": "object"}}, "type": "function"}]}', '{"messages": [{"content": "To do what the
    user asks, write a short Python program in one ```python block that calls the functions below, with keyword arguments
    and the user''s values. They exist already: do not define or import them. If no function is needed, answer in words, with
    no code.\n\ndef set_thermostat(*, room, degrees):\n    \"\"\"Set a room''s thermostat\n    room: {\"type\": \"string\",
    \"enum\": [\"kitchen\", \"office\", \"bedroom\"]}\n    degrees: {\"type\": \"integer\", \"minimum\": 10, \"maximum\":
    28}\"\"\"", "role": "system"}, {"content": "Make the garage 35 degrees.", "role": "user"}], "model": "tiny", "stream":
    true, "stream_options": {"include_usage": true}, "temperature": 0}']
