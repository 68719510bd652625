import numpy as np
import pytest
import toy

from examiner_app import Classifier, Settings, read_patents
from examiner_app.domain.errors import Cancelled
from examiner_app.domain.ranking import VIEWS
from examiner_app.training import schedule


def test_train_then_build_ranks_unseen_patents_by_every_view(cli, encoder, sources, tmp_path):
    outcome = cli(
        *("train", "--scheme", sources["scheme"], "--definitions", sources["definitions"]),
        *("--corpus", *sources["corpus"], "--out", tmp_path / "model", "--encoder", encoder),
        *("--transformer-patents", 600, "--second-round-patents", 200, "--words-epochs", 30),
    )
    assert not outcome.failed, outcome.err
    classifier = Classifier.build(tmp_path / "bundle", model=tmp_path / "model", **sources)
    unseen = list(read_patents(toy.write_lines(tmp_path / "new.jsonl", toy.patents(28, 2))))
    assert classifier.evaluate(unseen).overall["NDCG@10"] > 0.9
    assert set(classifier.rank(unseen[0]).labels[0].views) == set(VIEWS)
    cli("build", "--model", tmp_path / "model")
    cli("build", "--scheme", sources["scheme"])
    assert Classifier.open().about.model == classifier.about.model
    assert not (tmp_path / "model.checkpoints").exists()


def test_an_interrupted_training_resumes_to_the_same_weights(
    encoder, sources, tmp_path, monkeypatch
):
    monkeypatch.setattr(schedule, "CHECKPOINT_SECONDS", 0)
    settings = Settings(str(encoder), 32, words_epochs=12, graph_epochs=0, transformer_patents=0)
    steps = []

    def stop_once(step, done, total):
        if step == "Training the words view":
            steps.append(done)
            if steps == list(range(7)):
                raise Cancelled

    whole = Classifier.train(tmp_path / "whole", settings=settings, **sources)
    with pytest.raises(Cancelled):
        Classifier.train(tmp_path / "parted", settings=settings, progress=stop_once, **sources)
    parted = Classifier.train(tmp_path / "parted", settings=settings, progress=stop_once, **sources)
    assert steps[7] == 6
    np.testing.assert_allclose(
        parted.bundle.labels.vectors[:], whole.bundle.labels.vectors[:], atol=0.05
    )


def test_too_small_a_corpus_is_refused(cli, sources, tmp_path):
    few = toy.write_lines(tmp_path / "few.jsonl", toy.patents(20))
    outcome = cli("train", "--scheme", sources["scheme"], "--corpus", few, "--out", tmp_path / "m")
    assert "Training needs 100 patents" in outcome.err
