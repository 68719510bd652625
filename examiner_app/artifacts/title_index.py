"""The official wording of each place, indexed: titles, and definitions where there are any."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from scipy import sparse

from examiner_app.artifacts.text_index import TextIndex
from examiner_app.domain.progress import Progress, chunks
from examiner_app.domain.scheme import SUBCLASS, Scheme
from examiner_app.readers.definitions import Definition
from examiner_app.storage.array_store import ArrayStore
from examiner_app.text.vocabulary import Vocabulary
from examiner_app.text.words import Words

TITLE, CONTEXT = "title", "context"
_NO_DEFINITION = Definition("", "")
_DEFINITION_CHARACTERS = 600


@dataclass(frozen=True, eq=False)
class TitleIndex:
    text: TextIndex
    """TITLE is a place's own; CONTEXT adds its ancestors' and the start of its definition."""
    title_tokens: sparse.csr_array
    definition_tokens: sparse.csr_array
    covers: Sequence[str]
    excludes: Sequence[str]

    @classmethod
    def load(cls, folder: ArrayStore) -> TitleIndex:
        return cls(
            TextIndex.open(folder.path / "text"),
            folder.table("title_tokens"),
            folder.table("definition_tokens"),
            folder.texts("covers"),
            folder.texts("excludes"),
        )


def write_title_index(
    folder: ArrayStore,
    scheme: Scheme,
    definitions: Mapping[str, Definition],
    vocabulary: Vocabulary,
    progress: Progress,
) -> None:
    defined = [definitions.get(symbol, _NO_DEFINITION) for symbol in scheme.symbols]
    folder.put_texts("covers", (definition.covers for definition in defined))
    folder.put_texts("excludes", (definition.excludes for definition in defined))
    openings = [definition.covers[:_DEFINITION_CHARACTERS] for definition in defined]
    tables: dict[str, list[sparse.csr_array]] = {"title_tokens": [], "definition_tokens": []}

    def rows() -> Iterator[tuple[int, dict[str, str]]]:
        paths: list[str] = []
        depths = scheme.depths.tolist()
        for part in chunks(len(scheme), 8192, "Indexing the titles", progress):
            titles, statements = Words.of(scheme.titles[part]), Words.of(openings[part])
            tables["title_tokens"].append(vocabulary.count_stems(titles))
            tables["definition_tokens"].append(vocabulary.count_stems(statements))
            nodes = range(part.start, part.stop)
            for node, title, statement in zip(
                nodes, titles.terms(), statements.terms(), strict=True
            ):
                paths[depths[node] :] = [title]
                context = " ".join([*paths[SUBCLASS:], title, statement])
                yield node, {TITLE: title, CONTEXT: context}

    TextIndex.create([TITLE, CONTEXT], folder.path / "text").add(rows())
    for name, parts in tables.items():
        folder.put_table(name, sparse.vstack(parts, format="csr") > 0)
