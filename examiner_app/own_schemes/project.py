"""The Python API for a scheme of your own: its rules, patents, reviews and models, in a folder."""

import json
import ntpath
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock

from examiner_app.artifacts.model import Model
from examiner_app.domain.decision import Verdict
from examiner_app.domain.errors import BundleError, InputError
from examiner_app.domain.progress import Progress, silent
from examiner_app.own_schemes.definition import SchemeClass, SchemeDefinition
from examiner_app.own_schemes.editing import RemovedClass, with_ids
from examiner_app.own_schemes.options import Options
from examiner_app.own_schemes.pool import Pool
from examiner_app.own_schemes.pool_store import PoolStore
from examiner_app.own_schemes.reviews import ReviewedPatent
from examiner_app.own_schemes.sample import Sample
from examiner_app.readers.files import Source, noting_bad_documents, read_patents, summarise_faults
from examiner_app.storage.artifact_folder import metadata_of, open_artifact
from examiner_app.storage.locations import MANIFEST, REVIEWS, schemes_folder, shipped
from examiner_app.workspace.classes import new_id
from examiner_app.workspace.workspace import Workspace

if TYPE_CHECKING:  # importing it loads torch
    from examiner_app.own_schemes.model import SchemeModel
    from examiner_app.own_schemes.trainer import Keyword, Trainer

QUEUE_LENGTH = 50
MODELS_KEPT = 8
_QUEUED = "review queue"


class SchemeProject:
    _trainer: Trainer | None

    def __init__(self, path: str | Path) -> None:
        self.path, self.reviews_path = Path(path), Path(path) / REVIEWS
        lines = SchemeDefinition.read(self.path / "scheme.csv", stored=True).lines
        self.workspace = Workspace(self.reviews_path, own_scheme=True)
        self.workspace.on_delete = self._erase_deleted
        self._use(SchemeDefinition.of(self.path.name, lines))
        self._pools, self._trainer = PoolStore(self.path), None
        self._saved: dict[int, SchemeModel] = {}

    @classmethod
    def create(cls, source: str | Path | None = None, name: str = "") -> SchemeProject:
        """In the data folder: from a CSV, a built-in scheme's name, or nothing."""
        definition = (
            SchemeDefinition.read(source)
            if source
            else SchemeDefinition.of("My scheme", [SchemeClass("A", "", "My class")])
        )
        name = re.sub(r"[^\w -]+", "-", name or definition.name)[:60].strip() or "scheme"
        paths = (schemes_folder() / (f"{name} {n}" if n > 1 else name) for n in count(1))
        path = next(path for path in paths if not (path.exists() or ntpath.isreserved(path.name)))
        path.mkdir(0o700, parents=True)
        lines = [replace(line, id=new_id()) for line in definition.lines]
        SchemeDefinition.of(name, lines).write(path / "scheme.csv", stored=True)
        return cls(path)

    def edit(self, lines: Sequence[SchemeClass]) -> None:
        """Reviews and models are kept, and follow a renamed class. See `with_ids` for what
        counts as the same class."""
        old = self.definition
        new = SchemeDefinition.of(self.path.name, with_ids(lines, old.lines))
        removed = [r for r in self.removed_classes() if r.line.id not in new.ids]
        removed += [RemovedClass.of(line, old) for line in old.lines if line.id not in new.ids]
        self.workspace.prefer(removed=json.dumps(list(map(asdict, removed))))
        new.write(self.path / "scheme.csv", stored=True)
        self._use(new)

    def removed_classes(self) -> list[RemovedClass]:
        """The last removed comes last."""
        stored = json.loads(self.workspace.preference("removed", "[]"))
        return [RemovedClass(**r | {"line": SchemeClass(**r["line"])}) for r in stored]

    def restore_class(self, class_id: str) -> None:
        """With its rule, its place and its reviews."""
        if not (found := [r for r in self.removed_classes() if r.line.id == class_id]):
            raise InputError("That class has not been removed.")
        self.edit(found[0].restored_in(self.definition.lines))

    @property
    def patents(self) -> int:
        return self.pools().get(self.current_pool, 0)

    @property
    def pool(self) -> Pool:
        self._erase_deleted()
        if not (pool := self._pools.open(self.current_pool)):
            raise InputError("Choose the patents to learn from first.")
        return pool

    def set_corpus(self, sources: Sequence[Source], progress: Progress = silent) -> list[str]:
        """Return what could not be read. The earlier patents are kept, for `use_pool`."""
        faults: list[str] = []
        patents = read_patents(*sources, on_fault=noting_bad_documents(faults), progress=progress)
        pool = Pool.of(patents, Model.open(shipped("models")), progress)
        self._erase_deleted()
        self.use_pool(self._pools.add(pool, self.current_pool, progress))
        return summarise_faults(faults)

    def pools(self) -> dict[int, int]:
        """How many patents each kept pool has, by its number."""
        return self._pools.sizes()

    @property
    def current_pool(self) -> int:
        return int(self.workspace.preference("pool", "1"))

    def use_pool(self, number: int) -> None:
        if number not in self.pools():
            raise InputError(f"There is no pool {number}.")
        self.workspace.prefer(pool=str(number))

    def sample(self) -> Sample:
        definition, pool = self.definition, self.pool
        return Sample.draw(
            definition, pool, definition.label(pool.index), usable=pool.encodings().readable
        )

    def reviews(self) -> list[ReviewedPatent]:
        found, symbols = [], set(self.definition.scheme.symbols)
        self._attach_texts()
        for key in self.workspace.finished_versions():
            decisions = self.workspace.review(key).decisions.values()
            verdicts = {
                d.symbol: bool(d.role)
                for d in decisions
                if d.symbol in symbols and (d.role or d.verdict is Verdict.REJECTED)
            }
            found += [
                ReviewedPatent(patent, verdicts)
                for patent in [self.workspace.patent(key)]
                if patent
            ]
        return found

    def train(self, options: Options | None = None, progress: Progress = silent) -> int:
        """Train a model, refill the review queue, and return the model's number.

        It becomes current unless the rules alone or the last model do better; its report's
        `verdict` says which.
        """
        from examiner_app.own_schemes.selection import select_model

        trainer = self._trainer_for(options or Options(), progress)
        progress("Learning from the reviews", 0, 0)
        trainer.learn(self.reviews())
        progress("Judging the model", 0, 0)
        selection, last = select_model(trainer, self._current_model()), self.current
        number = max(self.models(), default=0) + 1
        chosen, outcome = {
            "new": (number, f"Model {number} is in use."),
            "current": (last, f"Model {number} does worse, so model {last} stays in use."),
            "rules": (number + 1, f"Model {number} does worse, so the rules alone are in use."),
        }[selection.winner]
        verdict = f"{outcome} {selection.reason}"
        trainer.save(self.bundle(number), verdict=verdict)
        if selection.winner == "rules":
            trainer.save(self.bundle(chosen), rules_only=True, verdict=verdict)
        elif selection.winner == "new":
            self._saved = {number: trainer.model}
        self.go_back(chosen)
        kept = {self.bundle(n) for n in (chosen, *list(self.models())[-MODELS_KEPT:])}
        for old in set(self.path.glob("model-[0-9]*")) - kept:
            shutil.rmtree(old, ignore_errors=True)
        self._refill_queue(trainer)
        return number

    def models(self) -> dict[int, dict[str, Any]]:
        """Each kept model's report, oldest first."""
        numbers = sorted(
            int(path.parent.name[6:]) for path in self.path.glob(f"model-[0-9]*/{MANIFEST}")
        )
        return {number: metadata_of(self.bundle(number), "bundle")["report"] for number in numbers}

    @property
    def current(self) -> int:
        """0 before the first training."""
        return int(self.workspace.preference("model", "0"))

    def go_back(self, number: int) -> None:
        metadata_of(self.bundle(number), "bundle")
        self.workspace.prefer(model=str(number))

    def bundle(self, number: int | None = None) -> Path:
        """For `Classifier.open`."""
        if not (number := number or self.current):
            raise InputError("Train a model first.")
        return self.path / f"model-{number}"

    def keywords(self, symbol: str, progress: Progress = silent) -> list[Keyword]:
        trainer = self._trainer_for(Options(), progress)
        trainer.learn(self.reviews())
        return trainer.keywords(symbol)

    def _use(self, definition: SchemeDefinition) -> None:
        self.workspace.name_classes({line.id: line.symbol for line in definition.lines})
        self.definition = definition

    def _current_model(self) -> SchemeModel | None:
        from examiner_app.own_schemes.model import SchemeModel

        if (number := self.current) and number not in self._saved:
            with suppress(BundleError):  # a damaged model is not compared
                self._saved = {
                    number: SchemeModel.load(open_artifact(self.bundle(number), "bundle"))
                }
        return self._saved.get(number)

    def _attach_texts(self) -> None:
        """Imported reviews come without their patents, which the pool may have."""
        if (keys := self.workspace.without_text()) and self.patents:
            pool = self.pool
            for key in keys:
                document = self.workspace.document(key)
                for row in pool.find(document.fingerprint)[:1]:
                    self.workspace.attach_text(key, replace(pool[row], id=document.id))

    def _erase_deleted(self) -> None:
        with FileLock(self.path / ".lock"), self.workspace.pending_deletions() as deleted:
            if deleted:
                self._trainer = None
                self._pools.erase(deleted)

    def _trainer_for(self, options: Options, progress: Progress) -> Trainer:
        from examiner_app.own_schemes.trainer import Trainer

        pool, trainer, definition = self.pool, self._trainer, self.definition
        wanted = options, pool, definition.lines, definition.ids
        if (
            not trainer
            or (trainer.options, trainer.pool, trainer.definition.lines, trainer.definition.ids)
            != wanted
        ):
            trainer = self._trainer = Trainer(definition, pool, options, progress)
        return trainer

    def _refill_queue(self, trainer: Trainer) -> None:
        """The patent under review stays, since its verdict may come at any moment."""
        workspace = self.workspace
        waiting = [
            key
            for key in workspace.find(show="unfinished")
            if workspace.document(key).source_file == _QUEUED
        ]
        workspace.drop_untouched(
            key for key in waiting if str(key) != workspace.preference("patent")
        )
        queue = trainer.queue(QUEUE_LENGTH)
        if (pool := self.pool) is not trainer.pool:  # a patent was deleted during the training
            queue = [patent for patent in queue if pool.find(patent.fingerprint)]
        workspace.add(replace(patent, source_file=_QUEUED) for patent in queue)
