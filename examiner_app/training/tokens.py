"""Choose the words model's tokens, and give them their starting vectors."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from examiner_app.domain.arrays import Floats, Ints, unit
from examiner_app.domain.errors import InputError
from examiner_app.domain.progress import Progress, chunks
from examiner_app.text.vocabulary import UNKNOWN_PIECE, Vocabulary
from examiner_app.text.words import Words

MIN_STEM_TEXTS = 4
MIN_PAIR_TEXTS = 20
MAX_STEMS = 60_000
MAX_PAIRS = 75_000


@dataclass(frozen=True, eq=False)
class Tokens:
    vocabulary: Vocabulary
    spellings: list[str]
    """The commonest word with each stem."""
    vectors: Floats
    """For pieces and stems, from the base model, centred and of about unit length."""


def choose_tokens(texts: Sequence[str], base_model: str, device: str, progress: Progress) -> Tokens:
    from sentence_transformers import SentenceTransformer

    progress("Choosing tokens", 0, 0)
    try:
        base = SentenceTransformer(base_model, device=device, model_kwargs={"use_kernels": False})
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot load the base model {base_model}: {error}") from error
    numbers = base.tokenizer.get_vocab()
    if UNKNOWN_PIECE not in numbers:
        raise InputError(f"{base_model} does not use word pieces. Choose a BERT-like model.")
    words = Words.of(texts)
    pieces = [UNKNOWN_PIECE, *sorted(piece for piece in numbers if _is_plain(piece))]
    vocabulary, spellings = _choose_stems_and_pairs(words, pieces)
    table = base.transformers_model.get_input_embeddings().weight.detach().cpu().numpy()
    piece_vectors = table[[numbers[piece] for piece in pieces]]
    piece_vectors -= piece_vectors.mean(axis=0)
    piece_vectors /= np.linalg.norm(piece_vectors, axis=1).mean()
    stem_vectors = np.concatenate(
        [
            base.encode(spellings[part], batch_size=256, show_progress_bar=False)
            for part in chunks(len(spellings), 4096, "Reading the stems", progress)
        ]
    )
    stem_vectors = unit(stem_vectors - stem_vectors.mean(axis=0))
    return Tokens(vocabulary, spellings, np.concatenate([piece_vectors, stem_vectors]))


def _is_plain(piece: str) -> bool:
    return piece.isascii() and piece.removeprefix("##").isalnum() and piece == piece.lower()


def _choose_stems_and_pairs(words: Words, pieces: list[str]) -> tuple[Vocabulary, list[str]]:
    every_stem, stem_of = np.unique(np.array(words.stems, object), return_inverse=True)
    kept = words.meaningful[words.sequence]
    chosen, document_counts = _commonest(
        stem_of[words.sequence[kept]], words.owners[kept], MIN_STEM_TEXTS, MAX_STEMS
    )
    if not len(chosen):
        raise InputError("The corpus has too little text to train on.")
    stems = every_stem[chosen].tolist()
    shares = (document_counts / len(words.lengths)).astype(np.float32)
    unpaired = Vocabulary(pieces, stems, np.zeros(0, np.int64), shares)
    numbers = unpaired.stems_in(words)
    starts, keys = unpaired.pairs_in(words, numbers)
    pairs, _ = _commonest(keys, words.owners[starts], MIN_PAIR_TEXTS, MAX_PAIRS)
    rarest_first = np.argsort(np.bincount(words.sequence), kind="stable").tolist()
    spellings = {numbers[word]: words.distinct[word] for word in rarest_first}
    return Vocabulary(pieces, stems, pairs, shares), [spellings[at] for at in range(len(stems))]


def _commonest(keys: Ints, owners: Ints, least: int, most: int) -> tuple[Ints, Ints]:
    """The keys held by enough texts, ascending, and by how many."""
    texts = int(owners.max(initial=0)) + 1
    pairs = np.sort(keys * texts + owners)
    distinct, document_counts = np.unique(
        pairs[np.diff(pairs, prepend=-1) > 0] // texts, return_counts=True
    )
    chosen = np.sort(
        np.argsort(-document_counts, kind="stable")[
            : min(most, int((document_counts >= least).sum()))
        ]
    )
    return distinct[chosen], document_counts[chosen]
