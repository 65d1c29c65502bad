output:
- basis: known rules (no engine was asked)
  changes: []
  findings:
  - basis: known rules (no engine was asked)
    call: null
    code: unenforced
    example:
      seats: [1, 1]
      text: a
    example_text: null
    fix: null
    fix_needs_agent_change: false
    message: '`uniqueItems` is not enforced (seats: [1, 1] repeats an item)'
    path: /properties/seats/uniqueItems
    severity: warning
    tool: note
    typed_cures: null
  - basis: known rules (no engine was asked)
    call: null
    code: overblocked
    example:
      seats: [1]
      text: a"b
    example_text: null
    fix: move maxLength of text out of the grammar
    fix_needs_agent_change: false
    message: under a length limit the grammar allows no escape, so a quote or a line break cuts the value short
    path: /properties/text/maxLength
    severity: warning
    tool: note
    typed_cures: null
  - basis: known rules (no engine was asked)
    call: null
    code: overblocked
    example:
      seats: [1]
      tag: null
      text: a
    example_text: null
    fix: 'write "type": ["string", "null"] in place of "nullable"'
    fix_needs_agent_change: true
    message: '"nullable": true is OpenAPI, not JSON Schema, so the grammar never allows null'
    path: /properties/tag/nullable
    severity: warning
    tool: note
    typed_cures: null
  - basis: known rules (no engine was asked)
    call: null
    code: overblocked
    example:
      seats: [1]
      tag: a
      text: a
    example_text: null
    fix: require every key of the arguments
    fix_needs_agent_change: true
    message: 'key order is fixed, so an optional key that the model wants late is lost: tag'
    path: /properties
    severity: warning
    tool: note
    typed_cures: null
  - {basis: known rules, call: null, code: slow, example: null, example_text: null, fix: move maxLength of text out of the
      grammar, fix_needs_agent_change: false, message: 'maxLength 80 on text makes the grammar count characters, which takes
      seconds to compile and slows each token', path: /properties/text/maxLength, severity: warning, tool: note, typed_cures: null}
  - {basis: the schema, call: null, code: forces_invention, example: null, example_text: null, fix: make text nullable, fix_needs_agent_change: true,
    message: 'text is required, has no default and cannot be null: if the user gave none, one is invented', path: /properties/text,
    severity: note, tool: note, typed_cures: null}
  - {basis: the schema, call: null, code: forces_invention, example: null, example_text: null, fix: make seats nullable, fix_needs_agent_change: true,
    message: 'seats is required, has no default and cannot be null: if the user gave none, one is invented', path: /properties/seats,
    severity: note, tool: note, typed_cures: null}
  - {basis: the schema, call: null, code: invalid_schema, example: null, example_text: null, fix: 'write "type": "integer"',
    fix_needs_agent_change: false, message: '"int" is not a JSON Schema type. Write "integer".', path: /properties/size/type,
    severity: error, tool: resize, typed_cures: null}
  - {basis: known rules (no engine was asked), call: null, code: uncompilable, example: null, example_text: null, fix: move
      maximum of size out of the grammar, fix_needs_agent_change: false, message: 'maximum of size does not compile (an integer''s
      bound must fit in 64 bits), so every strict request that offers this tool fails', path: /properties/size/maximum, severity: error,
    tool: big, typed_cures: null}
  - {basis: the schema, call: null, code: forces_invention, example: null, example_text: null, fix: make size nullable; move
      maximum of size out of the grammar, fix_needs_agent_change: true, message: 'size is required, has no default and cannot
      be null: if the user gave none, one is invented', path: /properties/size, severity: note, tool: big, typed_cures: null}
  format: json
  parser: null
status: 1
