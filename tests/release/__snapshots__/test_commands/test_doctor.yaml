status: 0
output:
- checks:
  - {name: python, state: <varies>, message: <varies>, ok: <varies>}
  - {name: gpu, state: <varies>, message: <varies>, ok: <varies>}
  - {name: engine, state: <varies>, message: <varies>, ok: <varies>}
  - {name: compiler, state: <varies>, message: <varies>, ok: <varies>}
  - {name: data, state: <varies>, message: <varies>, ok: <varies>}
  - {name: profiles, state: <varies>, message: <varies>, ok: <varies>}
