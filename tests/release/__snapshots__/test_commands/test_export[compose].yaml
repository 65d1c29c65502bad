output:
- files: [README.md, compose.yaml, entrypoint.sh, plugin/strictui_health.py, plugin/strictui_prepare.py, plugin/strictui_probe-0.1.0.dist-info/METADATA,
    plugin/strictui_probe-0.1.0.dist-info/entry_points.txt, plugin/strictui_probe/__init__.py, plugin/strictui_probe/probe/__init__.py,
    plugin/strictui_probe/probe/apply_hook.py, plugin/strictui_probe/probe/asking.py, plugin/strictui_probe/probe/channel.py,
    plugin/strictui_probe/probe/counting/__init__.py, plugin/strictui_probe/probe/counting/book.py, plugin/strictui_probe/probe/counting/copying.py,
    plugin/strictui_probe/probe/counting/counter.py, plugin/strictui_probe/probe/counting/metrics.py, plugin/strictui_probe/probe/counting/rules.py,
    plugin/strictui_probe/probe/cuda_events.py, plugin/strictui_probe/probe/deployment.py, plugin/strictui_probe/probe/figures.py,
    plugin/strictui_probe/probe/fitting.py, plugin/strictui_probe/probe/guard/__init__.py, plugin/strictui_probe/probe/guard/chat.py,
    plugin/strictui_probe/probe/guard/checking.py, plugin/strictui_probe/probe/guard/exchange.py, plugin/strictui_probe/probe/guard/faults.py,
    plugin/strictui_probe/probe/guard/formats.py, plugin/strictui_probe/probe/guard/messages.py, plugin/strictui_probe/probe/guard/records.py,
    plugin/strictui_probe/probe/guard/respelling.py, plugin/strictui_probe/probe/guard/responses.py, plugin/strictui_probe/probe/guard/ruling.py,
    plugin/strictui_probe/probe/guard/stating.py, plugin/strictui_probe/probe/guard/validating.py, plugin/strictui_probe/probe/guard/wire.py,
    plugin/strictui_probe/probe/held_note.py, plugin/strictui_probe/probe/ledger.py, plugin/strictui_probe/probe/level_hook.py,
    plugin/strictui_probe/probe/lock.py, plugin/strictui_probe/probe/machine.py, plugin/strictui_probe/probe/middleware.py,
    plugin/strictui_probe/probe/patching.py, plugin/strictui_probe/probe/plugin.py, plugin/strictui_probe/probe/policy.py,
    plugin/strictui_probe/probe/policy_reader.py, plugin/strictui_probe/probe/protocol.py, plugin/strictui_probe/probe/quantiles.py,
    plugin/strictui_probe/probe/relaxing.py, plugin/strictui_probe/probe/routes.py, plugin/strictui_probe/probe/scheduler_hooks.py,
    plugin/strictui_probe/probe/tool_levels.py, plugin/strictui_probe/probe/typed_tag.py, plugin/strictui_probe/probe/xray.py,
    plugin/strictui_probe/util/__init__.py, plugin/strictui_probe/util/exact_json.py, plugin/strictui_probe/util/jsondata.py,
    plugin/strictui_probe/util/numbers.py, plugin/strictui_probe/util/patterns.py, plugin/strictui_probe/util/schema.py, plugin/strictui_probe/util/text.py,
    plugin/strictui_probe/util/validation.py, policy.yaml]
  folder: deploy
  format: compose
  launcher: compose.yaml
  locked: true
  notes: []
  policy:
    default: typed
    tools: {browser_*: envelope, lookup_order: strict}
    version: 1
  required:
  - {kind: key, setting: --api-key, suffix: '', variable: VLLM_API_KEY}
  revision: null
  runs: []
  url: http://<address>
  warnings: []
status: 0
