from fnmatch import fnmatchcase

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from examiner_app.domain.errors import InputError
from examiner_app.domain.patent import Patent
from examiner_app.own_schemes import matching
from examiner_app.own_schemes.definition import SchemeClass, SchemeDefinition
from examiner_app.own_schemes.matching import WordIndex, matched_words
from examiner_app.own_schemes.metrics import hierarchical_scores
from examiner_app.own_schemes.patent_set import PatentSet
from examiner_app.own_schemes.rules import RuleError, parse_rule, upgrade_rule
from examiner_app.own_schemes.words_view import WordsView

terms = st.sampled_from(["a", "b", "ab", "a+", "+b", "+a+", '"a b"', "b+ a"])
operators = st.sampled_from(["or", "and", "not", "0d", "1d", "3d"])
trees = st.recursive(terms, lambda rules: st.tuples(rules, operators, rules), max_leaves=5)
texts = st.lists(st.lists(st.sampled_from(["a", "b", "ab", "bab", "x"]), max_size=9), max_size=4)


def spelled(tree):
    return tree if isinstance(tree, str) else f"({spelled(tree[0])} {tree[1]} {spelled(tree[2])})"


def naive(tree, words):
    """Every (start, end) at which the rule holds, by trying all."""
    if isinstance(tree, str):
        patterns = tree.strip('"').replace("+", "*").split()
        spans = ((at, at + len(patterns)) for at in range(len(words) - len(patterns) + 1))
        return {
            (a, b) for a, b in spans if all(map(fnmatchcase, words[a:b], patterns, strict=True))
        }
    left, operator, right = naive(tree[0], words), tree[1], naive(tree[2], words)
    if operator in ("or", "and"):
        return left | right if operator == "or" or (left and right) else set()
    if operator == "not":
        return set() if right else left
    pairs = (sorted([one, other]) for one in left for other in right)
    return {(a[0], b[1]) for a, b in pairs if 0 <= b[0] - a[1] <= int(operator[0])}


@settings(max_examples=400)
@given(trees, texts)
def test_the_matcher_agrees_with_a_naive_one(tree, documents):
    hits = WordIndex.of(map(" ".join, documents)).hits(parse_rule(spelled(tree)))
    assert hits.tolist() == [len({start for start, _ in naive(tree, words)}) for words in documents]


@given(st.text('ab+*$?#/()"- \n4dornwt', max_size=14))
def test_any_text_parses_or_is_refused_with_a_place(text):
    try:
        outcome = parse_rule(text) and 0
    except RuleError as error:
        outcome = error.position
    assert 0 <= outcome <= len(text)


@pytest.mark.parametrize(
    ("rule", "position", "said"),
    [
        ("wind 2d (turbine+ or", 20, "closing bracket"),
        ("wind or or farm", 8, "“or” cannot stand here"),
        ("wind 500d farm", 5, "at most 99d"),
        ("re+cycle", 0, "cannot stand here"),
        ("a or " * 500, 2000, "2,000 characters"),
    ],
)
def test_an_error_points_at_its_place(rule, position, said):
    with pytest.raises(RuleError, match=said) as caught:
        parse_rule(rule)
    assert caught.value.position == position


def test_a_rule_is_the_same_however_its_accents_and_spaces_are_encoded():
    assert parse_rule("cre\u0300me\xa0or bru\u0302l+") == parse_rule("crème or brûl+")


def test_no_rule_runs_without_bound(monkeypatch):
    monkeypatch.setattr(matching, "MAX_WORK", 100_000)
    with pytest.raises(InputError, match="too many ways"):
        WordIndex.of(["a " * 300]).hits(parse_rule("a 99d a 99d a 99d a"))
    assert parse_rule("(" * 900 + "a" + ")" * 900) == parse_rule("a")


def test_only_keywords_within_a_match_are_marked():
    text = "Plastic cups. Far from them, at last: RECYCLING of mixed plastics."
    spans = matched_words(text, parse_rule("recycl+ 2D plastic+"))
    assert [text[start:end] for start, end in spans] == ["RECYCLING", "plastics"]


def test_labels_come_from_the_description_and_reach_the_ancestors():
    green, melting = SchemeDefinition.read("green-plastics"), "Recycling plastic by remelting."
    patents = [Patent(title=melting), Patent(title=melting, description="A cup.")]
    labels = green.with_ancestors(PatentSet(patents, WordsView.shipped()).matches(green))
    assert labels.astype(int).tolist() == [[1, 1, 0, 1, 1, 0, 0, 0, 0], [0] * 9]


def test_the_threshold_counts_matches():
    definition = SchemeDefinition.of("", [SchemeClass("A", rule="pump", k=2)])
    patents = PatentSet([Patent(title="pump"), Patent(title="pump, pump")], WordsView.shipped())
    assert patents.matches(definition)[:, 0].tolist() == [False, True]


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ("A,,x,a\na,,y,b", "listed twice"),
        ("A,Z,x,a", "parent of A, Z, is not"),
        ("A,B,x,a\nB,A,y,b", "circle"),
        ("A,,x,a or", "rule of A: At character 5"),
    ],
)
def test_a_faulty_scheme_is_refused(tmp_path, rows, said):
    (path := tmp_path / "s.csv").write_text(f"symbol,parent,title,rule\n{rows}")
    with pytest.raises(InputError, match=said):
        SchemeDefinition.read(path)


def test_a_scheme_in_any_order_survives_saving(tmp_path):
    (path := tmp_path / "s.csv").write_text(
        "Mine\nRule;Symbol;Parent;Title\n+melt+;1.10; a ;=Child\n\n;A;;Root\n"
    )
    SchemeDefinition.read(path).write(path)
    assert "'+melt+" in path.read_text("utf-8")
    assert SchemeDefinition.read(path).lines == (
        SchemeClass("A", "", "Root"),
        SchemeClass("1.10", "A", "=Child", "+melt+"),
    )


def test_the_papers_example_of_hierarchical_precision():
    green = SchemeDefinition.read("green-plastics")
    truth, given = (green.flags([symbol])[None] for symbol in ("Y02G10/22", "Y02G10/20"))
    scores = hierarchical_scores(truth, given.astype(np.float32))
    assert (scores["micro hP"], scores["micro hR"], scores["accuracy"]) == (1, 0.75, 0)


PROSE = [
    "A wind turbine.",
    "The turbine in strong wind.",
    "Wind drives a turbine.",
    "Wind drives a very large turbine, etc. and a pump.",
    "It needs wind. Turbine blades turn.",
    "It needs wind.\n\nTurbine blades turn.",
]


@pytest.mark.parametrize(
    ("rule", "rows"),
    [
        ("wind 2w turbine", [0, 2, 4, 5]),
        ("wind adj turbine", [0]),
        ("wind ADJ3 turbine", [0, 2]),
        ("turbine near wind", [0]),
        ("wind near3 turbine", [0, 1, 2]),
        ("wind prox/distance<3 turbine", [0, 1, 2, 4, 5]),
        ("wind prox/distance<3/ordered turbine", [0, 2, 4, 5]),
        ("turbine prox/ordered blades", [4, 5]),
        ("wind prox/unit=sentence turbine", [0, 1, 2, 3]),
        ("wind WITH pump", [3]),
        ("wind$ with turbine", [0, 1, 2, 3]),
        ("wind WITH2 blades", [4, 5]),
        ("wind SAME blades", [4]),
        ("wind SAME blades or turbine prox/unit=paragraph pump", [3, 4]),
        ("drives xor pump", [2]),
        ("pump WITH wind ADJ drives", [3]),
        ("bla$", [4, 5]),
        ("bla$2 or dri$3", [2, 3]),
        ("pump? or blade#", [3, 4, 5]),
        ("pump# or n*ds", [4, 5]),
        ('"very lar$"', [3]),
    ],
)
def test_the_search_sites_spellings(rule, rows):
    assert np.flatnonzero(WordIndex.of(PROSE).hits(parse_rule(rule))).tolist() == rows


@pytest.mark.parametrize(
    "operator",
    ["3n", "w/3", "near/3", "near 3", "pre2", "w", "prox", "prox/far", "with", "not adj"],
)
def test_what_only_looks_like_an_operator_is_refused(operator):
    with pytest.raises(RuleError):
        parse_rule(f"wind {operator} turbine")


@pytest.mark.parametrize(
    "words", ["near infrared", "near-field probe", "the same", "vitamin d level"]
)
def test_an_operators_name_is_a_word_where_no_operator_can_stand(words):
    assert parse_rule(words) == parse_rule(f'"{words}"')


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("coated with gold", '"coated with gold"'),
        ('3w lamp or "c#"', '"3w lamp" or c'),
        ("wind near3 turbine", "wind NEAR3 turbine"),
    ],
)
def test_a_stored_rule_keeps_its_meaning(old, new):
    assert parse_rule(upgrade_rule(old)) == parse_rule(new)


@given(
    st.lists(st.tuples(st.sampled_from(PROSE), st.booleans()), min_size=1),
    st.sampled_from(["wind WITH turbine", "t* SAME wind", "+i+ 1d +e+"]),
)
def test_an_index_without_some_texts_is_the_index_of_the_rest(texts, rule):
    rest = WordIndex.of(text for text, kept in texts if kept)
    cut = WordIndex.of(text for text, _ in texts).only(np.array([kept for _, kept in texts]))
    assert set(cut.words) == set(rest.words)
    assert cut.hits(parse_rule(rule)).tolist() == rest.hits(parse_rule(rule)).tolist()
