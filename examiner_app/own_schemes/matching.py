"""Find where a rule holds, in many texts at once."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import batched, compress

import numpy as np

from examiner_app.domain.arrays import Flags, Ints
from examiner_app.domain.errors import InputError
from examiner_app.domain.patent import Patent
from examiner_app.own_schemes.rules import Join, Rule, Term, terms_of
from examiner_app.storage.array_store import ArrayStore
from examiner_app.text.translation import in_english
from examiner_app.text.words import Words, locate_words

MAX_WORK = 40_000_000
"""Places that one rule may visit, which bounds its time and memory."""
_TEXT_SHIFT = 32
_PARAGRAPH_END = re.compile(r"\n[ \t\r]*\n|(?<=[.!?])[ \t\r]*\n")
_SENTENCE_END = re.compile(r"(?<=[.!?])[ \t]+(?=[^a-z\d\s])")
"""Not after an abbreviation, as in "etc. and" or "FIG. 2"."""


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
        in_left = np.isin(right.texts, left.texts, kind="table")
        if rule.kind == "xor":
            return Spans.union(left[~in_right], right[~in_left])
        left, right = left[in_right], right[in_left]
        if rule.kind == "and":
            return Spans.union(left, right)
        orders = [(left, right), (right, left)] if rule.kind == "near" else [(left, right)]
        return Spans.union(*(self._followed(*order, rule) for order in orders))

    def _term(self, term: Term) -> Spans:
        index, letters, fits = self._index, term.letters, re.compile(term.pattern).search
        words = [at for at, word in enumerate(index.words) if letters in word and fits(word)]
        parts = [index.places[index.bounds[at] : index.bounds[at + 1]] for at in words]
        self._spend(sum(map(len, parts)))
        starts = np.sort(np.concatenate([index.places[:0], *parts]))
        return Spans(starts, starts + 1)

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


def matched_words(text: str, rule: Rule) -> Ints:
    """A row of (start, end) in the text for each keyword within a match."""
    index, located = WordIndex.of([text]), locate_words(text)
    spans, inside = index.find(rule), np.zeros(len(located) + 1, int)
    np.add.at(inside, spans.starts, 1)
    np.add.at(inside, spans.ends, -1)
    keywords = np.unique(np.concatenate([index.find(term).starts for term in terms_of(rule)]))
    return np.asarray(located[keywords[np.cumsum(inside)[keywords] > 0]])
