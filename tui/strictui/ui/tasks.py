"""Background work for screens. A failure becomes a message, since a crash would also end the server."""

import functools
from collections.abc import Callable, Coroutine
from typing import Any, Concatenate, ParamSpec, TypeVar

from textual.dom import DOMNode
from textual.notifications import SeverityLevel

from strictui.session.session import Event
from strictui.util.errors import StrictuiError
from strictui.util.logs import log_unexpected
from strictui.util.text import printable, shorten

Arguments = ParamSpec("Arguments")
Node = TypeVar("Node", bound=DOMNode)
UNEXPECTED = "Unexpected error"


def tell(node: DOMNode, message: str, severity: SeverityLevel = "information", title: str = "") -> None:
    """Shows a toast."""
    seconds = 4 if severity == "information" else 10
    node.app.notify(printable(shorten(message, 600)), title=title, severity=severity, timeout=seconds, markup=False)


def background(
    method: Callable[Concatenate[Node, Arguments], Coroutine[Any, Any, None]],
) -> Callable[Concatenate[Node, Arguments], None]:
    """Runs a method as a worker. Calling it again cancels the run before, as `cancel` does."""

    def start(node: Node, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        async def guarded() -> None:
            try:
                await method(node, *args, **kwargs)
            except StrictuiError as error:
                tell(node, str(error), "error")
            except Exception as error:
                tell(node, log_unexpected(error), "error", UNEXPECTED)

        node.run_worker(guarded, group=method.__name__, exclusive=True)  # type: ignore[arg-type]

    functools.update_wrapper(start, method)
    return start


def cancel(node: DOMNode, method: Callable[..., None]) -> None:
    """Cancels the run of one of a node's `background` methods, if there is one."""
    node.workers.cancel_group(node, method.__name__)


def follow(node: DOMNode, event: Event, callback: Callable[[], object]) -> None:
    """Calls back after each of a session's events, in the node's own turn, for as long as the node is there."""

    def relay() -> None:
        if node.is_running and node.is_attached:
            node.call_next(callback)
        else:
            event.unsubscribe(relay)

    event.subscribe(relay)
