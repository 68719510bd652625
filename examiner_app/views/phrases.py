"""Features that match each label with a patent's phrases, and not only with its mean vector.

The mean loses the few words that set a group apart from its siblings. So each label is also taken
without what it shares with others. The ranker's weights hold for exactly these formulas.
"""

from collections.abc import Callable

import numpy as np

from examiner_app.domain.arrays import Flags, Floats, softmax, unit
from examiner_app.text.encoded_patent import EncodedPatent
from examiner_app.views.base import FeatureColumns

ASPECTS = ("label", "over_parent", "over_rivals", "over_field")
"""A label whole, and less what it shares with its parent, its look-alikes and the likely ones."""
_PHRASE_WORDS = 3
_CLAUSE_WORDS = 7
_OPENING_WORDS = 8
_LEADING = 4
_FIELD_RIDGE = 0.02


def match_phrases(
    encoded: EncodedPatent, labels: Floats, parents: Floats, scores: Floats, context: Flags
) -> FeatureColumns:
    """From the unit vectors of the candidates and their parents, and the whole patent's scores."""
    shares = softmax(scores, context).astype(np.float32)
    nearness = np.exp(6 * labels @ labels.T) * (1 - np.eye(len(labels), dtype=np.float32))
    similar = unit((nearness * shares) @ labels)
    aspects = np.stack(
        [labels, labels - parents, _orthogonal(labels, similar), _residual(labels, shares)]
    )
    sizes = np.linalg.norm(aspects, axis=2)
    columns = {f"{ASPECTS[at]}.size": sizes[at] for at in range(1, len(ASPECTS))}
    aspects[2:] = unit(aspects[2:])
    columns |= _over_passages(
        encoded, lambda words: _match(aspects, words, encoded, scores, context)
    )
    return {f"phrases.{name}": values for name, values in columns.items()}


def match_typical(encoded: EncodedPatent, typical: Floats, shares: Floats) -> FeatureColumns:
    """The same in brief, for the unit vector of each candidate's typical patent."""
    own = unit(_residual(typical, shares.astype(np.float32)))
    columns = _over_passages(
        encoded,
        lambda words: (
            _summarise("word", own @ unit(words).T)
            | _summarise("phrase", own @ unit(_window_sums(words, _PHRASE_WORDS)).T)
        ),
    )
    return {f"typical.{n}": v for n, v in (columns | {"whole": own @ encoded.vector}).items()}


def _over_passages(
    encoded: EncodedPatent, match: Callable[[Floats], FeatureColumns]
) -> FeatureColumns:
    """A mean: the ranker learned on abstracts, and a long text's best match flatters any label."""
    found = list(map(match, encoded.key_words))
    return {name: encoded.key_weights @ [columns[name] for columns in found] for name in found[0]}


def _match(
    aspects: Floats, words: Floats, encoded: EncodedPatent, scores: Floats, context: Flags
) -> FeatureColumns:
    """`words` has a vector for each word of one passage, in order."""
    labels, sums = aspects[0], _window_sums(words, _PHRASE_WORDS)
    phrases = unit(sums)

    def cosines(vectors: Floats) -> Floats:
        """Aspects by labels by vectors."""
        return (aspects.reshape(-1, words.shape[1]) @ vectors.T).reshape(*aspects.shape[:2], -1)

    def attended(attention: Floats, vectors: Floats) -> Floats:
        """Each label against the passage as that label attends to it."""
        return np.asarray(np.einsum("alw,lw->al", unit(attention @ vectors), labels))

    by_word, by_phrase = cosines(unit(words)), cosines(phrases)
    attention = np.exp(15 * by_phrase)
    prior = np.exp(0.3 * (scores - scores[context].max())).astype(np.float32)
    # For each phrase, the attention that the context and the label itself give it.
    competition = ((prior * context) @ attention)[:, None] + (prior * ~context)[:, None] * attention
    whole, plain = cosines(np.stack([encoded.vector, unit(words.sum(axis=0))])).transpose(2, 0, 1)
    by_aspect = {
        "whole": whole,
        "plain": plain,
        **_summarise("word", by_word),
        **_summarise("phrase", by_phrase),
        "best_clause": cosines(unit(_window_sums(words, _CLAUSE_WORDS))).max(axis=2),
        "best_aside": cosines(unit(_orthogonal(phrases, encoded.vector))).max(axis=2),
        "best_opening": by_phrase[..., :_OPENING_WORDS].max(axis=2),
        "best_place": np.log1p(by_phrase.argmax(axis=2)),
        "best_share": np.log((attention / competition).max(axis=2)),
        "by_phrases": attended(attention, phrases),
        "by_words": attended(np.exp(6 * by_word), words),
    }
    # A label's distinctive phrase is the one that best sets it apart from its look-alikes.
    distinctive = by_phrase[ASPECTS.index("over_rivals")].argmax(axis=1)
    each = np.arange(len(labels))
    return {
        "telling.match": by_phrase[0, each, distinctive],
        "telling.over_parent": by_phrase[1, each, distinctive],
        "telling.best_match": np.maximum(
            by_phrase[0, context].max(axis=0)[distinctive], by_phrase[0, each, distinctive]
        ),
        "telling.size": np.linalg.norm(sums, axis=1)[distinctive],
        "telling.typical": (phrases @ encoded.vector)[distinctive],
        "telling.repeats": np.exp(8 * (phrases @ phrases.T - 1)).sum(axis=1)[distinctive],
    } | {
        f"{aspect}.{name}": values
        for name, table in by_aspect.items()
        for aspect, values in zip(ASPECTS, table, strict=True)
    }


def _summarise(name: str, matches: Floats) -> FeatureColumns:
    ordered = np.sort(matches)
    return {
        f"best_{name}": ordered[..., -1],
        f"leading_{name}s": ordered[..., -_LEADING:].mean(axis=-1),
        f"worst_{name}": ordered[..., 0],
        f"spread_of_{name}s": matches.std(axis=-1),
    }


def _window_sums(words: Floats, length: int) -> Floats:
    """Around each word, the sum of so many."""
    places = np.arange(len(words))
    return np.asarray((abs(places[:, None] - places) <= length // 2).astype(np.float32) @ words)


def _orthogonal(vectors: Floats, directions: Floats) -> Floats:
    """What is left of each vector without its part along a unit direction."""
    return np.asarray(vectors - (vectors * directions).sum(axis=-1, keepdims=True) * directions)


def _residual(labels: Floats, shares: Floats) -> Floats:
    """What is left of each label after a ridge regression on the likely ones."""
    likely = np.sqrt(shares)[:, None] * labels
    gram = likely @ likely.T + _FIELD_RIDGE * np.eye(len(likely), dtype=np.float32)
    return np.asarray(labels - np.linalg.solve(gram, likely @ labels.T).T @ likely)
