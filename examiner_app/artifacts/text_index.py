"""BM25 search over numbered rows of text, on Tantivy."""

import math
import os
import shutil
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from pathlib import Path
from typing import Self

import numpy as np
import tantivy
import xxhash
from tantivy import Occur, Query

from examiner_app.domain.arrays import Floats, Ints
from examiner_app.domain.errors import BundleError
from examiner_app.storage.locations import home

_ROW = "row"
_CACHE_SECONDS = 30 * 86400


class TextIndex:
    """Takes terms that are analysed already, so users' text never meets the query parser."""

    def __init__(self, index: tantivy.Index) -> None:
        index.config_reader("manual")
        self._index, self._schema, self._searcher = index, index.schema, index.searcher()

    @classmethod
    def create(cls, fields: Sequence[str], path: Path | None = None) -> TextIndex:
        """In memory when there is no path."""
        builder = tantivy.SchemaBuilder()
        builder.add_unsigned_field(_ROW, indexed=True, fast=True)
        for field in fields:
            builder.add_text_field(field, tokenizer_name="whitespace", index_option="freq")
        if path:
            path.mkdir(parents=True)
        return cls(tantivy.Index(builder.build(), str(path) if path else None))

    @classmethod
    def open(cls, path: Path) -> TextIndex:
        """Tantivy writes a lock file even to read, so it gets links in a folder of our own."""
        files = [file for file in path.resolve().iterdir() if file.suffix != ".lock"]
        # A thread of Tantivy's may write the lock file again while the folder is being removed.
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as mirror:
            try:
                for file in files:
                    Path(mirror, file.name).symlink_to(file)
            except OSError:  # Windows lets few users link
                mirror = str(_cached_copy(files))
            if not tantivy.Index.is_compatible(mirror):
                raise BundleError(f"{path} was made by another version of Tantivy. Build it again.")
            return cls(tantivy.Index.open(mirror))

    def snapshot(self) -> Self:
        """Later additions do not show in it."""
        return copy(self)

    def add(self, rows: Iterable[tuple[int, Mapping[str, str]]]) -> None:
        """Each row's fields hold terms separated by spaces."""
        # One thread keeps rows in order, which makes ties between scores repeatable.
        writer = self._index.writer(heap_size=256_000_000, num_threads=1)
        try:
            for row, fields in rows:
                document = tantivy.Document()
                document.add_unsigned(_ROW, row)
                for field, terms in fields.items():
                    document.add_text(field, terms)
                writer.add_document(document)
            writer.commit()
        finally:
            writer.wait_merging_threads()
        self._index.reload()
        self._searcher = self._index.searcher()

    def search(self, field: str, weights: Mapping[str, float], count: int) -> tuple[Ints, Floats]:
        """The best rows and their scores, each term counting by its given weight.

        The weights replace the index's own IDF, so scores from different indexes compare.
        """
        total, clauses = self._searcher.num_docs, []
        for term, weight in weights.items():
            if frequency := self._searcher.doc_freq(field, term):
                own_idf = math.log(1 + (total - frequency + 0.5) / (frequency + 0.5))
                boosted = Query.boost_query(self._term(field, term), weight / own_idf)
                clauses.append((Occur.Should, boosted))
        return self._run(Query.boolean_query(clauses), count)

    def search_all(
        self, boosts: Mapping[str, float], terms: Sequence[Sequence[str]], count: int
    ) -> Ints:
        """The best rows that hold, in any of the fields, one form of every term."""
        clauses = []
        for forms in terms:
            places = [
                Query.boost_query(self._term(field, form), boost)
                for field, boost in boosts.items()
                for form in forms
            ]
            clauses.append((Occur.Must, Query.disjunction_max_query(places, 0.1)))
        return self._run(Query.boolean_query(clauses), count)[0]

    def completions(self, field: str, prefix: str, count: int) -> list[str]:
        """The commonest terms that start so."""
        return [term for term, _ in self._searcher.terms_with_prefix(field, prefix, limit=count)]

    def _term(self, field: str, term: str) -> Query:
        return Query.term_query(self._schema, field, term, "freq")

    def _run(self, query: Query, count: int) -> tuple[Ints, Floats]:
        hits = self._searcher.search(query, count, count=False).hits
        rows = self._searcher.fast_field_values(_ROW, [address for _, address in hits])
        return np.array(rows, np.int64), np.array([score for score, _ in hits], np.float32)


def _cached_copy(files: Sequence[Path]) -> Path:
    """Windows cannot delete mapped files, so every start would leave a temporary copy."""
    name = xxhash.xxh3_64_hexdigest(b"".join(sorted(map(bytes, files))))
    (folder := home() / "cache" / name).mkdir(parents=True, exist_ok=True)
    for file in files:
        if not (target := folder / file.name).exists():
            with suppress(PermissionError):  # another window was quicker
                file.copy(folder / f"{os.getpid()}.pending").replace(target)
    os.utime(folder)
    for old in folder.parent.iterdir():
        if old.stat().st_mtime < time.time() - _CACHE_SECONDS:
            shutil.rmtree(old, ignore_errors=True)
    return folder
