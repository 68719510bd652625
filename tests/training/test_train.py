from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
import torch
import toy
from hypothesis import given
from hypothesis import strategies as st

from examiner_app import Classifier, Patent, Settings, read_patents
from examiner_app.artifacts.model import Model
from examiner_app.classify.pipeline import Pipeline
from examiner_app.domain.errors import Cancelled
from examiner_app.domain.placement import SymbolPlacer
from examiner_app.domain.progress import silent
from examiner_app.ltr.features import build_features
from examiner_app.ltr.network import feature_table, forward, relation_tables
from examiner_app.storage.array_store import ArrayStore
from examiner_app.storage.artifact_folder import link_tree
from examiner_app.storage.locations import shipped
from examiner_app.text.device import Device
from examiner_app.text.encoded_patent import encode_patents
from examiner_app.training import cross_encoder, example_store, schedule
from examiner_app.training.example_store import ExampleStore, StoreWriter
from examiner_app.training.examples import Examples, kinds_like
from examiner_app.training.plasticity import plasticity
from examiner_app.training.train import train_model
from examiner_app.views.registry import view_names


def test_train_then_build_ranks_unseen_patents_by_every_view(cli, encoder, sources, tmp_path):
    outcome = cli(
        *("train", "--scheme", sources["scheme"], "--definitions", sources["definitions"]),
        *("--corpus", *sources["corpus"], "--out", tmp_path / "model", "--encoder", encoder),
        *("--transformer-patents", 600, "--second-round-patents", 200, "--words-epochs", 30),
        *("--cross-encoder", encoder, "--cross-encoder-patents", 32),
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
    assert classifier.pipeline.bundle.model.transformer.onnx
    assert "The cross-encoder is left out: NDCG@10 on held-out patents is" in outcome.err


def test_a_cross_encoder_that_reads_titles_learns_and_is_shown(bundle, encoder, sources, tmp_path):
    """Of a random BERT. In a few steps it can learn only which titles are often right."""
    full = Classifier.open(bundle).pipeline.bundle
    signing = [p for p in read_patents(*sources["corpus"]) if p.first == "H04L9/3247"]
    store = store_of(tmp_path, full.scheme, signing)
    settings = Settings(cross_encoder=str(encoder), cross_encoder_patents=320)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cross_encoder, "RATE", 5e-3)
        trained = cross_encoder.train_cross_encoder(
            store, full.model, settings, Device(), tmp_path / "c.pt", silent
        )
    link_tree(full.model.folder.path, tmp_path / "model")
    trained.model.save(str(tmp_path / "model/cross_encoder"), create_model_card=False)
    model = Model.load("with", ArrayStore(tmp_path / "model"))
    classifier = Classifier(Pipeline(replace(full, model=model)))
    scores = {
        label.symbol: label.views["cross-encoder"]
        for label in classifier.rank(toy.BATTERY, top=17).labels
    }
    assert set(sorted(scores, key=scores.get)[-2:]) == set(signing[0].cpc)
    assert classifier.about.explained_views == ("words", "bi-encoder")


def test_an_interrupted_training_resumes_to_the_same_weights(
    encoder, sources, tmp_path, monkeypatch
):
    monkeypatch.setattr(schedule, "CHECKPOINT_SECONDS", 0)
    settings = Settings(
        str(encoder), 32, words_epochs=8, words_runs=2, graph_epochs=0, transformer_patents=0
    )
    steps = []

    def stop_once(step, done, total):
        if step == "Training the words view (2 of 2)":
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


def test_training_continues_a_model_and_counts_no_patent_twice(
    cli, small_model, encoder, sources, tmp_path
):
    ipc = [{"title": f"Dose counter {n}", "abstract": p["abstract"], "ipc": ["A61M 15/00", "old"]}
           for n, p in enumerate(toy.patents(140, 4)) if p["first"] == "A61M15/0068"]  # fmt: skip
    inputs = "--scheme", sources["scheme"], "--encoder", encoder, "--corpus", *sources["corpus"]
    more = toy.write_lines(tmp_path / "ipc.jsonl", ipc)
    dev = toy.write_lines(tmp_path / "dev.jsonl", toy.patents(28, 2))
    settings = Settings(str(encoder), 32, start_from=str(small_model), ranker_patents=0)
    train_model(
        tmp_path / "m",
        scheme=sources["scheme"],
        corpus=[*sources["corpus"], more],
        dev=dev,
        settings=settings,
    )
    labels = Model.open(tmp_path / "m").labels
    given = dict(zip(labels.symbols, labels.usage["given"].tolist(), strict=True))
    assert given["H04L9/08"] == 30
    # The IPC symbol stands for the CPC-only groups beneath it, which the earlier model prefers.
    assert given["A61M15/0068"] + given["A61M15/009"] >= 60 + 17
    unlike = cli("train", *inputs, "--out", tmp_path / "third", "--start-from", shipped("models"))
    assert "grew from all-MiniLM-L6-v2" in unlike.err


def store_of(folder, scheme, patents):
    with closing(StoreWriter(folder, SymbolPlacer(scheme), [], silent)) as writer:
        writer.add(patents)
        writer.find_near_duplicates()
    return ExampleStore(folder, scheme)


def test_a_family_weighs_as_one_patent_and_the_first_symbol_most(classifier, tmp_path):
    abstract = toy.BATTERY.split("\n\n")[1]
    labels = {"cpc": ["H01M10/613", "H01M10/625"], "first": "H01M10/625"}
    family = [Patent(title=f"Pack {n}", abstract=abstract, **labels) for n in "ABC"]
    patents = [*family, Patent(abstract=toy.SIGNATURE, **labels)]
    examples = store_of(tmp_path, classifier.scheme, patents).sample(9)
    assert sorted(examples.weights) == pytest.approx([1 / 3, 1 / 3, 1 / 3, 1])
    assert examples.label_gains[[0]].data == pytest.approx([0.5, 1.5])


def test_patents_of_the_dev_patents_kind_weigh_more(classifier, tmp_path):
    thin = Patent(title="Cooled pack", cpc=["H01M10/613"], first="H01M10/613")
    full = [replace(thin, title=title, inventive=thin.cpc) for title in ("Fan", "Pump", "Duct")]
    store = store_of(tmp_path, classifier.scheme, [thin, *full])
    for dev, weights in (([thin], [1, 1, 1, 2]), ([thin, *full], [1, 1, 1, 1])):
        alike = kinds_like(Examples.of(dev, SymbolPlacer(store.scheme)), store.kinds())
        assert sorted(replace(store, alike_kinds=alike).sample(9).weights) == weights


def test_a_store_gives_every_patent_once_in_bounded_shards(
    classifier, sources, tmp_path, monkeypatch
):
    monkeypatch.setattr(example_store, "SHARD_PATENTS", 40)
    patents = list(read_patents(*sources["corpus"]))
    shards = list(store_of(tmp_path, classifier.scheme, patents * 2).shards("", silent))
    assert sorted(p.id for shard in shards for p in shard.patents) == [p.id for p in patents]
    assert (len(shards), max(map(len, shards)) < 60) == (6, True)


@given(st.lists(st.integers(1, 40), min_size=1, max_size=5), st.integers(1, 12))
def test_each_pass_takes_every_row_once(sizes, batch):
    batches = schedule.Batches(sizes, batch, 2)
    steps = [batches[number] for number in range(len(batches))]
    every = [(shard, row) for shard, size in enumerate(sizes) for row in range(size)]
    for half in (steps[: len(steps) // 2], steps[len(steps) // 2 :]):
        assert sorted((step.shard, row) for step in half for row in step.rows) == every


def test_a_narrow_corpus_may_change_its_own_words_but_hardly_the_common_ones():
    old, new = np.array([0.02, 0.3, 0.1]), np.array([0.4, 0.3, 0.0])
    assert plasticity(old, new, 0.05) == pytest.approx([1, 0.0025, 0.0025**2])
    assert plasticity(old, old, 1.0) == pytest.approx([1, 1, 1])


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
