import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, ndcg_score, precision_recall_fscore_support

from examiner_app.evaluation.metrics import (
    RankedList,
    calibration_error,
    ranking_scores,
    reliability,
)
from examiner_app.own_schemes.definition import SchemeDefinition
from examiner_app.own_schemes.metrics import hierarchical_scores

LABELS = range(14)


@given(
    st.lists(
        st.tuples(st.permutations(LABELS), st.sets(st.sampled_from(LABELS), min_size=1)), min_size=1
    )
)
def test_ndcg_is_scikit_learns(cases):
    ours = ranking_scores([RankedList(ranked, truth) for ranked, truth in cases])
    relevant = [[label in truth for label in LABELS] for _, truth in cases]
    scores = [[-ranked.index(label) for label in LABELS] for ranked, _ in cases]
    for k in (1, 3, 5, 10):
        assert ours[f"NDCG@{k}"] == pytest.approx(ndcg_score(relevant, scores, k=k))


@given(st.integers(0, 999))
def test_the_hierarchical_metrics_are_scikit_learns_over_ancestors(seed):
    definition, rng = SchemeDefinition.read("green-plastics"), np.random.default_rng(seed)
    truth, given_ = (definition.with_ancestors(rng.random((12, 9)) < 0.15) for _ in range(2))
    ours, used = (
        hierarchical_scores(truth, given_.astype(float)),
        np.flatnonzero((truth | given_).any(axis=0)),
    )
    for average in ("micro", "macro"):
        theirs = precision_recall_fscore_support(
            truth, given_, average=average, labels=used, zero_division=0
        )
        assert [ours[f"{average} {name}"] for name in ("hP", "hR", "hF1")] == pytest.approx(
            theirs[:3]
        )
    assert ours["accuracy"] == pytest.approx(accuracy_score(truth, given_))


def test_calibration_error_weighs_each_bin_by_its_labels():
    ranked = RankedList("abcd", {"a", "b"}, [0.9, 0.25, 0.25, 0.25])
    assert calibration_error(reliability([ranked])) == pytest.approx((0.1 + 3 * (1 / 3 - 0.25)) / 4)
