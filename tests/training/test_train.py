from dataclasses import replace

import numpy as np
import pytest
import torch
import toy

from examiner_app import Classifier, Patent, Settings, read_patents
from examiner_app.artifacts.model import Model
from examiner_app.domain.errors import Cancelled
from examiner_app.domain.placement import SymbolPlacer
from examiner_app.domain.progress import silent
from examiner_app.ltr.features import build_features
from examiner_app.ltr.network import feature_table, forward, relation_tables
from examiner_app.storage.locations import shipped
from examiner_app.text.encoded_patent import encode_patents
from examiner_app.training import schedule
from examiner_app.training.examples import Examples
from examiner_app.training.train import train_model
from examiner_app.views.registry import view_names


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
    assert set(classifier.rank(unseen[0]).labels[0].views) == set(view_names())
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
        if step == "Training the words view (2 of 3)":
            steps.append(done)
            if steps == list(range(7)):
                raise Cancelled

    whole = Classifier.train(tmp_path / "whole", settings=settings, **sources)
    with pytest.raises(Cancelled):
        Classifier.train(tmp_path / "parted", settings=settings, progress=stop_once, **sources)
    parted = Classifier.train(tmp_path / "parted", settings=settings, progress=stop_once, **sources)
    assert steps[7] == 6
    np.testing.assert_allclose(
        parted.pipeline.bundle.labels.vectors[:], whole.pipeline.bundle.labels.vectors[:], atol=0.05
    )


def test_training_can_start_from_an_earlier_transformer(cli, encoder, sources, tmp_path):
    settings = Settings(str(encoder), words_runs=1, graph_epochs=0, transformer_patents=64)
    train_model(tmp_path / "first", settings=replace(settings, second_round_patents=0), **sources)
    steps = []
    train_model(
        tmp_path / "second",
        settings=replace(settings, start_from=str(tmp_path / "first"), second_round_patents=32),
        progress=lambda step, done, total: steps.append((step, total)),
        **sources,
    )
    assert {total for step, total in steps if step == "Training the transformer"} == {1}
    first, second = (Model.open(tmp_path / name).transformer for name in ("first", "second"))
    before, after = (model.matrices["verdict.weight"][:] for model in (first, second))
    assert 0 < np.linalg.norm(after - before) < np.linalg.norm(before)
    unlike = cli(
        *("train", "--scheme", sources["scheme"], "--corpus", *sources["corpus"]),
        *("--out", tmp_path / "third", "--encoder", encoder, "--start-from", shipped("models")),
    )
    assert "grew from all-MiniLM-L6-v2" in unlike.err


def test_a_family_weighs_as_one_patent_and_the_first_symbol_most(classifier):
    abstract = toy.BATTERY.split("\n\n")[1]
    labels = {"cpc": ["H01M10/613", "H01M10/625"], "first": "H01M10/625"}
    family = [Patent(title=f"Pack {n}", abstract=abstract, **labels) for n in "ABC"]
    patents = [*family, Patent(abstract=toy.SIGNATURE, **labels)]
    examples = Examples.of(patents, SymbolPlacer(classifier.scheme)).with_near_duplicates(silent)
    assert examples.weights == pytest.approx([1 / 3, 1 / 3, 1 / 3, 1])
    assert examples.label_gains[[0]].data == pytest.approx([0.5, 1.5])


def test_patents_of_the_dev_patents_kind_weigh_more(classifier):
    thin = Patent(title="Cooled pack", cpc=["H01M10/613"], first="H01M10/613")
    full, placer = replace(thin, inventive=thin.cpc), SymbolPlacer(classifier.scheme)
    examples = Examples.of([thin, full, full, full], placer)
    assert list(examples.compared_with(Examples.of([thin], placer)).weights) == [2, 1, 1, 1]
    assert list(examples.compared_with(examples).weights) == [1, 1, 1, 1]


def test_the_ranker_scores_a_padded_training_batch_as_it_ranks(classifier):
    pipeline, network = classifier.pipeline, classifier.pipeline.ranker.network
    (candidates,) = pipeline.retrieve(
        encode_patents([Patent(abstract=toy.BATTERY)], pipeline.bundle.model.words)
    )
    columns = build_features(pipeline.bundle, candidates, candidates.nodes)
    inputs = np.pad(
        network.scaling(feature_table(columns, network.scaling.names)), [(0, 3), (0, 0)]
    )
    relations = np.pad(relation_tables(columns), [(0, 0), (0, 3), (0, 3)])
    batch = [torch.tensor(np.stack([x, x])) for x in (inputs, relations, inputs.any(axis=1))]
    members = [
        {name: torch.tensor(w[at]) for name, w in network.weights.items()} for at in range(3)
    ]
    logits = np.mean([forward(torch, weights, *batch)[1][1, :-3].numpy() for weights in members], 0)
    assert network(columns) == pytest.approx(logits, abs=0.1)


@pytest.mark.parametrize(
    "records", [list(toy.patents(20)), [{"title": "Valve", "cpc": ["B65D1/00"]}]]
)
def test_too_small_a_corpus_is_refused(cli, sources, tmp_path, records):
    few = toy.write_lines(tmp_path / "few.jsonl", records)
    outcome = cli("train", "--scheme", sources["scheme"], "--corpus", few, "--out", tmp_path / "m")
    assert "Training needs 100 patents" in outcome.err
