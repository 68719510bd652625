"""The patents that a scheme learns from and tags. Their own symbols count only for places."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, compress
from operator import eq
from pathlib import Path

import numpy as np
import xxhash
from scipy import sparse

from examiner_app.artifacts.model import Model
from examiner_app.domain.arrays import Ints
from examiner_app.domain.errors import InputError
from examiner_app.domain.numbers import parse_id
from examiner_app.domain.patent import Patent
from examiner_app.domain.progress import Progress, silent
from examiner_app.domain.scheme import squeezed
from examiner_app.own_schemes.listing import Listing
from examiner_app.own_schemes.matching import WordIndex, rule_text
from examiner_app.own_schemes.patent_set import PatentSet
from examiner_app.own_schemes.words_view import WordsView
from examiner_app.readers.files import Source, noting_bad_documents, read_patents, summarise_faults
from examiner_app.readers.json_lines import json_line, patent_of
from examiner_app.storage.array_store import ArrayStore, ComputedList
from examiner_app.storage.artifact_folder import open_artifact, write_artifact
from examiner_app.text.words import words_of

_OPENING_WORDS = 20


class Pool(PatentSet):
    def __init__(
        self, ids: Sequence[str], records: Sequence[str], families: Ints, words: WordsView
    ) -> None:
        super().__init__(ComputedList(len(records), lambda row: patent_of(records[row], "")), words)
        self.ids, self.records = ids, records
        self.families = families
        """One number for patents that share a title or an opening, so that no split parts them."""

    @classmethod
    def of(cls, patents: Iterable[Patent], words: WordsView, progress: Progress = silent) -> Pool:
        ids, records, marks, prints, rows = list[str](), [], [], [], list[str]()
        listing = Listing(records=rows)

        def texts() -> Iterable[str]:
            for patent in patents:
                progress("Indexing the patents", len(ids), 0)
                ids.append(patent.id)
                records.append(json_line(replace(patent, first=None, inventive=None)).decode())
                rows.append(listing.record_of(patent))
                marks.append(_marks(patent))
                prints.append(patent.fingerprint)
                yield rule_text(patent)

        index = WordIndex.of(texts())
        if not ids:
            raise InputError("The corpus holds no patents.")
        pool = cls(ids, records, _families(np.array(marks)), words)
        pool.index, pool.listing, pool.fingerprints = index, listing, prints
        return pool

    @classmethod
    def read(
        cls,
        sources: Sequence[Source],
        columns: Mapping[str, str] | None = None,
        progress: Progress = silent,
    ) -> tuple[Pool, list[str]]:
        """For the shipped weights. Also return what could not be read."""
        faults: list[str] = []
        note = noting_bad_documents(faults)
        patents = read_patents(
            *sources, on_fault=note, progress=progress, columns=columns, keep_rows=True
        )
        return cls.of(patents, WordsView.shipped(), progress), summarise_faults(faults)

    @classmethod
    def open(cls, path: Path) -> Pool:
        """What an earlier format lacks is made when it is wanted."""
        artifact = open_artifact(path, "pool")
        folder = ArrayStore(artifact.content)
        words = WordsView(Model.load(artifact.facts["model"], folder / "model"))
        pool = cls(folder.texts("ids"), folder.texts("records"), folder.array("families"), words)
        pool._vectors, pool._nearest = map((folder / "sketches").array, ("vectors", "nearest"))
        if (folder.path / "index/sentences.npy").exists():
            pool.index = WordIndex.load(folder / "index")
        if (folder / "listing").exists():
            pool.listing = Listing.load(folder / "listing")
            pool.fingerprints = folder.names("fingerprints")
        return pool

    def save(self, path: Path, progress: Progress) -> None:
        encodings = {"vectors": self.vectors(progress), "nearest": self.nearest(progress)}
        with write_artifact(path, "pool") as draft:
            folder = ArrayStore(draft.content)
            folder.put_texts("ids", self.ids)
            folder.put_texts("records", self.records)
            folder.put_names("fingerprints", self.fingerprints)
            folder.put(families=self.families)
            (folder / "sketches").put(**encodings)
            self.index.save(folder / "index")
            self.listing.save(folder / "listing")
            self.words.model.copy_words(folder / "model")
            draft.facts["model"] = self.words.model.name

    @cached_property
    def listing(self) -> Listing:
        listing = Listing()
        listing.records = list(map(listing.record_of, self.patents))
        return listing

    @cached_property
    def fingerprints(self) -> Sequence[str]:
        return [patent.fingerprint for patent in self.patents]

    def is_like(self, other: Pool) -> bool:
        """With the same patents and rows, read by the same weights."""
        ours, theirs = ((p.words.model.name, len(p), p.listing.layouts) for p in (self, other))
        return ours == theirs and all(
            map(
                eq,
                chain(self.records, self.listing.records),
                chain(other.records, other.listing.records),
                strict=True,
            )
        )

    def find(self, fingerprint: str) -> list[int]:
        """The rows with this text."""
        return self._rows_by_fingerprint.get(fingerprint, [])

    def rows_of(self, patent: Patent) -> list[int]:
        """The rows that a review of this patent speaks of: those with its number, where it has
        one, and else those with its text. Different patents may have one short title."""
        alike, number = self.find(patent.fingerprint), _number(patent.id)
        if not parse_id(patent.id):
            return [row for row in alike if _number(self.ids[row]) == number] or alike
        return self._rows_by_number.get(number) or alike * bool(patent.abstract or patent.claims)

    def numbered(self, number: str) -> list[int]:
        """The rows with this number, in any spelling; its kind code may be left out."""
        found = self._rows_by_number.get(_number(number))
        return found or self._rows_by_number.get(_number(number) + "*", [])

    def without(self, rows: Sequence[int]) -> Pool:
        kept = ~np.isin(np.arange(len(self)), rows)
        ids, records = (list(compress(texts, kept)) for texts in (self.ids, self.records))
        pool = Pool(ids, records, self.families[kept], self.words)
        pool.index, pool.listing = self.index.only(kept), self.listing.only(kept)
        pool.fingerprints = list(compress(self.fingerprints, kept))
        pool._vectors, pool._nearest = self.vectors()[kept], self.nearest()[kept]
        return pool

    @cached_property
    def _rows_by_fingerprint(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row, fingerprint in enumerate(self.fingerprints):
            rows[fingerprint].append(row)
        return rows

    @cached_property
    def _rows_by_number(self) -> dict[str, list[int]]:
        """Also by the number without its kind code, followed by a star."""
        rows = defaultdict(list)
        for row, name in enumerate(self.ids):
            rows[number := _number(name)].append(row)
            if number[-2:-1].isalpha() or number[-1:].isalpha():
                rows[number[:-2] + number[-2:-1] * number[-1].isalpha() + "*"].append(row)
        return rows


def _number(name: str) -> str:
    return parse_id(name) or squeezed(name)


def _marks(patent: Patent) -> list[int]:
    body = patent.lead.partition("\n")[2]
    texts = [" ".join(words_of(text[:250])[:_OPENING_WORDS]) for text in (patent.title, body)]
    return [xxhash.xxh3_64_intdigest((text or patent.fingerprint).encode()) >> 1 for text in texts]


def _families(marks: Ints) -> Ints:
    from scipy.sparse.csgraph import connected_components

    distinct, slots = np.unique(marks, return_inverse=True)
    links = sparse.coo_array(
        (np.ones(len(marks)), tuple(slots.reshape(-1, 2).T)), (len(distinct),) * 2
    )
    groups = connected_components(links, directed=False)[1]
    return np.asarray(
        distinct[np.unique(groups, return_index=True)[1]][groups[slots.reshape(-1, 2)[:, 0]]]
    )
