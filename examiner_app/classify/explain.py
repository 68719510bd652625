"""The words for and against a label, by a view that can tell."""

import numpy as np

from examiner_app.classify.pipeline import Pipeline
from examiner_app.domain.explanation import Explanation
from examiner_app.domain.patent import Patent
from examiner_app.domain.progress import Progress
from examiner_app.domain.ranking import CROSS_ENCODER, WORDS
from examiner_app.text.encoded_patent import encode_one


def explained_views(pipeline: Pipeline) -> tuple[str, ...]:
    return (WORDS, CROSS_ENCODER) if pipeline.bundle.model.transformer else (WORDS,)


def explain_label(
    pipeline: Pipeline, patent: Patent, node: int, view: str, progress: Progress
) -> Explanation:
    bundle = pipeline.bundle
    encoded = encode_one(patent, bundle.model.words)
    if view == CROSS_ENCODER and (transformer := pipeline.transformer()):
        from examiner_app.classify.explain_transformer import explain_cross_encoder

        return explain_cross_encoder(bundle, transformer, encoded, node, progress)
    from examiner_app.classify.explain_words import explain_words

    label = bundle.labels.vectors[np.array([node])][0]
    return explain_words(encoded, label, bundle.scheme.symbols[node], WORDS)
