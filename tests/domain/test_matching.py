import numpy as np
import pytest
import toy
from hypothesis import given, settings
from hypothesis import strategies as st

from examiner_app import Classifier, Patent
from examiner_app.artifacts.training_record import moves_between
from examiner_app.domain.placement import Moves, SymbolPlacer
from examiner_app.domain.titles import is_braced
from examiner_app.readers.title_list import read_title_list

REVISED = (
    toy.OUTLINE.replace("H04L", "H04X")
    .replace("H04X9/08|1|Distributing keys", "H04X9/11|1|Distributing of secret keys")
    .replace("A61M5/32|2|Needles and their guards", "A61M5/40|2|Needles\nA61M5/41|2|Their guards")
    .replace("H01M10/625|2|in vehicles\n", "")
)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("releases") / "titles.zip"
    return lambda *text_and_date: read_title_list(toy.write_scheme(path, *text_and_date))


def test_places_are_followed_when_renumbered_reworded_split_or_merged(read):
    moves = moves_between(read(), read(REVISED, "20270101"))
    assert {old: sorted(new) for old, new in moves.successors.items()} == {
        "A61M5/32": ["A61M5/40", "A61M5/41"],
        "H04L": ["H04X"],
        "H04L9/00": ["H04X9/00"],
        "H04L9/08": ["H04X9/11"],
        "H04L9/32": ["H04X9/32"],
        "H04L9/3247": ["H04X9/3247"],
    }
    assert moves.survivors == {"H01M10/625": "H01M10/60"}


def test_the_same_title_in_another_field_is_no_successor(read):
    outline = toy.OUTLINE.replace("H01M10/625|2|in vehicles\n", "").replace(
        "F03D7/00", "F03D1/08|1|in vehicles\nF03D7/00"
    )
    assert moves_between(read(), read(outline, "20270101")).successors == {}


@settings(max_examples=15)
@given(st.permutations(range(2, 40)))
def test_any_renumbering_is_found(read, numbers):
    old = read()
    renamed = {
        symbol: f"{symbol[:4]}{number + 100}/{symbol.partition('/')[2]}"
        for symbol, number in zip(old.symbols, numbers, strict=False)
        if "/" in symbol
    }
    lines = [line.split("|", 1) for line in toy.OUTLINE.splitlines()]
    new = read("\n".join(f"{renamed.get(s, s)}|{rest}" for s, rest in lines), "20270101")
    assert moves_between(old, new).successors == {s: [n] for s, n in renamed.items()}


def test_a_patent_goes_to_the_part_that_it_speaks_of_over_several_releases(read):
    new = read(REVISED, "20270101")
    moves = Moves({"A61M5/99": ["A61M5/32"]}) | moves_between(read(), new)
    placer = SymbolPlacer(new, moves)

    def place(title, *symbols):
        return [new.symbols[node] for node in placer.place(Patent(title=title, cpc=symbols))]

    assert place("Guards that slide", "A61M5/99") == ["A61M5/41"]
    assert place("Hollow needles", "A61M5/32", "H01M10/625", "B65D1/00") == [
        "A61M5/40",
        "H01M10/60",
    ]
    assert (placer.moved, placer.carried, placer.skipped) == (2, 1, 1)


def test_a_circle_of_moves_ends(read):
    assert Moves({"A1": ["A2"], "A2": ["A1"]}).follow("A1", read()) == ([], False)


def test_what_was_learned_moves_with_the_weights_and_the_new_title_list_alone(
    cli, small_model, sources, tmp_path
):
    before = Classifier.build(tmp_path / "old", model=small_model, **sources)
    revised = toy.write_scheme(tmp_path / "new.zip", REVISED, "20270101")
    outcome = cli(
        "build", "--scheme", revised, "--model", small_model, "--corpus", *sources["corpus"]
    )
    assert "What it learned follows 7 places to a new symbol" in outcome.err
    assert "120 retired ones went to their successors, 30 were carried" in outcome.err
    old, new = before.pipeline.bundle, Classifier.open().pipeline.bundle

    def learned(bundle, symbol):
        node = bundle.scheme.nodes[symbol]
        return bundle.usage["given"][node], bundle.labels.vectors[np.array([node])][0].tolist()

    assert learned(new, "H04X9/11") == learned(old, "H04L9/08")
    assert learned(new, "A61M5/40")[0] == learned(old, "A61M5/32")[0] / 2
    assert learned(new, "H01M10/60")[0] == learned(old, "H01M10/625")[0]
    label = Classifier.open().rank("Secret key exchange for a session").labels[0]
    assert (label.symbol, label.views["neighbours"] > 0.3) == ("H04X9/11", True)


def test_the_real_moves_from_2022_to_2025(shared):
    old, new = (read_title_list(shared / f"scheme/CPCTitleList{r}.zip") for r in (202202, 202505))
    successors = moves_between(old, new).successors
    moved = ("H01L27/326", "H04N5/23238", "G06K9/6288", "H04L29/08612")
    assert [successors[s][0] for s in moved] == [
        "H10K59/121",
        "H04N23/698",
        "G06F18/25",
        "H04L67/145",
    ]


@pytest.mark.parametrize(
    ("title", "cpc_only"),
    [
        ("{with a lid} (A61M5/32 takes precedence)", True),
        ("{Hollow} needles", False),
        ("Lids", False),
    ],
)
def test_a_wholly_braced_title_is_of_a_group_that_the_ipc_lacks(title, cpc_only):
    assert is_braced(title) is cpc_only
