"""The entry point that vLLM calls once in each of its processes.

The hooks wrap private parts of vLLM: `level_hook` in the API process, `scheduler_hooks` in the scheduler, and
`apply_hook` in a worker. One that does not fit a release loses only its figures, unless `fitting` needs it.
"""

from . import apply_hook, fitting, level_hook, patching, scheduler_hooks
from .deployment import deployment


def install() -> None:
    """Arranges for each hook to be fitted when vLLM imports the module that it wraps."""
    deployment.start()  # a broken policy raises, and so stops the launch before the model loads
    fitting.require_routes()
    for hook, module in (("level", level_hook), ("compile", scheduler_hooks), ("apply", apply_hook)):
        try:
            module.install()
        except Exception as error:
            patching.report(hook, error)
