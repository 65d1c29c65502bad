output:
- checks:
  - {message: <varies>, name: python, ok: <varies>, state: <varies>}
  - {message: <varies>, name: gpu, ok: <varies>, state: <varies>}
  - {message: <varies>, name: engine, ok: <varies>, state: <varies>}
  - {message: <varies>, name: compiler, ok: <varies>, state: <varies>}
  - {message: <varies>, name: data, ok: <varies>, state: <varies>}
  - {message: <varies>, name: launch, ok: <varies>, state: <varies>}
  setup: {command: <varies>, model: too-long, profile: mine, revision: null, strictui: <varies>, system: <varies>, vllm: null,
    xgrammar: null}
status: 3
