"""Integrated gradients for the words view, over the whole document."""

import numpy as np
import torch
from captum.attr import IntegratedGradients

from examiner_app.domain.arrays import Floats
from examiner_app.domain.explanation import Explanation
from examiner_app.text.encoded_patent import EncodedPatent
from examiner_app.text.words_encoder import compact, hidden_output, residual_layer

STEPS = 8


def explain_words(encoded: EncodedPatent, label: Floats, symbol: str, view: str) -> Explanation:
    """Divide among the words the product of the patent's vector and a label's."""
    encoder, bags = encoded.encoder, encoded.bags
    tokens, weights = compact(bags)
    vectors = encoder.token_vectors(tokens)
    slopes, error = _mean_slopes(encoded, np.asarray(weights @ vectors), torch.from_numpy(label))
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


def _mean_slopes(encoded: EncodedPatent, sums: Floats, label: torch.Tensor) -> tuple[Floats, float]:
    """The score's gradient by each passage's sum of tokens, on the way up from the empty text.

    The lengths that normalise are held at their final values. Otherwise the score would be
    the same all along the path, and no word would get any credit.
    """
    head = {name: torch.from_numpy(values) for name, values in encoded.encoder.head.items()}
    final = torch.from_numpy(sums)
    lengths = final.norm(dim=1, keepdim=True).clamp(min=1e-12)
    plain, towards_label = final / lengths, head | {"outer": head["outer"] @ label}
    hidden_inputs, refined = plain @ head["inner"], residual_layer(plain, head)
    whole = np.linalg.norm(encoded.weights @ encoded.passage_vectors)
    shares = torch.from_numpy(encoded.weights / whole) / refined.norm(dim=1)

    # Only the hidden units bend along the path, so only they need integrating.
    def score(partial: torch.Tensor) -> torch.Tensor:
        return hidden_output(partial, towards_label) @ shares

    by_unit = (
        IntegratedGradients(score, multiply_by_inputs=False)
        .attribute(hidden_inputs[None], n_steps=STEPS, internal_batch_size=1)[0]
        .float()
    )
    error = (by_unit * hidden_inputs).sum() - (score(hidden_inputs) - score(hidden_inputs * 0))
    slopes = (by_unit @ head["inner"].T + shares[:, None] * label) / lengths
    return slopes.numpy(), float(error)
