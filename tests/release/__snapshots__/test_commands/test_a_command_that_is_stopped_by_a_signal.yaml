status: 143
output: []
