output: []
status: 143
