"""The patents that rules are matched on and a model learns from. Their own labels are not kept."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from pathlib import Path

import numpy as np
import xxhash
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from examiner_app.artifacts.bundle import Bundle
from examiner_app.artifacts.model import Model
from examiner_app.domain.arrays import Flags, Floats, Ints
from examiner_app.domain.errors import InputError
from examiner_app.domain.patent import Patent
from examiner_app.domain.progress import Progress, chunks, silent
from examiner_app.own_schemes.matching import WordIndex, rule_text
from examiner_app.readers.json_lines import json_line, patent_of
from examiner_app.storage.array_store import ArrayStore
from examiner_app.storage.artifact_folder import open_artifact, write_artifact
from examiner_app.text.encoded_patent import EncodedPatent, encode_patents
from examiner_app.text.words import words_of

NEAREST = 50
_OPENING_WORDS = 20


@dataclass(frozen=True, eq=False)
class WordsEncodings:
    """What the words view makes of some patents."""

    vectors: Floats
    nearest: Ints
    """The CPC groups that it thinks of."""

    def __getitem__(self, rows: Ints | slice) -> WordsEncodings:
        return WordsEncodings(self.vectors[rows], self.nearest[rows])

    @property
    def readable(self) -> Flags:
        return np.asarray(self.vectors.any(axis=1))


def encodings_of(encoded_patents: Sequence[EncodedPatent], words: Bundle) -> WordsEncodings:
    vectors = np.zeros((len(encoded_patents), words.labels.vectors.width), np.float32)
    for at, encoded in enumerate(encoded_patents):
        vectors[at] = 0 if encoded.statement else encoded.vector
    return WordsEncodings(
        vectors.astype(np.float16), words.labels.search(vectors, NEAREST)[0].astype(np.int32)
    )


@dataclass(eq=False)
class Pool:
    ids: Sequence[str]
    records: Sequence[str]
    index: WordIndex
    families: Ints
    """One number for patents that share a title or an opening, so that no split parts them."""
    model: Model
    _encodings: WordsEncodings | None = None

    @classmethod
    def of(cls, patents: Iterable[Patent], model: Model, progress: Progress = silent) -> Pool:
        ids, records, marks = list[str](), [], []

        def texts() -> Iterable[str]:
            for patent in patents:
                progress("Indexing the patents", len(ids), 0)
                ids.append(patent.id)
                records.append(
                    json_line(replace(patent, cpc=(), first=None, inventive=None)).decode()
                )
                marks.append(_marks(patent))
                yield rule_text(patent)

        index = WordIndex.of(texts())
        if not ids:
            raise InputError("The corpus holds no patents.")
        return cls(ids, records, index, _families(np.array(marks)), model)

    @classmethod
    def open(cls, path: Path) -> Pool:
        artifact = open_artifact(path, "pool")
        folder = ArrayStore(artifact.content)
        records = folder.texts("records")
        if (folder.path / "index/sentences.npy").exists():
            index = WordIndex.load(folder / "index")
        else:  # own scheme format 1 knew no sentences
            index = WordIndex.of(rule_text(patent_of(record, "")) for record in records)
        return cls(
            folder.texts("ids"),
            records,
            index,
            folder.array("families"),
            Model.load(artifact.facts["model"], folder / "model"),
            WordsEncodings(**(folder / "sketches").arrays()),
        )

    def save(self, path: Path, progress: Progress) -> None:
        encodings = self.encodings(progress)
        with write_artifact(path, "pool") as draft:
            folder = ArrayStore(draft.content)
            folder.put_texts("ids", self.ids)
            folder.put_texts("records", self.records)
            folder.put(families=self.families)
            (folder / "sketches").put(**vars(encodings))
            self.index.save(folder / "index")
            self.model.copy_words(folder / "model")
            draft.facts["model"] = self.model.name

    def find(self, fingerprint: str) -> list[int]:
        """The rows with this text."""
        return self._rows_by_fingerprint.get(fingerprint, [])

    @cached_property
    def _rows_by_fingerprint(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row in range(len(self)):
            rows[self[row].fingerprint].append(row)
        return rows

    def without(self, rows: Sequence[int]) -> Pool:
        kept = ~np.isin(np.arange(len(self)), rows)
        ids, records = (list(compress(texts, kept)) for texts in (self.ids, self.records))
        encodings = self.encodings()[np.flatnonzero(kept)]
        return Pool(ids, records, self.index.only(kept), self.families[kept], self.model, encodings)

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, row: int) -> Patent:
        return patent_of(self.records[row], "")

    @cached_property
    def words(self) -> Bundle:
        return Bundle.starter(self.model)

    def encodings(self, progress: Progress = silent) -> WordsEncodings:
        if self._encodings is None:
            rows = range(len(self))
            parts = [
                encodings_of(
                    encode_patents([self[row] for row in rows[part]], self.model.words), self.words
                )
                for part in chunks(len(self), 512, "Reading the patents", progress)
            ]
            self._encodings = WordsEncodings(
                np.concatenate([part.vectors for part in parts]),
                np.concatenate([part.nearest for part in parts]),
            )
        return self._encodings


def _marks(patent: Patent) -> list[int]:
    body = patent.lead.partition("\n")[2]
    texts = [" ".join(words_of(text[:400])[:_OPENING_WORDS]) for text in (patent.title, body)]
    return [xxhash.xxh3_64_intdigest((text or patent.fingerprint).encode()) >> 1 for text in texts]


def _families(marks: Ints) -> Ints:
    distinct, slots = np.unique(marks, return_inverse=True)
    links = sparse.coo_array(
        (np.ones(len(marks)), tuple(slots.reshape(-1, 2).T)), (len(distinct),) * 2
    )
    groups = connected_components(links, directed=False)[1]
    return np.asarray(
        distinct[np.unique(groups, return_index=True)[1]][groups[slots.reshape(-1, 2)[:, 0]]]
    )
