"""The state of the server in use, which every screen shows. It is light enough for the first frame."""

from __future__ import annotations

from collections import deque
from typing import TYPE_CHECKING, Literal

from textual.dom import DOMNode
from textual.signal import Signal

from strictui.session.sample import Sample
from strictui.util.errors import EngineError

if TYPE_CHECKING:
    from strictui.engine.diagnosis import Diagnosis
    from strictui.engine.log import LaunchLog
    from strictui.engine.profile import Profile
    from strictui.session.launch import Launch
    from strictui.session.server import Server

HISTORY = 24
State = Literal["stopped", "connecting", "starting", "ready", "lost", "failed", "stopping"]


class ServerLink:
    def __init__(self, owner: DOMNode) -> None:
        self.state: State = "connecting"
        self.name = ""
        self.server: Server | None = None
        self.profile: Profile | None = None
        self.launch: Launch | None = None
        self.log: LaunchLog | None = None
        self.failure: Diagnosis | None = None
        self.problem = ""  # why there is no server, when no launch is to blame
        self.proving = False
        self.samples: deque[Sample] = deque([Sample()], maxlen=HISTORY)
        self.changed: Signal[None] = Signal(owner, "server-changed")
        self.sampled: Signal[None] = Signal(owner, "server-sampled")

    def become(self, state: State) -> None:
        self.state = state
        self.changed.publish(None)

    def add_sample(self, sample: Sample) -> None:
        if any(earlier != sample for earlier in self.samples) or len(self.samples) < HISTORY:
            self.samples.append(sample)
            self.sampled.publish(None)

    @property
    def has_server(self) -> bool:
        """A lost one counts, since a request may find it back."""
        return self.state in ("ready", "lost")

    def ready_server(self) -> Server:
        if self.server is None or not self.has_server:
            waiting = self.state in ("starting", "connecting")
            raise EngineError("The server is not ready yet." if waiting else "No server is running. Start one with F2.")
        return self.server
