"""Index a corpus in segments, so that memory is bounded, a build resumes and a bundle can grow."""

import gzip
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

import xxhash

from examiner_app.bundle.corpus import CorpusBuilder
from examiner_app.domain.errors import InputError
from examiner_app.domain.patent import Patent
from examiner_app.domain.placement import SymbolPlacer
from examiner_app.domain.progress import Progress
from examiner_app.encoders.model import Model
from examiner_app.readers.files import read_patents
from examiner_app.readers.json_lines import json_line
from examiner_app.store.columns import Columns
from examiner_app.store.folder import link_tree, stage

SEGMENT_PATENTS = 250_000
SMALL_SEGMENT = 40_000
"""A last segment below this takes in added patents, so that weekly additions do not pile up."""
_PATENTS = "patents.jsonl.gz"


def segments_in(corpus: Columns) -> list[Columns]:
    return [Columns(path) for path in sorted(corpus.path.glob("[0-9]*"))]


def patents_of(segments: Sequence[Columns]) -> Iterator[Patent]:
    """Kept so that a later release or model can index them again."""
    return read_patents(*(segment.path / _PATENTS for segment in segments))


@dataclass
class SegmentWriter:
    model: Model
    placer: SymbolPlacer
    stages: Path
    """Where finished segments wait, and are found again after an interruption."""
    progress: Progress
    _known: set[int] = field(default_factory=set)
    _unusable: int = 0
    _repeated: int = 0

    def write(
        self, folder: Columns, patents: Iterable[Patent], earlier: Sequence[Columns] = ()
    ) -> list[str]:
        """Add patents to earlier segments. Return sentences on what was indexed."""
        segments = list(earlier)
        if segments and len(segments[-1].array("keys")) < SMALL_SEGMENT:
            patents = chain(patents_of([segments.pop()]), patents)
        for segment in segments:
            self._known.update(segment.array("keys")[:, 0].tolist())
        admitted = filter(self._admit, map(Patent.shortened, patents))
        while batch := list(islice(admitted, SEGMENT_PATENTS)):
            segments.append(self._segment(batch, len(segments) + 1))
            batch.clear()
        if not segments:
            raise InputError(
                "No patent in the corpus has both text and a CPC group of this scheme."
            )
        for number, segment in enumerate(segments):
            link_tree(segment.path, folder.path / f"{number:04}")
        left_out = f"{self._unusable:,} without text or a group, and {self._repeated:,} repeats"
        return [
            f"{len(self._known):,} labelled patents; left out were {left_out}.",
            self.placer.describe(),
        ]

    def _admit(self, patent: Patent) -> bool:
        self.progress("Reading the corpus", len(self._known), 0)
        if (key := patent.keys[0]) in self._known:
            self._repeated += 1
        elif patent.has_text and self.placer.place(patent.cpc):
            self._known.add(key)
            return True
        else:
            self._unusable += 1
        return False

    def _segment(self, patents: list[Patent], number: int) -> Columns:
        placer, lines = (
            SymbolPlacer(self.placer.scheme, self.placer.older),
            b"".join(map(json_line, patents)),
        )
        schemes = (" ".join(scheme.symbols) for scheme in (placer.scheme, placer.older) if scheme)
        key = xxhash.xxh3_64(lines)
        key.update(" ".join([self.model.name, *schemes]).encode())

        def progress(step: str, done: int, total: int) -> None:
            self.progress(step + f" (segment {number})" * (number > 1), done, total or len(patents))

        def index(folder: Columns, _: Path) -> None:
            builder = CorpusBuilder(self.model, placer, folder.path / "text")
            builder.add(patents, progress)
            (folder.path / _PATENTS).write_bytes(gzip.compress(lines, 1))
            corpus = builder.corpus()
            assert corpus
            corpus.save(folder, progress)

        return Columns(stage(self.stages, "segment", key.hexdigest()[:12], index))
