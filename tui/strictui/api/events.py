"""Server-sent events, split from raw bytes: only CR and LF end a line, and a line may be very long."""

import re

_LINE_END = re.compile(rb"\r\n|\r|\n")
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"


class EventSplitter:
    """A reader of one event stream, which takes its bytes in chunks that may end anywhere."""

    def __init__(self) -> None:
        self._unfinished_line = bytearray()
        self._data_lines: list[bytes] = []  # of the event that is being read
        self._after_cr = False

    def feed(self, chunk: bytes) -> list[bytes]:
        """The data of each event that `chunk` completes."""
        events = []
        for line in self._lines(chunk):
            line = line.removeprefix(_BYTE_ORDER_MARK)
            if line.startswith(b"data:"):
                self._data_lines.append(line.removeprefix(b"data:").removeprefix(b" "))
            elif not line and self._data_lines:
                events.append(b"\n".join(self._data_lines))
                self._data_lines = []
        return events

    def finish(self) -> list[bytes]:
        """The data of an event that the stream left without its blank line, if there is one."""
        return self.feed(b"\n\n\n")  # one may complete a CRLF, one ends the line, and one ends the event

    def _lines(self, chunk: bytes) -> list[bytes]:
        """The lines that `chunk` completes."""
        if not chunk:
            return []
        if self._after_cr:  # a CRLF that is split between two chunks ends only one line
            chunk = chunk.removeprefix(b"\n")
        self._after_cr = chunk.endswith(b"\r")
        *lines, rest = _LINE_END.split(chunk)
        if lines and self._unfinished_line:
            lines[0] = bytes(self._unfinished_line) + lines[0]
            self._unfinished_line.clear()
        self._unfinished_line += rest
        return lines
