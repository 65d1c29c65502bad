"""The SQLite file: its version, its migrations, and its failures as messages."""

import sqlite3
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from strictui.runs.store import cache
from strictui.util.errors import InputError, refuse_newer
from strictui.util.files import writing
from strictui.util.jsondata import dumps, loads
from strictui.util.paths import store_path
from strictui.util.secrets import Secrets


def _hide_keys(connection: sqlite3.Connection) -> None:
    """Rewrites each run that holds a key. Rows of a sweep that differed only in one are told apart by their ids."""
    connection.execute("PRAGMA secure_delete = ON")  # overwrites the old rows, should the file not be written anew
    for run_id, *texts in connection.execute("SELECT id, name, setup, problem FROM runs").fetchall():
        stored = _RunTexts(*texts)
        try:
            public = _without_keys(stored)
        except (ValueError, TypeError):  # a damaged row is reported when it is read
            continue
        if public == stored:
            continue
        if connection.execute("SELECT 1 FROM runs WHERE name = ? AND id != ?", (public.name, run_id)).fetchone():
            public = public._replace(name=f"{public.name},{run_id}")
        connection.execute("UPDATE runs SET name = ?, setup = ?, problem = ? WHERE id = ?", (*public, run_id))


# Each entry takes the store from the version of its position to the next. Add to the end; never edit one.
# A new entry's test opens a store of the version before it.
MIGRATIONS: tuple[tuple[str | Callable[[sqlite3.Connection], None], ...], ...] = (
    (
        """CREATE TABLE runs (
            id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, created TEXT NOT NULL,
            setup TEXT NOT NULL, total INTEGER NOT NULL, done INTEGER NOT NULL DEFAULT 0,
            seconds REAL NOT NULL DEFAULT 0, problem TEXT)""",
        """CREATE TABLE cases (
            run INTEGER NOT NULL REFERENCES runs, position INTEGER NOT NULL, request TEXT NOT NULL,
            PRIMARY KEY (run, position))""",
        """CREATE TABLE results (
            run INTEGER NOT NULL REFERENCES runs, position INTEGER NOT NULL, lane TEXT NOT NULL,
            finished TEXT NOT NULL, result TEXT NOT NULL, PRIMARY KEY (run, position, lane))""",
    ),
    (
        """CREATE TABLE tasks (
            id TEXT PRIMARY KEY, text TEXT NOT NULL, setup TEXT NOT NULL, state TEXT NOT NULL DEFAULT 'queued',
            error TEXT, candidates TEXT NOT NULL DEFAULT '[]', earlier_attempts INTEGER NOT NULL DEFAULT 0)""",
        """CREATE TABLE run_tasks (
            run INTEGER NOT NULL REFERENCES runs, position INTEGER NOT NULL, source TEXT NOT NULL,
            task TEXT NOT NULL REFERENCES tasks, expected TEXT NOT NULL, PRIMARY KEY (run, position))""",
        """CREATE TABLE attempts (
            id INTEGER PRIMARY KEY, task TEXT NOT NULL REFERENCES tasks, entry TEXT NOT NULL,
            exchange TEXT NOT NULL)""",
        "CREATE TABLE reviews (id INTEGER PRIMARY KEY, task TEXT NOT NULL REFERENCES tasks, entry TEXT NOT NULL)",
        "CREATE INDEX run_tasks_by_task ON run_tasks (task, run)",
        "CREATE INDEX attempts_by_task ON attempts (task)",
        "CREATE INDEX reviews_by_task ON reviews (task)",
    ),
    (
        # From here on, a case's request and a result are blobs that `Parts` packs. The older texts stay as they are.
        "CREATE TABLE parts (id INTEGER PRIMARY KEY AUTOINCREMENT, digest BLOB NOT NULL UNIQUE, data BLOB NOT NULL)",
        """CREATE TABLE run_parts (
            run INTEGER NOT NULL REFERENCES runs, part INTEGER NOT NULL REFERENCES parts,
            PRIMARY KEY (run, part)) WITHOUT ROWID""",
        "CREATE TABLE deleted_runs (id INTEGER PRIMARY KEY)",
    ),
    (_hide_keys,),
    # From here on, pins are runs. This has a hash of each of their earlier files that has been moved in.
    ("CREATE TABLE moved_pins (digest TEXT PRIMARY KEY) WITHOUT ROWID",),
    # A load run's warm-ups and spells, in the order in which they were measured.
    ("CREATE TABLE load_entries (run INTEGER NOT NULL REFERENCES runs, kind TEXT NOT NULL, entry TEXT NOT NULL)",),
)
OLDEST_READABLE = 2  # the oldest version that can be read without a migration
BUSY_SECONDS = 10
LOG_PAGES = 500  # 2 MB, at which the write-ahead log is moved into the file


class StoreError(InputError):
    """A failure to read or write the store, with what the user can do about it."""


class ReadOnlyStore(StoreError):
    """A failure to write a store that may still be read."""


class Database:
    """One connection to the store, for one thread. Opening it creates the file, or brings it up to date."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or store_path()
        with writing(self.path):
            if not self.path.exists():
                self.path.touch(0o600)  # it holds prompts
                cache.clear()  # so that the prompts of a store that was deleted do not outlive it
        with self._as_store_errors():
            self._connection = sqlite3.connect(self.path, timeout=BUSY_SECONDS, isolation_level=None)
        try:
            self._migrate()
            self._use_write_ahead_log()
        except InputError:
            self.close()
            raise

    def close(self) -> None:
        self._connection.close()

    def _version(self) -> int:
        """The number of migrations that the file has had. Raises InputError if a later release wrote it."""
        ((stored,),) = self.rows("PRAGMA user_version")
        version = int(stored)
        refuse_newer(max(1, version), len(MIGRATIONS), str(self.path))
        return version

    def _migrate(self) -> None:
        version = self._version()
        if version == len(MIGRATIONS):
            return
        try:
            if version == 0:  # it can be set only before the first table
                self.rows("PRAGMA auto_vacuum = FULL")
            with self.transaction():
                version = self._version()  # read again, since another strictui may have come first
                for steps in MIGRATIONS[version:]:
                    for step in steps:
                        if isinstance(step, str):
                            self._connection.execute(step)
                        else:
                            step(self._connection)
                self._connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
        except ReadOnlyStore:
            if version < OLDEST_READABLE:
                raise
            self._hide_keys_in_memory()
        else:
            if self._connection.total_changes:
                self._erase_old_rows()

    def _hide_keys_in_memory(self) -> None:
        """For a store that cannot be migrated. A temporary table takes the place of the stored one of its name."""
        with self._as_store_errors():
            self._connection.execute("PRAGMA temp_store = MEMORY")
            self._connection.execute("CREATE TEMP TABLE runs AS SELECT * FROM main.runs")
            _hide_keys(self._connection)
            self._connection.execute("PRAGMA query_only = ON")

    def _erase_old_rows(self) -> None:
        """The file's unused space and the cache may still hold what a migration has just taken out."""
        cache.clear()
        with suppress(StoreError):  # such as too little space for the copy
            self.rows("VACUUM")
            self.rows("PRAGMA wal_checkpoint(TRUNCATE)")

    def _use_write_ahead_log(self) -> None:
        # With a write-ahead log, readers never wait, and a commit survives a kill without a sync of its own.
        with suppress(StoreError):  # a read-only store can still be read, and a busy one is switched next time
            self.rows("PRAGMA journal_mode = WAL")
        self.rows("PRAGMA synchronous = NORMAL")
        self.rows(f"PRAGMA wal_autocheckpoint = {LOG_PAGES}")

    def size(self) -> int:
        """The bytes of the file and of its write-ahead log."""
        size = 0
        for path in (self.path, Path(f"{self.path}-wal")):
            with suppress(FileNotFoundError):
                size += path.stat().st_size
        return size

    def shrink(self) -> str | None:
        """Gives the space of deleted rows back to the disk. Returns a sentence if that could not be done."""
        try:
            if self.rows("PRAGMA auto_vacuum") == [(0,)]:  # a store from before version 3 must be written anew, once
                self.rows("PRAGMA auto_vacuum = FULL")
                self.rows("VACUUM")
            ((is_busy, _, _),) = self.rows("PRAGMA wal_checkpoint(TRUNCATE)")
        except StoreError as error:
            return f"The store could not shrink, so new runs will use the space. {error}"
        return "Another program is reading the store, which will shrink when that closes it." if is_busy else None

    def rows(self, query: str, values: Sequence[Any] = ()) -> list[Any]:
        """Runs one statement, and returns its rows. Raises StoreError."""
        with self._as_store_errors():
            return self._connection.execute(query, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """A block that holds the write lock, and whose statements are committed together or not at all.

        One within another is only a part of that.
        """
        if self._connection.in_transaction:
            yield
            return
        with self._as_store_errors():
            self._connection.execute("BEGIN IMMEDIATE")
            with self._connection:
                yield

    @contextmanager
    def reading(self) -> Iterator[None]:
        """A block that decodes stored JSON. SQLite cannot vouch for that, so a failure means a damaged store."""
        try:
            yield
        except (ValueError, LookupError, TypeError, AttributeError, zlib.error) as error:
            raise self._damaged(error) from error

    @contextmanager
    def _as_store_errors(self) -> Iterator[None]:
        """A block in which each failure of SQLite becomes a StoreError."""
        try:
            yield
        except UnicodeEncodeError as error:
            raise StoreError("A name holds bytes that are not text. Choose another.") from error
        except sqlite3.Error as error:
            name = getattr(error, "sqlite_errorname", "")
            if name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
                problem = "the disk is full, or failing. Free some space; all that was stored is kept"
            elif name.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM")):
                problem = "it cannot be written. Make its folder writable, or set STRICTUI_HOME"
                raise ReadOnlyStore(f"{self.path}: {problem}.") from error
            elif name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
                problem = "another program holds it locked. Close that, and try again"
            else:
                raise self._damaged(error) from error
            raise StoreError(f"{self.path}: {problem}.") from error

    def _damaged(self, error: Exception) -> StoreError:
        return StoreError(
            f"{self.path}: the store is damaged ({error}), and was left untouched. "
            "Move it aside to start afresh; sqlite3's .recover may save its runs."
        )


class _RunTexts(NamedTuple):
    """The columns of a run that could hold a key. A sweep's row is named after the flags that it varies."""

    name: str
    setup: str
    problem: str | None


def _without_keys(stored: _RunTexts) -> _RunTexts:
    setup = loads(stored.setup)
    settings = {part: setup[part] for part in ("model", "flags", "varied") if part in setup}
    secrets = Secrets.of(settings)
    public = secrets.public_flags(settings)
    problem = stored.problem and secrets.public_text(stored.problem)
    if public == settings:
        return stored._replace(problem=problem)
    name = stored.name if public.get("varied") == setup.get("varied") else secrets.public_text(stored.name)
    return _RunTexts(name, dumps(setup | public, ascii_only=True), problem)
