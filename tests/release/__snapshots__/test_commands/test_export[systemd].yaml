output:
- files: [README.md, plugin/strictui_prepare.py, plugin/strictui_probe-0.1.0.dist-info/METADATA, plugin/strictui_probe-0.1.0.dist-info/entry_points.txt,
    plugin/strictui_probe/__init__.py, plugin/strictui_probe/apply_hook.py, plugin/strictui_probe/channel.py, plugin/strictui_probe/cuda_events.py,
    plugin/strictui_probe/deployment.py, plugin/strictui_probe/figures.py, plugin/strictui_probe/held_note.py, plugin/strictui_probe/ledger.py,
    plugin/strictui_probe/level_hook.py, plugin/strictui_probe/lock.py, plugin/strictui_probe/machine.py, plugin/strictui_probe/patching.py,
    plugin/strictui_probe/plugin.py, plugin/strictui_probe/policy.py, plugin/strictui_probe/policy_reader.py, plugin/strictui_probe/protocol.py,
    plugin/strictui_probe/quantiles.py, plugin/strictui_probe/relaxing.py, plugin/strictui_probe/routes.py, plugin/strictui_probe/scheduler_hooks.py,
    plugin/strictui_probe/tool_levels.py, plugin/strictui_probe/typed_tag.py, plugin/strictui_probe/xray.py, policy.yaml,
    serve.sh, vllm-mine.service]
  folder: deploy
  format: systemd
  launcher: vllm-mine.service
  locked: true
  notes: []
  policy:
    default: typed
    tools: {browser_*: envelope, lookup_order: strict}
    version: 1
  required:
  - {kind: key, setting: --api-key, suffix: '', variable: VLLM_API_KEY}
  url: http://<address>
  warnings: []
status: 0
