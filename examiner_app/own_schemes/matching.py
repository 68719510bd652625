"""Find where a rule holds, in many texts at once."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import batched, compress

import numpy as np

from examiner_app.domain.arrays import Flags, Ints
from examiner_app.domain.errors import InputError
from examiner_app.domain.patent import Patent
from examiner_app.own_schemes.rules import Join, Place, Rule, Term, terms_of
from examiner_app.storage.array_store import ArrayStore
from examiner_app.text.translation import in_english
from examiner_app.text.words import Words, locate_words

MAX_WORK = 40_000_000
"""Places that one rule may visit, which bounds its time and memory."""
_TEXT_SHIFT = 32
_PARAGRAPH_END = re.compile(r"\n[ \t\r]*\n|(?<=[.!?])[ \t\r]*\n")
_SENTENCE_END = re.compile(r"(?<=[.!?])[ \t]+(?=[^a-z\d\s])")
"""Not after an abbreviation, as in "etc. and" or "FIG. 2"."""


type PlaceTest = Callable[[Place], Flags]
"""Which of the texts' patents lie in a place."""


def _nowhere(place: Place) -> Flags:
    return np.zeros(0, bool)


def rule_text(patent: Patent) -> str:
    """German or French is followed by its English, so that keywords in either language match."""
    text = patent.description or "\n\n".join([patent.title, patent.abstract, *patent.claims])
    return text if (english := in_english(text)) == text else f"{text}\n\n{english}"


@dataclass(frozen=True, eq=False)
class Spans:
    """Stretches of words, ascending. Ends are exclusive; the upper bits number the text."""

    starts: Ints
    ends: Ints

    @property
    def texts(self) -> Ints:
        return text_numbers(self.starts)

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
    sentences: Ints
    paragraphs: Ints
    """The places at which each starts."""

    @classmethod
    def of(cls, texts: Iterable[str]) -> WordIndex:
        numbers: dict[str, int] = {}
        sequence, size = [np.zeros(0, np.int32)], 0
        places, sentences, paragraphs = ([np.zeros(0, np.int64)] for _ in range(3))
        for batch in batched(texts, 1024, strict=False):
            cut = [
                (sentence, number, at == 0)
                for number, text in enumerate(batch)
                for paragraph in _PARAGRAPH_END.split(text)
                for at, sentence in enumerate(_SENTENCE_END.split(paragraph))
            ]
            pieces, owners, opens_paragraph = zip(*cut, strict=True)
            words, text_of = Words.of(pieces), np.array(owners)
            known = [numbers.setdefault(word, len(numbers)) for word in words.distinct]
            firsts = np.cumsum(words.lengths) - words.lengths
            # Added to a word's position in the batch, this gives its place.
            shifts = ((text_of + size) << _TEXT_SHIFT) - firsts[np.searchsorted(text_of, text_of)]
            sequence.append(np.array(known, np.int32)[words.sequence])
            places.append(shifts[words.owners] + np.arange(len(words.sequence)))
            sentences.append(shifts + firsts)
            paragraphs.append(sentences[-1][np.array(opens_paragraph)])
            size += len(batch)
        said = np.concatenate(sequence)
        return cls(
            list(numbers),
            np.append(0, np.cumsum(np.bincount(said, minlength=len(numbers)))),
            np.concatenate(places)[np.argsort(said, kind="stable")],
            size,
            *(np.unique(np.concatenate(starts)) for starts in (sentences, paragraphs)),
        )

    def only(self, kept: Flags) -> WordIndex:
        """Without the other texts, and without the words that only they hold."""
        shifts = np.cumsum(~kept) << _TEXT_SHIFT

        def moved(places: Ints) -> Ints:
            places = places[kept[places >> _TEXT_SHIFT]]
            return places - shifts[places >> _TEXT_SHIFT]

        bounds = np.append(0, np.cumsum(kept[self.places >> _TEXT_SHIFT]))[self.bounds]
        return WordIndex(
            list(compress(self.words, np.diff(bounds))),
            np.unique(bounds),
            moved(self.places),
            int(kept.sum()),
            moved(self.sentences),
            moved(self.paragraphs),
        )

    @classmethod
    def load(cls, folder: ArrayStore) -> WordIndex:
        return cls(
            folder.names("words"),
            folder.array("bounds"),
            folder.array("places"),
            int(folder.array("size")[0]),
            folder.array("sentences"),
            folder.array("paragraphs"),
        )

    def save(self, folder: ArrayStore) -> None:
        folder.put_names("words", self.words)
        folder.put(bounds=self.bounds, places=self.places, size=np.array([self.size]))
        folder.put(sentences=self.sentences, paragraphs=self.paragraphs)

    def find(self, rule: Rule, in_place: PlaceTest = _nowhere) -> Spans:
        return _Search(self, in_place).find(rule)

    def hits(self, rule: Rule, in_place: PlaceTest = _nowhere) -> Ints:
        """For each text, at how many words a match starts."""
        spans = self.find(rule, in_place)
        return np.bincount(spans.texts[np.diff(spans.starts, prepend=-1) != 0], minlength=self.size)

    def keywords(self, rule: Rule, in_place: PlaceTest = _nowhere) -> tuple[Ints, Ints]:
        """The keywords within a match: their places, ascending, and their positions in `words`."""
        spans = self.find(rule, in_place)
        fitting = sorted({word for term in terms_of(rule) for word in self.fitting(term)})
        places, words = self.occurrences(fitting)
        # Of the matches that start at or before a place, the one that reaches furthest.
        reach = np.append(0, np.maximum.accumulate(spans.ends))
        inside = np.flatnonzero(reach[np.searchsorted(spans.starts, places, "right")] > places)
        inside = inside[np.argsort(places[inside])]
        return places[inside], words[inside]

    def fitting(self, term: Term) -> list[int]:
        letters, fits = term.letters, re.compile(term.pattern).search
        return [at for at, word in enumerate(self.words) if letters in word and fits(word)]

    def occurrences(self, words: list[int]) -> tuple[Ints, Ints]:
        """Where these words stand, and which of them each is."""
        parts = [self.places[self.bounds[word] : self.bounds[word + 1]] for word in words]
        which = np.repeat(np.array(words, np.int32), list(map(len, parts)))
        return np.concatenate([self.places[:0], *parts]), which


class _Search:
    def __init__(self, index: WordIndex, in_place: PlaceTest) -> None:
        self._index, self._in_place, self._work = index, in_place, 0

    def find(self, rule: Rule) -> Spans:
        if isinstance(rule, Term):
            starts = np.sort(self._index.occurrences(self._index.fitting(rule))[0])
            self._spend(len(starts))
            return Spans(starts, starts + 1)
        if isinstance(rule, Place):  # matches no word, at the start of the text
            starts = np.flatnonzero(self._in_place(rule)) << _TEXT_SHIFT
            return Spans(starts, starts)
        left, right = self.find(rule.left), self.find(rule.right)
        self._spend(len(left.starts) + len(right.starts))
        if rule.kind == "or":
            return Spans.union(left, right)
        in_right = np.isin(left.texts, right.texts, kind="table")
        if rule.kind == "not":
            return left[~in_right]
        in_left = np.isin(right.texts, left.texts, kind="table")
        if rule.kind == "xor":
            return Spans.union(left[~in_right], right[~in_left])
        left, right = left[in_right], right[in_left]
        if rule.kind == "and":
            return Spans.union(left, right)
        orders = [(left, right), (right, left)] if rule.kind == "near" else [(left, right)]
        return Spans.union(*(self._followed(*order, rule) for order in orders))

    def _followed(self, first: Spans, second: Spans, rule: Join) -> Spans:
        index = self._index
        if rule.unit == "word":
            limits = first.ends + rule.gap + 1
        else:
            units = index.sentences if rule.unit == "sentence" else index.paragraphs
            limits = _next_start(units, first, rule.gap)
        if rule.one_sentence:
            limits = np.minimum(limits, _next_start(index.sentences, first, 0))
        lows = np.searchsorted(second.starts, first.ends)
        sizes = np.searchsorted(second.starts, limits) - lows
        self._spend(2 * int(sizes.sum()))
        owners = np.repeat(np.arange(len(sizes)), sizes)
        partners = np.arange(len(owners)) + (lows - np.cumsum(sizes) + sizes)[owners]
        return Spans(first.starts[owners], second.ends[partners])

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > MAX_WORK:
            raise InputError("The rule matches in too many ways. Use rarer words or shorter gaps.")


def _next_start(starts: Ints, spans: Spans, skipped: int) -> Ints:
    """Where the sentence or paragraph after each span starts, or a later one, within its text."""
    at, text_ends = np.searchsorted(starts, spans.ends) + skipped, (spans.texts + 1) << _TEXT_SHIFT
    following = np.where(at < len(starts), starts[at.clip(max=len(starts) - 1)], text_ends)
    return np.minimum(following, text_ends)


def text_numbers(places: Ints) -> Ints:
    return places >> _TEXT_SHIFT


def matched_words(text: str, rule: Rule, in_place: PlaceTest = _nowhere) -> Ints:
    """A row of (start, end) in the text for each keyword within a match."""
    return np.asarray(locate_words(text)[WordIndex.of([text]).keywords(rule, in_place)[0]])
