"""Integrated gradients through a transformer, over one passage."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from captum.attr import IntegratedGradients

from examiner_app.artifacts.bundle import Bundle
from examiner_app.domain.explanation import Explanation
from examiner_app.domain.passages import Passage
from examiner_app.domain.progress import Progress
from examiner_app.domain.ranking import CROSS_ENCODER
from examiner_app.text.encoded_patent import EncodedPatent
from examiner_app.text.transformer import PatentTransformer
from examiner_app.text.words import locate_words
from examiner_app.text.words_encoder import COSINE_SCALE
from examiner_app.views.transformer_pass import MAX_TOKENS, TransformerPass

STEPS = 16
_STEPS_AT_ONCE = 2


def explain_transformer(
    bundle: Bundle,
    transformer_pass: TransformerPass,
    encoded: EncodedPatent,
    node: int,
    view: str,
    progress: Progress,
) -> Explanation:
    """Over the passage that best supports the label, of those that were read."""
    chosen = encoded.key_rows
    support = encoded.support(bundle.labels.vectors[np.array([node])])[0]
    passage = encoded.titled[chosen[int(support[chosen].argmax())]]

    def score(
        network: PatentTransformer, embedded: torch.Tensor, real: torch.Tensor
    ) -> torch.Tensor:
        label, parent = transformer_pass.device.tensor(
            bundle.unit_vectors_with_parents(np.array([[node]]))
        )
        copies = len(embedded), -1, -1
        with transformer_pass.device.autocast():
            texts, additions = network(embedded, real, label.expand(copies), parent.expand(copies))
        return torch.add(
            COSINE_SCALE * texts @ label[0, 0], additions[:, 0] * (view == CROSS_ENCODER)
        )

    names = bundle.scheme.symbols[node], view
    return transformer_pass.transformer.run(
        lambda network: explain_tokens(network, passage, partial(score, network), names, progress)
    )


def explain_tokens(
    network: PatentTransformer,
    passage: Passage,
    score_tokens: Callable[[torch.Tensor, torch.Tensor], torch.Tensor],
    symbol_and_view: tuple[str, str],
    progress: Progress,
) -> Explanation:
    """`score_tokens` scores embedded tokens, given which of them are real."""
    tokens, real, (spans,) = network.tokenise([passage.model_input], MAX_TOKENS)
    # From [MASK] the integral converges in far fewer steps than from padding or zeros.
    masked = tokens.clone()
    masked[:, 1:-1] = network.tokenizer.token_to_id("[MASK]") or 0

    def score(embedded: torch.Tensor) -> torch.Tensor:
        progress("Explaining", 0, 0)
        # Captum wants the score where its inputs are, and an own scheme's head is on the CPU.
        return score_tokens(embedded, real.expand(len(embedded), -1)).to(embedded.device)

    attributions, error = IntegratedGradients(score).attribute(
        network.embed(tokens),
        network.embed(masked),
        n_steps=STEPS,
        internal_batch_size=_STEPS_AT_ONCE,
        return_convergence_delta=True,
    )
    weights, pieces = attributions[0, 1:-1].sum(dim=1).detach().cpu().numpy(), np.array(spans[1:-1])
    words = locate_words(passage.model_input)
    owners = (np.searchsorted(words[:, 0], pieces[:, 0], side="right") - 1).clip(min=0)
    in_a_word = (words[owners, 0] <= pieces[:, 0]) & (pieces[:, 0] < words[owners, 1])
    where = passage.offsets(words[owners[in_a_word]])
    return Explanation.of(*symbol_and_view, passage.name, where, weights[in_a_word], float(error))
