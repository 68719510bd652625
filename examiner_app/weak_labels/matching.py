"""Find where a rule holds, in many texts at once."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

import numpy as np

from examiner_app.domain.arrays import Ints
from examiner_app.domain.errors import InputError
from examiner_app.domain.patent import Patent
from examiner_app.encoders.lexicon import Words, locate_words
from examiner_app.store.columns import Columns
from examiner_app.weak_labels.rules import Rule, Term, terms_of

MAX_WORK = 40_000_000
"""Places that one rule may visit, which bounds its time and memory."""
_TEXT_SHIFT = 32


def rule_text(patent: Patent) -> str:
    return patent.description or "\n".join([patent.title, patent.abstract, *patent.claims])


@dataclass(frozen=True, eq=False)
class Spans:
    """Stretches of words, ascending. Ends are exclusive; the upper bits number the text."""

    starts: Ints
    ends: Ints

    @property
    def texts(self) -> Ints:
        return self.starts >> _TEXT_SHIFT

    def __getitem__(self, which: np.ndarray) -> Spans:
        return Spans(self.starts[which], self.ends[which])

    @classmethod
    def union(cls, *parts: Spans) -> Spans:
        starts = np.concatenate([part.starts for part in parts])
        ends = np.concatenate([part.ends for part in parts])
        order = np.lexsort((ends, starts))
        spans = cls(starts[order], ends[order])
        return spans[
            (np.diff(spans.starts, prepend=-1) != 0) | (np.diff(spans.ends, prepend=-1) != 0)
        ]


@dataclass(frozen=True, eq=False)
class WordIndex:
    words: list[str]
    bounds: Ints
    places: Ints
    """Those of word n are places[bounds[n] : bounds[n + 1]]."""
    size: int

    @classmethod
    def of(cls, texts: Iterable[str]) -> WordIndex:
        numbers: dict[str, int] = {}
        sequence, places, size, stream = (
            [np.zeros(0, np.int32)],
            [np.zeros(0, np.int64)],
            0,
            iter(texts),
        )
        while batch := list(islice(stream, 1024)):
            words = Words.of(batch)
            known = np.array(
                [numbers.setdefault(w, len(numbers)) for w in words.distinct], np.int32
            )
            within = (
                np.arange(len(words.sequence))
                - (np.cumsum(words.lengths) - words.lengths)[words.owners]
            )
            sequence.append(known[words.sequence])
            places.append(((words.owners + size) << _TEXT_SHIFT) + within)
            size += len(batch)
        said = np.concatenate(sequence)
        bounds = np.append(0, np.cumsum(np.bincount(said, minlength=len(numbers))))
        return cls(
            list(numbers), bounds, np.concatenate(places)[np.argsort(said, kind="stable")], size
        )

    @classmethod
    def load(cls, folder: Columns) -> WordIndex:
        return cls(
            folder.names("words"),
            folder.array("bounds"),
            folder.array("places"),
            int(folder.array("size")[0]),
        )

    def save(self, folder: Columns) -> None:
        folder.put_names("words", self.words)
        folder.put(bounds=self.bounds, places=self.places, size=np.array([self.size]))

    def find(self, rule: Rule) -> Spans:
        return _Search(self).find(rule)

    def hits(self, rule: Rule) -> Ints:
        """For each text, at how many words a match starts."""
        spans = self.find(rule)
        return np.bincount(spans.texts[np.diff(spans.starts, prepend=-1) != 0], minlength=self.size)


class _Search:
    def __init__(self, index: WordIndex) -> None:
        self._index, self._work = index, 0

    def find(self, rule: Rule) -> Spans:
        if isinstance(rule, Term):
            return self._term(rule)
        left, right = self.find(rule.left), self.find(rule.right)
        self._spend(len(left.starts) + len(right.starts))
        if rule.kind == "or":
            return Spans.union(left, right)
        in_right = np.isin(left.texts, right.texts, kind="table")
        if rule.kind == "not":
            return left[~in_right]
        left, right = left[in_right], right[np.isin(right.texts, left.texts, kind="table")]
        if rule.kind == "and":
            return Spans.union(left, right)
        orders = [(left, right), (right, left)] if rule.kind == "near" else [(left, right)]
        return Spans.union(*(self._followed(*order, rule.gap) for order in orders))

    def _term(self, term: Term) -> Spans:
        index, letters = self._index, term.letters
        tests = str.__eq__, str.startswith, str.endswith, str.__contains__
        fits = tests[term.open_end + 2 * term.open_start]
        words = [
            at for at, word in enumerate(index.words) if letters in word and fits(word, letters)
        ]
        parts = [index.places[index.bounds[at] : index.bounds[at + 1]] for at in words]
        self._spend(sum(map(len, parts)))
        starts = np.sort(np.concatenate([index.places[:0], *parts]))
        return Spans(starts, starts + 1)

    def _followed(self, first: Spans, second: Spans, gap: int) -> Spans:
        lows = np.searchsorted(second.starts, first.ends)
        sizes = np.searchsorted(second.starts, first.ends + gap, side="right") - lows
        self._spend(2 * int(sizes.sum()))
        owners = np.repeat(np.arange(len(sizes)), sizes)
        partners = np.arange(len(owners)) + (lows - np.cumsum(sizes) + sizes)[owners]
        return Spans(first.starts[owners], second.ends[partners])

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > MAX_WORK:
            raise InputError("The rule matches in too many ways. Use rarer words or shorter gaps.")


def matched_words(text: str, rule: Rule) -> Ints:
    """A row of (start, end) in the text for each keyword within a match."""
    index, located = WordIndex.of([text]), locate_words(text)
    spans, inside = index.find(rule), np.zeros(len(located) + 1, int)
    np.add.at(inside, spans.starts, 1)
    np.add.at(inside, spans.ends, -1)
    keywords = np.unique(np.concatenate([index.find(term).starts for term in terms_of(rule)]))
    return np.asarray(located[keywords[np.cumsum(inside)[keywords] > 0]])
