"""`make bench`, or `make bench ONLY="app tap"`. Each figure is a ratio within this run, unless it says otherwise."""

import importlib
import os
import sys
import tempfile

GROUPS = (
    "app",
    "endurance",
    "runner",
    "load",
    "large_run",
    "long_recording",
    "tap",
    "hooks",
    "policy",
    "guard",
    "counting",
    "grounding",
    "audit",
    "maskbench",
    "engine",
)
ON_REQUEST = ("thinking", "headline")  # one downloads a model of 6 GB, and the other takes over an hour

for group in sys.argv[1:] or GROUPS:
    if group not in GROUPS + ON_REQUEST:
        sys.exit(f"No benchmark is named {group}. Choose from {', '.join(GROUPS + ON_REQUEST)}.")
    with tempfile.TemporaryDirectory() as home:
        os.environ["STRICTUI_HOME"] = home
        for figure in importlib.import_module(f"benchmarks.{group}").measure():
            print(figure, flush=True)
