"""Tell English, German and French technical prose from other languages, small talk and noise."""

import re
from collections import Counter

import numpy as np

from examiner_app.domain.arrays import Floats, sums_by
from examiner_app.domain.patent import Patent
from examiner_app.text.lexicon import LANGUAGES, lexicon_of
from examiner_app.text.vocabulary import Vocabulary
from examiner_app.text.words import STOP_WORDS, Words, words_of

ENGLISH, OTHER = "en", "other"
MIN_ENGLISH_SHARE = 0.5
MIN_KNOWN_SHARE = 0.55
"""Of a German or French text's longer words, so many are in its lexicon."""
_NOT_LATIN = re.compile(r"[^\W\d_a-zßœæ]")
_FUNCTION_WORDS = {
    ENGLISH: "the and of with is are for to that which wherein said from by an",
    "de": """der die das und ist sind mit von zur zum ein eine einer einem einen eines nach durch
    fur wird werden dem den auf aus bei dass daß oder wobei im sich als zu uber""",
    "fr": """le la les de des du et est sont une un pour dans avec sur par qui que au aux ou selon
    ledit ladite ce cette dune dun en""",
    OTHER: """el los las del para con una por y il di della delle che nel per het een van voor zijn
    wordt och att som med til og af uma em dos com ao sa pentru oraz jest dla sie ve bir""",
}
_LANGUAGE_OF = {word: code for code, words in _FUNCTION_WORDS.items() for word in words.split()}
_FOREIGN_WORDS = frozenset(w for w, code in _LANGUAGE_OF.items() if code != ENGLISH and w[1:])
_SMALL_TALK = frozenset(
    """hello hi hey dear thanks thank you your please me my we our he she his her sorry yes ok
    okay goodbye bye how what who why am do did will would could today tomorrow""".split()  # noqa: SIM905
)
_NAMED_FROM = 150
"""So many words are enough to name a language."""


def survey(words: Words, vocabulary: Vocabulary) -> tuple[list[int], list[bool], list[bool]]:
    """For each text: how many distinct English subject words it has; whether it is plainly not
    English; and whether it has enough that is not, to ask `name_language`."""
    texts, distinct = len(words.lengths), words.distinct

    def per_text(values: Floats) -> Floats:
        return sums_by(words.owners, values[words.sequence], texts)

    def among(listed: frozenset[str]) -> Floats:
        return np.array([word in listed for word in distinct], float)

    sizes = np.fromiter(map(len, distinct), np.int64)
    alphabetic = np.array([word.isalpha() for word in distinct], bool)
    stop = among(STOP_WORDS) * (sizes > 1)
    strange = among(_FOREIGN_WORDS)
    chatty = among(_SMALL_TALK)
    known = (
        (vocabulary.stems_in(words) >= 0) * alphabetic * (sizes > 2) * (1 - strange) * (1 - chatty)
    )
    # Chinese and Japanese have no spaces: about two characters make a word.
    other_script = np.array(
        [0 if w.isascii() else len(_NOT_LATIN.findall(w)) // 2 for w in distinct], float
    )
    unknown = np.maximum(
        alphabetic * (sizes > 2) * (1 - known) * (1 - stop) * (1 - chatty), other_script
    )
    english, rest = per_text(known + 2 * stop), per_text(unknown + 2 * strange)
    unlike = english < MIN_ENGLISH_SHARE * (english + rest)
    foreign = unlike & (per_text(strange + other_script) + per_text(unknown) / 8 >= 1)
    owners, numbers = words.distinct_by_text
    subjects = np.bincount(owners, known[numbers], texts)
    subjects[subjects < 1.5 * per_text(chatty)] = 0
    doubtful = unlike | (np.bincount(owners, strange[numbers], texts) >= 2)
    return subjects.astype(int).tolist(), foreign.tolist(), doubtful.tolist()


def name_language(text: str, vocabulary: Vocabulary) -> str:
    """`ENGLISH`, one of `LANGUAGES`, or `OTHER`; nothing where the text has no word to tell by.
    Its function words say which it may be, and most of its other words must bear that out."""
    words = words_of(text[: 20 * _NAMED_FROM])[:_NAMED_FROM]
    votes = Counter(_LANGUAGE_OF[word] for word in words if word in _LANGUAGE_OF)
    votes[OTHER] *= 3  # these languages share many of theirs with French or German
    content = [w for w in words if len(w) > 3 and w.isalpha() and w not in _LANGUAGE_OF]
    leading = [code for code in _FUNCTION_WORDS if votes[code] == max(votes.values())]
    if not content or leading == [ENGLISH]:
        return leading[0] if len(leading) == 1 and leading != [OTHER] else ""
    split = Words.of([" ".join(content)])
    shares = {ENGLISH: float((vocabulary.stems_in(split)[split.sequence] >= 0).mean())}
    for code in LANGUAGES.keys() & leading if shares[ENGLISH] < 1 or votes.total() else ():
        shares[code] = sum(bool(lexicon_of(code).parts(word)) for word in content) / len(content)
    if ENGLISH not in leading and votes.total() > 1:
        del shares[ENGLISH]
    best = max(
        sorted(shares, key=lambda code: code != ENGLISH), key=shares.__getitem__, default=OTHER
    )
    return best if shares.get(best, 0) >= MIN_KNOWN_SHARE else OTHER


def language_of(patent: Patent, vocabulary: Vocabulary) -> str:
    """Its code. The library only gives a name to a language that cannot be ranked."""
    text = " ".join([patent.title, patent.abstract, *patent.claims[:5], patent.description[:3000]])
    if not survey(Words.of([text]), vocabulary)[1][0]:
        return ENGLISH
    if (code := name_language(text, vocabulary)) in LANGUAGES:
        return code
    import py3langid

    return next(
        code for code, _ in py3langid.rank(text.lower()) if code not in (ENGLISH, *LANGUAGES)
    )
