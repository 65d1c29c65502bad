flags: {enable-auto-tool-choice: true, max-model-len: 4096, tool-call-parser: hermes}
levels: ['off', function, typed, parameter, guarded]
locked: []
policy: null
policy_file: null
revision: null
unavailable: {}
version: 1
xgrammar: 0.2.9
