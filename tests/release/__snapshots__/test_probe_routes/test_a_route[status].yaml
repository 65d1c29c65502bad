version: 1
unavailable: {}
flags: {tool-call-parser: hermes, max-model-len: 4096}
xgrammar: 0.2.9
revision: null
levels: ['off', function, typed, parameter]
locked: []
policy: null
