output: []
status: 2
