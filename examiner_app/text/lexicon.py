"""A table from German or French words to English ones, and the ways to find a word in it."""

import re
from collections.abc import Iterator, Mapping
from compression import zstd
from functools import cache, lru_cache

import Stemmer

from examiner_app.storage.locations import shipped

LANGUAGES = {"de": "German", "fr": "French"}
STEM, COGNATE = "~", "="
"""Marks before a key that is no word as it is written."""
MIN_PART = 3
MAX_WORD = 48
_ENDINGS = {"de": ("e", "n", "s", "en", "er", "es", "em", "ern"), "fr": ("s", "e", "x", "es")}
_PREFIXES = frozenset(
    "der die das dem den des ein eine einer auf aus bei vor mit nach durch uber zusammen".split()  # noqa: SIM905
)
_LINKS = ("", "s", "n", "en", "es", "e")
"""What may stand between the parts of a German compound."""
_PARTICIPLE = re.compile(
    r"(ab|an|auf|aus|ein|um|vor|zu|zusammen)?(?:ge|zu)?(\w{3,}?)(?:e?t|e?nd|bar)(?:e[nrsm]?)?"
)
_ELIDED = re.compile(r"(?:[ldsnc]|qu|jusqu|lorsqu)(?=[aeiouyh])")
_SPELLINGS = str.maketrans({"ß": "ss", "œ": "oe", "æ": "ae"})
_TYPED_UMLAUT = re.compile(r"(?<=[aou])(?<![qae]u)e")
_SOUNDS = {"ph": "f", "th": "t", "ch": "c", "ck": "c", "qu": "c", "k": "c", "z": "c", "y": "i"}
_SOUND = re.compile("|".join(_SOUNDS))
_SUFFIX = re.compile(
    r"(?<=.{4})(?:i[sc]ier\w*|i[sc]ations?|i[sc](?:e[sdr]?|ees?|ing|ant)|ier(?:t|en|ung)\w*|i[sc]c\w{0,2}"
    r"|ic(?:al|ue)?s?|itat(?:en)?|iti(?:es)?|ites?|(?:eu|o|e)r(?:en|s)?|ations?(?:en)?|ell?(?:e[nrsm]?)?"
    r"|al(?:e[nrsm]?|s)?|aux|eu(?:x|ses?)|ous|os(?:e[nrsm]?)?|i[fv](?:e[nrsm]?|s)?|ures?|ing|ed|e+[nrsm]?|s)$"
)

type Choices = tuple[tuple[str, float], ...]
"""English words or phrases, each with its probability."""
type Part = tuple[int, int, Choices]
"""From where to where in the word, and what that may mean."""


def spelled(word: str) -> str:
    """From `words_of`, which has taken off the accents."""
    return word if word.isascii() else word.translate(_SPELLINGS)


def stem_of(word: str, language: str) -> str:
    # A stemmer must not be shared between threads, and is cheap to make.
    plain = re.sub("ees?$", "e", word) if language == "fr" else word
    return str(Stemmer.Stemmer(LANGUAGES[language].lower(), 0).stemWord(plain))


def skeleton_of(word: str) -> str:
    """What is left of a learned word in any of the three languages: elektrisch, électrique and
    electrical all give `electr`."""
    sounds = _SUFFIX.sub("", _SOUND.sub(lambda found: _SOUNDS[found[0]], word))
    return re.sub(r"(.)\1", r"\1", sounds)


class Lexicon:
    def __init__(self, language: str, entries: Mapping[str, str]) -> None:
        """An entry is written `pump:0.9|pumping:0.1`."""
        self.language, self._entries = language, entries
        self.parts = lru_cache(100_000)(self._parts)

    def choices(self, key: str) -> Choices:
        if not (entry := self._entries.get(key)):
            return ()
        pairs = (choice.partition(":") for choice in entry.split("|"))
        return tuple((english, float(share)) for english, _, share in pairs)

    def _parts(self, word: str) -> tuple[Part, ...]:
        """Of a word from `words_of`: itself, or the parts of a compound. Empty if it is unknown."""
        key = spelled(word)
        if not (key.isalpha() and len(key) <= MAX_WORD):
            return ()
        for spelling in dict.fromkeys([key, *self._respellings(key)]):
            if found := self._inflected(spelling):
                return ((0, len(word), found),)
        for spelling in dict.fromkeys([key, *self._respellings(key)]):
            if found := self._related(spelling):
                return ((0, len(word), found),)
            if self.language == "de" and (split := self._split(spelling)):
                scale = len(word) / len(spelling)
                return tuple((round(a * scale), round(b * scale), c) for a, b, c in split)
        return ()

    def _respellings(self, word: str) -> Iterator[str]:
        """As typed without umlauts, or after losing an apostrophe."""
        if self.language == "de":
            yield _TYPED_UMLAUT.sub("", word)
        elif elided := _ELIDED.match(word):
            yield word[elided.end() :]

    def _inflected(self, word: str) -> Choices:
        endings = ("", *_ENDINGS[self.language])
        bases = (
            word.removesuffix(e)
            for e in endings
            if word.endswith(e) and len(word) - len(e) > 2 * bool(e)
        )
        return next(filter(None, map(self.choices, bases)), ())

    def _related(self, word: str) -> Choices:
        if len(word) < 5:
            return ()
        keys = [STEM + stem_of(word, self.language)]
        if self.language == "de" and (verb := _PARTICIPLE.fullmatch(word)):
            keys += [f"{verb[1] or ''}{verb[2]}{ending}" for ending in ("en", "n", "ung")]
        return next(filter(None, map(self.choices, [*keys, COGNATE + skeleton_of(word)])), ())

    def _split(self, word: str) -> tuple[Part, ...]:
        """Into few and long parts. Letters that belong to none cost the most."""
        best: list[tuple[float, tuple[Part, ...]]] = [(0.0, ())]
        for end in range(1, len(word) + 1):
            options = [(best[-1][0] + 0.55, best[-1][1])]
            for start in range(end - MIN_PART + 1):
                if found := self._as_part(word[start:end], end == len(word)):
                    cost = best[start][0] + 1 + found[1] + 0.5 * (end - start == MIN_PART)
                    options.append((cost, (*best[start][1], (start, end, found[0]))))
            best.append(min(options, key=lambda option: option[0]))
        parts = best[-1][1]
        covered = sum(end - start for start, end, choices in parts if choices[0][0])
        return parts if covered >= max(0.55 * len(word), 5) else ()

    def _as_part(self, piece: str, is_last: bool) -> tuple[Choices, float] | None:
        """With what it costs to read the piece so. A preposition in a verb means little."""
        if piece in _PREFIXES:
            return None if is_last else ((("", 1.0),), 0.3)
        for link in ("", *_ENDINGS["de"]) if is_last else _LINKS:
            base = piece.removesuffix(link)
            if piece.endswith(link) and len(base) >= MIN_PART and (found := self.choices(base)):
                return found, 0.1 * bool(link)
        # A verb loses its ending, and some nouns their last letter: Lenksäule, Erdgas.
        whole = self.choices(f"{piece}en") or self.choices(f"{piece}e")
        if whole and len(piece) > MIN_PART and not is_last:
            return whole, 0.2
        found = self._related(piece) if is_last and len(piece) > 5 else ()
        return (found, 0.4) if found else None


@cache
def lexicon_of(language: str) -> Lexicon:
    """Written by tools/lexicon.py."""
    packed = (shipped("resources") / f"lexicon-{language}.tsv.zst").read_bytes()
    cells = zstd.decompress(packed).decode().replace("\n", "\t").split("\t")
    return Lexicon(language, dict(zip(cells[::2], cells[1::2], strict=True)))
