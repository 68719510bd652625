"""Bring the weights of a newer Examiner to a bundle that was built with older ones."""

from pathlib import Path

from examiner_app.artifacts import upkeep
from examiner_app.artifacts.build import FilePath, build_bundle
from examiner_app.domain.progress import Progress, silent
from examiner_app.storage.artifact_folder import current_content, metadata_of
from examiner_app.storage.locations import default_bundle


def upgrade_bundle(bundle: FilePath | None = None, progress: Progress = silent) -> list[str]:
    """Rebuild it from what it holds. A model that the user trained stays, unless it is beaten."""
    path = Path(bundle or default_bundle())
    facts, content = metadata_of(path, "bundle"), current_content(path)
    if not upkeep.needs_upgrade(path):
        return ["The bundle is up to date."]
    if not facts.get("trained_here"):
        build_bundle(path, update=True, progress=progress)
        report = ["The bundle now has this Examiner's newer weights."]
    else:
        from examiner_app.training.fine_tune import compare_with_shipped, fine_tune

        own = facts.get("own_weights", True)
        report = (compare_with_shipped if own else fine_tune)(path, progress=progress)
    upkeep.note_upgrade(path)
    if current_content(path) != content:  # whoever goes back to it wants it as it was
        upkeep.note_tried(path, content)
    return report
