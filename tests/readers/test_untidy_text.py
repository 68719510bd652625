"""Drafts and pastes as people have them. Each must give what the tidy draft gives."""

from textwrap import fill

import pytest
from hypothesis import given
from hypothesis import strategies as st

from examiner_app.domain.claims import is_independent, split_claims
from examiner_app.domain.numbers import parse_id
from examiner_app.domain.passages import passages_of
from examiner_app.readers.segmenter import read_text, segment

TITLE = "Kettle with a folding spout"
ABSTRACT = "A kettle has a spout that folds into its body, so that the kettle packs flat."
CLAIMS = ("1. A kettle comprising a folding spout.", "2. The kettle of claim 1, made of steel.")
DESCRIPTION = "Campers carry kettles in small bags, and a rigid spout tears the bag."
LISTING = "\n".join(CLAIMS)
BODY = f"Abstract\n{ABSTRACT}\n\nDescription\n{DESCRIPTION}\n\nClaims\n{LISTING}\n"
TIDY = f"{TITLE}\n\n{BODY}"


def parts(text):
    patent = read_text(text)
    assert passages_of(patent)  # each part stands in the text
    flat = (
        " ".join(part.split()) for part in (patent.abstract, *patent.claims, patent.description)
    )
    return patent.title, *flat


def numbered_in_the_margin(text, step):
    lines = enumerate(text.replace(", ", ",\n").split("\n"), 1)
    return "\n".join(f"{'' if at % step else at:<4}{line}" for at, line in lines)


@pytest.mark.parametrize(
    "text",
    [
        f"CONFIDENTIAL - ATTORNEY WORK PRODUCT\nDraft of 9 June\n\n{TIDY}",
        f"Smith & Jones\n12 High Street\n\nPATENT APPLICATION\nfor\n\n{TITLE}\n\nby\nAnn Lee\n\n{BODY}",
        f"Kettle with a\nfolding spout\n\n{BODY}",
        f"Kettle with a\n\nfolding spout\n\n{BODY}",
        f"United States Patent\t9,000,002\nLee ,   et al.\tMay 5, 2015\n{TIDY}",
        f"Title\n[0001] {TITLE}\n{BODY.replace('A kettle has', '[0009] A kettle has')}",
        f"Title\n(FR) Bouilloire\n(EN) {TITLE}\n"
        + BODY.replace(ABSTRACT, f"(EN) {ABSTRACT}\n(FR) Un bec."),
        f"[Title of Invention] {TITLE}\n[Technical Field] {DESCRIPTION}\n"
        f"[Document Name] Claims\n{LISTING}\n[Abstract] {ABSTRACT}\n[Selected Drawing] Fig. 1",
        TIDY.replace("Claims\n", ""),
        TIDY.replace("Claims\n", "Claims (2)\nHide Dependent\n"),
        f"{TIDY}\nSEQUENCE LISTING\nNone is filed.",
        f"{TIDY}\nREMARKS\nThe claims are allowable.",
        f"{TIDY}\nCERTIFICATE OF CORRECTION\nColumn 2 is corrected.",
        TIDY.replace("steel", "[[tin]] steel").replace("2. The", "2. (Amended) The"),
        numbered_in_the_margin(TIDY, 5),
        numbered_in_the_margin(TIDY, 1),
        TIDY.replace("flat", "ﬂat"),
        TIDY.replace("flat", "fl at"),
        TIDY.replace("steel.\n", "steel.").replace("spout.\n2", "spout. 2"),
    ],
)
def test_an_untidy_draft_reads_as_the_tidy_one(text):
    found = tuple(part.replace("(Amended) ", "") for part in parts(text))
    assert found == (TITLE, ABSTRACT, *CLAIMS, DESCRIPTION)


@pytest.mark.parametrize("width", [40, 60, 72])
@pytest.mark.parametrize("case", [str, str.upper])
def test_a_wrapped_title_is_whole_and_a_wrapped_abstract_has_none(width, case):
    title = case(f"{TITLE} for use on a Camping Stove and method of packing such a kettle flat")
    assert read_text(f"{fill(title, width)}\n\n{BODY}").title == title
    abstract = "A kettle has a folding spout that lies in the wall of its body\n(12) when packed. "
    assert read_text(abstract + fill(ABSTRACT * 6, 60)).title == ""


def test_an_earlier_line_that_equals_a_heading_is_text():
    patent = read_text(TIDY.replace("Campers", "It has these parts:\nClaims\nDrawings\nCampers"))
    assert (patent.claims, patent.description.endswith(DESCRIPTION)) == (CLAIMS, True)


def test_split_ligatures_are_joined_and_whole_words_are_not():
    text = "A modi fi ed fl ange is fi xed in fl uid, o ff the e ffi cient ba ffl e."
    mended = "A modified flange is fixed in fluid, off the efficient baffle."
    assert read_text(text).abstract == mended
    assert read_text(whole := "A cut off set point for a hi fi loudspeaker.").abstract == whole


def test_typing_is_left_as_typed():
    assert segment(text := numbered_in_the_margin(TIDY, 5)).text == text


@pytest.mark.parametrize(
    ("listing", "independent"),
    [
        ("1.-9. (Cancelled)\n10. A kettle.\n11. The kettle of claim 10.", [False, True, False]),
        ("Claims 1-9 (canceled).\n10. (New) A kettle.", [False, True]),
        ("1. (Original) A kettle.\n2. (Withdrawn) A method of boiling.", [True, True]),
        ("1. Kettle comprising a lid.\n2. Kettle according to claim 1.", [True, False]),
        ("21. A kettle with a lid.\n22. The kettle of claim 21.", [True, False]),
        ("1. A kettle.\n9. A lid.\n30. Process for boiling.", [True, True, True]),
        ("[Claim 1]\nA kettle.\n[Claim 2]\nThe kettle of claim 1.", [True, False]),
    ],
)
def test_a_listing_without_a_heading(listing, independent):
    patent = read_text(listing)
    assert (patent.title, list(map(is_independent, patent.claims))) == ("", independent)


def test_numbered_steps_and_sections_are_no_claims():
    steps = "Boiling water\n\nDo as follows.\n1. Fill the kettle.\n2. Light the stove."
    assert read_text(steps).claims == ()
    assert len(split_claims("1. A method of:\n1. filling; and\n2. heating.\n2. A kettle.")) == 2


def test_misread_or_missing_numbers_are_made_up_for():
    assert len(split_claims("1. A kettle.\n?. The kettle of claim 1.\n3. A lid.")) == 3
    assert len(split_claims("A kettle with a lid.\n\nThe kettle of claim 1, of tin.")) == 2


def test_what_is_missing_is_said():
    assert read_text(TIDY).notes == ()
    assert read_text(TIDY.replace("2. The", "4. The")).notes == ("Not found: claims 2-3.",)
    (note,) = read_text(TIDY.replace("Claims", "Claims (5)")).notes
    assert note == "It says that it has 5 claims; 2 could be read."


@given(st.integers(1979, 2030), st.integers(1, 99_999))
def test_every_spelling_of_a_wo_number_gives_one(year, serial):
    spellings = [
        f"WO/{year}/{serial:06}",
        f"WO {year}/{serial:05}",
        f"WO{year % 100:02}/{serial:05}",
    ]
    assert set(map(parse_id, spellings)) == {f"WO{year}{serial:06}"}
