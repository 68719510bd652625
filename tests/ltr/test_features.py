import json
from pathlib import Path

import numpy as np
import pytest
import toy

from examiner_app.ltr.features import build_features, mass_beneath, view_features
from examiner_app.readers.segmenter import read_text
from examiner_app.text.encoded_patent import encode_patents
from examiner_app.views.base import ViewScores


@pytest.fixture
def nodes(classifier):
    return lambda *symbols: np.array([classifier.scheme.nodes[symbol] for symbol in symbols])


@pytest.fixture
def candidates(classifier):
    pipeline = classifier.pipeline
    return pipeline.retrieve(encode_patents([read_text(toy.BATTERY)], pipeline.bundle.model.words))[
        0
    ]


def test_a_places_mass_is_that_of_the_groups_at_and_beneath_it(classifier, nodes):
    groups, values = nodes("H04L9/3247", "F03D1/06", "H04L9/32"), np.array([0.5, 0.2, 0.1])
    places = nodes("H04L9/3247", "H04L9/32", "H04L9/08", "F", "A")
    assert mass_beneath(classifier.scheme, groups, values, places) == pytest.approx(
        [0.5, 0.6, 0, 0.2, 0]
    )


def test_what_the_ranker_learns_of_a_view(classifier, nodes):
    voted = nodes("H04L9/08", "H04L9/32", "H04L9/3247")
    scores = ViewScores.of_votes(voted, np.array([0.1, 0.2, 0.4]), lambda *_: {})
    columns = view_features(classifier.scheme, {"v": scores}, nodes("H04L9/32", "F03D1/06"))
    assert np.exp(columns["v.log_share"]) == pytest.approx([0.2001, 0.0001])
    assert np.exp(columns["v.gap"]) == pytest.approx([2, 4000], rel=1e-3)
    assert columns["v.rank"].tolist() == [1, 3]
    assert columns["v.beneath"] == pytest.approx([0.6, 0])
    assert columns["v.beneath_parent"] == pytest.approx([0.7, 0])


def test_what_it_learns_of_the_labels_and_how_they_are_related(classifier, candidates, nodes):
    asked = nodes("H01M10/60", "H01M10/613", "H01M10/625", "Y02E60/10")
    columns = build_features(classifier.pipeline.bundle, candidates, asked)
    assert columns["label.depth"].tolist() == [4, 5, 5, 4]
    assert columns["label.section"].tolist() == [7, 7, 7, 8]
    assert columns["label.additional_only"].tolist() == [False, False, False, True]
    assert np.argwhere(columns["label.above"]).tolist() == [[0, 1], [0, 2]]
    assert columns["label.same_parent"][1].tolist() == [False, True, True, False]
    assert columns["label.same_main_group"][0].tolist() == [True, True, True, False]


def test_an_extra_label_changes_no_other_labels_score(classifier, candidates, nodes):
    bundle, network = classifier.pipeline.bundle, classifier.pipeline.ranker.network
    extra = nodes("H01M10/613", "H04L9/32")
    others = np.setdiff1d(candidates.nodes, extra)
    with_extra = build_features(bundle, candidates, np.append(others, extra), 2)
    cut = {name: values[(slice(-2),) * values.ndim] for name, values in with_extra.items()}
    for name, values in build_features(bundle, candidates, others).items():
        np.testing.assert_allclose(cut[name], values, atol=2e-4, err_msg=name)
    assert network(with_extra, 2)[:-2] == pytest.approx(network(cut), abs=1e-4)


def test_the_features_are_those_that_the_shipped_weights_were_trained_on(classifier, candidates):
    """A record, and not worked by hand: to change a formula is to train the ranker again."""
    recorded = json.loads((Path(__file__).parents[1] / "data/features.json").read_text())
    columns = build_features(classifier.pipeline.bundle, candidates, candidates.nodes)
    at = candidates.nodes.tolist().index(classifier.scheme.nodes["H01M10/613"])
    found = {
        name: float(columns[name][at]) for name in classifier.pipeline.ranker.network.scaling.names
    }
    assert found == pytest.approx(recorded, rel=2e-3, abs=2e-3)
