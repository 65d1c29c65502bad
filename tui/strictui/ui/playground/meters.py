"""The three meters: panels in a large window, a line each in a small one, and one line in all below that."""

from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content
from textual.widgets import Static

from strictui.session.session import Session
from strictui.ui.playground.meter_text import machine_reading, mask_reading, server_reading
from strictui.ui.sizes import SHORT, TALL, WIDE
from strictui.ui.tasks import follow
from strictui.ui.text import MUTED, fitting, lines, plain


class Meters(Container):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._meters = [Static(id=name) for name in ("machine", "mask", "server")]
        self._shown: list[object] = [None] * 3

    def compose(self) -> ComposeResult:
        yield from self._meters

    def on_mount(self) -> None:
        follow(self, self._session.sampled, self.redraw)
        self.redraw()

    def redraw(self) -> None:
        if self.screen is not self.app.screen and self._shown[0] is not None:
            return
        width, height = self.app.size
        panels = width >= WIDE and height >= TALL
        samples = list(self._session.samples)
        readings = [
            read(samples, 12 if width >= 150 else 8) for read in (machine_reading, mask_reading, server_reading)
        ]
        self.styles.height = max(2, min(8, len(readings[0].rows))) + 2 if panels else 3 if height >= SHORT else 1
        for index, (meter, reading) in enumerate(zip(self._meters, readings, strict=True)):
            if panels:
                room = width * (34, 36, 30)[index] // 100 - 4
                content = lines(fitting(row, room) if len(row) > 1 else row[0] for row in reading.rows)
            elif height >= SHORT:
                content = Content.assemble(
                    plain(f"{reading.title.split()[0]:<7}", MUTED), fitting(reading.line, width - 9)
                )
            else:
                firsts = (
                    Content.assemble(plain(f"{r.title.split()[0]} ", MUTED), next(filter(None, r.line)))
                    for r in readings
                )
                content = fitting(firsts, width - 2, " │ ")
            if (shown := (reading.title, content.plain, panels)) != self._shown[index]:
                self._shown[index] = shown
                if meter.border_title != reading.title:
                    meter.border_title = plain(reading.title)
                meter.update(content, layout=False)
