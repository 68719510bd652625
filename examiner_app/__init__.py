"""Examiner ranks CPC labels for a patent, on your own machine."""

from importlib import import_module
from typing import Any

# Imported on first use, so that the window and `--help` do not wait for NumPy.
_HOMES = {
    "Classifier": "api.classifier",
    "ExaminerError": "domain.errors",
    "Learner": "workspace.learner",
    "Patent": "domain.patent",
    "Request": "domain.ranking",
    "SchemeProject": "own_schemes.project",
    "Settings": "training.settings",
    "Workspace": "workspace.workspace",
    "classify_into": "api.batch",
    "read_patents": "readers.files",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
