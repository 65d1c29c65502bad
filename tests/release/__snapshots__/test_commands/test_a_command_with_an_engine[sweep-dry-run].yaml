output:
- launches:
  - argv: [<folder>/engine-python, -m, vllm.entrypoints.cli.main, serve, ibm-granite/granite-4.0-350m, --host, 127.0.0.1,
      --enable-auto-tool-choice, --tool-strict-level, parameter, --structured-outputs-config, '{"backend": "xgrammar"}', --allowed-origins,
      '[]', --tool-call-parser, hermes, --max-model-len, '8192', --port, '8000']
    env: {CUDA_DEVICE_ORDER: PCI_BUS_ID, VLLM_LOGGING_LEVEL: INFO, VLLM_NO_USAGE_STATS: '1', VLLM_USE_FLASHINFER_SAMPLER: '0'}
    rows: ['mine,tool-call-parser=hermes']
    warnings: []
  - argv: [<folder>/engine-python, -m, vllm.entrypoints.cli.main, serve, ibm-granite/granite-4.0-350m, --host, 127.0.0.1,
      --enable-auto-tool-choice, --tool-strict-level, parameter, --structured-outputs-config, '{"backend": "xgrammar"}', --allowed-origins,
      '[]', --tool-call-parser, nonesuch, --max-model-len, '8192', --port, '8000']
    env: {CUDA_DEVICE_ORDER: PCI_BUS_ID, VLLM_LOGGING_LEVEL: INFO, VLLM_NO_USAGE_STATS: '1', VLLM_USE_FLASHINFER_SAMPLER: '0'}
    rows: ['mine,tool-call-parser=nonesuch']
    warnings: ['--tool-call-parser cannot be nonesuch. The choices are granite4, hermes, mistral.']
status: 0
