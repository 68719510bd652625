"""Find places in the scheme while the user types."""

import re
from contextlib import suppress
from itertools import islice

from examiner_app.artifacts.bundle import Bundle
from examiner_app.artifacts.title_index import CONTEXT, TITLE
from examiner_app.domain.errors import InputError
from examiner_app.domain.scheme import Scheme
from examiner_app.text.gloss import gloss
from examiner_app.text.language import name_language
from examiner_app.text.lexicon import LANGUAGES, lexicon_of
from examiner_app.text.words import Words, words_of
from examiner_app.text.words_encoder import text_token_weights

MAX_QUERY = 200
_UNFINISHED = re.compile(r"([A-HY]\d\d?[A-Z]?)0*(\d{0,4}(?:/\d{0,6})?)")


def search_places(bundle: Bundle, text: str, count: int) -> list[int]:
    text = text[:MAX_QUERY]
    found = (
        _by_symbol(bundle.scheme, text, count)
        or _by_wording(bundle, (english := _in_english(bundle, text)) or text, count)
        or (english and _by_wording(bundle, text, count))
        or _by_meaning(bundle, english or text, count)
    )
    return list(dict.fromkeys(found))[:count]


def _in_english(bundle: Bundle, text: str) -> str:
    """Nothing, unless the text is German or French, and is not also the start of English words."""
    encoder = bundle.model.words
    if (code := name_language(text, encoder.vocabulary)) not in LANGUAGES:
        return ""
    last, index = "".join(words_of(text)[-1:]), bundle.title_index
    if (
        index
        and text.isascii()
        and " " not in text.strip()
        and index.text.completions(TITLE, last, 1)
    ):
        return ""
    return " ".join(word.english for word in gloss([text], lexicon_of(code), encoder)[0]) + " "


def _by_symbol(scheme: Scheme, text: str, count: int) -> list[int]:
    found = []
    with suppress(InputError):
        found.append(scheme.find(text))
    if typed := _UNFINISHED.fullmatch("".join(text.upper().split()).replace("-", "/")):
        prefix = typed[1] + typed[2]
        if (root := scheme.nodes.get(prefix[:3], scheme.nodes.get(prefix[0]))) is not None:
            beneath = range(root, scheme.ends[root])
            found += islice(
                (node for node in beneath if scheme.symbols[node].startswith(prefix)), count
            )
    return found


def _by_wording(bundle: Bundle, text: str, count: int) -> list[int]:
    words = Words.of([text])
    terms = [[term] for term in words.terms()[0].split()]
    if not (terms and bundle.title_index):
        return []
    if text[-1].isalnum() and words.meaningful[words.sequence[-1]]:
        # A half-typed word may be shorter than its stem, or longer: "encrypti" for "encrypt".
        stem = terms[-1][0]
        completions = bundle.title_index.text.completions(TITLE, stem, 8)
        terms[-1] += completions or [
            stem[:length] for length in range(max(len(stem) - 5, 4), len(stem))
        ]
    return list(
        bundle.title_index.text.search_all({TITLE: 2.0, CONTEXT: 1.0}, terms, count).tolist()
    )


def _by_meaning(bundle: Bundle, text: str, count: int) -> list[int]:
    """For words that no title holds, and where there are no titles."""
    encoder, words = bundle.model.words, Words.of([text])
    if not (encoder.vocabulary.stems_in(words) >= 0).any():
        return []
    return list(
        bundle.labels.search(encoder.encode(text_token_weights(encoder.vocabulary, words)), count)[
            0
        ][0].tolist()
    )
