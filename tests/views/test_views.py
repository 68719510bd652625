import csv
import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import toy

from examiner_app import Classifier, Patent, read_patents
from examiner_app.domain.decision import offer_of
from examiner_app.domain.progress import silent
from examiner_app.evaluation.ablation import ablate
from examiner_app.text.encoded_patent import encode_one
from examiner_app.views import bi_encoder, cross_encoder, neighbours, registry
from examiner_app.views.base import Batch, ViewScores
from examiner_app.views.voting import vote

TEXTS = {
    "F03D1/06": "A rotor blade for a wind turbine has a spar, and an airfoil joined to the hub.",
    "H04L9/08": "A server distributes a secret session key for encryption, in a key exchange.",
}


def encoded(classifier, text):
    return encode_one(Patent(abstract=text), classifier.pipeline.bundle.model.words)


@pytest.mark.parametrize("view", registry.view_names())
def test_each_view_alone_tells_the_patents_of_a_batch_apart(classifier, view):
    scored = classifier.pipeline.score([encoded(classifier, text) for text in TEXTS.values()])
    tops = [classifier.scheme.symbols[s.candidates.by_view[view].top_labels[0]] for s in scored]
    assert tops == list(TEXTS)


def test_the_words_view_is_a_softmax_of_scaled_cosines_and_a_prior(classifier):
    bundle, patent = classifier.pipeline.bundle, encoded(classifier, TEXTS["F03D1/06"])
    groups = np.flatnonzero(classifier.scheme.assignable)
    vectors = bundle.labels.vectors[groups]
    cosines = vectors @ patent.vector / np.linalg.norm(vectors, axis=1)
    weights = np.exp(22 * cosines) * (1 + bundle.usage["given"][groups]) ** 0.55
    (candidates,) = classifier.pipeline.retrieve([patent], words_only=True)
    assert np.exp(candidates.by_view["words"].log_share_of(groups)) == pytest.approx(
        weights / weights.sum(), rel=0.01
    )


def test_the_bi_encoder_scores_the_transformers_vector_and_not_the_words(classifier):
    turbine, keys = (encoded(classifier, text) for text in TEXTS.values())
    transformer = SimpleNamespace(run=lambda *_: [SimpleNamespace(vector=keys.vector)])
    batch = Batch(classifier.pipeline.bundle, [turbine], transformer=transformer)
    (scores,) = bi_encoder.score(batch)
    assert classifier.scheme.symbols[scores.top_labels[0]] == "H04L9/08"


def test_the_cross_encoder_divides_anew_what_the_bi_encoder_gave_the_shortlist():
    shares = np.array([0.5, 0.3, 0.1, 0.1])
    before = ViewScores(np.arange(4), shares, lambda nodes: np.log(shares[nodes]), None)
    batch = SimpleNamespace(
        bundle=SimpleNamespace(reads_label_text=False),
        results={"bi-encoder": [before]},
        shortlists=[np.array([2, 1])],
        transformer_outputs=[SimpleNamespace(additions=np.log([9.0, 1.0]))],
    )
    (scores,) = cross_encoder.score(batch)
    assert (scores.top_labels.tolist(), scores.partial) == ([2, 1], True)
    assert scores.shares == pytest.approx([0.3, 0.1])


def test_a_neighbour_votes_by_its_closeness_and_trust(classifier):
    (corpus,) = classifier.pipeline.bundle.corpora
    corpus = replace(corpus, complete=np.arange(len(corpus)) != 3)  # trusted at 0.4
    rows, closeness = np.array([2, 3, 9]), np.array([0.5, 1.0, 0.1])
    scores = vote(
        encoded(classifier, TEXTS["F03D1/06"]), [corpus], lambda _: (rows, closeness), lambda c: c
    )
    nodes = np.array([classifier.scheme.nodes[s] for s in ("F03D1/06", "F03D7/00", "H04L9/08")])
    features = scores.features(nodes, np.ones(3, bool))
    assert features["plain_share"] == pytest.approx([2 / 2.4, 0.4 / 2.4, 0])
    assert features["own_share"] == pytest.approx([0.6, 0.4, 0])
    assert features["closest"] == pytest.approx([0.5, 1, 0])


def test_twice_the_bm25_score_gives_sixteen_times_the_vote(classifier):
    bundle = classifier.pipeline.bundle
    found = SimpleNamespace(search=lambda *_: (np.array([2, 3]), np.array([2.0, 1.0])))
    corpus = replace(bundle.corpora[0], texts=found)
    (scores,) = neighbours.score(Batch(bundle, [encoded(classifier, TEXTS["F03D1/06"])], [corpus]))
    nodes = np.array([classifier.scheme.nodes[s] for s in ("F03D1/06", "F03D7/00")])
    assert scores.features(nodes, np.ones(2, bool))["own_share"] == pytest.approx(
        [16 / 17, 1 / 17], abs=1e-4
    )


def test_the_titles_view_measures_how_much_of_a_title_the_patent_has(classifier):
    (candidates,) = classifier.pipeline.retrieve([encoded(classifier, "Inhalers and syringes.")])
    nodes = np.array([classifier.scheme.nodes[s] for s in ("A61M15/00", "A61M5/178", "A61M5/32")])
    features = candidates.by_view["titles"].features(nodes, np.ones(3, bool))
    assert features["share_said"] == pytest.approx([1, 1, 0])
    assert features["descendants"].tolist() == [3, 1, 0]


def test_a_view_without_data_is_absent(starter):
    batch = Batch(starter.pipeline.bundle, [encoded(starter, TEXTS["F03D1/06"])])
    assert [view.name for view in registry.VIEWS if view.score(batch) != [None]] == ["words"]


def test_a_new_view_takes_one_module_and_one_registration(
    cli, bundle, sources, workspace, monkeypatch
):
    def score(batch):
        node = np.array([batch.bundle.scheme.nodes["F03D1/06"]])
        return [ViewScores.of_votes(node, np.array([0.25]), lambda *_: {}) for _ in batch.patents]

    monkeypatch.setitem(sys.modules, "examiner_app.views.toy", SimpleNamespace(score=score))
    registry.VIEWS.append(registry.View("toy", "toy", candidates=1))
    try:
        classifier, text = Classifier.open(bundle), TEXTS["F03D1/06"]
        out = cli("classify", "-", "--bundle", bundle, "--format", "csv", stdin=text.encode()).out
        offer = offer_of("F03D1/06", classifier.rank(text), classifier.scheme, "")
        workspace.decide(*workspace.add([Patent(abstract=text)]), lambda r: r.accept(offer))
        exported = cli("decisions", "export", "-").out
        patents = list(read_patents(*sources["corpus"]))[: len(toy.TOPICS)]
        evaluated = ablate(classifier.pipeline, patents, silent)
    finally:
        registry.VIEWS.pop()
    assert next(csv.DictReader(out.splitlines()))["toy"] == "0.250100"
    assert next(csv.DictReader(exported.splitlines()))["score_toy"] == "0.2501"
    assert evaluated["toy alone"]["P@1"] == pytest.approx(1 / 7)
