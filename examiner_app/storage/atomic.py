"""Write a file so that it is either the old one or the whole new one.

By hand, since the standard library has no such call, and `atomicwrites` is no longer kept.
"""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from examiner_app.domain.errors import InputError


@contextmanager
def replacing(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    """The new file is readable by its owner only. Bytes go to its `buffer`."""
    path = path.resolve()
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"Cannot write {path}: it is not a file.")
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".examiner-") as folder:
            pending = Path(folder) / "pending"
            pending.touch(mode=0o600)
            with pending.open("w", encoding=encoding, errors="replace", newline="") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            pending.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
