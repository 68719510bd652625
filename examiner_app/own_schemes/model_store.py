"""A scheme's model on disk, as a bundle that needs nothing else."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from examiner_app.artifacts.model import Model
from examiner_app.own_schemes.correction import Correction
from examiner_app.own_schemes.definition import SchemeDefinition
from examiner_app.own_schemes.features import WordsFeatures
from examiner_app.own_schemes.linear import LinearHead
from examiner_app.own_schemes.model import SchemeModel, Uncorrected
from examiner_app.own_schemes.sources import KINDS, Sources
from examiner_app.own_schemes.words_view import WordsView
from examiner_app.storage.array_store import ArrayStore
from examiner_app.storage.artifact_folder import ArtifactFolder, write_artifact


def save_model(model: SchemeModel, path: Path, report: Mapping[str, Any]) -> None:
    with write_artifact(path, "bundle") as draft:
        draft.facts.update(write_model(model, ArrayStore(draft.content)), report=report)


def write_model(model: SchemeModel, folder: ArrayStore) -> dict[str, Any]:
    """Return the facts that `load_model` needs."""
    base = model.base
    model.definition.write(folder.path / "scheme.csv", stored=True)
    (folder.path / "scheme.csv").chmod(folder.path.stat().st_mode & 0o666)
    model.words.model.copy_words(folder / "model")
    if isinstance(base.features, WordsFeatures):
        (folder / "features").put(**base.features.arrays)
    else:
        base.features.run(lambda network: network.save(folder / "transformer"))
    if base.head:
        (folder / "head").put(**base.head.arrays)
    (folder / "correction").put(**vars(model.correction))
    (folder / "sources").put(
        prototypes=base.sources.prototypes, weights=base.weights, boost=base.boost, mix=base.mix
    )
    (folder / "held_out").put_names("fingerprints", model.held_out)
    (folder / "held_out").put(probabilities=np.array(list(model.held_out.values())))
    return {
        "own": model.definition.name,
        "head": base.head and base.head.name,
        "model": model.words.model.name,
        "calibrated": model.calibrated,
    }


def load_model(artifact: ArtifactFolder) -> SchemeModel:
    folder, facts = ArrayStore(artifact.content), artifact.facts

    def arrays(name: str) -> dict[str, Any]:
        return {key: np.array(values) for key, values in (folder / name).arrays().items()}

    lines = SchemeDefinition.read(folder.path / "scheme.csv", stored=True).lines
    definition = SchemeDefinition.of(facts["own"], lines)
    words = WordsView(Model.load(facts["model"], folder / "model"))
    correction, ones = Correction(**arrays("correction")), np.ones(len(lines), np.float32)
    # Formats 1 and 2 knew no source but the rules.
    stored = arrays("sources") or {
        "prototypes": np.zeros((2, len(lines), words.model.labels.vectors.width), np.float32),
        "weights": np.ones((len(KINDS), len(lines))),
        "boost": facts["boost"] * ones,
        "mix": ones,
    }
    features: Any = None
    head: Any = None
    if (folder / "transformer").exists():
        from examiner_app.own_schemes.neural import TransformerFeatures
        from examiner_app.text.stored_transformer import StoredTransformer
        from examiner_app.text.transformer import DeviceTransformer

        transformer = DeviceTransformer(StoredTransformer.load(folder / "transformer"))
        features = TransformerFeatures(transformer, transformer.device)
    if facts["head"] == LinearHead.name:
        head = LinearHead.of_arrays(arrays("head"))
    elif facts["head"]:
        from examiner_app.own_schemes.neural import NeuralHead

        head = NeuralHead(facts["head"], len(correction.weights), definition.lineage)
        head.restore(arrays("head"))
    base = Uncorrected(
        Sources(definition, words, stored.pop("prototypes")),
        features=features or WordsFeatures(words, **arrays("features")),
        head=head,
        **stored,
    )
    held_out = {}
    if (kept := folder / "held_out").exists():
        said = np.array(kept.array("probabilities"))
        held_out = dict(zip(kept.names("fingerprints"), said, strict=True))
    return SchemeModel(base, correction, held_out, bool(facts.get("calibrated")))
