"""Look for each label in a patent's phrases, rather than in the patent as a whole.

A patent's vector is a mean, in which the few words that set a group apart from its siblings are
lost. So each label is also taken in what it does not share with others, and met phrase by phrase.
The ranker's weights hold for exactly these formulas.
"""

from collections.abc import Callable

import numpy as np

from examiner_app.domain.arrays import Flags, Floats, softmax, unit
from examiner_app.text.encoded_patent import Reading
from examiner_app.views.base import Details

ASPECTS = ("label", "over_parent", "over_rivals", "over_field")
"""A label whole, and less what it shares with its parent, its look-alikes and the likely ones."""
_PHRASE_WORDS = 3
_CLAUSE_WORDS = 7
_OPENING_WORDS = 8
_LEADING = 4
_FIELD_RIDGE = 0.02


def match_phrases(
    reading: Reading, labels: Floats, parents: Floats, scores: Floats, context: Flags
) -> Details:
    """From the unit vectors of the candidates and their parents, and the whole patent's scores."""
    shares = softmax(scores, context).astype(np.float32)
    nearness = np.exp(6 * labels @ labels.T) * (1 - np.eye(len(labels), dtype=np.float32))
    rivals = unit((nearness * shares) @ labels)
    aspects = np.stack(
        [labels, labels - parents, _apart(labels, rivals), _apart_from_field(labels, shares)]
    )
    sizes = np.linalg.norm(aspects, axis=2)
    columns = {f"{ASPECTS[at]}.size": sizes[at] for at in range(1, len(ASPECTS))}
    aspects[2:] = unit(aspects[2:])
    columns |= _over_passages(
        reading, lambda words: _match(aspects, words, reading, scores, context)
    )
    return {f"phrases.{name}": values for name, values in columns.items()}


def match_typical(reading: Reading, typical: Floats, shares: Floats) -> Details:
    """The same in brief, for the unit vector of each candidate's typical patent."""
    own = unit(_apart_from_field(typical, shares.astype(np.float32)))
    columns = _over_passages(
        reading,
        lambda words: (
            _summarise("word", own @ unit(words).T)
            | _summarise("phrase", own @ unit(_runs(words, _PHRASE_WORDS)).T)
        ),
    )
    return {f"typical.{n}": v for n, v in (columns | {"whole": own @ reading.vector}).items()}


def _over_passages(reading: Reading, match: Callable[[Floats], Details]) -> Details:
    """A mean: the ranker learned on abstracts, and a long text's best match flatters any label."""
    found = list(map(match, reading.key_words))
    return {name: reading.key_weights @ [columns[name] for columns in found] for name in found[0]}


def _match(
    aspects: Floats, words: Floats, reading: Reading, scores: Floats, context: Flags
) -> Details:
    """`words` has a vector for each word of one passage, in order."""
    labels, sums = aspects[0], _runs(words, _PHRASE_WORDS)
    phrases = unit(sums)

    def meet(vectors: Floats) -> Floats:
        """Aspects by labels by vectors."""
        return (aspects.reshape(-1, words.shape[1]) @ vectors.T).reshape(*aspects.shape[:2], -1)

    def reread(attention: Floats, vectors: Floats) -> Floats:
        """Each label against the passage as that label attends to it."""
        return np.asarray(np.einsum("alw,lw->al", unit(attention @ vectors), labels))

    by_word, by_phrase = meet(unit(words)), meet(phrases)
    attention = np.exp(15 * by_phrase)
    belief = np.exp(0.3 * (scores - scores[context].max())).astype(np.float32)
    # For each phrase, how much the context and the label itself want it.
    contest = ((belief * context) @ attention)[:, None] + (belief * ~context)[:, None] * attention
    whole, plain = meet(np.stack([reading.vector, unit(words.sum(axis=0))])).transpose(2, 0, 1)
    by_aspect = {
        "whole": whole,
        "plain": plain,
        **_summarise("word", by_word),
        **_summarise("phrase", by_phrase),
        "best_clause": meet(unit(_runs(words, _CLAUSE_WORDS))).max(axis=2),
        "best_aside": meet(unit(_apart(phrases, reading.vector))).max(axis=2),
        "best_opening": by_phrase[..., :_OPENING_WORDS].max(axis=2),
        "best_place": np.log1p(by_phrase.argmax(axis=2)),
        "best_share": np.log((attention / contest).max(axis=2)),
        "by_phrases": reread(attention, phrases),
        "by_words": reread(np.exp(6 * by_word), words),
    }
    # A label's telling phrase is the one that best sets it apart from its look-alikes.
    telling, each = by_phrase[ASPECTS.index("over_rivals")].argmax(axis=1), np.arange(len(labels))
    return {
        "telling.match": by_phrase[0, each, telling],
        "telling.over_parent": by_phrase[1, each, telling],
        "telling.best_match": np.maximum(
            by_phrase[0, context].max(axis=0)[telling], by_phrase[0, each, telling]
        ),
        "telling.size": np.linalg.norm(sums, axis=1)[telling],
        "telling.typical": (phrases @ reading.vector)[telling],
        "telling.repeats": np.exp(8 * (phrases @ phrases.T - 1)).sum(axis=1)[telling],
    } | {
        f"{aspect}.{name}": values
        for name, table in by_aspect.items()
        for aspect, values in zip(ASPECTS, table, strict=True)
    }


def _summarise(name: str, matches: Floats) -> Details:
    ordered = np.sort(matches)
    return {
        f"best_{name}": ordered[..., -1],
        f"leading_{name}s": ordered[..., -_LEADING:].mean(axis=-1),
        f"worst_{name}": ordered[..., 0],
        f"spread_of_{name}s": matches.std(axis=-1),
    }


def _runs(words: Floats, length: int) -> Floats:
    """Around each word, the sum of so many."""
    places = np.arange(len(words))
    return np.asarray((abs(places[:, None] - places) <= length // 2).astype(np.float32) @ words)


def _apart(vectors: Floats, directions: Floats) -> Floats:
    """What is left of each vector without its part along a unit direction."""
    return np.asarray(vectors - (vectors * directions).sum(axis=-1, keepdims=True) * directions)


def _apart_from_field(labels: Floats, shares: Floats) -> Floats:
    """What is left of each label after a ridge regression on the likely ones."""
    field = np.sqrt(shares)[:, None] * labels
    gram = field @ field.T + _FIELD_RIDGE * np.eye(len(field), dtype=np.float32)
    return np.asarray(labels - np.linalg.solve(gram, field @ labels.T).T @ field)
