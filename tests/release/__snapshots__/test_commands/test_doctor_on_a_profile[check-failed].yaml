output:
- checks:
  - {message: <varies>, name: python, ok: <varies>, state: <varies>}
  - {message: <varies>, name: gpu, ok: <varies>, state: <varies>}
  - {message: <varies>, name: engine, ok: <varies>, state: <varies>}
  - {message: <varies>, name: compiler, ok: <varies>, state: <varies>}
  - {message: <varies>, name: data, ok: <varies>, state: <varies>}
  - {message: <varies>, name: launch, ok: <varies>, state: <varies>}
  - {message: <varies>, name: probe, ok: <varies>, state: <varies>}
  - {message: <varies>, name: proof, ok: <varies>, state: <varies>}
  - {message: <varies>, name: level, ok: <varies>, state: <varies>}
  - {message: <varies>, name: call, ok: <varies>, state: <varies>}
  - {message: <varies>, name: compile, ok: <varies>, state: <varies>}
  - {message: <varies>, name: fill, ok: <varies>, state: <varies>}
  - {message: <varies>, name: accept, ok: <varies>, state: <varies>}
  - {message: <varies>, name: apply, ok: <varies>, state: <varies>}
  - {message: <varies>, name: xray, ok: <varies>, state: <varies>}
  - {message: <varies>, name: forcing, ok: <varies>, state: <varies>}
  - {message: <varies>, name: meter, ok: <varies>, state: <varies>}
  - {message: <varies>, name: metrics, ok: <varies>, state: <varies>}
  - {message: <varies>, name: readings, ok: <varies>, state: <varies>}
  - {message: <varies>, name: typed, ok: <varies>, state: <varies>}
  - {message: <varies>, name: guarded, ok: <varies>, state: <varies>}
  setup: {command: <varies>, model: ibm-granite/granite-4.0-350m, profile: mine, revision: abc, strictui: <varies>, system: <varies>,
    vllm: 0.35.0, xgrammar: 0.2.9}
status: 1
