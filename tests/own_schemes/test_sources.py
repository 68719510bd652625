"""Classes by description, places and examples, and the built-in scheme."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import toy

from examiner_app import Classifier, Patent, SchemeProject
from examiner_app.domain.errors import InputError
from examiner_app.own_schemes.definition import SchemeClass, SchemeDefinition
from examiner_app.own_schemes.model import OUTDATED, UNCALIBRATED
from examiner_app.own_schemes.patent_set import PatentSet
from examiner_app.own_schemes.reviews import ReviewedPatent
from examiner_app.own_schemes.rules import Place, RuleError, parse_places, parse_rule
from examiner_app.own_schemes.trainer import Trainer
from examiner_app.own_schemes.words_view import WordsView

BOTTLES = "Glycolysis of bottles\n\nUsed PET bottles are shredded, washed and depolymerised, and the monomer is purified and polymerised again."
CUTLERY = "Compostable cutlery\n\nA fork is moulded from a blend of polylactic acid and starch, which microbes break down in soil."
BUMPER = "Bumper\n\nA polypropylene composition for injection moulding has talc and an ethylene rubber, and resists impact in the cold."
SPACER = "Battery box\n\nThe cells of a vehicle battery are separated by plastic spacers that guide cooling air."
RECORDS = list(toy.patents(700))
WIND, BATTERIES = (np.array([r["first"].startswith(s) for r in RECORDS]) for s in ("F03D", "H01M"))


@pytest.fixture(scope="module")
def words():
    return WordsView.shipped()


@pytest.mark.parametrize(
    ("text", "branch", "matched"),
    [(BOTTLES, "Y02G10/00", 0), (CUTLERY, "Y02G20/10", 0), (BUMPER, None, 0), (SPACER, None, 1)],
)
def test_green_plastics_needs_no_keyword_and_no_training(cli, home, text, branch, matched):
    outcome = cli(
        "classify", "-", "--scheme", "Green-Plastics", "--format", "jsonl", stdin=text.encode()
    )
    line = json.loads(outcome.out)
    assert branch in line["allocation"] if branch else "allocation" not in line
    assert max(label["views"]["rule"] for label in line["labels"]) == matched
    assert UNCALIBRATED in line["notes"]
    assert not home.exists()


def test_an_own_scheme_ranks_and_explains_without_torch(project):
    project.train()
    program = f"""import sys; from examiner_app import Classifier
for name in ("green-plastics", "energy"):
    classifier = Classifier.of_scheme(name)
    classifier.explain({BOTTLES!r}, classifier.rank({BOTTLES!r}).labels[0].symbol)
sys.exit("torch" in sys.modules)"""
    assert not subprocess.run([sys.executable, "-c", program]).returncode


def test_an_unknown_scheme_is_refused_with_the_known_ones(cli, project):
    outcome = cli("classify", "-", "--scheme", "enrgy", stdin=b"A pump")
    assert (outcome.failed, "green-plastics, energy" in outcome.err) == (True, True)


@pytest.mark.parametrize(
    "spelling", ["cpc=B29B17/02", "CPC = b29b 17/02", 'cpc="B29B 17/02"', "cpc=B29B17/02/low"]
)
def test_a_place_has_many_spellings(spelling):
    assert parse_rule(f"({spelling}) and sort+") == parse_rule("cpc=B29B17/02 and sort+")
    assert parse_places(f"C08J, B29B17* ipc=B60C; {spelling}") == (
        Place("C08J"), Place("B29B17/00"), Place("B60C", "ipc"), Place("B29B17/02")
    )  # fmt: skip


@pytest.mark.parametrize("rule", ["cpc=", "cpc=wind", "wind 2d cpc=F03D", "wind cpc=F03D"])
def test_a_misplaced_place_is_refused(rule):
    with pytest.raises(RuleError):
        parse_rule(rule)


@pytest.mark.parametrize(
    ("rule", "rows"),
    [
        ("cpc=F03D", [0, 2, 4]),
        ("ipc=F03D", [0, 2]),
        ("cpc=F03D1/06", [0, 2, 4]),
        ("cpc=A61M", []),
        ("cpc=H01M10/60", [1]),
        ("cpc=H01M10/6", None),
        ("blade not cpc=F03D", [1]),
        ("cpc=H01M or cpc=H04L", [1, 3]),
    ],
)
def test_printed_symbols_decide_a_place_and_else_the_model(words, rule, rows):
    blade = Patent(
        title="Wind turbine rotor blade", abstract="A rotor blade has a spar cap and a shear web."
    )
    patents = [
        Patent(title="Something", cpc=("F03D1/0675",)),
        replace(blade, cpc=("H01M10/613",)),
        blade,
        Patent(title="Signing a message with a private key and a certificate"),
        replace(blade, ipc=("B64C27/46",)),
    ]
    if rows is None:
        with pytest.raises(InputError, match="not a CPC symbol"):
            SchemeDefinition.of("", [SchemeClass("A", rule=rule)])
        return
    definition = SchemeDefinition.of("", [SchemeClass("A", rule=rule)])
    assert np.flatnonzero(PatentSet(patents, words).matches(definition)).tolist() == rows


@pytest.mark.parametrize("source", ["title", "description", "places", "examples"])
def test_any_one_source_defines_a_class(project, source):
    texts = {
        "title": ("Wind turbines", "Batteries"),
        "description": ("Rotors and controls of wind turbines.", "Cooling the cells of a battery."),
        "places": ("F03D", "H01M 10/00"),
    }
    fields = ({source: text} for text in texts[source]) if source in texts else ({}, {})
    project.edit([SchemeClass(s, **f) for s, f in zip(("X1", "X2"), fields, strict=True)])
    for symbol, members in {"X1": WIND, "X2": BATTERIES}.items() if source == "examples" else ():
        project.add_examples(
            symbol, [RECORDS[row]["id"][:-2] for row in np.flatnonzero(members)[:4]]
        )
    unseen = "A blade for the rotor of a wind turbine has a spar."
    assert list(Classifier.of_scheme("energy").rank(unseen).allocation) == ["X1"]
    assert (project.tags().given == np.stack([WIND, BATTERIES], axis=1)).mean() > 0.97


def test_ten_examples_a_class_do_without_rules(cli, files, tmp_path):
    (scheme := tmp_path / "bare.csv").write_text("symbol,parent,title,rule\nP,,,\nP1,P,,\nP2,P,,\n")
    examples = [
        {"id": RECORDS[row]["id"], "labels": [symbol]}
        for symbol, members in {"P1": WIND, "P2": BATTERIES}.items()
        for row in np.flatnonzero(members)[:10]
    ]
    reviewed = toy.write_lines(tmp_path / "r.jsonl", examples)
    cli(
        "scheme",
        "train",
        scheme,
        "--corpus",
        files[1],
        "--reviewed",
        reviewed,
        "--out",
        tmp_path / "b",
    )
    classifier = Classifier.open(tmp_path / "b")
    assert list(classifier.rank(toy.BATTERY).allocation) == ["P", "P2"]
    assert not classifier.rank(toy.SIGNATURE).allocation


def test_a_source_that_the_others_contradict_loses_trust_and_reviews_restore_it(project):
    wind = SchemeClass("W", rule="inhaler", description="Wind turbines.", places="F03D")
    project.edit([wind])

    def figures():
        return {f.source: f for f in project.labelling().label_model.figures()}

    rule, places, description = figures().values()
    assert (places.coverage, places.overlap > 150, places.conflicts) == (200, True, 0)
    assert (rule.overlap, rule.conflicts) == (0, rule.coverage)
    assert rule.trust < 0.5 < min(places.trust, description.trust)
    assert not project.sample().labels[1::7].any()
    project.confirm(range(1, 700, 7), ["W"])
    assert (figures()["rule"].confirmed, figures()["rule"].trust > 0.85) == (rule.coverage, True)


def test_a_list_that_is_all_on_one_subject_is_not_all_tagged(project, tmp_path):
    winds = [record for record, is_wind in zip(RECORDS, WIND, strict=True) if is_wind]
    project.set_corpus([toy.write_lines(tmp_path / "wind.jsonl", winds)])
    project.edit([SchemeClass("B", rule="blade 1d spar")])
    given = project.tags().given[:, 0]
    assert (given[0::2].mean() > 0.6, given[1::2].mean() < 0.1) == (True, True)


def test_reviews_calibrate_the_percentages(project):
    """The examiner gives the class to little more than half of what the rule finds."""
    definition, pool, rng = project.definition, project.pool, np.random.default_rng(0)
    reviews = [
        ReviewedPatent.of(
            pool[row], ["E1"] * int(WIND[row] and rng.random() < 0.6), definition.scheme
        )
        for row in range(420)
    ]
    trainer, rest = Trainer(definition, pool, reviews=reviews[:40]), np.flatnonzero(WIND)[120:]
    assert not trainer.model.calibrated
    model = trainer.learn(reviews)
    likely = model.probabilities(model.inputs_of([pool[row] for row in rest]))[:, 1]
    share = sum(bool(review.labels) for review in reviews) / 120
    assert (model.calibrated, likely.mean()) == (True, pytest.approx(share, abs=0.08))


def test_a_models_slopes_are_its_gradient(project):
    root, wind, batteries = project.definition.lines
    project.edit([root, replace(wind, description="Wind turbines", places="F03D"), batteries])
    project.confirm(range(20))
    project.train()
    model, one = project.model(), PatentSet([project.pool[2]], project.pool.words)
    base, vector, nearest = model.base, one.vectors().astype(np.float32), one.nearest()

    def logit(at):
        one._vectors = at
        inputs = base.inputs_from(base.features.of_vectors(at, nearest), base.sources.vote(one))
        return model.correction(inputs)[0, 1]

    step = 0.05 * (vector - project.pool.vectors()[[4]])
    slope = model.slopes(vector, nearest, 1)[0]
    assert (logit(vector + step) - logit(vector - step)) / 2 == pytest.approx(
        slope @ step[0], rel=0.05
    )


def test_the_inverted_file_finds_nearly_all_of_the_probability(words):
    vectors = PatentSet(
        [Patent(abstract=t) for t in (BOTTLES, BUMPER, toy.SIGNATURE)], words
    ).vectors()
    vectors = vectors.astype(np.float32)
    odds = np.exp(vectors @ words.label_vectors(slice(None)).T + words.priors)
    found = np.take_along_axis(odds, words.nearest(vectors), 1).sum(axis=1)
    assert (found > 0.95 * np.sort(odds)[:, -50:].sum(axis=1)).all()


def test_the_commands_and_the_window_share_a_project(cli, files, tmp_path):
    assert 'kept as "energy"' in cli("scheme", "train", files[0], "--corpus", files[1]).err
    window = SchemeProject.open("energy")
    files[0].write_text(files[0].read_text() + "E3,E,Keys,secret 0d key\n")
    assert "Model 2 is in use" in cli("scheme", "train", files[0], "--corpus", files[1]).err
    assert (window.definition.scheme.symbols[-1], window.pools(), window.current) == (
        "E3",
        {1: 700},
        2,
    )
    (tmp_path / "draft.txt").write_text(toy.SIGNATURE)
    assert (
        "2 examples"
        in cli("scheme", "examples", "energy", "e3", tmp_path / "draft.txt", "us 7000005").err
    )
    assert OUTDATED in cli("classify", tmp_path / "draft.txt", "--scheme", "energy").out
    assert cli("scheme", "list").out.splitlines()[1].split() == ["energy", "4", "700", "2", "2"]

    # Once it is edited in the window, the file no longer overwrites it.
    window.edit(window.definition.lines[:2])
    assert 'kept as "energy 2"' in cli("scheme", "open", files[0]).err
    assert len(window.definition.lines) == 2


def test_a_longer_list_is_learned_from_and_a_shorter_one_only_tagged(project, files, tmp_path):
    few = toy.write_lines(tmp_path / "few.jsonl", RECORDS[:8])
    numbers = []
    for corpus in (few, files[1], few):
        project.set_corpus([corpus])
        project.tags()
        numbers.append(project.current)
    assert numbers == [1, 2, 2]
    assert project.models()[1]["method"] == "the definitions alone"
