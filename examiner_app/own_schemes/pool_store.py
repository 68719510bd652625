"""A project's pools on disk: the one in use, and the few that it replaced."""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from examiner_app.domain.docket import Document
from examiner_app.domain.errors import BundleError
from examiner_app.domain.progress import Progress, silent
from examiner_app.own_schemes.pool import Pool
from examiner_app.storage.array_store import ArrayStore
from examiner_app.storage.artifact_folder import content_folders, current_content
from examiner_app.storage.locations import MANIFEST

KEPT = 4


class PoolStore:
    def __init__(self, project: Path) -> None:
        self._project = project
        self._opened: tuple[str, Pool] | None = None

    def sizes(self) -> dict[int, int]:
        """How many patents each has, by its number, oldest first."""
        found = (path.parent for path in self._project.glob(f"pool*/{MANIFEST}"))
        return {
            number: len(ArrayStore(path / content).array("families"))
            for number in sorted(int(path.name[5:] or 1) for path in found)
            if (content := current_content(path := self.folder(number)))
        }

    def open(self, number: int) -> Pool | None:
        """As it now is: another window may have deleted from it."""
        if not (content := current_content(self.folder(number))):
            return None
        if not self._opened or self._opened[0] != content:
            self._opened = content, Pool.open(self.folder(number))
        return self._opened[1]

    def add(self, pool: Pool, in_use: int, progress: Progress) -> int:
        numbers = list(self.sizes())
        pool.save(self.folder(number := max(numbers, default=0) + 1), progress)
        for old in set(numbers[: 1 - KEPT]) - {in_use}:
            self._remove(self.folder(old))
        return number

    def erase(self, deleted: Sequence[tuple[str, str]]) -> None:
        """By fingerprint and number. Another publication of the same text stays."""
        for number in self.sizes():
            path = self.folder(number)
            try:
                pool = self.open(number)
            except BundleError:  # of no use any more, but it may hold the text
                self._remove(path)
                continue
            assert pool is not None
            rows = [
                row
                for fingerprint, publication in deleted
                for row in pool.find(fingerprint)
                if publication in ("", Document.of(pool[row]).number)
            ]
            if rows:
                pool.without(rows).save(path, silent)
            for old in content_folders(path):
                if old.name != current_content(path):
                    self._remove(old)

    def folder(self, number: int) -> Path:
        return self._project / ("pool" if number == 1 else f"pool-{number}")

    def _remove(self, folder: Path) -> None:
        """What Windows will not delete, since a process has it mapped, is overwritten."""
        shutil.rmtree(folder, ignore_errors=True)
        for pattern in ("records.npy", "places.npy"):
            for file in folder.rglob(pattern):
                with suppress(FileNotFoundError), file.open("r+b") as handle:
                    handle.write(bytes(file.stat().st_size))
