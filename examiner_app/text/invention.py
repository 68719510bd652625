"""Tell a description of an invention from other text, such as a lease or an error page.

Some group is the best for any text, and can seem likely, so no threshold on the ranking does this.
It is a logistic regression on which words a passage holds, from tools/invention_filter.py.
"""

from functools import cache

import numpy as np

from examiner_app.domain.arrays import sums_by
from examiner_app.storage.locations import shipped
from examiner_app.text.encoded_patent import EncodedPatent


def looks_like_an_invention(encoded: EncodedPatent) -> bool:
    return invention_score(encoded) > 0


def invention_score(encoded: EncodedPatent) -> float:
    """In log odds."""
    table, words = _word_weights(), encoded.words
    weights = np.array([table.get(word, 0.0) for word in words.distinct])
    counted = np.array([word.isalpha() for word in words.distinct])
    passages, held = words.distinct_by_text
    sums, sizes = (sums_by(passages, v[held], len(words.lengths)) for v in (weights, counted))
    return float(encoded.weights @ (sums / np.sqrt(np.maximum(sizes, 1)))) + table[""]


@cache
def _word_weights() -> dict[str, float]:
    """The empty word has the intercept."""
    lines = (shipped("resources") / "invention-words.tsv").read_text("utf-8").splitlines()
    return {word: float(weight) for word, weight in (line.split("\t") for line in lines)}
