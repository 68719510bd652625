"""The words for and against a label, by a view that can tell."""

import numpy as np

from examiner_app.classify.explain_words import explain_words
from examiner_app.classify.pipeline import Pipeline
from examiner_app.domain.explanation import Explanation
from examiner_app.domain.patent import Patent
from examiner_app.domain.progress import Progress
from examiner_app.domain.ranking import BI_ENCODER, CROSS_ENCODER, WORDS
from examiner_app.text.encoded_patent import encode_one


def explained_views(pipeline: Pipeline) -> tuple[str, ...]:
    if not pipeline.bundle.model.transformer:
        return (WORDS,)
    return WORDS, BI_ENCODER if pipeline.bundle.reads_label_text else CROSS_ENCODER


def explain_label(
    pipeline: Pipeline, patent: Patent, node: int, view: str, progress: Progress
) -> Explanation:
    bundle = pipeline.bundle
    encoded = encode_one(patent, bundle.model.words)
    if view != WORDS and (transformer := pipeline.transformer()):
        from examiner_app.classify.explain_transformer import explain_transformer

        return explain_transformer(bundle, transformer, encoded, node, view, progress)
    label = bundle.labels.vectors[np.array([node])][0]
    return explain_words(encoded, label, bundle.scheme.symbols[node], WORDS)
