import numpy as np
import pytest
import toy

from examiner_app import Classifier, read_patents
from examiner_app.artifacts import upkeep
from examiner_app.artifacts.build import build_bundle
from examiner_app.domain.errors import Cancelled
from examiner_app.storage.artifact_folder import current_content
from examiner_app.training import example_store
from examiner_app.training.estimate import Estimate
from examiner_app.training.fine_tune import fine_tune
from examiner_app.training.upgrade import upgrade_bundle


@pytest.fixture
def office(small_model, sources, tmp_path, home):
    """Builds the default bundle from these records, on a small model."""

    def build(records):
        corpus = toy.write_lines(tmp_path / "office.jsonl", records)
        build_bundle(scheme=sources["scheme"], corpus=[corpus], model=small_model)
        return home / "bundle"

    return build


def test_new_words_and_groups_are_learned_from_claims_and_one_command_goes_back(
    cli, small_model, sources, tmp_path, monkeypatch
):
    monkeypatch.setattr(example_store, "SHARD_PATENTS", 150)
    corpus = toy.write_lines(tmp_path / "office.jsonl", toy.office_patents(700))
    built = cli("build", "--scheme", sources["scheme"], "--corpus", corpus, "--model", small_model)
    assert built.err.strip().endswith("run: examiner fine-tune")
    before, outcome = Classifier.open().about.model, cli("fine-tune")
    assert "ranks better, and is now in use" in outcome.err, outcome.err
    assert "On 105 of your patents that neither model had seen" in outcome.err
    after = Classifier.open()
    assert after.rank("Wind turbine with a zorblat", fast=True).labels[0].symbol == "F03D1/00"
    assert {"zorblat", "quenfil"} <= set(after.pipeline.bundle.model.words.vocabulary.stems)
    unseen = list(read_patents(toy.write_lines(tmp_path / "new.jsonl", toy.patents(28, 2))))
    assert after.evaluate(unseen).overall["P@1"] > 0.9
    cli("build", "--definitions", sources["definitions"])
    assert Classifier.open().about.model == after.about.model != before
    cli("build", "--undo")
    assert Classifier.open().about.model == after.about.model


def test_a_stopped_fine_tuning_leaves_the_bundle_and_resumes(office, cli):
    bundle, steps = office(toy.office_patents(400)), []
    content = current_content(bundle)

    def stop_once(step, done, total):
        steps.append((step.partition(" (")[0], done))
        if steps[-1] == ("Training the words view", 3) and steps.count(steps[-1]) == 1:
            raise Cancelled

    with pytest.raises(Cancelled):
        fine_tune(progress=stop_once)
    assert (current_content(bundle), upkeep.needs_fine_tuning(bundle)) == (content, True)
    stopped_at = len(steps)
    assert "now in use" in fine_tune(progress=stop_once)[0]
    resumed = steps[stopped_at:]
    assert min(done for step, done in resumed if step == "Training the words view") == 3
    assert "Reading the patents" not in dict(resumed)
    assert not list(bundle.glob(".training/content-*"))
    cli("build", "--undo")
    assert (current_content(bundle), upkeep.needs_fine_tuning(bundle)) == (content, False)


@pytest.mark.parametrize(
    ("records", "said"),
    [
        (list(toy.office_patents(200)), "Only 200 of the patents are new"),
        # 21 of its own corpus were held out, to calibrate it.
        ([*toy.patents(210), *toy.office_patents(120)], "Only 141 of the patents are new"),
        (list(toy.patents(400, 5)), "not clearly better"),
    ],
    ids=["few", "mostly seen", "nothing to learn"],
)
def test_the_model_stays_where_training_cannot_help(office, records, said):
    content = current_content(bundle := office(records))
    assert said in fine_tune()[0]
    assert (current_content(bundle), upkeep.needs_fine_tuning(bundle)) == (content, False)


def test_symbols_of_other_patents_are_not_learned(tmp_path):
    """With the shipped model, whose top ten are not the whole scheme."""
    wrong = [one | {"cpc": ["A01K1/00"], "first": None} for one in toy.patents(320)]
    build_bundle(bundle := tmp_path / "b", corpus=[toy.write_lines(tmp_path / "w.jsonl", wrong)])
    content = current_content(bundle)
    assert "do not seem to belong to these texts: only 0%" in fine_tune(bundle)[0]
    assert current_content(bundle) == content


def test_fine_tuning_without_patents_says_what_to_do(cli, sources):
    assert "no bundle of your own" in cli("fine-tune").err
    cli("build", "--scheme", sources["scheme"])
    assert "has no patents" in cli("fine-tune").err


def test_an_upgrade_gives_a_bundle_the_shipped_weights_once(
    cli, small_model, sources, home, monkeypatch, tmp_path
):
    with monkeypatch.context() as earlier:
        earlier.setattr("examiner_app.artifacts.build.shipped", lambda _: small_model)
        build_bundle(**sources)
    (text := tmp_path / "a.txt").write_text(toy.BATTERY)
    assert "examiner build --upgrade" in cli("classify", "--fast", text).err
    assert "newer weights" in cli("build", "--upgrade").err
    about = Classifier.open().about
    assert (about.model, about.patents) == (upkeep.shipped_model(), 210)
    assert "heat out of cells" in Classifier.open().evidence(toy.BATTERY, "H01M10/613").covers
    cli("build", "--undo")
    assert "--upgrade" not in cli("classify", "--fast", text).err


def test_an_upgrade_keeps_a_model_of_ones_own_that_the_shipped_one_does_not_beat(office):
    content = current_content(bundle := office(toy.patents(400, 5)))
    report = upgrade_bundle()
    assert "not clearly better" in report[0]
    # Two of the 60 toy patents have the number of one that the shipped model has seen.
    assert "On 58 of your patents" in report[1]
    assert (current_content(bundle), upkeep.needs_upgrade(bundle)) == (content, False)


def test_an_upgrade_keeps_a_model_of_ones_own_where_nothing_can_judge_it(cli, small_model, sources):
    cli("build", "--scheme", sources["scheme"], "--model", small_model)
    before = Classifier.open().about.model
    assert "Your own model stays in use" in cli("build", "--upgrade").err
    assert Classifier.open().about.model == before


def test_an_upgrade_switches_to_shipped_weights_that_rank_better(office):
    needles = "A hypodermic cannula with a retractable safety shield prevents needlestick injury"
    rng, symbols = np.random.default_rng(0), {"cpc": ["A61M5/32"], "first": "A61M5/32"}
    texts = (" ".join(rng.permutation(needles.split())) for _ in range(400))
    office({"abstract": f"{text}, type {n}."} | symbols for n, text in enumerate(texts))
    assert "now in use" in upgrade_bundle()[0]
    assert Classifier.open().about.model == upkeep.shipped_model()


def test_the_estimate_follows_the_machines_speed(monkeypatch):
    now, said = [0.0], []
    monkeypatch.setattr("time.monotonic", lambda: now[0])
    estimate = Estimate(lambda step, *_: said.append(step), {"Read": 600, "Train": 3000}, 10)
    estimate("Read", 0, 10)
    now[0] = 1230  # twice as slow
    estimate("Train", 0, 10)
    assert said == ["Read (about 60 minutes left in all)", "Train (about 100 minutes left in all)"]


def test_in_the_window_imported_patents_teach_the_model_with_stop_and_a_way_back(
    launch, office, home
):
    office(toy.office_patents(400))
    upkeep.note_upgrade(home / "bundle")
    app = launch(bundle=None)
    bar, first = app.window.training, app.state.bundle.info.model
    app.until(lambda: bar.running)
    app.click(bar.stop)
    app.until(bar.resume.isVisible)
    app.window.close()
    app = launch(bundle=None)
    bar = app.window.training
    assert (bar.running, "stopped" in bar.text.text()) == (False, True)
    app.click(bar.resume)
    app.paste(toy.BATTERY)
    assert app.symbols[0].startswith(("H01M", "Y02E"))
    app.until(lambda: "left in all" in bar.text.text())
    app.until(bar.go_back.isVisible)
    assert "before and" in bar.text.text()
    assert app.state.bundle.info.model == first  # not under the examiner's hands
    app.paste(toy.SIGNATURE)
    app.until(lambda: app.state.bundle.info.model != first)
    app.click(bar.go_back)
    app.until(lambda: app.state.bundle.info.model == first)
    assert not bar.running
