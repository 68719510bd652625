"""A project's models: the one in use, and the few before it."""

import shutil
from collections.abc import Mapping
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout

from examiner_app.domain.errors import BundleError, InputError
from examiner_app.own_schemes.model import SchemeModel
from examiner_app.own_schemes.model_store import load_model, save_model
from examiner_app.storage.artifact_folder import metadata_of, open_artifact
from examiner_app.storage.locations import MANIFEST
from examiner_app.workspace.workspace import Workspace

if TYPE_CHECKING:  # importing it loads scikit-learn
    from examiner_app.own_schemes.trainer import Trainer

KEPT = 8


class ModelHistory:
    def __init__(self, project: Path, workspace: Workspace) -> None:
        self._project, self._workspace = project, workspace
        self._loaded: dict[int, SchemeModel] = {}

    @property
    def current(self) -> int:
        return int(self._workspace.preference("model", "0"))

    def folder(self, number: int) -> Path:
        return self._project / f"model-{number}"

    def reports(self) -> dict[int, dict[str, Any]]:
        return {n: metadata_of(self.folder(n), "bundle")["report"] for n in self._numbers()}

    def locked(self) -> AbstractContextManager[object]:
        try:
            return FileLock(self._project / ".training-lock").acquire(timeout=10)
        except Timeout:
            raise InputError(
                "Another window or command is training this scheme. Wait for it."
            ) from None

    def use(self, number: int) -> None:
        metadata_of(self.folder(number), "bundle")
        self._workspace.prefer(model=str(number), outdated="")

    def in_use(self) -> SchemeModel | None:
        if (number := self.current) and number not in self._loaded:
            self._loaded = {number: load_model(open_artifact(self.folder(number), "bundle"))}
        return self._loaded.get(number)

    def adopt(self, model: SchemeModel, report: Mapping[str, Any]) -> None:
        """One that was trained elsewhere."""
        save_model(model, self.folder(number := max(self._numbers(), default=0) + 1), report)
        self.use(number)

    def add(self, trainer: Trainer) -> int:
        """It comes into use unless the rules alone or the last model do better."""
        from examiner_app.own_schemes.selection import select_model

        rival = None
        with suppress(BundleError):  # a damaged model is not compared
            rival = self.in_use()
        selection, last = select_model(trainer, rival), self.current
        number = max(self._numbers(), default=0) + 1
        chosen, outcome = {
            "new": (number, f"Model {number} is in use."),
            "current": (last, f"Model {number} does worse, so model {last} stays in use."),
            "rules": (number + 1, f"Model {number} does worse, so the rules alone are in use."),
        }[selection.winner]
        verdict = f"{outcome} {selection.reason}"
        trainer.save(self.folder(number), verdict=verdict)
        if selection.winner == "rules":
            trainer.save(self.folder(chosen), rules_only=True, verdict=verdict)
        elif selection.winner == "new":
            self._loaded = {number: trainer.model}
        self.use(chosen)
        kept = {self.folder(n) for n in (chosen, *self._numbers()[-KEPT:])}
        for old in set(self._project.glob("model-[0-9]*")) - kept:
            shutil.rmtree(old, ignore_errors=True)
        return number

    def _numbers(self) -> list[int]:
        return sorted(
            int(p.parent.name[6:]) for p in self._project.glob(f"model-[0-9]*/{MANIFEST}")
        )
