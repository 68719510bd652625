import math
from itertools import islice
from types import SimpleNamespace

import numpy as np
import pytest

from examiner_app import Request, read_patents
from examiner_app.classify.probabilities import Probabilities
from examiner_app.ltr.calibration import Calibration, group_inputs, place_inputs, view_inputs


def test_a_model_is_logistic_with_its_intercept_last():
    calibration = Calibration({"m": np.array([2.0, -1.0, math.log(3)])})
    assert calibration(("m", np.array([[0, 0], [1, 2], [0, math.log(3)]]))) == pytest.approx(
        [0.75, 0.75, 0.5]
    )


def test_a_groups_inputs_are_its_share_and_facts_of_the_whole_patent():
    columns = {"patent.words": np.full(3, 20), "titles.rank": np.zeros(3)}
    _, table = group_inputs("m", np.log([3.0, 1.0, 100.0]), columns, extra=1)
    bend = math.log(1 + 0.75 * math.exp(3.5))
    assert table[0] == pytest.approx([math.log(0.75), bend, math.log(4), math.log(20), 1, 0])


def test_a_views_inputs():
    name, table = view_inputs("words", np.log([0.25]), SimpleNamespace(subject_words=500))
    assert (name, table[0]) == ("words.groups", pytest.approx([math.log(0.25), 0.5, math.log(60)]))


def test_a_places_inputs_stand_in_the_columns_of_its_depth(classifier):
    scheme = classifier.scheme
    groups = np.array([scheme.nodes[s] for s in ("H04L9/08", "H04L9/32", "F03D1/06")])
    _, (row,) = place_inputs(
        scheme, groups, np.array([0.3, 0.4, 0.3]), np.array([scheme.nodes["H04L"]])
    )
    expected = [math.log(0.7), math.log(0.5), 0.5, 0.7, math.log(0.7), 1]
    assert row == pytest.approx([0] * 12 + expected + [0] * 12, abs=1e-3)


def test_groups_outside_the_candidates_keep_their_order_under_the_limit():
    empty = Probabilities(*[np.zeros(0)] * 4)
    extended = empty.with_extra(np.arange(3), np.array([0.004, 0.996, 0]))
    assert extended.of_groups == pytest.approx([0.002, 0.003984, 0])


def test_real_patents_get_the_labels_that_are_promised(starter, shared):
    patents = islice(read_patents(shared / "corpus/dev.jsonl.gz"), 0, None, 15)
    rankings = starter.rank_many(patents, Request(deep=False))
    pairs = [(label.confidence, label.symbol in p.cpc) for p, r in rankings for label in r.labels]
    promised, right = np.mean(pairs, axis=0)
    assert promised == pytest.approx(right, abs=0.03)
