"""Index a corpus in segments, so that memory is bounded, a build resumes and a bundle can grow."""

import gzip
import shutil
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import batched, chain, islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import numpy as np
import xxhash

from examiner_app.artifacts.corpus import CorpusBuilder
from examiner_app.artifacts.model import Model
from examiner_app.domain.errors import InputError
from examiner_app.domain.patent import Patent
from examiner_app.domain.placement import SymbolPlacer
from examiner_app.domain.plurals import counted
from examiner_app.domain.progress import Progress
from examiner_app.readers.files import read_patents
from examiner_app.readers.json_lines import json_line, patent_of
from examiner_app.storage.array_store import ArrayStore
from examiner_app.storage.artifact_folder import link_tree, stage

SEGMENT_PATENTS = 250_000
SMALL_SEGMENT = 40_000
"""A last segment below this takes in added patents, so that weekly additions do not pile up."""
_PATENTS = "patents.jsonl.gz"
_BLOCK = 128
"""So many patents are compressed together, so that one can be read without the rest."""
_UNPLACED = "unplaced.jsonl.gz"
"""The patents that have no group of the bundle's release. Another release may have theirs."""


def segments_in(corpus: ArrayStore) -> list[ArrayStore]:
    return [ArrayStore(path) for path in sorted(corpus.path.glob("[0-9]*"))]


def patent_files(corpus: ArrayStore) -> list[Path]:
    """Every patent that the bundle was given, with the symbols that it came with."""
    files = [*(segment.path / _PATENTS for segment in segments_in(corpus)), corpus.path / _UNPLACED]
    return [file for file in files if file.exists()]


def count_patents(corpus: ArrayStore) -> int:
    return sum(len(segment.array("keys")) for segment in segments_in(corpus))


def stored_patent(segment: ArrayStore, row: int) -> Patent:
    """With all the text that it was given with."""
    has_blocks = (segment.path / "blocks.npy").exists()  # an older segment is one block
    block, line = divmod(row, _BLOCK) if has_blocks else (0, row)
    with (segment.path / _PATENTS).open("rb") as file:
        file.seek(int(segment.array("blocks")[block]) if has_blocks else 0)
        return patent_of(next(islice(gzip.GzipFile(fileobj=file), line, None)), "")


@dataclass
class SegmentWriter:
    model: Model
    placer: SymbolPlacer
    stages: Path
    """Where finished segments wait, and are found again after an interruption."""
    progress: Progress
    _known: set[int] = field(default_factory=set)
    _unplaced: set[int] = field(default_factory=set)
    _unusable: int = 0
    _repeated: int = 0

    def write(
        self, folder: ArrayStore, patents: Iterable[Patent], earlier: ArrayStore | None = None
    ) -> list[str]:
        """Add patents to an earlier corpus. Return sentences on what was indexed."""
        segments = segments_in(earlier) if earlier else []
        if segments and len(segments[-1].array("keys")) < SMALL_SEGMENT:
            segments.pop()
        if earlier:
            patents = chain(read_patents(*patent_files(earlier)[len(segments) :]), patents)
        for segment in segments:
            self._known.update(segment.array("keys")[:, 0].tolist())
        folder.path.mkdir(parents=True)
        with gzip.open(folder.path / _UNPLACED, "wb", 1) as unplaced:
            admitted = (patent for patent in patents if self._admit(patent, unplaced))
            for first in admitted:
                some = chain([first], islice(admitted, SEGMENT_PATENTS - 1))
                segments.append(self._segment(some, len(segments) + 1))
        if not self._unplaced:
            (folder.path / _UNPLACED).unlink()
        if not segments:
            raise InputError(
                "No patent in the corpus has both text and a CPC group of this scheme."
            )
        for number, segment in enumerate(segments):
            link_tree(segment.path, folder.path / f"{number:04}")
        left_out = f"{self._unusable:,} without text or symbols, and {self._repeated:,} repeats"
        return [
            f"{len(self._known):,} labelled patents; left out were {left_out}.",
            self.placer.describe(),
            *(
                [f"Kept aside, having no group of this scheme: {counted(kept, 'patent')}."]
                if (kept := len(self._unplaced))
                else []
            ),
        ]

    def _admit(self, patent: Patent, unplaced: gzip.GzipFile) -> bool:
        self.progress("Reading the corpus", len(self._known), 0)
        if (key := patent.keys[0]) in self._known:
            self._repeated += 1
        elif not (patent.has_text and patent.symbols):
            self._unusable += 1
        elif self.placer.place(patent):
            self._known.add(key)
            return True
        elif key not in self._unplaced:
            self._unplaced.add(key)
            unplaced.write(json_line(patent))
        return False

    def _segment(self, whole: Iterable[Patent], number: int) -> ArrayStore:
        """Only the patents' leads stay in memory."""
        self.stages.mkdir(parents=True, exist_ok=True)
        patents, blocks, key = list[Patent](), list[int](), xxhash.xxh3_64()
        with TemporaryFile(dir=self.stages) as texts:
            for block in batched(whole, _BLOCK, strict=False):
                key.update(lines := b"".join(map(json_line, block)))
                blocks.append(texts.tell())
                texts.write(gzip.compress(lines, 1))
                patents += map(Patent.shortened, block)
            return self._index(patents, texts, blocks, key, number)

    def _index(
        self,
        patents: list[Patent],
        texts: IO[bytes],
        blocks: list[int],
        key: xxhash.xxh3_64,
        number: int,
    ) -> ArrayStore:
        placer = replace(self.placer)
        key.update(" ".join([self.model.name, *placer.scheme.symbols, repr(placer.moves)]).encode())

        def progress(step: str, done: int, total: int) -> None:
            self.progress(step + f" (segment {number})" * (number > 1), done, total or len(patents))

        def index(folder: ArrayStore, _: Path) -> None:
            builder = CorpusBuilder(self.model, placer, folder.path / "text")
            builder.add(patents, progress)
            texts.seek(0)
            with (folder.path / _PATENTS).open("wb") as file:
                shutil.copyfileobj(texts, file)
            folder.put(blocks=np.array(blocks))
            corpus = builder.corpus()
            assert corpus
            corpus.save(folder, progress)

        return ArrayStore(stage(self.stages, "segment", key.hexdigest()[:12], index))
