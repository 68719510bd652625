"""Integrated gradients for the cross-encoder, over the passage that best supports the label."""

import numpy as np
import torch
from captum.attr import IntegratedGradients

from examiner_app.bundle.bundle import Bundle
from examiner_app.domain.explanation import Explanation
from examiner_app.domain.progress import Progress
from examiner_app.domain.ranking import CROSS_ENCODER
from examiner_app.encoders.lexicon import locate_words
from examiner_app.encoders.reading import Reading
from examiner_app.encoders.words import COSINE_SCALE
from examiner_app.views.close_reading import MAX_TOKENS, CloseReader, choose_passages

STEPS = 16
_STEPS_AT_ONCE = 2


def explain_transformer(
    bundle: Bundle, reader: CloseReader, reading: Reading, node: int, progress: Progress
) -> Explanation:
    chosen = choose_passages(reading)
    support = reading.support(bundle.labels.vectors[np.array([node])])[0]
    passage, network = reading.passages[chosen[int(support[chosen].argmax())]], reader.network
    tokens, real, (spans,) = network.tokenise([passage.text], MAX_TOKENS)
    label, parent = reader.label_inputs(np.array([[node]]))
    # From [MASK] the integral converges in far fewer steps than from padding or zeros.
    masked = tokens.clone()
    masked[:, 1:-1] = network.tokenizer.token_to_id("[MASK]") or 0

    def score(embedded: torch.Tensor) -> torch.Tensor:
        progress("Explaining", 0, 0)
        copies = len(embedded)
        with reader.precision():
            texts, additions = network(
                embedded,
                real.expand(copies, -1),
                label.expand(copies, -1, -1),
                parent.expand(copies, -1, -1),
            )
        scores: torch.Tensor = COSINE_SCALE * texts @ label[0, 0] + additions[:, 0]
        return scores

    attributions, error = IntegratedGradients(score).attribute(
        network.embed(tokens),
        network.embed(masked),
        n_steps=STEPS,
        internal_batch_size=_STEPS_AT_ONCE,
        return_convergence_delta=True,
    )
    weights, pieces = attributions[0, 1:-1].sum(dim=1).detach().cpu().numpy(), np.array(spans[1:-1])
    words = locate_words(passage.text)
    owners = (np.searchsorted(words[:, 0], pieces[:, 0], side="right") - 1).clip(min=0)
    in_a_word = (words[owners, 0] <= pieces[:, 0]) & (pieces[:, 0] < words[owners, 1])
    where = passage.offsets(words[owners[in_a_word]])
    return Explanation.of(
        bundle.scheme.symbols[node],
        CROSS_ENCODER,
        passage.name,
        where,
        weights[in_a_word],
        float(error),
    )
