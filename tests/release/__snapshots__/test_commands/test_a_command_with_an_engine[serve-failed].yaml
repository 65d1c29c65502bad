output: []
status: 3
