import numpy as np
import pytest
import toy
from hypothesis import given
from hypothesis import strategies as st

from examiner_app import Patent
from examiner_app.text.encoded_patent import encode_one
from examiner_app.text.words import Words

PROSE = st.lists(
    st.sampled_from([*" ".join(toy.TOPICS.values()).split(), "the", "12", "zzqx", "é", "电池"]),
    max_size=12,
).map(" ".join)


def features(classifier, patent, symbols):
    (candidates,) = classifier.pipeline.retrieve(
        [encode_one(patent, classifier.pipeline.bundle.model.words)]
    )
    nodes = np.array([classifier.scheme.nodes[symbol] for symbol in symbols])
    words, neighbours = (
        candidates.by_view[view].features(nodes, nodes >= 0) for view in ("words", "neighbours")
    )
    return words | neighbours


@given(texts=st.lists(PROSE, min_size=1, max_size=4))
def test_texts_have_the_same_word_vectors_together_as_alone(starter, texts):
    encode = starter.pipeline.bundle.model.words.encode_words
    for text, together in zip(texts, encode(Words.of(texts)), strict=True):
        np.testing.assert_allclose(together, encode(Words.of([text]))[0], atol=1e-5)


@given(prose=PROSE, repeats=st.integers(1, 40), count=st.integers(1, 3))
def test_any_text_and_any_field_give_finite_features(classifier, prose, repeats, count):
    """No patent of the corpus has the first of these groups."""
    patent = Patent(title="battery pack", description=f"{prose} " * repeats)
    columns = features(classifier, patent, ["H04L9/00", "H01M10/613", "H01M10/625"][:count])
    assert all(np.isfinite(values).all() for values in columns.values())


def test_a_phrase_counts_as_much_in_a_long_abstract_as_in_a_short_one(classifier):
    phrase = "The receiver verifies a digital signature of the signer."
    padding = " A server on the network sends packets to a client, which stores them in a cache."
    short, long = (
        features(classifier, Patent(abstract=phrase + padding * times), ["H04L9/3247", "H04L9/08"])
        for times in (1, 12)
    )
    signatures, keys = long["phrases.over_parent.best_phrase"]
    assert signatures == pytest.approx(short["phrases.over_parent.best_phrase"][0], abs=1e-4)
    assert signatures > 1.5 * keys
    assert long["match"][0] < short["match"][0]
