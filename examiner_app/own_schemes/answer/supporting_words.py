"""The words behind the classes of many patents at once."""

from collections import defaultdict

import numpy as np

from examiner_app.domain.arrays import Flags, Floats, Ints, top_k
from examiner_app.domain.progress import chunks
from examiner_app.own_schemes.features import WordsFeatures
from examiner_app.own_schemes.matching import text_numbers
from examiner_app.own_schemes.model import SchemeModel
from examiner_app.own_schemes.patent_set import PatentSet
from examiner_app.text.words import Words

WORDS = 5
_CANDIDATES, _SAMPLED, _STEM = 4000, 48, 5


def supporting_words(
    model: SchemeModel, patents: PatentSet, hits: Flags, classes: Flags
) -> dict[int, str]:
    """The rule's keywords first, then the words that raise the model's logit most. Unlike an
    explanation of one patent, these go by the model's mean slope over the class."""
    index, definition, said = patents.index, model.definition, defaultdict(list)
    if not (len(nodes := np.flatnonzero(classes.any(axis=0))) and index.words):
        return {}
    slopes = np.stack([_mean_slope(model, patents, classes[:, n], n) for n in nodes.tolist()])
    for node, weights in zip(
        nodes.tolist(), _word_weights(model, index.words, slopes), strict=True
    ):
        candidates = top_k(weights, _CANDIDATES)
        places, words = index.occurrences(candidates[weights[candidates] > 0].tolist())
        found = [(text_numbers(places), words, weights[words])]
        if rule := definition.rules[node]:
            places, words = index.keywords(rule, patents.in_place)
            matched = hits[rows := text_numbers(places), node]
            found.append((rows, words, matched * (np.abs(weights).max() * 100 + weights[words])))
        rows, words, strengths = map(np.concatenate, zip(*found, strict=True))
        kept = classes[rows, node]
        strongest = _strongest(rows[kept], words[kept], strengths[kept], index.words)
        for row, spelled in strongest.items():
            said[row].append(f"{definition.lines[node].symbol}: {', '.join(spelled)}")
    return {row: "; ".join(parts) for row, parts in said.items()}


def _mean_slope(model: SchemeModel, patents: PatentSet, members: Flags, node: int) -> Floats:
    rows, features = np.flatnonzero(members), model.base.features
    rows = rows[:: 1 + len(rows) // _SAMPLED]
    vectors = patents.vectors()[rows].astype(np.float32)
    if isinstance(features, WordsFeatures):
        halfway = (vectors + features.mean) / 2
        slope = model.slopes(halfway, features.nearest_in(patents)[rows], node).mean(axis=0)
        if slope.any():
            return np.asarray(slope)
    # Where the model has no slope by these vectors, what sets the class's patents apart.
    usual = patents.vectors()[:: 1 + len(patents) // 1000].mean(axis=0, dtype=np.float32)
    return np.asarray(vectors.mean(axis=0) - usual)


def _word_weights(model: SchemeModel, words: list[str], slopes: Floats) -> Floats:
    """Classes by words."""
    encoder, weights = model.words.encoder, np.zeros((len(slopes), len(words)), np.float32)
    for part in chunks(len(words), 8192):
        numbers = np.arange(len(words[part]))
        bags = encoder.vocabulary.count(Words(words[part], numbers, np.ones_like(numbers)))
        weights[:, part] = slopes @ encoder.sum_tokens(bags).T
    return weights * np.array([len(word) > 1 for word in words])


def _strongest(
    rows: Ints, words: Ints, strengths: Floats, spellings: list[str]
) -> dict[int, list[str]]:
    """A word that is repeated counts by the root of that, as in the model."""
    pairs, slots, counts = np.unique(rows * len(spellings) + words, False, True, True)
    totals = np.bincount(slots, strengths, len(pairs)) / np.sqrt(counts)
    rows, words = np.divmod(pairs[np.lexsort((-totals, pairs // len(spellings)))], len(spellings))
    leading = np.arange(len(rows)) - np.searchsorted(rows, rows) < 2 * WORDS
    by_stem: dict[int, dict[str, str]] = defaultdict(dict)
    for row, word in zip(rows[leading].tolist(), words[leading].tolist(), strict=True):
        by_stem[row].setdefault(spellings[word].removesuffix("s")[:_STEM], spellings[word])
    return {row: list(found.values())[:WORDS] for row, found in by_stem.items()}
