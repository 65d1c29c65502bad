output:
- checks:
  - {message: <varies>, name: python, ok: <varies>, state: <varies>}
  - {message: <varies>, name: gpu, ok: <varies>, state: <varies>}
  - {message: <varies>, name: engine, ok: <varies>, state: <varies>}
  - {message: <varies>, name: compiler, ok: <varies>, state: <varies>}
  - {message: <varies>, name: data, ok: <varies>, state: <varies>}
  - {message: <varies>, name: profiles, ok: <varies>, state: <varies>}
status: 0
