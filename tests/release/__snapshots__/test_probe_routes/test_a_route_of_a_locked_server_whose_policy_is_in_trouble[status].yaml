flags: {enable-auto-tool-choice: true, max-model-len: 4096, tool-call-parser: hermes}
levels: ['off', function, typed, parameter, guarded]
locked: ['off', function, typed]
policy:
  default: typed
  fallbacks: {note: a $ref leads nowhere}
  problem: 'policy.yaml, line 2: tight is not a level. Give guarded, envelope, typed or strict.'
  tools: {browser_*: envelope, lookup_order: strict}
  version: 1
policy_file: policy.yaml
revision: null
unavailable: {}
version: 1
xgrammar: 0.2.9
