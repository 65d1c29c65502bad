output:
- cases: 16
  tools:
    big: {control: 3, fraction: 1, left_out: 1}
    note: {chinese: 1, control: 3, fraction: 1, left_out: 2, newlines: 1, quotes: 1, reversed: 1, too_long: 1}
  untried: {resize: 'its schema is not valid at /properties/size/type: "int" is not a JSON Schema type. Write "integer"'}
status: 0
