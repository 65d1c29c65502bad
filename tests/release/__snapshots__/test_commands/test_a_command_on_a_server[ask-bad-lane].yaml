status: 2
output: []
