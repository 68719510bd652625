"""The words behind a class: the model's, and the rules'."""

import numpy as np
import torch
from captum.attr import IntegratedGradients

from examiner_app.classify.explain_words import explain_words
from examiner_app.domain.explanation import Explanation
from examiner_app.domain.patent import Patent
from examiner_app.domain.progress import Progress
from examiner_app.domain.ranking import MODEL, RULE
from examiner_app.own_schemes.definition import SchemeDefinition
from examiner_app.own_schemes.features import TransformerFeatures
from examiner_app.own_schemes.matching import matched_words
from examiner_app.own_schemes.model import SchemeModel
from examiner_app.own_schemes.pool import encodings_of
from examiner_app.text.encoded_patent import encode_one

STEPS = 8


def explain_model(model: SchemeModel, patent: Patent, node: int, progress: Progress) -> Explanation:
    scheme = model.definition.scheme
    features = model.features
    encoded = encode_one(patent, model.words.model.words)

    def score(inputs: torch.Tensor) -> torch.Tensor:
        return model.logits(inputs, False)[:, scheme.subtree(node)].amax(dim=1)

    if isinstance(features, TransformerFeatures):
        from examiner_app.classify.explain_transformer import explain_tokens

        return features.run(
            lambda network: explain_tokens(
                network,
                encoded.titled[0],
                lambda embedded, real: score(features.of_embeddings(network, embedded, real)),
                (scheme.symbols[node], MODEL),
                progress,
            )
        )
    nearest = encodings_of([encoded], model.words).nearest
    vector = torch.from_numpy(encoded.vector)[None].float()
    # The head's mean slope, from the average patent to this one, stands in for a label's vector.
    slope = IntegratedGradients(
        lambda vectors: score(features.of_vectors(vectors, nearest.repeat(len(vectors), axis=0))),
        multiply_by_inputs=False,
    ).attribute(vector, features.mean[None], n_steps=STEPS)
    return explain_words(encoded, slope[0].float().numpy(), scheme.symbols[node], MODEL)


def explain_rules(definition: SchemeDefinition, patent: Patent, node: int) -> Explanation:
    """The keywords that match, of the class and those beneath it."""
    text = patent.description or patent.text
    rules = filter(None, definition.rules[definition.scheme.subtree(node)])
    spans = np.concatenate([np.zeros((0, 2), int), *(matched_words(text, rule) for rule in rules)])
    spans = np.unique(spans, axis=0) + patent.text.find(text)
    scope = "the description" if patent.description else "the whole text"
    return Explanation.of(definition.lines[node].symbol, RULE, scope, spans, np.ones(len(spans)), 0)
