import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import ndcg_score

from examiner_app.domain.claims import is_independent, split_claims
from examiner_app.domain.errors import InputError
from examiner_app.domain.passages import MAX_PASSAGE, passages_of
from examiner_app.domain.patent import Patent
from examiner_app.domain.spreadsheet import as_cell, from_cell
from examiner_app.domain.symbol import is_additional_only, parse_symbol
from examiner_app.domain.titles import split_title
from examiner_app.evaluation.metrics import (
    RankedList,
    calibration_error,
    ranking_scores,
    reliability,
)
from examiner_app.storage.quantised import Quantised
from examiner_app.text.words import locate_words, words_of

subclasses = st.from_regex(r"[A-HY][0-9]{2}[A-Z]", fullmatch=True)
subgroups = st.from_regex(r"[0-9]{2}([0-9]{0,3}[1-9])?", fullmatch=True)
prose = st.lists(
    st.sampled_from(["valve", "a", "Pump.", "\n", "\n\n", "é𝛼", "x" * 300]), max_size=60
)


@given(subclasses, st.integers(1, 9999), subgroups)
def test_every_spelling_of_a_symbol_gives_one(subclass, group, subgroup):
    symbol = f"{subclass}{group}/{subgroup}"
    spellings = [
        f"{subclass} {group}/{subgroup} (2013.01)",
        f"{subclass}{group:04}/{subgroup}".lower(),
        f"{subclass}{group:04}{subgroup:0<6}",
        f"{subclass}{group}-{subgroup}",
        f"{subclass}{group:>4}/{subgroup:<6}    20130101 FI20200101BHEP",
    ]
    assert {parse_symbol(spelling) for spelling in spellings} == {symbol}


@pytest.mark.parametrize("text", ["", "hello", "H04L9/", "Z04L9/32", "H04L9/3", "H04L９/32"])
def test_other_text_is_no_symbol(text):
    with pytest.raises(InputError):
        parse_symbol(text)


def test_tags_and_indexing_codes_are_additional_only():
    symbols = ["Y02E60/10", "F25B2313/0233", "F25B13/00", "H04L1999/00"]
    assert list(map(is_additional_only, symbols)) == [True, True, False, False]


def test_references_are_no_part_of_a_title():
    title = "{of poly(meth)acrylates (paints C09D (e.g. inks); H04L9/32 takes precedence)}"
    assert split_title(title) == (
        "of poly(meth)acrylates",
        "paints C09D (e.g. inks); H04L9/32 takes precedence",
    )


@given(st.lists(st.booleans(), min_size=1, max_size=30), st.sampled_from([". ", ") ", "."]))
def test_claims_come_apart_whole(alone, mark):
    bodies = ["A pump comprising:\n(a) a rotor;\n1) a seal.", "The pump of claim 1, of steel."]
    claims = tuple(f"{n}{mark}{bodies[not own]}" for n, own in enumerate(alone, 1))
    assert split_claims("\n".join(claims)) == claims
    assert list(map(is_independent, claims)) == alone


@given(prose, prose, prose)
def test_passages_hold_every_character_once(abstract, claim, description):
    abstract, claim, description = (" ".join(p).strip() for p in (abstract, claim, description))
    patent = Patent("", "Title", abstract, (f"1. {claim}",), description)
    passages = passages_of(patent)
    read = "".join("".join(passage.text for passage in passages).split())
    assert read == "".join(f"Title{abstract}1.{claim}{description}".split())
    assert all(len(passage.text) <= MAX_PASSAGE + len("Title\n") for passage in passages)


@given(st.text("aé ﬁİß½\u0301\u00ad𝛼-\r\n", max_size=30))
def test_words_are_located_in_the_original(text):
    spans = locate_words(text).tolist()
    assert len(spans) == len(words_of(text))
    assert all(w in words_of(text[a:b]) for w, (a, b) in zip(words_of(text), spans, strict=True))


@given(st.text("='+-@ \t1e/.a", max_size=6))
def test_a_cell_is_never_a_formula_and_reads_back(text):
    assert not as_cell(text).lstrip().startswith(("=", "+", "-", "@"))
    assert from_cell(as_cell(text)) == text


@given(st.sets(st.integers(0, 29), min_size=1))
def test_ndcg_agrees_with_scikit_learn(truth):
    ours = ranking_scores([RankedList(list(map(str, range(10))), set(map(str, truth)))])
    gains = [[float(at in truth) for at in range(30)]]
    assert math.isclose(ours["NDCG@10"], ndcg_score(gains, [range(30, 0, -1)], k=10), abs_tol=1e-9)
    assert ours["R@5"] == len(truth & set(range(5))) / len(truth)


def test_calibration_error_is_the_mean_gap():
    ranked_lists = [
        RankedList(["a", "b"], {"a"}, [0.9, 0.3]),
        RankedList(["a", "b"], {"c"}, [0.9, 0.3]),
    ]
    assert calibration_error(reliability(ranked_lists)) == pytest.approx((0.4 + 0.3) / 2)


@pytest.mark.parametrize(("bits", "cosine"), [(2, 0.9), (4, 0.985), (8, 0.9999)])
def test_quantised_vectors_keep_their_direction(bits, cosine):
    vectors = np.random.default_rng(0).normal(size=(50, 384)).astype(np.float32)
    kept = Quantised.of(vectors, bits)[:]
    assert ((kept * vectors).sum(axis=1) / (vectors**2).sum(axis=1)).min() > cosine
