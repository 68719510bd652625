"""The words behind a class: the model's, and the rules'."""

import numpy as np

from examiner_app.classify.explain_words import explain_words
from examiner_app.domain.explanation import Explanation
from examiner_app.domain.patent import Patent
from examiner_app.domain.progress import Progress
from examiner_app.domain.ranking import MODEL, RULE
from examiner_app.own_schemes.features import WordsFeatures
from examiner_app.own_schemes.matching import matched_words
from examiner_app.own_schemes.model import SchemeModel
from examiner_app.own_schemes.patent_set import PatentSet
from examiner_app.text.encoded_patent import encode_one

STEPS = 8


def explain_model(model: SchemeModel, patent: Patent, node: int, progress: Progress) -> Explanation:
    """By integrated gradients."""
    encoded, features = encode_one(patent, model.words.encoder), model.base.features
    alone, symbol = (
        PatentSet.of_encoded([encoded], model.words),
        model.definition.lines[node].symbol,
    )
    inputs = model.base.inputs(alone)
    deciding = int(model.deciding(inputs, node)[0])
    if not isinstance(features, WordsFeatures):
        import torch

        from examiner_app.classify.explain_transformer import explain_tokens

        slope = torch.tensor(model.feature_slopes(inputs.features.astype(np.float32), deciding)[0])
        return features.run(
            lambda network: explain_tokens(
                network,
                encoded.titled[0],
                lambda embedded, real: (
                    features.of_embeddings(network, embedded, real).float() @ slope
                ),
                (symbol, MODEL),
                progress,
            )
        )
    # The mean slope, from the average patent to this one, stands in for a label's vector.
    along = (np.arange(STEPS, dtype=np.float32)[:, None] + 0.5) / STEPS
    path = features.mean + along * (encoded.vector - features.mean)
    slopes = model.slopes(path, features.nearest_in(alone).repeat(STEPS, axis=0), deciding)
    return explain_words(encoded, slopes.mean(axis=0), symbol, MODEL)


def explain_rules(model: SchemeModel, patent: Patent, node: int) -> Explanation:
    """The keywords that match, of the class and those beneath it."""
    text, definition = patent.description or patent.text, model.definition
    rules = filter(None, definition.rules[definition.scheme.subtree(node)])
    in_place = PatentSet([patent], model.words).in_place
    found = (matched_words(text, rule, in_place) for rule in rules)
    spans = np.unique(np.concatenate([np.zeros((0, 2), int), *found]), axis=0) + patent.text.find(
        text
    )
    scope = "the description" if patent.description else "the whole text"
    return Explanation.of(definition.lines[node].symbol, RULE, scope, spans, np.ones(len(spans)), 0)
