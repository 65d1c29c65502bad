"""The systemd unit of an export. It runs the shell script, so no text of the user's is in it for systemd to expand."""

from strictui.engine.export.launchers import BAD_SETUP_STATUS, SERVE_SCRIPT
from strictui.engine.export.plan import ExportPlan


def unit_name(plan: ExportPlan) -> str:
    return f"{plan.name}.service"


def unit_file(plan: ExportPlan) -> str:
    return f"""\
# Install this folder as /opt/{plan.name}. See README.md.
[Unit]
Description=vLLM with a tool policy ({plan.name})
Wants=network-online.target
After=network-online.target

[Service]
Type=exec
User=vllm
EnvironmentFile=-/etc/{plan.name}.env
StateDirectory={plan.name}
WorkingDirectory=%S/{plan.name}
RuntimeDirectory={plan.name}
RuntimeDirectoryMode=0700
Environment=HOME=%S/{plan.name} STRICTUI_RUN_DIR=%t/{plan.name}
ExecStart=/bin/sh /opt/{plan.name}/{SERVE_SCRIPT}
# The engine and its workers would outlive the API server, and keep the GPU's memory.
KillMode=control-group
TimeoutStopSec=60
# vLLM can exit with status 0 when its engine dies, which on-failure would miss.
Restart=always
RestartSec=10
# A missing key or a broken policy does not mend itself.
RestartPreventExitStatus={BAD_SETUP_STATUS}
LimitNOFILE=65536

[Install]
WantedBy=multi-user.target
"""
