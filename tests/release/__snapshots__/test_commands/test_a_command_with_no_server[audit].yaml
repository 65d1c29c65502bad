status: 1
output:
- findings:
  - tool: note
    code: unenforced
    severity: warning
    path: /properties/seats/uniqueItems
    message: '`uniqueItems` is not enforced (seats: [1, 1] repeats an item)'
    example:
      text: a
      seats: [1, 1]
    basis: known rules (no engine was asked)
    call: null
    fix: null
    example_text: null
    typed_cures: null
    fix_needs_agent_change: false
  - tool: note
    code: overblocked
    severity: warning
    path: /properties/text/maxLength
    message: under a length limit the grammar allows no escape, so a quote or a line break cuts the value short
    example:
      text: a"b
      seats: [1]
    basis: known rules (no engine was asked)
    call: null
    fix: move maxLength of text out of the grammar
    example_text: null
    typed_cures: null
    fix_needs_agent_change: false
  - tool: note
    code: overblocked
    severity: warning
    path: /properties/tag/nullable
    message: '"nullable": true is OpenAPI, not JSON Schema, so the grammar never allows null'
    example:
      tag: null
      text: a
      seats: [1]
    basis: known rules (no engine was asked)
    call: null
    fix: 'write "type": ["string", "null"] in place of "nullable"'
    example_text: null
    typed_cures: null
    fix_needs_agent_change: true
  - tool: note
    code: overblocked
    severity: warning
    path: /properties
    message: 'key order is fixed, so an optional key that the model wants late is lost: tag'
    example:
      text: a
      seats: [1]
      tag: a
    basis: known rules (no engine was asked)
    call: null
    fix: require every key of the arguments
    example_text: null
    typed_cures: null
    fix_needs_agent_change: true
  - {tool: note, code: slow, severity: warning, path: /properties/text/maxLength, message: 'maxLength 80 on text makes the
      grammar count characters, which takes seconds to compile and slows each token', example: null, basis: known rules, call: null,
    fix: move maxLength of text out of the grammar, example_text: null, typed_cures: null, fix_needs_agent_change: false}
  - {tool: note, code: forces_invention, severity: note, path: /properties/text, message: 'text is required, has no default
      and cannot be null: if the user gave none, one is invented', example: null, basis: the schema, call: null, fix: make
      text nullable, example_text: null, typed_cures: null, fix_needs_agent_change: true}
  - {tool: note, code: forces_invention, severity: note, path: /properties/seats, message: 'seats is required, has no default
      and cannot be null: if the user gave none, one is invented', example: null, basis: the schema, call: null, fix: make
      seats nullable, example_text: null, typed_cures: null, fix_needs_agent_change: true}
  - {tool: resize, code: invalid_schema, severity: error, path: /properties/size/type, message: '"int" is not a JSON Schema
      type. Write "integer".', example: null, basis: the schema, call: null, fix: 'write "type": "integer"', example_text: null,
    typed_cures: null, fix_needs_agent_change: false}
  - {tool: big, code: uncompilable, severity: error, path: /properties/size/maximum, message: 'maximum of size does not compile
      (an integer''s bound must fit in 64 bits), so every strict request that offers this tool fails', example: null, basis: known
      rules (no engine was asked), call: null, fix: move maximum of size out of the grammar, example_text: null, typed_cures: null,
    fix_needs_agent_change: false}
  - {tool: big, code: forces_invention, severity: note, path: /properties/size, message: 'size is required, has no default
      and cannot be null: if the user gave none, one is invented', example: null, basis: the schema, call: null, fix: make
      size nullable; move maximum of size out of the grammar, example_text: null, typed_cures: null, fix_needs_agent_change: true}
  basis: known rules (no engine was asked)
  changes: []
  parser: null
  format: json
