"""A trained model for a scheme of your own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from examiner_app.artifacts.bundle import Bundle
from examiner_app.artifacts.model import Model
from examiner_app.domain.arrays import Flags, Floats
from examiner_app.domain.patent import Patent
from examiner_app.domain.progress import Progress, chunks, silent
from examiner_app.own_schemes.definition import SchemeDefinition
from examiner_app.own_schemes.features import Batch, Features, TransformerFeatures, WordsFeatures
from examiner_app.own_schemes.heads import HEADS
from examiner_app.own_schemes.matching import WordIndex, rule_text
from examiner_app.own_schemes.pool import encodings_of
from examiner_app.storage.array_store import ArrayStore
from examiner_app.storage.artifact_folder import ArtifactFolder, write_artifact
from examiner_app.text.encoded_patent import EncodedPatent, encode_patents
from examiner_app.text.stored_transformer import StoredTransformer

THRESHOLD = 0.5
RULE_BONUS = 4.0


@dataclass(frozen=True, eq=False)
class Correction:
    """What reviews add to the head's logits. Without any, only a rule's match adds something."""

    weights: torch.Tensor
    shifts: torch.Tensor
    trust: torch.Tensor
    """In the head, and in a rule's match."""

    @classmethod
    def none(cls, width: int, classes: int) -> Correction:
        return cls(torch.zeros(width, classes), torch.zeros(classes), torch.tensor([1, RULE_BONUS]))

    def __call__(
        self, features: torch.Tensor, logits: torch.Tensor, hits: torch.Tensor
    ) -> torch.Tensor:
        return self.trust[0] * logits + self.trust[1] * hits + features @ self.weights + self.shifts


@dataclass(frozen=True, eq=False)
class SchemeModel:
    definition: SchemeDefinition
    words: Bundle
    features: Features
    head: torch.nn.Module
    boost: float
    """Undoes the sampling, and allows for what rules miss."""
    correction: Correction
    held_out: Mapping[str, Floats] = field(default_factory=dict)
    """By fingerprint, what it says of each reviewed patent when trained without that review."""

    def uncorrected_copy(self) -> SchemeModel:
        return replace(self, correction=Correction.none(*self.correction.weights.shape))

    def rules_only(self) -> SchemeModel:
        """Proposes exactly what the rules match."""
        weights, shifts = torch.zeros_like(self.correction.weights), self.correction.shifts
        trust = torch.tensor([0, 2 * RULE_BONUS])
        correction = Correction(weights, torch.full_like(shifts, -RULE_BONUS), trust)
        return replace(self, correction=correction, held_out={})

    @torch.no_grad()
    def encode(self, batch: Batch, progress: Progress = silent) -> torch.Tensor:
        parts = chunks(len(batch), self.features.at_once, "Encoding the patents", progress)
        nothing = torch.zeros(0, len(self.correction.weights))
        return torch.cat([nothing.half(), *(self.features(batch[part]).half() for part in parts)])

    def inputs_of(self, patents: Sequence[Patent]) -> tuple[torch.Tensor, Flags]:
        """New patents' features and weak labels."""
        return self.inputs_of_encoded(encode_patents(patents, self.words.model.words))

    def inputs_of_encoded(
        self, encoded_patents: Sequence[EncodedPatent]
    ) -> tuple[torch.Tensor, Flags]:
        patents = [encoded.patent for encoded in encoded_patents]
        batch = Batch(patents, encodings_of(encoded_patents, self.words), np.arange(len(patents)))
        return self.encode(batch), self.definition.label(WordIndex.of(map(rule_text, patents)))

    def uncorrected(self, features: torch.Tensor) -> torch.Tensor:
        return torch.add(self.head(features.float()), self.boost)

    def logits(self, features: torch.Tensor, hits: Flags | bool) -> torch.Tensor:
        return self.correction(
            features.float(), self.uncorrected(features), torch.tensor(hits).float()
        )

    @torch.no_grad()
    def probabilities(self, features: torch.Tensor, hits: Flags | None) -> Floats:
        """Without hits, the model's alone. No class is likelier than its parent."""
        parts = [
            self.logits(features[part], False if hits is None else hits[part]).sigmoid().numpy()
            for part in chunks(len(features), 4096)
        ]
        likely = np.concatenate([np.zeros((0, len(self.definition.lines))), *parts])
        scheme = self.definition.scheme
        return np.stack(
            [likely[:, scheme.subtree(node)].max(axis=1) for node in range(len(scheme))], axis=1
        )

    def proposals(self, features: torch.Tensor, hits: Flags) -> Flags:
        return self.probabilities(features, hits) >= THRESHOLD

    def save(self, path: Path, facts: Mapping[str, Any]) -> None:
        """As a bundle that needs nothing else."""
        with write_artifact(path, "bundle") as draft:
            folder = ArrayStore(draft.content)
            self.definition.write(folder.path / "scheme.csv", stored=True)
            (folder.path / "scheme.csv").chmod(folder.path.stat().st_mode & 0o666)
            self.words.model.copy_words(folder / "model")
            states = {"head": self.head.state_dict(), "correction": vars(self.correction)}
            if isinstance(self.features, TransformerFeatures):
                self.features.run(lambda network: network.save(folder / "transformer"))
            else:
                states["features"] = self.features.state_dict()
            for name, state in states.items():
                (folder / name).put(**{key: values.numpy() for key, values in state.items()})
            (folder / "held_out").put_names("fingerprints", self.held_out)
            (folder / "held_out").put(probabilities=np.array(list(self.held_out.values())))
            head = next(name for name, kind in HEADS.items() if isinstance(self.head, kind))
            draft.facts.update(
                facts, own=self.definition.name, head=head, boost=self.boost, model=self.words.name
            )

    @classmethod
    def load(cls, artifact: ArtifactFolder) -> SchemeModel:
        folder, facts = ArrayStore(artifact.content), artifact.facts

        def state(name: str) -> dict[str, torch.Tensor]:
            return {key: torch.tensor(values) for key, values in (folder / name).arrays().items()}

        definition = SchemeDefinition.of(
            facts["own"], SchemeDefinition.read(folder.path / "scheme.csv", stored=True).lines
        )
        words = Bundle.starter(Model.load(facts["model"], folder / "model"))
        correction = Correction(**state("correction"))
        features: Features = WordsFeatures(words, state("features"))
        if (folder / "transformer").exists():
            from examiner_app.text.transformer import DeviceTransformer

            transformer = DeviceTransformer(StoredTransformer.load(folder / "transformer"))
            features = TransformerFeatures(transformer, transformer.device)
        head = HEADS[facts["head"]](len(correction.weights), definition.lineage)
        head.load_state_dict(state("head"))
        held_out = {}
        if (kept := folder / "held_out").exists():
            held_out = dict(
                zip(kept.names("fingerprints"), np.array(kept.array("probabilities")), strict=True)
            )
        return cls(definition, words, features, head.eval(), facts["boost"], correction, held_out)
