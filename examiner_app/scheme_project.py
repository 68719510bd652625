"""The Python API for a scheme of your own: its rules, patents, reviews and models, in a folder."""

import re
import shutil
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from examiner_app.domain.decision import Verdict
from examiner_app.domain.errors import InputError
from examiner_app.domain.progress import Progress, silent
from examiner_app.encoders.model import Model
from examiner_app.locations import MANIFEST, REVIEWS, schemes_folder, shipped
from examiner_app.readers.files import Source, noting_bad_documents, read_patents, summarise_faults
from examiner_app.store.folder import facts_of
from examiner_app.weak_labels.options import Options
from examiner_app.weak_labels.outline import Line, Outline
from examiner_app.weak_labels.pool import Pool
from examiner_app.weak_labels.reviews import Reviewed
from examiner_app.weak_labels.sample import Sample
from examiner_app.workspace import Workspace

if TYPE_CHECKING:  # importing it loads torch
    from examiner_app.weak_labels.study import Keyword, Study

QUEUE_LENGTH = 50
MODELS_KEPT = 8
_QUEUED = "review queue"


class SchemeProject:
    def __init__(self, path: str | Path) -> None:
        self.path, self.reviews_path = Path(path), Path(path) / REVIEWS
        self.outline = Outline.of(self.path.name, Outline.read(self.path / "scheme.csv").lines)
        self.workspace = Workspace(self.reviews_path, own_scheme=True)
        self._pool = (
            Pool.open(self.path / "pool") if (self.path / "pool" / MANIFEST).exists() else None
        )
        self._study: Study | None = None

    @classmethod
    def create(cls, source: str | Path | None = None, name: str = "") -> SchemeProject:
        """In the data folder: from a CSV, a built-in scheme's name, or nothing."""
        outline = (
            Outline.read(source) if source else Outline.of("My scheme", [Line("A", "", "My class")])
        )
        name = re.sub(r"[^\w -]+", "-", name or outline.name).strip()[:60] or "scheme"
        paths = (schemes_folder() / (f"{name} {n}" if n > 1 else name) for n in count(1))
        (path := next(path for path in paths if not path.exists())).mkdir(0o700, parents=True)
        outline.write(path / "scheme.csv")
        return cls(path)

    def edit(self, lines: Sequence[Line]) -> None:
        """Reviews are kept, and so are models until the next training."""
        outline = Outline.of(self.path.name, lines)
        outline.write(self.path / "scheme.csv")
        self.outline = outline

    @property
    def patents(self) -> int:
        return len(self._pool or ())

    @property
    def pool(self) -> Pool:
        if not self._pool:
            raise InputError("Choose the patents to learn from first.")
        return self._pool

    def set_corpus(self, sources: Sequence[Source], progress: Progress = silent) -> list[str]:
        """Return what could not be read."""
        faults: list[str] = []
        patents = read_patents(*sources, on_fault=noting_bad_documents(faults), progress=progress)
        Pool.of(patents, Model.open(shipped("models")), progress).save(self.path / "pool", progress)
        self._pool, self._study = Pool.open(self.path / "pool"), None
        return summarise_faults(faults)

    def sample(self) -> Sample:
        outline, pool = self.outline, self.pool
        return Sample.draw(
            outline, pool, outline.label(pool.index), usable=pool.sketches().readable
        )

    def reviews(self) -> list[Reviewed]:
        found = []
        for key in self.workspace.lessons():
            decisions = self.workspace.review(key).decisions.values()
            verdicts = {
                d.symbol: bool(d.role) for d in decisions if d.role or d.verdict is Verdict.REJECTED
            }
            found += [
                Reviewed(patent, verdicts) for patent in [self.workspace.patent(key)] if patent
            ]
        return found

    def train(self, options: Options | None = None, progress: Progress = silent) -> int:
        """Make a new model current, refill the review queue, and return the model's number."""
        study = self._studied(options or Options(), progress)
        progress("Learning from the reviews", 0, 0)
        study.learn(self.reviews())
        number = max(self.models(), default=0) + 1
        study.save(self.bundle(number))
        self.go_back(number)
        for old in list(self.models())[:-MODELS_KEPT]:
            shutil.rmtree(self.bundle(old), ignore_errors=True)
        self._refill_queue(study)
        return number

    def models(self) -> dict[int, dict[str, Any]]:
        """Each kept model's report, oldest first."""
        numbers = sorted(
            int(path.parent.name[6:]) for path in self.path.glob(f"model-[0-9]*/{MANIFEST}")
        )
        return {number: facts_of(self.bundle(number), "bundle")["report"] for number in numbers}

    @property
    def current(self) -> int:
        """0 before the first training."""
        return int(self.workspace.preference("model", "0"))

    def go_back(self, number: int) -> None:
        facts_of(self.bundle(number), "bundle")
        self.workspace.prefer(model=str(number))

    def bundle(self, number: int | None = None) -> Path:
        """For `Classifier.open`."""
        if not (number := number or self.current):
            raise InputError("Train a model first.")
        return self.path / f"model-{number}"

    def keywords(self, symbol: str, progress: Progress = silent) -> list[Keyword]:
        study = self._studied(Options(), progress)
        study.learn(self.reviews())
        return study.keywords(symbol)

    def _studied(self, options: Options, progress: Progress) -> Study:
        from examiner_app.weak_labels.study import Study

        study = self._study
        if not (study and study.options == options and study.outline.lines == self.outline.lines):
            study = self._study = Study(self.outline, self.pool, options, progress)
        return study

    def _refill_queue(self, study: Study) -> None:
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
        workspace.add(replace(patent, source_file=_QUEUED) for patent in study.queue(QUEUE_LENGTH))
