"""The entry point that vLLM calls once in each of its processes."""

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
