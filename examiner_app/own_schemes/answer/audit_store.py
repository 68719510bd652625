"""An audit's sample, kept beside its pool."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import xxhash

from examiner_app.domain.arrays import Flags, Ints
from examiner_app.domain.patent import Patent
from examiner_app.own_schemes.answer.audit import AuditReport, draw_sample, estimate
from examiner_app.own_schemes.answer.tags import Tags
from examiner_app.storage.atomic import replacing

FILE = "audit.npy"
_RECORD = np.dtype([("key", "u8"), ("stratum", "i4"), ("turn", "i4"), ("sampled", "?")])


def key_of(name: str, fingerprint: str) -> int:
    """Stays when a deletion moves the pool's rows."""
    return xxhash.xxh3_64_intdigest(f"{name} {fingerprint}".encode(errors="replace"))


def sampled_keys(folders: Iterable[Path]) -> set[int]:
    stored = (np.load(folder / FILE) for folder in folders if (folder / FILE).exists())
    return {key for records in stored for key in records["key"][records["sampled"]].tolist()}


class Audit:
    """The strata and the order are fixed at the first draw, and hold for every later model."""

    def __init__(self, pool_folder: Path, tags: Tags) -> None:
        self._file, self._tags, pool = pool_folder / FILE, tags, tags.pool
        self._records = records = np.zeros(len(pool), _RECORD)
        records["key"] = list(map(key_of, pool.ids, pool.fingerprints, strict=True))
        if self._file.exists():
            stored = np.sort(np.load(self._file), order="key")
            records[:] = stored[
                stored["key"].searchsorted(records["key"]).clip(max=len(stored) - 1)
            ]
        else:
            # Seeded by the patents, so that nobody can draw again for a luckier sample.
            scheme, rng = tags.definition.scheme, np.random.default_rng(records["key"][:16])
            records["stratum"], order = draw_sample(scheme, tags.likely, tags.readable, rng)
            records["turn"] = -1
            records["turn"][order] = np.arange(len(order))

    @property
    def waiting(self) -> Flags:
        return np.asarray(self._records["sampled"] & self._unreviewed)

    def draw(self, count: int) -> list[Patent]:
        """So many that wait for a review: those drawn before, and then new ones."""
        records = self._records
        rows: Ints = np.flatnonzero((records["turn"] >= 0) & self._unreviewed)
        rows = rows[np.argsort(records["turn"][rows])][:count]
        records["sampled"][rows] = True
        with replacing(self._file) as file:
            np.save(file.buffer, records)
        return [self._tags.pool[row] for row in rows.tolist()]

    def report(self) -> AuditReport:
        """Of the patents that have a text, since nobody can review the others."""
        tags, records = self._tags, self._records[self._tags.readable]
        likely, verdicts = tags.likely[tags.readable], tags.verdicts[tags.readable]
        return estimate(
            tags.definition.scheme, likely, verdicts, records["stratum"], records["sampled"]
        )

    @property
    def _unreviewed(self) -> Flags:
        return np.asarray(np.isnan(self._tags.verdicts).all(axis=1))
