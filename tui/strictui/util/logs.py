"""The log files in the data folder: one for each launch that failed, and one for each unexpected exception."""

import time
import traceback
import zlib
from pathlib import Path

from strictui import __version__
from strictui.util.errors import InputError
from strictui.util.files import write_text
from strictui.util.paths import data_dir
from strictui.util.secrets import Secrets
from strictui.util.text import one_line, printable

KEPT_LOGS = 20


def keep_log(name: str, text: str) -> Path | None:
    """Writes a private log file, and deletes the oldest. None if it cannot be written, which must stop nothing."""
    path = data_dir() / "logs" / f"{time.strftime('%Y%m%d-%H%M%S')}-{name}.log"
    try:
        write_text(path, text)
        for old in sorted(path.parent.glob("*.log"))[:-KEPT_LOGS]:
            old.unlink(missing_ok=True)
    except (InputError, OSError):
        return None
    return path


def traceback_text(error: BaseException) -> str:
    """An exception's traceback, with no frame's variables, no key, and nothing that a terminal would obey."""
    return printable(Secrets().public_text("".join(traceback.format_exception(error))))


def log_traceback(error: BaseException) -> str:
    """Keeps an exception's traceback in a log file, and returns a sentence that says where."""
    text = f"strictui {__version__}\n{traceback_text(error)}"
    name = f"error-{zlib.crc32(text.encode()):08x}"
    # A fault that repeats, as with each request of an agent, must not push the other logs out.
    earlier = sorted(data_dir().glob(f"logs/*-{name}.log"))
    path = earlier[-1] if earlier else keep_log(name, text)
    if path is None:
        return f"Its traceback could not be written to {data_dir() / 'logs'}."
    return f"Its traceback is in {path}"


def log_unexpected(error: BaseException) -> str:
    """As `log_traceback`, but the message first says what the exception was."""
    what = one_line(Secrets().public_text(f"{type(error).__name__}: {error}"))
    return f"{what.rstrip('.')}. {log_traceback(error)}"
