from dataclasses import replace

import pytest
import toy

from examiner_app import Classifier
from examiner_app.artifacts.build import build_bundle
from examiner_app.domain.decision import Decision, Review
from examiner_app.domain.errors import InputError
from examiner_app.domain.guidance import Topic
from examiner_app.domain.ranking import Role
from examiner_app.domain.references import rules_in_note, rules_in_references
from examiner_app.domain.rule_check import breaches, overrule
from examiner_app.domain.rulebook import Rulebook


@pytest.fixture(scope="module")
def scheme(ruled_bundle):
    return Classifier.open(ruled_bundle).scheme


def described(scheme, rules):
    def ends(spans):
        return " ".join(f"{scheme.symbols[s[0]]}:{scheme.symbols[s[-1]]}" for s in spans)

    return [(rule.kind.name, ends(rule.scope), ends(rule.targets)) for rule in rules]


@pytest.mark.parametrize(
    ("references", "rules"),
    [
        ("H04L9/32 and subgroups take precedence", [("PRECEDENCE", "H04L9/32:H04L9/3247")]),
        ("rotors F03D1/06, F03D7/00 takes precedence", [("PRECEDENCE", "F03D1/06:F03D1/06 F03D7/00:F03D7/00")]),
        ("F03D1/00 – F03D7/00 take precedence syringes A61M5/178", [("PRECEDENCE", "F03D1/00:F03D7/00"), ("LIMIT", "A61M5/178:A61M5/32")]),
        ("cells in general H01M; gone H01L21/00", []),
    ],
)  # fmt: skip
def test_references_are_read(scheme, references, rules):
    found = described(scheme, rules_in_references(scheme, scheme.nodes["H04L9/08"], references))
    assert found == [(kind, "H04L9/08:H04L9/08", targets) for kind, targets in rules]


@pytest.mark.parametrize(
    ("note", "rule"),
    [
        ("In this subclass, with the exception of group A61M15/00, the last place rule is applied.", ("LAST_PLACE", "A61M:A61M15/009", "A61M15/00:A61M15/009")),
        ("A syringe is classified in the first appropriate place.", ("FIRST_PLACE", "A61M5/00:A61M5/32", "")),
        ("In this main group, the last place priority rule is not applied.", ("COMMON", "A61M5/00:A61M5/32", "")),
        ("Group A61M5/32 takes precedence over groups A61M15/0065 to A61M15/009.", ("PRECEDENCE", "A61M15/0065:A61M15/009", "A61M5/32:A61M5/32")),
        ("In group A61M15/00 it is desirable to add the indexing codes of Y02E.", ("INDEXING", "A61M15/00:A61M15/009", "Y02E:Y02E60/10")),
    ],
)  # fmt: skip
def test_notes_are_read(scheme, note, rule):
    assert described(scheme, rules_in_note(scheme, scheme.nodes["A61M5/00"], note)) == [rule]


@pytest.mark.parametrize(
    ("symbols", "findings"),
    [
        (["A61M15/009", "A61M15/0068"], ["A61M 15/0068 yields to A61M 15/009 by precedence"]),
        (["H04L9/3247", "H04L9/08"], ["H04L 9/08 yields to H04L 9/3247 by last place rule"]),
        (["H04L9/3247", "H04L9/32"], []),
        (["H01M10/613", "F03D7/00", "Y02E60/10"], ["H01M 10/613 yields to F03D 7/00 by limiting reference"]),
        (["H01M10/625"], ["H01M 10/625 is frozen"]),
        (["F03D1/06", "F03D7/00"], ["F03D 1/06 needs an indexing code"]),
    ],
)  # fmt: skip
def test_an_allocation_is_checked_until_it_is_overruled(scheme, symbols, findings):
    rules, review = Rulebook(scheme, {}), Review()
    for symbol in symbols:
        review = review.accept(Decision(symbol))
    found = breaches(rules, review)
    assert [breach.finding for breach in found] == findings
    assert all(breach.quote for breach in found)
    assert not breaches(rules, overrule(review, found, "Two embodiments"))
    with pytest.raises(InputError, match="Give a reason"):
        overrule(review, found, " ")


def test_a_rule_that_offices_break_is_shown_and_not_enforced(scheme):
    rules = Rulebook(scheme, {"A61M15/0068 A61M15/009 PRECEDENCE": False})
    review = Review().accept(Decision("A61M15/009")).accept(Decision("A61M15/0068"))
    assert [conflict.enforced for conflict in rules.conflicts(review.allocation)] == [False]
    assert not breaches(rules, review)


def test_a_c_set_needs_a_base_and_members_that_are_allowed(scheme):
    review = Review().accept(Decision("A61M5/32")).accept(Decision("A61M5/178"), Role.ADDITIONAL)
    sets = [["A61M5/32", "A61M15/00"], ["A61M5/178", "H04L9/08"]]
    assert [breach.finding for breach in breaches(Rulebook(scheme, {}), review.combine(sets))] == [
        "A61M 5/178 may not lead a C-Set",
        "H04L 9/08 may not follow in a C-Set",
    ]


def test_notes_are_inherited(scheme):
    (note,) = Rulebook(scheme, {}).notes(scheme.nodes["A61M5/32"], Topic.NOTES)
    assert scheme.symbols[note.place] == "A61M5/00"
    assert note.text == "In this group, C-Sets are used.\u2028– A <b> guard."


def test_ipc_symbols_come_from_the_xml_or_from_the_braces(scheme):
    symbols = ["F03D1/06", "A61M15/0068", "H04L9/32", "Y02E60/10", "H04L"]
    nodes = [scheme.nodes[symbol] for symbol in symbols]
    assert [*map(scheme.ipc_symbol, nodes)] == ["F03D1/99", "A61M15/00", "H04L9/32", "", ""]
    assert replace(scheme, guidance=None).ipc_symbol(nodes[0]) == "F03D1/06"


def test_xml_of_another_release_is_used_where_it_matches_and_survives_a_rebuild(sources, tmp_path):
    xml = toy.write_scheme_xml(tmp_path / "x.zip", "2021-05-01", {"H04L9/00": "Morse keys"})
    report = " ".join(build_bundle(scheme_xml=xml, **sources))
    assert "XML is of release 2021.05, and the title list of 2025.05" in report
    assert "1 have no notes" in report
    build_bundle(corpus=sources["corpus"])
    scheme = Classifier.open().scheme
    rules = Rulebook(scheme, {})
    assert not rules.notes(scheme.nodes["H04L9/08"], Topic.NOTES)
    assert not rules.may_give(scheme.nodes["H01M10/625"])
    assert rules.notes(scheme.nodes["H01M10/613"], Topic.GLOSSARY)[0].text == "coolant: a fluid"


def test_the_xml_is_refused_without_a_title_list_or_when_it_is_another_file(sources, tmp_path):
    with pytest.raises(InputError, match="need the scheme's title list"):
        build_bundle(scheme_xml=toy.write_scheme_xml(tmp_path / "x.zip"))
    with pytest.raises(InputError, match="does not hold the CPC scheme XML"):
        build_bundle(scheme=sources["scheme"], scheme_xml=sources["definitions"])
