"""What there is to know about one label for one patent, beyond its score."""

from dataclasses import replace

import numpy as np

from examiner_app.artifacts.bundle import Bundle
from examiner_app.artifacts.segments import segments_in, stored_patent
from examiner_app.classify.explain import explain_label
from examiner_app.classify.offers import offers_for
from examiner_app.classify.pipeline import Pipeline
from examiner_app.domain.arrays import row_of, top_k
from examiner_app.domain.errors import InputError
from examiner_app.domain.patent import Patent
from examiner_app.domain.progress import silent
from examiner_app.domain.ranking import WORDS, Comparison, Evidence, Request, SimilarPatent
from examiner_app.storage.array_store import ArrayStore
from examiner_app.text.encoded_patent import EncodedPatent, encode_patents

PRECEDENTS = 5
_COMPARED = 5000
_TELLING_WORDS, _CLEAR_GAP = 8, 0.12


def gather_evidence(pipeline: Pipeline, patent: Patent, node: int, deep: bool) -> Evidence:
    scheme, places = pipeline.scheme, pipeline.bundle.title_index
    definition = (places.covers[node], places.excludes[node]) if places else ("", "")
    (encoded,) = encode_patents([patent], pipeline.bundle.model.words)
    if encoded.statement or not scheme.assignable[node]:
        return Evidence(scheme.symbols[node], *definition)
    family = frozenset(
        scheme.symbols[sibling] for sibling in scheme.children(int(scheme.parents[node]))
    )
    siblings = pipeline.answer(patent, Request(len(family), deep=deep, only=family)).labels
    return Evidence(
        scheme.symbols[node],
        *definition,
        _precedents(pipeline, encoded, node),
        {label.symbol: label for label in siblings},
        offers_for(pipeline.bundle, encoded, [node]),
    )


def compare(pipeline: Pipeline, patent: Patent, nodes: tuple[int, int]) -> Comparison:
    """A word tells two groups apart by the difference of what it adds to their scores."""
    one, other = (
        explain_label(pipeline, patent, node, WORDS, silent).totals(patent.text) for node in nodes
    )
    gaps = {word: one.get(word, 0) - other.get(word, 0) for word in one | other}
    least = _CLEAR_GAP * max(map(abs, gaps.values()), default=0)
    ordered = sorted(gaps, key=gaps.__getitem__)
    return Comparison(
        (
            gather_evidence(pipeline, patent, nodes[0], True),
            gather_evidence(pipeline, patent, nodes[1], True),
        ),
        (
            [word for word in ordered[::-1][:_TELLING_WORDS] if gaps[word] > least],
            [word for word in ordered[:_TELLING_WORDS] if gaps[word] < -least],
        ),
    )


def open_similar(bundle: Bundle, similar: SimilarPatent) -> Patent:
    """From the bundle's corpus, with its symbols in the bundle's release."""
    segments = segments_in(ArrayStore(bundle.folder / "corpus")) if bundle.folder else []
    for segment in segments:
        for row in np.flatnonzero(segment.array("keys")[:, 0] == similar.key).tolist():
            return replace(stored_patent(segment, row), cpc=similar.symbols)
    raise InputError(f"{similar.id} is no longer among the imported patents.")


def _precedents(pipeline: Pipeline, encoded: EncodedPatent, node: int) -> tuple[SimilarPatent, ...]:
    found = []
    for corpus in pipeline.finished.added_to(pipeline.bundle.corpora):
        rows = row_of(corpus.patents_by_label, node)[-_COMPARED:]
        rows = rows[corpus.others(rows, encoded.patent)]
        likeness = corpus.vectors[rows] @ encoded.vector
        found += [
            corpus.cite(int(rows[at]), float(likeness[at]), pipeline.scheme)
            for at in top_k(likeness, PRECEDENTS)
        ]
    return tuple(sorted(found, key=lambda similar: -similar.similarity)[:PRECEDENTS])
