"""Teach a bundle's model the bundle's own patents, and switch to it only if it ranks better."""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from examiner_app.artifacts import upkeep
from examiner_app.artifacts.build import (
    Contents,
    FilePath,
    contents_of,
    open_for_cpc,
    write_contents,
)
from examiner_app.artifacts.bundle import Bundle
from examiner_app.artifacts.labels import PlacedLabels
from examiner_app.artifacts.model import Model
from examiner_app.artifacts.schemes import starter_scheme
from examiner_app.artifacts.segments import count_patents
from examiner_app.classify.pipeline import Pipeline
from examiner_app.domain.errors import BundleError, InputError
from examiner_app.domain.placement import Moves, SymbolPlacer
from examiner_app.domain.progress import Progress, silent
from examiner_app.ltr.ranker import Ranker
from examiner_app.storage.array_store import ArrayStore
from examiner_app.storage.artifact_folder import (
    TRAINING,
    ArtifactFolder,
    current_content,
    link_tree,
    locked,
    stage,
    write_artifact,
)
from examiner_app.storage.locations import MANIFEST, default_bundle, shipped
from examiner_app.text.device import Device
from examiner_app.training.comparison import Accuracy
from examiner_app.training.conditions import Condition
from examiner_app.training.estimate import Estimate
from examiner_app.training.example_store import ExampleStore, Split, StoreWriter
from examiner_app.training.examples import Examples
from examiner_app.training.other_fields import loss_in_other_fields
from examiner_app.training.ranking_stages import RankingStages
from examiner_app.training.settings import Settings
from examiner_app.training.stages import GRAPH_PATENTS, Stages, assemble, digest
from examiner_app.training.word_data import Start
from examiner_app.training.words import passes_over

MIN_TEST_PATENTS = 40
TEST_PATENTS = 1200
RANKER_PATENTS = 3000
CALIBRATION_SHARE = 3
"""Every third of the ranker's patents calibrates it."""
PLAUSIBLE = 0.5
"""Of rightly labelled patents, over 90% have a right subclass among the top ten groups."""
TOLERATED_LOSS = 0.03
"""On made-up patents, which lose about three times as much as real ones."""
GPU_TRANSFORMER_PATENTS = 1_000_000
_NEWEST_SEGMENTS = slice(-2, None)
"""Models are judged with these neighbours only, so that memory does not grow with the corpus."""
_UNCHANGED = "The model in use is unchanged."


def fine_tune(
    bundle: FilePath | None = None, *, cross_encoder: str = "", progress: Progress = silent
) -> list[str]:
    """Return sentences on the outcome. Called again, it resumes. By default for your own bundle."""
    with _job(bundle, progress) as job:
        if not count_patents(ArrayStore(job.artifact.content) / "corpus"):
            raise InputError(
                "The bundle has no patents. Import some with `examiner build --corpus`."
            )
        report = job.fine_tune(cross_encoder)
        upkeep.note_tried(job.path, job.artifact.content.name, current_content(job.path))
        return report


def compare_with_shipped(bundle: FilePath | None = None, progress: Progress = silent) -> list[str]:
    """For a bundle whose model the user trained: it stays unless the shipped one ranks better."""
    with _job(bundle, progress) as job:
        return job.compare_with(Model.open(shipped("models")))


@contextmanager
def _job(bundle: FilePath | None, progress: Progress) -> Iterator[_Job]:
    """The checkpoints stay until the work has come to an end."""
    path = Path(bundle or default_bundle())
    if not (bundle or (path / MANIFEST).exists()):
        raise InputError("You have no bundle of your own. Make one with `examiner build --corpus`.")
    artifact = open_for_cpc(path)
    work = path / TRAINING / artifact.content.name
    work.parent.mkdir(exist_ok=True)
    with locked(work.parent):
        for outdated in {*work.parent.glob("content-*")} - {work}:
            shutil.rmtree(outdated, ignore_errors=True)
        yield _Job(path, artifact, work, progress)
        shutil.rmtree(work, ignore_errors=True)


@dataclass(eq=False)
class _Job:
    path: Path
    artifact: ArtifactFolder
    work: Path
    progress: Progress

    def fine_tune(self, cross_encoder: str) -> list[str]:
        base, device = self._base(), Device()
        patents = count_patents(ArrayStore(self.artifact.content) / "corpus")
        self.progress = Estimate(
            self.progress, _costs(patents, len(base.record.patent_keys) // 2), patents
        )
        store, moves = self._store(base), self._moves(base)
        test, new = store.of(Split.DEV).sample(TEST_PATENTS), store.of(*Split).unseen
        if new < upkeep.MIN_PATENTS or len(test) < MIN_TEST_PATENTS:
            return [
                f"Only {new:,} of the patents are new to the model, and training needs "
                f"{upkeep.MIN_PATENTS}. {_UNCHANGED}"
            ]
        first_look = Accuracy.of(self._in_use(), test, "Checking the symbols", self.progress, True)
        if first_look.subclass_found < PLAUSIBLE:
            return [
                "The symbols do not seem to belong to these texts: only "
                f"{first_look.subclass_found:.0%} of the patents have one in a likely subclass. "
                f"Check that the files pair them rightly. {_UNCHANGED}"
            ]
        start = Start(base, PlacedLabels(base.labels, store.scheme, moves))
        settings = Settings(words_runs=1, second_round_patents=0, cross_encoder=cross_encoder)
        stages = Stages(
            store, self._contents.definitions, settings, device, self.work, self.progress, start
        )
        if device.kind == "cuda" and stages.outgrows_start:
            patents = min(len(store), GPU_TRANSFORMER_PATENTS)
            stages = replace(stages, settings=replace(settings, second_round_patents=patents))
        parts = device.run(stages.views) | {"record": stages.record(Moves(moves.successors))}
        model = assemble(self.work, parts)
        self.progress("Checking other fields", 0, 0)
        if loss_in_other_fields(start, model) > TOLERATED_LOSS:
            return [f"The new model would rank other fields worse. {_UNCHANGED}"]
        folder, bundle = self._bundle_with(model)
        parts, notes = self._with_ranker(stages, parts, bundle)
        model = assemble(self.work, parts)
        facts = {"trained_here": True, "fine_tuned_from": base.name}
        return [*self._switch_if_better(folder, bundle, model, test, facts), *notes, *device.notes]

    def compare_with(self, model: Model) -> list[str]:
        test = self._store(model).of(Split.DEV).sample(TEST_PATENTS)
        if len(test) < MIN_TEST_PATENTS:
            return [
                "Examiner has new weights. Your own model stays in use: the bundle has too few "
                "patents that neither has seen, to compare them."
            ]
        folder, bundle = self._bundle_with(model)
        return self._switch_if_better(folder, bundle, model, test, {"trained_here": False})

    def _base(self) -> Model:
        """Each fine-tuning starts again from the shipped weights, unless the user has their own."""
        facts = self.artifact.facts
        own = facts.get("own_weights", facts.get("trained_here"))
        return self._model if own else Model.open(shipped("models"))

    @cached_property
    def _model(self) -> Model:
        return Model.load(self.artifact.facts["model"], ArrayStore(self.artifact.content) / "model")

    @cached_property
    def _contents(self) -> Contents:
        return contents_of(self.artifact, Contents(starter_scheme(self._base().labels)))

    def _moves(self, model: Model) -> Moves:
        scheme = self._contents.scheme
        return self._contents.moves.gone_from(scheme) | model.record.moves_to(scheme)

    def _in_use(self) -> Pipeline:
        return Pipeline(
            Bundle.load(ArrayStore(self.artifact.content), self.artifact.facts, _NEWEST_SEGMENTS)
        )

    def _store(self, base: Model) -> ExampleStore:
        def fill(folder: ArrayStore, _: Path) -> None:
            placer = SymbolPlacer(self._contents.scheme, Moves(self._moves(base).successors))
            records = [base.record, self._model.record]
            with closing(StoreWriter(folder.path, placer, records, self.progress)) as writer:
                writer.add(self._contents.patents or ())
                writer.find_near_duplicates()
                writer.hold_out(Split.DEV, TEST_PATENTS, 0.15)
                writer.hold_out(Split.RANKER, RANKER_PATENTS, 0.08)

        alike = tuple(base.record.alike_kinds.nonzero()[0].tolist())
        folder = stage(self.work, "examples", digest(base.name), fill)
        return ExampleStore(folder, self._contents.scheme, alike_kinds=alike)

    def _bundle_with(self, model: Model) -> tuple[Path, Bundle]:
        """Built aside, so that the one in use can still be read and added to."""

        def build(folder: ArrayStore, _: Path) -> None:
            contents = contents_of(self.artifact, Contents(starter_scheme(model.labels)))
            facts = write_contents(folder / "content", model, contents, self.work, self.progress)
            (folder.path / "facts.json").write_bytes(orjson.dumps(facts))

        folder = stage(self.work, "bundle", digest(model.name), build)
        facts = orjson.loads((folder / "facts.json").read_bytes())
        return folder, Bundle.load(ArrayStore(folder / "content"), facts, _NEWEST_SEGMENTS)

    def _with_ranker(
        self, stages: Stages, parts: dict[str, Path], bundle: Bundle
    ) -> tuple[dict[str, Path], list[str]]:
        assert stages.start
        earlier = Ranker.load(stages.start.model.folder / "ranker")
        ranking = RankingStages(self.work, self.progress, earlier, stages.data.coverage)
        held_out = stages.store.of(Split.RANKER).sample(RANKER_PATENTS)
        calibrates = np.arange(len(held_out)) % CALIBRATION_SHARE == 0
        dev, conditions = held_out[calibrates.nonzero()[0]], [Condition(Pipeline(bundle), 1)]
        network = ranking.network(
            bundle.model.name, lambda: conditions, held_out[(~calibrates).nonzero()[0]]
        )
        return ranking.finish(stages, parts, conditions, network, dev)

    def _switch_if_better(
        self, folder: Path, bundle: Bundle, model: Model, test: Examples, facts: dict[str, Any]
    ) -> list[str]:
        after = Accuracy.of(
            Pipeline(replace(bundle, model=model)), test, "Judging the new model", self.progress
        )
        before = Accuracy.of(self._in_use(), test, "Judging the model in use", self.progress)
        if not after.beats(before):
            return [f"The new model is not clearly better. {_UNCHANGED}", after.compared_to(before)]
        built = orjson.loads((folder / "facts.json").read_bytes())
        report = ["The new model ranks better, and is now in use.", after.compared_to(before)]
        with write_artifact(self.path, "bundle") as draft:
            if current_content(self.path) != self.artifact.content.name:
                raise BundleError("The bundle was changed during training. Start it again.")
            link_tree(folder / "content", draft.content, without="model")
            link_tree(model.folder.path, draft.content / "model")
            name = (
                model.name
                if model.name == upkeep.shipped_model()
                else f"{bundle.scheme.release}-{model.name[:8]}"
            )
            draft.facts.update(built | facts, model=name, report=[*built["report"], report[1]])
            draft.facts["own_weights"] = facts["trained_here"] and self._base() is self._model
        return report


def _costs(patents: int, known: int) -> dict[str, float]:
    """Seconds on two slow cores. `known` patents have trained the model so far."""
    test, ranker = min(0.15 * patents, TEST_PATENTS), min(0.08 * patents, RANKER_PATENTS)
    texts = patents + 30_000
    return {
        "Reading the patents": patents / 4500,
        "Finding repeated patents": patents / 2200,
        "Counting words and symbols": 20 + patents / 3000,
        "Counting tokens": texts / 3000,
        "Training the words view": passes_over(texts, Settings.words_epochs) * texts / 2000,
        "Training the graph view": min(patents, GRAPH_PATENTS) / 400 * (patents > 2 * known),
        "Checking other fields": 30,
        "Indexing the patents": patents / 1200,
        "Linking the labels": 100,
        "Ranking held-out patents": ranker / 20,
        "Calibrating": ranker / 20,
        "Judging the new model": test / 9,
        "Judging the model in use": test / 9,
    }
