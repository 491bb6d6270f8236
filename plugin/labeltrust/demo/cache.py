"""Migrated, empty databases, kept because migrating takes most of a server's first start."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock
from platformdirs import user_cache_path


def cached_database(name: str, migrate: Callable[[Path], Path]) -> Path:
    """Return the SQLite file kept under `name`. The first time, `migrate` makes it in the empty folder it is given."""
    cache = user_cache_path("labeltrust", ensure_exists=True)
    kept = cache / f"{name}.sqlite3"
    with FileLock(cache / f"{name}.lock"):
        if not kept.exists():
            with TemporaryDirectory(dir=cache) as scratch:
                compact = Path(scratch, "compact.sqlite3")
                with closing(sqlite3.connect(migrate(Path(scratch)))) as database:
                    database.execute("VACUUM INTO ?", [str(compact)])  # one file, with the write-ahead log folded in
                compact.replace(kept)
    return kept
