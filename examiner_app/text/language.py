"""Tell English technical prose from other languages, small talk and noise."""

import re

import numpy as np

from examiner_app.domain.arrays import Floats, sums_by
from examiner_app.domain.patent import Patent
from examiner_app.text.vocabulary import Vocabulary
from examiner_app.text.words import STOP_WORDS, Words

MIN_ENGLISH_SHARE = 0.5
_NOT_LATIN = re.compile(r"[^\W\d_a-z]")
_FOREIGN_WORDS = frozenset(
    """der die das und ist mit von zur zum ein eine einer einem einen eines nach durch fur wird
    le la les de des du et est une un pour dans avec sur par qui el los las del para con una por
    que il di della per het een van voor och att som med uma em dos com""".split()  # noqa: SIM905
)
_SMALL_TALK = frozenset(
    """hello hi hey dear thanks thank you your please me my we our he she his her sorry yes ok
    okay goodbye bye how what who why am do did will would could today tomorrow""".split()  # noqa: SIM905
)


def detect_foreign(words: Words, vocabulary: Vocabulary) -> tuple[list[int], list[bool]]:
    """For each text: how many distinct subject words it has, and whether it is foreign."""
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
    foreign = english < MIN_ENGLISH_SHARE * (english + rest)
    foreign &= per_text(strange + other_script) + per_text(unknown) / 8 >= 1
    owners, numbers = words.distinct_by_text
    subjects = np.bincount(owners, known[numbers], texts)
    subjects[subjects < 1.5 * per_text(chatty)] = 0
    return subjects.astype(int).tolist(), foreign.tolist()


def language_of(patent: Patent, vocabulary: Vocabulary) -> str:
    """The library only names a language that `detect_foreign` has found, since it is slow to
    load, and errs on short passages."""
    text = " ".join([patent.title, patent.abstract, *patent.claims[:5], patent.description[:3000]])
    if not detect_foreign(Words.of([text]), vocabulary)[1][0]:
        return "en"
    import py3langid

    return next(code for code, _ in py3langid.rank(text.lower()) if code != "en")
