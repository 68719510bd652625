import csv
import io
import json

import pytest
import toy

from examiner_app import Classifier, Patent, read_patents
from examiner_app.artifacts.rules import rulebook_of
from examiner_app.domain.decision import Review, offer_of
from examiner_app.domain.ranking import Role

INHALER = "An inhaler has a dose counter, a canister, a mouthpiece and an aerosol of medicament."


@pytest.fixture(scope="module")
def ruled(ruled_bundle):
    return Classifier.open(ruled_bundle)


def test_a_second_invention_and_a_dependent_claims_feature_are_found(classifier):
    ranking = classifier.rank(toy.TWO_INVENTIONS)
    best = {r.claim.number: [label.symbol for label in r.labels[:1]] for r in ranking.claims}
    assert (best[1], best[3], best[6]) == (["H01M10/613"], [], ["H04L9/3247"])
    assert ranking.claims[-1].adds == ("H04L9/08",)
    assert ranking.fields == {"H01M": [1], "H04L": [6]}
    assert ranking.allocation["H01M10/613"] is Role.FIRST
    assert ranking.allocation["H04L9/3247"] is Role.INVENTIVE
    assert ranking.claims_for("H01M10/613") == [1, 2, 5]


def test_what_only_the_description_discloses_is_additional(classifier):
    claims = ("1. A wind turbine rotor blade comprising a spar, an airfoil shell and a root.",)
    patent = Patent(abstract=toy.SIGNATURE, claims=claims, description=toy.SIGNATURE)
    allocation = classifier.rank(patent).allocation
    assert (allocation["F03D1/06"], allocation["H04L9/3247"]) == (Role.FIRST, Role.ADDITIONAL)


def test_by_claim_gives_the_same_in_json_and_csv(cli, bundle):
    def run(form):
        options = "--bundle", bundle, "--by-claim", "--format", form
        return cli("classify", "-", *options, stdin=toy.TWO_INVENTIONS.encode()).out

    record, rows = json.loads(run("jsonl")), list(csv.DictReader(io.StringIO(run("csv"))))
    assert [(c["number"], c["depends_on"], c["category"]) for c in record["claims"]][2:5] == [
        (3, [], None),
        (5, [1, 2], "product"),
        (6, [], "process"),
    ]
    assert record["supporting_claims"]["H01M10/613"] == [1, 2, 5]
    assert [row["symbol"] for row in rows if row["claim"] == "6"] == [
        label["symbol"] for label in record["claims"][4]["labels"]
    ]
    assert [row["claim_kind"] for row in rows if row["claim"] == "claims 3-4"] == ["cancelled"]
    assert "claims 1-2, 5" in [row["supporting_claims"] for row in rows]
    assert "on claims 1-2" in run("table")


def test_a_frozen_group_is_not_proposed_and_its_successors_are_offered(classifier, ruled):
    assert "H01M10/625" in classifier.rank(toy.BATTERY).allocation
    ranking = ruled.rank(toy.BATTERY)
    assert "H01M10/625" not in ranking.allocation
    assert ranking.offers == {
        "In place of H01M 10/625, which is not given": ("H01M10/613", "H01M10/60")
    }


@pytest.mark.parametrize(
    "text", [INHALER, "A wind turbine rotor blade with a spar and an airfoil."]
)
def test_a_proposal_keeps_to_the_rules(ruled, text, monkeypatch):
    monkeypatch.setattr(rulebook_of(ruled.scheme), "_practice", {})  # every rule is enforced
    ranking, review = ruled.rank(text), Review()
    offers = [
        (offer_of(s, ranking, ruled.scheme, ""), role) for s, role in ranking.allocation.items()
    ]
    assert (review := review.accept_proposal(offers)).first
    assert not ruled.check(review)
    if text is INHALER:
        assert [(c.loser, c.winner) for c in ranking.conflicts] == [("A61M15/0068", "A61M15/009")]
        assert "A61M 15/0068 yields to A61M 15/009 by precedence." in ranking.remarks
    else:
        assert "Y02E" in {symbol[:4] for symbol in ranking.allocation}


@pytest.mark.parametrize("fast", [False, True])
def test_ipc_groups_are_ranked_also_with_nothing_imported(starter, ruled, fast):
    for classifier in (starter, ruled):
        symbols = [x.symbol for x in classifier.rank(toy.SIGNATURE, level="ipc", fast=fast).labels]
        assert symbols[0] == "H04L9/32"
        assert not [s for s in symbols if s == "H04L9/3247" or s[0] == "Y" or "L22" in s]
    blade = ruled.rank(
        "A wind turbine rotor blade with a spar.", level="ipc", fast=fast, within="F"
    )
    assert blade.find("F03D1/99")[1].title == "Rotors and their blades"
    assert {label.symbol[0] for label in blade.labels} == {"F"}


def test_patents_with_only_ipc_symbols_are_measured_by_ipc(classifier, tmp_path):
    records = [{"abstract": toy.SIGNATURE, "ipc": ["H04L 9/32", "H04L 9/99"]}]
    evaluation = classifier.evaluate(toy.write_lines(tmp_path / "ipc.jsonl", records))
    assert (next(iter(evaluation.by_level)), evaluation.overall["NDCG@10"]) == ("ipc", 1)


def test_two_groups_are_told_apart_by_the_patents_words(classifier):
    one, other = classifier.compare(toy.TWO_INVENTIONS, "H01M10/613", "H04L9/3247").words
    assert ("cooling" in one, "signature" in other, set(one) & set(other)) == (True, True, set())


def test_a_similar_patent_opens_with_all_its_text(sources, tmp_path):
    records = list(toy.patents(300))
    records[-1] |= {
        "title": "Inhaler",
        "abstract": INHALER,
        "description": "Long. " * 2000 + "The end.",
    }
    corpus = toy.write_lines(tmp_path / "c.jsonl", records)
    Classifier.build(scheme=sources["scheme"], corpus=[corpus])
    classifier = Classifier.build(definitions=sources["definitions"])
    similar = classifier.rank(f"{INHALER} It is small.").similar
    opened = classifier.open_similar(next(found for found in similar if found.title == "Inhaler"))
    assert opened.text == list(read_patents(corpus))[-1].text
