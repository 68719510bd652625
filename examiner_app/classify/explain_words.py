"""Integrated gradients for the words view, over the whole document."""

import numpy as np

from examiner_app.domain.arrays import Floats
from examiner_app.domain.explanation import Explanation
from examiner_app.text.encoded_patent import EncodedPatent
from examiner_app.text.words_encoder import compact, residual_layer


def explain_words(encoded: EncodedPatent, label: Floats, symbol: str, view: str) -> Explanation:
    """Divide among the words the product of the patent's vector and a label's."""
    encoder, bags = encoded.encoder, encoded.bags
    tokens, weights = compact(bags)
    vectors = encoder.token_vectors(tokens)
    slopes, error = _mean_slopes(encoded, np.asarray(weights @ vectors), label)
    words, (positions, occurring, amounts) = encoded.words, encoded.occurrences
    passages, slots = words.owners[positions], np.searchsorted(tokens, occurring)
    # A token's weight is the root of its count, which its occurrences share.
    shares = amounts / weights[passages, slots]
    by_word = np.bincount(
        positions, shares * (slopes @ vectors.T)[passages, slots], len(words.sequence)
    )
    counted = by_word != 0
    spans, passage_shares = encoded.spans[counted], encoded.weights[words.owners[counted]]
    return Explanation.of(
        symbol, view, "the whole text", spans, by_word[counted], error, passage_shares
    )


def _mean_slopes(encoded: EncodedPatent, sums: Floats, label: Floats) -> tuple[Floats, float]:
    """The score's gradient by each passage's sum of tokens, on the way up from the empty text.

    The lengths that normalise are held at their final values. Otherwise the score would be
    the same all along the path, and no word would get any credit. Only the hidden units then
    bend, each once, so the integral is exact, and the window need not load torch for it.
    """
    head = encoded.encoder.head
    lengths = np.linalg.norm(sums, axis=1, keepdims=True).clip(min=1e-12)
    plain, outer, bias = sums / lengths, head["outer"] @ label, head["bias"]
    inputs, refined = plain @ head["inner"], residual_layer(plain, head)
    whole = np.linalg.norm(encoded.weights @ encoded.passage_vectors)
    shares = (encoded.weights / whole / np.linalg.norm(refined, axis=1))[:, None]
    rises = (inputs + bias).clip(min=0) - bias.clip(min=0)
    by_unit = shares * outer * (rises / np.where(inputs == 0, 1, inputs)).clip(0, 1)
    error = (by_unit * inputs).sum() - (shares * outer * rises).sum()
    return (by_unit @ head["inner"].T + shares * label) / lengths, float(error)
