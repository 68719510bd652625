"""What there is to know about one label for one patent, beyond its score."""

from examiner_app.classify.pipeline import Pipeline
from examiner_app.domain.arrays import row_of, top_k
from examiner_app.domain.patent import Patent
from examiner_app.domain.ranking import Evidence, Request, SimilarPatent
from examiner_app.text.encoded_patent import EncodedPatent, encode_patents

PRECEDENTS = 5
_COMPARED = 5000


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
    )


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
