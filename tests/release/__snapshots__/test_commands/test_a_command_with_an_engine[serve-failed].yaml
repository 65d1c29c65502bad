status: 3
output: []
