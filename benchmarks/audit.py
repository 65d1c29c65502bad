"""An audit of 100 ordinary tools on the CPU build's xgrammar, from the command's start to its end."""

import os
from dataclasses import replace
from itertools import cycle, islice

from benchmarks.measuring import Figure, scratch, usage_of
from strictui.api.cases import read_cases
from strictui.model.tools import tools_text
from strictui.util.paths import EXAMPLES, SUITE
from tests.engine_real.engines import cpu_engine
from tests.helpers import STRICTUI


def measure():
    kinds = {name: tool for path in (EXAMPLES, SUITE) for case in read_cases(path) for name, tool in case.tools.items()}
    # Each schema is made distinct, so that no cache helps.
    tools = [
        replace(tool, name=f"t{n}", parameters=tool.schema | {"title": f"t{n}"})
        for n, tool in enumerate(islice(cycle(kinds.values()), 100))
    ]
    scratch("tools.json").write_text(tools_text(tools))
    os.environ["STRICTUI_ENGINE"] = cpu_engine().python
    seconds = usage_of([*STRICTUI, "audit", scratch("tools.json")])[1]
    del os.environ["STRICTUI_ENGINE"]
    yield Figure("Audit: seconds for 100 tools", seconds, f"{len(kinds)} kinds of tool", 10)
