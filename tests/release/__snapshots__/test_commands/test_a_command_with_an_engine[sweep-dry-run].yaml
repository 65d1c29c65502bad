status: 0
output:
- launches:
  - rows: ['mine,tool-call-parser=hermes']
    argv: [<folder>/engine-python, -m, vllm.entrypoints.cli.main, serve, ibm-granite/granite-4.0-350m, --host, 127.0.0.1,
      --enable-auto-tool-choice, --tool-strict-level, parameter, --structured-outputs-config, '{"backend": "xgrammar"}', --allowed-origins,
      '[]', --tool-call-parser, hermes, --max-model-len, '8192', --port, '8000']
    env: {VLLM_NO_USAGE_STATS: '1', CUDA_DEVICE_ORDER: PCI_BUS_ID, VLLM_USE_FLASHINFER_SAMPLER: '0', VLLM_LOGGING_LEVEL: INFO}
    warnings: []
  - rows: ['mine,tool-call-parser=nonesuch']
    argv: [<folder>/engine-python, -m, vllm.entrypoints.cli.main, serve, ibm-granite/granite-4.0-350m, --host, 127.0.0.1,
      --enable-auto-tool-choice, --tool-strict-level, parameter, --structured-outputs-config, '{"backend": "xgrammar"}', --allowed-origins,
      '[]', --tool-call-parser, nonesuch, --max-model-len, '8192', --port, '8000']
    env: {VLLM_NO_USAGE_STATS: '1', CUDA_DEVICE_ORDER: PCI_BUS_ID, VLLM_USE_FLASHINFER_SAMPLER: '0', VLLM_LOGGING_LEVEL: INFO}
    warnings: ['--tool-call-parser cannot be nonesuch. The choices are granite4, hermes, mistral.']
