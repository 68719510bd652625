"""A corpus on disk, read back in shuffled shards, so that memory does not grow with it."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np

from examiner_app.artifacts.training_record import TrainingRecord
from examiner_app.domain.arrays import Ints
from examiner_app.domain.patent import Patent
from examiner_app.domain.placement import SymbolPlacer
from examiner_app.domain.progress import Progress
from examiner_app.domain.scheme import Scheme
from examiner_app.domain.trust import RECENT_YEARS, ages_of, trust_in
from examiner_app.readers.json_lines import json_line, patent_of
from examiner_app.training.examples import Examples, kind_of, placed
from examiner_app.training.near_duplicates import count_near_duplicates

SHARD_PATENTS = 16_384
DECISION_EMPHASIS = 3.0
_COMPARED_AT_ONCE = 32_768
_KEYS = 16**15
"""A patent's key is a hash below this, so a range of keys is a random sample."""
_FILE = "patents.sqlite"
_TABLES = """
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
CREATE TABLE texts (number INTEGER PRIMARY KEY, line BLOB);
CREATE TABLE patents (
    number INTEGER PRIMARY KEY, key UNIQUE, text_key, field, year, kind, emphasis,
    seen, may_hold_out, near_duplicates DEFAULT 0, wait, split DEFAULT 0
);
CREATE INDEX by_field ON patents (field);
"""


class Split(IntEnum):
    TRAIN = 0
    RANKER = 1
    DEV = 2


class StoreWriter:
    """`records` are of models that no held-out patent may have trained; first, the one that
    training continues."""

    def __init__(
        self,
        folder: Path,
        placer: SymbolPlacer,
        records: Sequence[TrainingRecord],
        progress: Progress,
    ) -> None:
        self._placer, self._records, self._progress = placer, records, progress
        self._db, self._read = sqlite3.connect(folder / _FILE), 0
        self._db.executescript(_TABLES)

    def close(self) -> None:
        self._db.commit()
        self._db.close()

    def add(self, patents: Iterable[Patent], emphasis: float = 1) -> None:
        """A patent that is there already stays as it is."""
        for batch in batched(patents, 1024, strict=False):
            self._progress("Reading the patents", self._read, 0)
            kept = [found.excerpt() for patent in batch if (found := placed(patent, self._placer))]
            seen = [record.has_seen(kept).tolist() for record in self._records]
            for at, patent in enumerate(kept):
                self._read += 1
                facts = patent.first or patent.symbols[0], patent.year, kind_of(patent), emphasis
                known = [flags[at] for flags in seen]
                added = self._db.execute(
                    "INSERT OR IGNORE INTO patents VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 0, NULL, 0)",
                    (self._read, *patent.keys, *facts, any(known[:1]), not any(known)),
                )
                if added.rowcount:
                    line = self._read, json_line(patent)
                    self._db.execute("INSERT INTO texts VALUES (?, ?)", line)

    def find_near_duplicates(self) -> None:
        """In the order of their symbols, since the members of a family are classified alike."""
        (newest,) = self._db.execute("SELECT coalesce(max(year), 0) FROM patents").fetchone()
        rows = self._db.execute(
            "SELECT number, line FROM patents JOIN texts USING (number) ORDER BY field"
        )
        for at, batch in enumerate(batched(rows, _COMPARED_AT_ONCE, strict=False)):
            self._progress("Finding repeated patents", at * _COMPARED_AT_ONCE, self._read)
            patents = [patent_of(line, "").shortened() for _, line in batch]
            counts = count_near_duplicates([patent.lead for patent in patents])
            # The held-out patents are drawn to be like new ones: recent, and each on its own.
            ages = ages_of([patent.year or np.nan for patent in patents], newest)
            trust = trust_in(ages, np.array([patent.first is not None for patent in patents]))
            odds = trust**4 * (1 + (ages <= RECENT_YEARS)) / (1 + counts)
            draws = np.array([patent.keys[1] % 2**30 + 0.5 for patent in patents]) / 2**30
            self._db.executemany(
                "UPDATE patents SET near_duplicates = ?, wait = ? WHERE number = ?",
                zip(
                    counts.tolist(),
                    (-np.log(draws) / odds).tolist(),
                    (n for n, _ in batch),
                    strict=True,
                ),
            )

    def hold_out(self, split: Split, most: int, share: float) -> None:
        """That share of the new patents, or so many. No model has seen them. Decisions go last."""
        (new,) = self._db.execute("SELECT count(*) FROM patents WHERE NOT seen").fetchone()
        self._db.execute(
            """UPDATE patents SET split = ? WHERE number IN (
                SELECT number FROM patents WHERE may_hold_out AND NOT split
                ORDER BY emphasis, wait LIMIT ?)""",
            (split, min(most, int(share * new))),
        )


@dataclass(frozen=True, eq=False)
class ExampleStore:
    """The patents of some splits of a store."""

    folder: Path
    scheme: Scheme
    splits: tuple[Split, ...] = (Split.TRAIN,)
    alike_kinds: tuple[int, ...] = ()
    refine: Callable[[Examples], Examples] | None = None
    """Applied to each shard as it is read."""

    def of(self, *splits: Split) -> ExampleStore:
        return replace(self, splits=splits)

    def __repr__(self) -> str:
        """Stages are named by this."""
        return repr((self.folder.name, self.splits, self.alike_kinds))

    def __len__(self) -> int:
        return sum(self.sizes)

    @cached_property
    def sizes(self) -> list[int]:
        """Of each shard."""
        ((total,),) = self._select("count(*)")
        shards = -(-total // SHARD_PATENTS)
        return [self._select("count(*)", at, shards)[0][0] for at in range(shards)]

    @cached_property
    def unseen(self) -> int:
        """How many are new to the model that training continues."""
        return int(self._select("total(NOT seen)")[0][0])

    def kinds(self, unseen_only: bool = False) -> Ints:
        counts = (f"total(kind = {kind} AND seen <= {not unseen_only})" for kind in range(4))
        return np.array(self._select(", ".join(counts))[0], int)

    def keys(self) -> Ints:
        columns = "key % 4294967296, text_key % 4294967296"
        shards = (self._select(columns, at, len(self.sizes)) for at in range(len(self.sizes)))
        return np.concatenate([np.array(rows, np.uint32).ravel() for rows in shards])

    def shard(self, number: int) -> Examples:
        columns = (
            "(SELECT line FROM texts t WHERE t.number = p.number), emphasis, near_duplicates, seen"
        )
        return self._examples(self._select(columns, number, len(self.sizes)))

    def shards(self, step: str, progress: Progress) -> Iterator[Examples]:
        for number in range(len(self.sizes)):
            progress(step, sum(self.sizes[:number]), len(self))
            yield self.shard(number)

    def sample(self, most: int) -> Examples:
        """Whole shards, until there are about so many patents."""
        count = max(int(np.searchsorted(np.cumsum(self.sizes), most, "right")), min(len(self), 1))
        return sum(map(self.shard, range(count)), self._examples([]))

    @cached_property
    def _newest(self) -> int:
        return int(self.of(*Split)._select("coalesce(max(year), 0)")[0][0])

    def _examples(self, rows: list[tuple[bytes, float, float, bool]]) -> Examples:
        patents = [patent_of(row[0], "") for row in rows]
        emphasis, near_duplicates, seen = (
            np.array([r[1:] for r in rows], np.float32).reshape(-1, 3).T
        )
        examples = replace(
            Examples.of(patents, SymbolPlacer(self.scheme)),
            emphasis=emphasis,
            near_duplicates=near_duplicates,
            alike=np.isin([kind_of(patent) for patent in patents], self.alike_kinds),
            seen=seen > 0,
            newest=self._newest,
        )
        return self.refine(examples) if self.refine and rows else examples

    def _select(self, columns: str, shard: int = 0, shards: int = 1) -> list[Any]:
        splits = ", ".join(str(split.value) for split in self.splits)
        query = f"SELECT {columns} FROM patents p WHERE split IN ({splits})"
        bounds = [_KEYS * at // shards for at in (shard, shard + 1)] if shards > 1 else []
        with closing(sqlite3.connect(self.folder / _FILE)) as db:
            return db.execute(query + " AND key >= ? AND key < ?" * bool(bounds), bounds).fetchall()
