"""Choose the words model's tokens, and give them their starting vectors."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from examiner_app.domain.arrays import Floats, Ints, sums_by, top_k, unit
from examiner_app.domain.errors import InputError
from examiner_app.domain.progress import Progress, chunks
from examiner_app.text.vocabulary import UNKNOWN_PIECE, Vocabulary
from examiner_app.text.words import Words

MIN_STEM_TEXTS = 4
MIN_PAIR_TEXTS = 20
MAX_STEMS = 60_000
MAX_PAIRS = 75_000
"""Both limits are for the tokens that one training adds."""
_STEM_NUMBERS = 2**31
_PAIRS_COUNTED = 2_000_000


class BaseModel:
    """The sentence encoder whose word pieces and vectors a new words model starts from."""

    def __init__(self, name: str, device: str) -> None:
        from sentence_transformers import SentenceTransformer

        try:
            self._model = SentenceTransformer(
                name, device=device, model_kwargs={"use_kernels": False}
            )
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot load the base model {name}: {error}") from error
        self._numbers = self._model.tokenizer.get_vocab()
        if UNKNOWN_PIECE not in self._numbers:
            raise InputError(f"{name} does not use word pieces. Choose a BERT-like model.")
        pieces = [UNKNOWN_PIECE, *sorted(piece for piece in self._numbers if _is_plain(piece))]
        self.vocabulary = Vocabulary(pieces, [], np.zeros(0, np.int64), np.zeros(0, np.float32))

    def vectors(self, spellings: list[str], progress: Progress) -> Floats:
        """For pieces and stems, centred and of about unit length."""
        table = self._model.transformers_model.get_input_embeddings().weight.detach().cpu().numpy()
        pieces = table[[self._numbers[piece] for piece in self.vocabulary.pieces]]
        pieces -= pieces.mean(axis=0)
        pieces /= np.linalg.norm(pieces, axis=1).mean()
        stems = np.concatenate(
            [
                self._model.encode(spellings[part], batch_size=256, show_progress_bar=False)
                for part in chunks(len(spellings), 4096, "Reading the stems", progress)
            ]
        )
        return np.concatenate([pieces, unit(stems - stems.mean(axis=0))])


def _is_plain(piece: str) -> bool:
    return piece.isascii() and piece.removeprefix("##").isalnum() and piece == piece.lower()


def choose_vocabulary(
    batches: Iterable[Sequence[str]], earlier: Vocabulary, spellings: list[str]
) -> tuple[Vocabulary, list[str]]:
    """The earlier tokens and the commonest new ones; and the commonest word with each stem."""
    counter = _TokenCounter(earlier.stems)
    for texts in batches:
        for part in chunks(len(texts), 16384):
            counter.add(Words.of(texts[part]))
    every_stem, known = list(counter.numbers), len(earlier.stems)
    added = known + _commonest(counter.stem_texts[known:], MIN_STEM_TEXTS, MAX_STEMS)
    stems = [*earlier.stems, *(every_stem[at] for at in added.tolist())]
    if not stems:
        raise InputError("The corpus has too little text to train on.")
    numbers = np.full(len(every_stem), -1)
    numbers[:known], numbers[added] = np.arange(known), np.arange(known, len(stems))
    lefts, rights = numbers[np.array(np.divmod(counter.pairs, _STEM_NUMBERS))]
    keys, kept = lefts * len(stems) + rights, earlier.pairs_among(len(stems))
    new = (lefts >= 0) & (rights >= 0) & ~np.isin(keys, kept)
    pairs = np.union1d(kept, keys[_commonest(counter.pair_texts * new, MIN_PAIR_TEXTS, MAX_PAIRS)])
    # A large corpus must not make a stem rarer than an unknown one was.
    shares = counter.stem_texts[added] / max(counter.texts, 1)
    shares = np.append(earlier.shares, shares.clip(min=earlier.shares.min() if known else 0))
    spelled = {stem: word for (stem, word), _ in reversed(counter.words.most_common())}
    return (
        Vocabulary(earlier.pieces, stems, pairs, shares.astype(np.float32)),
        [*spellings, *(spelled[stem] for stem in stems[known:])],
    )


class _TokenCounter:
    """How many texts hold each stem, and each pair of stems."""

    def __init__(self, stems: Sequence[str]) -> None:
        self.numbers = {stem: at for at, stem in enumerate(stems)}
        self.words, self.texts = Counter[tuple[str, str]](), 0
        self.stem_texts: Floats = np.zeros(len(stems))
        self.pairs: Ints = np.zeros(0, np.int64)
        self.pair_texts: Floats = np.zeros(0)

    def add(self, words: Words) -> None:
        self.texts += len(words.lengths)
        uses = np.bincount(words.sequence, minlength=len(words.distinct)).tolist()
        self.words.update(
            dict(zip(zip(words.stems, words.distinct, strict=True), uses, strict=True))
        )
        numbers = np.array(
            [self.numbers.setdefault(s, len(self.numbers)) for s in words.stems], int
        )
        kept = words.meaningful[words.sequence]
        stems, owners = numbers[words.sequence[kept]], words.owners[kept]
        counts = sums_by(*_texts_by_key(stems, owners), len(self.numbers))
        counts[: len(self.stem_texts)] += self.stem_texts
        self.stem_texts, joined = counts, owners[:-1] == owners[1:]
        keys = (stems[:-1] * _STEM_NUMBERS + stems[1:])[joined]
        keys, counts = _texts_by_key(keys, owners[1:][joined])
        self.pairs, slots = np.unique(np.append(self.pairs, keys), return_inverse=True)
        self.pair_texts = sums_by(slots, np.append(self.pair_texts, counts))
        if len(self.pairs) > _PAIRS_COUNTED:
            often = self.pair_texts > 1
            self.pairs, self.pair_texts = self.pairs[often], self.pair_texts[often]


def _texts_by_key(keys: Ints, owners: Ints) -> tuple[Ints, Floats]:
    """The owners must ascend."""
    order = np.argsort(keys, kind="stable")
    keys, owners = keys[order], owners[order]
    first_in_text = (np.diff(keys, prepend=-1) != 0) | (np.diff(owners, prepend=-1) != 0)
    distinct, counts = np.unique(keys[first_in_text], return_counts=True)
    return distinct, counts.astype(float)


def _commonest(counts: Floats, least: int, most: int) -> Ints:
    """Ascending positions."""
    best = top_k(counts, most)
    return np.sort(best[counts[best] >= least])
