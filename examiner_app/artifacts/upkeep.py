"""What a bundle still waits for: the weights of a newer Examiner, or training on its patents."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from examiner_app.domain.errors import BundleError
from examiner_app.storage.array_store import ArrayStore
from examiner_app.storage.artifact_folder import TRAINING, current_content, metadata_of
from examiner_app.storage.atomic import replacing
from examiner_app.storage.locations import shipped

MIN_PATENTS = 300
"""With fewer new ones, a gain could not be told from chance."""
_NOTES = "notes.json"


def shipped_model() -> str:
    return str(metadata_of(shipped("models"), "model")["name"])


def needs_upgrade(bundle: Path) -> bool:
    """Whether it has yet to meet the shipped weights."""
    facts = _facts(bundle)
    met = facts.get("model"), facts.get("fine_tuned_from"), _notes(bundle).get("upgrade")
    return bool(facts) and shipped_model() not in met


def needs_fine_tuning(bundle: Path) -> bool:
    """Whether it has patents that no fine-tuning has been tried on."""
    content = current_content(bundle)
    if not _facts(bundle) or content in _notes(bundle).get("tried", ()):
        return False
    from examiner_app.artifacts.segments import count_patents  # loads the indexes' libraries

    return count_patents(ArrayStore(bundle / str(content) / "corpus")) >= MIN_PATENTS


def is_paused(bundle: Path) -> bool:
    return bool(_notes(bundle).get("paused") == current_content(bundle))


def note_paused(bundle: Path, paused: bool) -> None:
    _note(bundle, paused=current_content(bundle) if paused else None)


def note_upgrade(bundle: Path) -> None:
    _note(bundle, upgrade=shipped_model())


def note_tried(bundle: Path, *contents: str | None) -> None:
    """So that the work is not done again, also after the user has gone back to what there was."""
    _note(bundle, tried=[*_notes(bundle).get("tried", ()), *contents][-4:])


def _facts(bundle: Path) -> dict[str, Any]:
    with suppress(BundleError, KeyError):
        if "own" not in (facts := metadata_of(bundle, "bundle")):
            return facts
    return {}


def _notes(bundle: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError):
        return dict(json.loads((bundle / TRAINING / _NOTES).read_bytes()))
    return {}


def _note(bundle: Path, **notes: object) -> None:
    (bundle / TRAINING).mkdir(exist_ok=True)
    text = json.dumps(_notes(bundle) | notes)
    with replacing(bundle / TRAINING / _NOTES) as file:
        file.write(text)
    (bundle / TRAINING / _NOTES).chmod(0o644)  # an office's bundle has many readers
