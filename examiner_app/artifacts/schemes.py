"""A bundle's scheme, which the window loads without the rest."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import orjson

from examiner_app.artifacts.guidance import load_guidance, save_guidance
from examiner_app.artifacts.labels import LearnedLabels
from examiner_app.artifacts.training_record import TrainingRecord
from examiner_app.domain.revisions import Change, Kind
from examiner_app.domain.scheme import Scheme
from examiner_app.storage.array_store import ArrayStore, ComputedList
from examiner_app.storage.artifact_folder import shipped_weights
from examiner_app.storage.locations import shipped

CHANGES = "changes.json"


def starter_scheme(learned: LearnedLabels) -> Scheme:
    """The places that have a learned vector, under names that are ours to ship."""
    size = len(learned.parents)
    lines = (shipped("resources") / "short-names.tsv").read_text("utf-8").splitlines()
    names = dict(line.split("\t") for line in lines)

    def stand_in(node: int) -> str:
        typical = ", ".join(learned.typical_words(node)) or "none yet"
        return names.get(learned.symbols[node]) or f"[typical words: {typical}]"

    titles = ComputedList(size, stand_in)
    return Scheme(
        learned.release,
        learned.symbols[:size],
        learned.parents,
        titles,
        [""] * size,
        official=False,
        cpc_only=_shipped_record().cpc_only(learned.symbols[:size]),
    )


def load_scheme(folder: ArrayStore, facts: Mapping[str, Any]) -> Scheme:
    symbols, stated = folder.names("symbols"), (folder.path / "cpc_only.npy").exists()
    return Scheme(
        facts["release"],
        symbols,
        folder.array("parents"),
        folder.texts("titles"),
        folder.texts("references"),
        facts["official"],
        cpc_only=folder.array("cpc_only") if stated else _shipped_record().cpc_only(symbols),
        guidance=load_guidance(folder / "guidance"),
    )


def _shipped_record() -> TrainingRecord:
    return TrainingRecord(shipped_weights() / "record")


def save_scheme(folder: ArrayStore, scheme: Scheme) -> dict[str, Any]:
    """Return the facts that `load_scheme` needs."""
    folder.put_names("symbols", scheme.symbols)
    folder.put(parents=scheme.parents)
    if scheme.cpc_only is not None:
        folder.put(cpc_only=scheme.cpc_only)
    if scheme.guidance:
        save_guidance(folder / "guidance", scheme.guidance)
    folder.put_texts("titles", scheme.titles)
    folder.put_texts("references", scheme.references)
    return {"release": scheme.release, "official": scheme.official}


def load_starter_scheme(model: ArrayStore) -> Scheme:
    return starter_scheme(LearnedLabels.load(model / "words" / "labels"))


def save_changes(file: Path, changes: Sequence[Change]) -> None:
    file.write_bytes(orjson.dumps(changes))


def load_changes(file: Path) -> list[Change]:
    return [Change(**row | {"kind": Kind(row["kind"])}) for row in orjson.loads(file.read_bytes())]
