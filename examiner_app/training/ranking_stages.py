"""Fit the ranker and its calibration to trained views, each once."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from examiner_app.artifacts.bundle import Bundle
from examiner_app.artifacts.model import Model
from examiner_app.classify.pipeline import Pipeline
from examiner_app.domain.arrays import Floats
from examiner_app.domain.progress import Progress
from examiner_app.ltr.calibration import Calibration
from examiner_app.ltr.network import RankerNetwork
from examiner_app.ltr.ranker import Ranker
from examiner_app.storage.array_store import ArrayStore
from examiner_app.storage.artifact_folder import stage
from examiner_app.training.calibration import calibrate
from examiner_app.training.comparison import Accuracy
from examiner_app.training.conditions import Condition
from examiner_app.training.examples import Examples
from examiner_app.training.ranker import fit_ranker_network
from examiner_app.training.stages import Stages, assemble, digest

FULL_WEIGHT_PATENTS = 500
"""With so many held-out patents, what is fitted on them counts half against what there was."""


@dataclass(frozen=True, eq=False)
class RankingStages:
    work: Path
    progress: Progress
    earlier: Ranker | None = None
    coverage: float = 1
    """How much of the earlier model's fields the patents have. The rest keeps its ranking."""

    def network(
        self, key: str, conditions: Callable[[], Sequence[Condition]], held_out: Examples
    ) -> Path:
        def fit(folder: ArrayStore, _: Path) -> None:
            start = self.earlier.network if self.earlier else None
            if start and not len(examples):
                start.save(folder)
                return
            network = fit_ranker_network(conditions(), examples, self.progress, start)
            if start:
                weights = self._mixed(start.weights, network.weights, len(examples))
                network = replace(network, weights=weights)
            network.save(folder)

        # IPC symbols leave most candidates neither right nor wrong.
        examples = held_out.with_cpc() if self.earlier else held_out
        return stage(self.work, "network", digest(key, held_out.patents), fit)

    def finish(
        self,
        stages: Stages,
        parts: dict[str, Path],
        conditions: Sequence[Condition],
        network: Path,
        dev: Examples,
    ) -> tuple[dict[str, Path], list[str]]:
        """The views with their ranker, and with a cross-encoder if one is wanted and helps."""
        notes, bundle = [], conditions[0].pipeline.bundle
        if stages.settings.cross_encoder and not (
            bundle.model.transformer and bundle.scheme.official
        ):
            notes.append("The cross-encoder is left out: it needs the transformer and the scheme.")
        elif stages.settings.cross_encoder:
            trained = stages.device.run(lambda: stages.cross_encoder(parts["words"]))
            rival = assemble(self.work, parts | {"cross_encoder": trained})
            helps, note = self._cross_encoder_helps(bundle, rival, network, dev)
            notes.append(note)
            if helps:
                parts = parts | {"cross_encoder": trained}
                conditions = [condition.with_model(rival) for condition in conditions]
        key = digest(*(part.name for part in parts.values()))
        return parts | {"ranker": self._ranker(key, conditions, network, dev)}, notes

    def _ranker(
        self, key: str, conditions: Sequence[Condition], network: Path, dev: Examples
    ) -> Path:
        def fit(folder: ArrayStore, _: Path) -> None:
            ranker = calibrate(
                conditions, RankerNetwork.load(ArrayStore(network)), dev, self.progress
            )
            if earlier := self.earlier:
                old, new = ({**r.calibration.weights, "blend": r.blend} for r in (earlier, ranker))
                weights = self._mixed(old, new, len(dev.with_cpc()))
                ranker = Ranker(ranker.network, weights.pop("blend"), Calibration(weights))
            ranker.save(folder)

        return stage(self.work, "ranker", digest(key, network.name, dev.patents), fit)

    def _cross_encoder_helps(
        self, bundle: Bundle, rival: Model, network: Path, dev: Examples
    ) -> tuple[bool, str]:
        """`rival` is the bundle's model with a cross-encoder that reads the labels' text. Each is
        calibrated on half of the patents, and judged on the others."""
        halves, scores = [dev[np.arange(at, len(dev), 2)] for at in (0, 1)], []
        for model in (bundle.model, rival):
            pipeline = Pipeline(replace(bundle, model=model))
            pipeline.ranker = calibrate(
                [Condition(pipeline, 1)],
                RankerNetwork.load(ArrayStore(network)),
                halves[0],
                self.progress,
            )
            scores.append(
                Accuracy.of(pipeline, halves[1], "Judging the cross-encoder", self.progress)
            )
        helps = scores[1].beats(scores[0])
        return helps, (
            f"The cross-encoder is {'used' if helps else 'left out'}: NDCG@10 on held-out patents "
            f"is {scores[1].ndcg.mean():.3f} with it and {scores[0].ndcg.mean():.3f} without."
        )

    def _mixed(
        self, old: Mapping[str, Floats], new: Mapping[str, Floats], patents: int
    ) -> dict[str, Floats]:
        share = self.coverage * patents / (patents + FULL_WEIGHT_PATENTS)
        mixed = {
            n: (old[n] + share * (new[n] - old[n])).astype(old[n].dtype)
            for n in old.keys() & new.keys()
        }
        return {**old, **(new if share > 0.3 else {}), **mixed}
