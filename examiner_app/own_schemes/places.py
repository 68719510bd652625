"""Whether patents lie in a CPC or IPC place: by their printed symbols, or else by the model."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from itertools import chain

import numpy as np

from examiner_app.artifacts.training_record import TrainingRecord
from examiner_app.domain.arrays import Flags, Floats, Ints
from examiner_app.domain.progress import chunks
from examiner_app.domain.scheme import Scheme
from examiner_app.own_schemes.definition import SchemeDefinition
from examiner_app.own_schemes.rules import Place, leaves_of
from examiner_app.own_schemes.words_view import WordsView
from examiner_app.storage.artifact_folder import shipped_weights

# Log odds from the logarithm of the labels' summed scores, fitted on the dev patents. Zero is
# where F1 is best: an office gives such a place to 35% of the patents.
PLACE_SLOPE, PLACE_SHIFT = 0.89, -13.2
NO_EVIDENCE = -20.0


@cache
def _whole_scheme() -> Scheme:
    folder = TrainingRecord(shipped_weights() / "record").release
    return Scheme("", folder.names("symbols"), folder.array("parents"), (), ())


def unknown_places(definition: SchemeDefinition) -> list[str]:
    """A sentence on each that the shipped release lacks."""
    named = chain(*definition.places, *map(leaves_of, filter(None, definition.rules)))
    symbols = dict.fromkeys(leaf.symbol for leaf in named if isinstance(leaf, Place))
    return [
        f"{s} is no place of the CPC, and matches only where it is printed."
        for s in symbols
        if s not in _whole_scheme().nodes
    ]


class PrintedSymbols:
    def __init__(self, cpc: Sequence[Sequence[str]], ipc: Sequence[Sequence[str]]) -> None:
        self._cpc, self._ipc = cpc, ipc

    def __len__(self) -> int:
        return len(self._cpc)

    def decide(self, place: Place) -> Flags:
        """The patents for which no guess is needed."""
        return self._has_cpc | (self._has_ipc & (place.system == "ipc"))

    def within(self, place: Place) -> Flags:
        """The IPC and the CPC stand in for each other where a patent has only one."""
        distinct, owners, numbers, is_cpc = self._table
        if not distinct:
            return np.zeros(len(self), bool)
        scheme, beneath = _whole_scheme(), {place.symbol}
        if (node := scheme.nodes.get(place.symbol)) is not None and "/" in place.symbol:
            beneath = set(scheme.symbols[scheme.subtree(node)])
        # Above the subgroups the spelling tells, also for a symbol of another release.
        stem = place.symbol.removesuffix("00") if place.symbol.endswith("/00") else place.symbol
        by_spelling = "/" not in stem[:-1]
        fits = np.array([s in beneath or (by_spelling and s.startswith(stem)) for s in distinct])
        by_cpc = self._has_cpc if place.system == "cpc" else ~self._has_ipc
        counted = fits[numbers] & (is_cpc == by_cpc[owners])
        return np.bincount(owners[counted], minlength=len(self)) > 0

    @cached_property
    def _has_cpc(self) -> Flags:
        return np.fromiter(map(bool, self._cpc), bool, len(self))

    @cached_property
    def _has_ipc(self) -> Flags:
        return np.fromiter(map(bool, self._ipc), bool, len(self))

    @cached_property
    def _table(self) -> tuple[list[str], Ints, Ints, Flags]:
        """The distinct symbols; and of each printed one its patent, its number and its system."""
        lists, distinct = [*self._cpc, *self._ipc], dict[str, int]()
        numbers = [distinct.setdefault(symbol, len(distinct)) for symbol in chain(*lists)]
        owners = np.repeat(np.arange(len(lists)), list(map(len, lists)))
        return (
            list(distinct),
            owners % max(len(self), 1),
            np.array(numbers, int),
            owners < len(self),
        )


class PlaceModel:
    """The words view's odds that a patent lies in any of some places."""

    def __init__(self, places: Iterable[Place], words: WordsView) -> None:
        scheme, wanted = words.scheme, np.zeros(len(words.scheme), bool)
        for place in places:
            if (node := scheme.nodes.get(place.symbol)) is not None:
                wanted[scheme.subtree(node)] = True
        self.nodes = np.flatnonzero(wanted & scheme.assignable)
        """Empty where training met too few patents there."""
        self._labels, self._priors = words.label_vectors(self.nodes), words.priors[self.nodes]

    def logits(self, vectors: Floats) -> Floats:
        logits = np.full(len(vectors), NO_EVIDENCE, np.float32)
        for part in chunks(len(vectors) if len(self.nodes) else 0, 1024):
            logits[part] = PLACE_SLOPE * np.log(self._odds(vectors[part]).sum(axis=1)) + PLACE_SHIFT
        return logits

    def slopes(self, vectors: Floats) -> Floats:
        odds = self._odds(vectors)
        return PLACE_SLOPE * odds / odds.sum(axis=1, keepdims=True) @ self._labels

    def _odds(self, vectors: Floats) -> Floats:
        return np.exp(vectors.astype(np.float32) @ self._labels.T + self._priors)
