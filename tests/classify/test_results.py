from itertools import islice
from pathlib import Path

import pytest
import toy

from examiner_app import Classifier, Learner, Patent, Request, read_patents
from examiner_app.domain.decision import Decision
from examiner_app.domain.ranking import EarlierDecision
from examiner_app.readers.segmenter import read_text

HUB = """Bicycle hub with a ratchet freewheel
A rear hub has a shell, a body for the sprockets and two toothed rings that magnets press together.
"""
ORDINARY = (Path(__file__).parents[1] / "data/ordinary-texts.txt").read_text("utf-8").splitlines()


def finish(workspace, patent, symbol):
    (key,) = workspace.add([patent])
    workspace.decide(key, lambda review: review.accept(Decision(symbol)).finish())


@pytest.mark.parametrize("fast", [False, True])
def test_a_place_has_one_probability_however_it_is_asked_for(starter, fast):
    said, sure = {}, set()
    scopes = [{}, {"within": "B60B"}, {"within": "F03D"}, {"without": ["F16"]}]
    for level in ("group", "main-group", "subclass"):
        for top in (3, 30, 400):
            for scope in scopes:
                ranking = starter.rank(HUB, top=top, level=level, fast=fast, **scope)
                listed = {label.symbol: label.confidence for label in ranking.labels}
                groups = ranking.groups | (listed if level == "group" else {})
                places = ranking.places | ({} if level == "group" else listed)
                for kind, values in (("group", groups), ("place", places)):
                    for symbol, value in values.items():
                        assert said.setdefault((kind, symbol), value) == pytest.approx(
                            value, abs=1e-4
                        )
                assert list(listed.values()) == sorted(listed.values(), reverse=True)
                sure.add(ranking.sure_place and ranking.sure_place.symbol)
    assert len(sure - {None}) <= 1
    assert said["place", "B60B"] > 0.3
    for (kind, symbol), value in said.items():
        assert fast or value <= said.get(("place", symbol[:4]), 1), kind


def test_a_siblings_score_is_the_rankings(starter):
    ranking = starter.rank(HUB)
    siblings = starter.evidence(HUB, top := ranking.labels[0].symbol).siblings
    assert siblings[top].confidence == ranking.labels[0].confidence


def test_the_list_goes_by_probability_alone(starter):
    for record in toy.patents(7):
        ranking = starter.rank(record["abstract"], deep=False)
        likeliest = sorted(ranking.groups, key=ranking.groups.get, reverse=True)[:10]
        assert [label.symbol for label in ranking.labels] == likeliest


def test_a_quote_is_the_patents_own_text(starter):
    claim = "2. The antibody of claim 1, which binds interleukin6 as in A61K 39/395."
    for patent in (Patent(claims=[claim]), Patent(description=claim)):
        ranking = starter.rank(patent)
        assert {ranking.labels[0].passage.text, ranking.read_closely[0].text} == {claim}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("lithium", "new lithium"),
        ("thermal", "soft thermal"),
        ("Abstract\nA battery pack for", "Abstract\nFor"),
    ],
)
def test_an_amended_copy_shows_the_earlier_decision_and_gets_no_vote_from_it(workspace, old, new):
    classifier, amended = Classifier.starter(), toy.BATTERY.replace(old, new)
    before = classifier.rank(amended, deep=False)
    finish(workspace, original := read_text(toy.BATTERY, "US1B1"), "F28F3/12")
    Learner(classifier, workspace).catch_up()
    after = classifier.rank(amended, deep=False)
    assert (after.groups, after.similar) == (before.groups, ())
    assert after.earlier == (EarlierDecision("US1B1", ("F28F3/12",)),)
    assert "US1B1, as F28F 3/12" in after.remarks[-1]
    assert classifier.rank(original, deep=False).earlier == ()
    assert classifier.rank(toy.SIGNATURE, deep=False).earlier == ()


def test_a_running_ranking_keeps_the_finished_patents_that_it_began_with(
    workspace, classifier, bundle
):
    classifier = Classifier.open(bundle)
    learner = Learner(classifier, workspace)
    finish(workspace, Patent(abstract="A wind turbine blade."), "F03D1/06")
    learner.catch_up()
    held = classifier.pipeline.finished.corpus
    finish(workspace, Patent(abstract="A wind turbine rotor."), "F03D1/06")
    learner.catch_up()
    found = [
        c.texts.search("text", {"wind": 1.0}, 5)[0].tolist()
        for c in (held, classifier.pipeline.finished.corpus)
    ]
    assert list(map(sorted, found)) == [[0], [0, 1]]


def test_ordinary_text_gets_no_proposal(starter):
    rankings = [starter.rank(text, deep=False) for text in ORDINARY]
    assert all("does not look like" in ranking.no_proposal for ranking in rankings[:2])
    assert len(rankings) >= 30
    assert sum(bool(ranking.allocation) for ranking in rankings) <= 1


@pytest.mark.parametrize(
    "text",
    [
        HUB,
        toy.BATTERY,
        "Syringe needle guard",
        "I made a bicycle lock that clamps the wheel with a steel pin.",
    ],
)
def test_an_invention_is_not_doubted_however_it_is_put(starter, text):
    assert "does not look" not in (starter.rank(text, deep=False).no_proposal or "")


def test_where_no_group_is_likely_the_sure_place_is_offered(starter):
    vague = "A system comprising a processor and a memory."
    ranking = starter.rank(vague, without=["G"])
    assert ranking.labels[0].confidence < 0.15
    assert (ranking.allocation, ranking.no_proposal) == (
        {},
        "No group is likely enough to propose.",
    )
    assert "G" in ranking.remarks[1]
    assert starter.rank(vague, within="H04L").allocation


def test_real_patents_keep_their_proposal(starter, shared):
    patents = islice(read_patents(shared / "corpus/dev.jsonl.gz"), 200)
    assert (
        sum(bool(r.allocation) for _, r in starter.rank_many(patents, Request(deep=False))) >= 170
    )
