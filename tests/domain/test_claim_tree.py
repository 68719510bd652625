import pytest
from hypothesis import given
from hypothesis import strategies as st

from examiner_app.domain.claim_tree import claim_tree, listed, numbers_in

EARLIER = [f"{n}. A pump." for n in range(1, 4)] + ["4. A method of pumping.", "5. A valve."]


@pytest.mark.parametrize(
    ("reference", "numbers", "parent"),
    [
        ("The pump of claim 2", [2], 2),
        ("The pump according to claim 1 or claim 3", [1, 3], 1),
        ("A pump as in any one of claims 2 to 4", [2, 3, 4], 2),
        ("Pump of claims 1-2, 4 and/or 5", [1, 2, 4, 5], 1),
        ("Valve according to any of the preceding claims", [1, 2, 3, 4, 5], 5),
        ("Valve according to the preceding claim", [5], 5),
        ("The pump of claim 9", [], 5),
        ("Pumpe nach einem der vorhergehenden Ansprüche", [1, 2, 3, 4, 5], 5),
        ("Pumpe gemäß einem der Ansprüche 1 bis 3", [1, 2, 3], 1),
        ("Pumpe nach Patentanspruch 2 oder 3", [2, 3], 2),
        ("Pompe selon l'une quelconque des revendications 1 à 3", [1, 2, 3], 1),
        ("Pompe selon la revendication 2 ou la revendication 4", [2, 4], 2),
        ("Pompe selon l'une des revendications précédentes", [1, 2, 3, 4, 5], 5),
        ("Pompe selon la revendication précédente", [5], 5),
    ],
)
def test_what_a_claim_depends_on(reference, numbers, parent):
    claim = claim_tree([*EARLIER, f"6. {reference}, wherein it has 2 vanes."])[-1]
    assert [n for span in claim.depends_on for n in span] == numbers
    assert (claim.independent, claim.parent) == (False, parent)
    assert claim.characterising_part.endswith("it has 2 vanes.")


@pytest.mark.parametrize(
    ("text", "category", "preamble", "rest"),
    [
        ("A pump with a vane, characterised in that it is red.", "product", "A pump with a vane", "it is red."),
        ("(Currently amended) A process cartridge comprising: a drum.", "product", "A process cartridge", "a drum."),
        ("A computer-implemented method, comprising adding.", "process", "A computer-implemented method", "adding."),
        ("A system for running a method, comprising a CPU.", "product", "A system for running a method", "a CPU."),
        ("Use of salt for melting ice.", "use", "Use of salt for melting ice.", ""),
        ("Gießverfahren, dadurch gekennzeichnet, dass es kühlt.", "process", "Gießverfahren", "es kühlt."),
        ("Utilisation d'un sel, caractérisée en ce qu'il fond.", "use", "Utilisation d'un sel", "il fond."),
    ],
)  # fmt: skip
def test_a_claims_category_and_parts(text, category, preamble, rest):
    (claim,) = claim_tree([f"1. {text}"])
    assert (claim.category.value, claim.preamble, claim.characterising_part) == (
        category,
        preamble,
        rest,
    )


def test_cancelled_claims_stay_and_are_no_parents():
    tree = claim_tree(["1-3. (Cancelled)", "4. A pump.", "5. The pump of claim 2 or 4."])
    assert [(c.numbers, c.kind, c.parent) for c in tree] == [
        (range(1, 4), "cancelled", None),
        (range(4, 5), "independent", None),
        (range(5, 6), "dependent", 4),
    ]


def test_a_claim_whose_parent_is_missing_is_read_under_the_last_independent_one():
    tree = claim_tree(["1. A pump.", "2. A seal.", "9. The seal of claim 8."])
    assert [claim.parent for claim in tree] == [None, None, 2]


@given(st.frozensets(st.integers(1, 40)))
def test_listed_claims_read_back(numbers):
    assert numbers_in(listed(numbers)) == numbers


def test_a_paragraph_is_no_claim():
    assert (listed([7, 1, 2, 3]), numbers_in("paragraph [0012]")) == ("claims 1-3, 7", frozenset())
