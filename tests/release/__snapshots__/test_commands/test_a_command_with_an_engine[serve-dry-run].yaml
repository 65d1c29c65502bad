output:
- argv: [<folder>/engine-python, -m, vllm.entrypoints.cli.main, serve, ibm-granite/granite-4.0-350m, --host, 127.0.0.1, --enable-auto-tool-choice,
    --tool-strict-level, parameter, --structured-outputs-config, '{"backend": "xgrammar"}', --allowed-origins, '[]', --tool-call-parser,
    hermes, --max-model-len, '2048', --port, '8000']
  env: {CUDA_DEVICE_ORDER: PCI_BUS_ID, VLLM_API_KEY: <hidden>, VLLM_LOGGING_LEVEL: INFO, VLLM_NO_USAGE_STATS: '1', VLLM_USE_FLASHINFER_SAMPLER: '0'}
  warnings: []
status: 0
