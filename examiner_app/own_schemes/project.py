"""The Python API for a scheme of your own: its classes, patents, reviews and models, in a folder.
The window and the command line both work on it, also at the same time."""

import json
import ntpath
import re
import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock

from examiner_app.domain.decision import Origin, now
from examiner_app.domain.errors import InputError
from examiner_app.domain.patent import Patent
from examiner_app.domain.plurals import counted
from examiner_app.domain.progress import Progress, silent
from examiner_app.own_schemes import packing, tag_import
from examiner_app.own_schemes.answer.audit import AuditReport
from examiner_app.own_schemes.answer.audit_store import Audit, key_of, sampled_keys
from examiner_app.own_schemes.answer.counts import Counts, count_by
from examiner_app.own_schemes.answer.tagged_table import check_target, write_tagged_table
from examiner_app.own_schemes.answer.tags import Tags
from examiner_app.own_schemes.definition import SchemeClass, SchemeDefinition
from examiner_app.own_schemes.editing import RemovedClass, meaning_of, with_ids
from examiner_app.own_schemes.features import WordsFeatures
from examiner_app.own_schemes.labelling import Labelling
from examiner_app.own_schemes.model import OUTDATED, THRESHOLD, SchemeModel
from examiner_app.own_schemes.model_history import ModelHistory
from examiner_app.own_schemes.options import Options
from examiner_app.own_schemes.pool import Pool
from examiner_app.own_schemes.pool_store import PoolStore
from examiner_app.own_schemes.review_queue import AUDITED, QUEUED, line_up
from examiner_app.own_schemes.review_store import read_reviews_in, store_reviews
from examiner_app.own_schemes.reviews import ReviewedPatent, read_reviews
from examiner_app.own_schemes.sample import Sample
from examiner_app.readers.files import Source
from examiner_app.storage.locations import (
    CLASSES,
    PACKED_SCHEME,
    REVIEWS,
    is_project,
    locate_scheme,
    schemes_folder,
)
from examiner_app.workspace.classes import new_id
from examiner_app.workspace.workspace import Workspace

if TYPE_CHECKING:  # importing them loads scikit-learn
    from examiner_app.own_schemes.keywords import Keyword
    from examiner_app.own_schemes.trainer import Trainer

QUEUE_LENGTH = 50
_PLACEHOLDER = SchemeClass("A", "", "My class")


class SchemeProject:
    def __init__(self, path: str | Path) -> None:
        self.path, self.reviews_path = Path(path), Path(path) / REVIEWS
        if not is_project(self.path):
            raise InputError(f"{path} is not a scheme's folder.")
        self.workspace = Workspace(self.reviews_path, own_scheme=True)
        self.workspace.on_delete = self._erase_deleted
        self._pools, self._models = PoolStore(self.path), ModelHistory(self.path, self.workspace)
        self._trainer: Trainer | None = None
        self._tags: Tags | None = None
        self._stored = b""
        self._reviews: tuple[object, list[ReviewedPatent]] = None, []
        self._read_definition()

    @classmethod
    def open(cls, name: str) -> SchemeProject:
        return cls(locate_scheme(name))

    @classmethod
    def create(cls, source: str | Path | None = None, name: str = "") -> SchemeProject:
        """In the data folder: from a CSV, a packed scheme, a built-in one's name, or nothing."""
        if source and Path(source).suffix == PACKED_SCHEME:
            return cls._unpack(Path(source), name)
        definition = (
            SchemeDefinition.read(source)
            if source
            else SchemeDefinition.of("My scheme", [_PLACEHOLDER])
        )
        return cls._start(
            name or definition.name, [replace(n, id=new_id()) for n in definition.lines]
        )

    # The classes

    @property
    def definition(self) -> SchemeDefinition:
        return self._read_definition()

    def _read_definition(self) -> SchemeDefinition:
        """Another window or a command may have changed it. The workspace learns its symbols."""
        if (stored := (self.path / CLASSES).read_bytes()) != self._stored:
            lines = SchemeDefinition.read(self.path / CLASSES, stored=True).lines
            self.workspace.name_classes({line.id: line.symbol for line in lines})
            self._definition, self._stored = SchemeDefinition.of(self.path.name, lines), stored
        return self._definition

    def edit(self, lines: Sequence[SchemeClass]) -> None:
        """Reviews and models are kept, and follow a renamed class. See `with_ids` for what
        counts as the same class."""
        old = self.definition
        new = SchemeDefinition.of(self.path.name, with_ids(lines, old.lines))
        removed = [r for r in self.removed_classes() if r.line.id not in new.ids]
        removed += [RemovedClass.of(line, old) for line in old.lines if line.id not in new.ids]
        changed = {"outdated": "yes"} if meaning_of(new) != meaning_of(old) else {}
        self.workspace.prefer(removed=json.dumps(list(map(asdict, removed))), **changed)
        new.write(self.path / CLASSES, stored=True)
        self._read_definition()

    def removed_classes(self) -> list[RemovedClass]:
        """The last removed comes last."""
        stored = json.loads(self.workspace.preference("removed", "[]"))
        return [RemovedClass(**r | {"line": SchemeClass(**r["line"])}) for r in stored]

    def restore_class(self, class_id: str) -> None:
        """With its rule, its place and its reviews."""
        if not (found := [r for r in self.removed_classes() if r.line.id == class_id]):
            raise InputError("That class has not been removed.")
        self.edit(found[0].restored_in(self.definition.lines))

    def labelling(self) -> Labelling:
        """The sources' votes on the pool. Its `label_model.figures()` says how each does."""
        return Labelling.of(self.definition, self.pool, self.reviews())

    def sample(self) -> Sample:
        return self.labelling().sample(self.pool.readable)

    # The patents

    @property
    def patents(self) -> int:
        return self.pools().get(self.current_pool, 0)

    @property
    def pool(self) -> Pool:
        self._erase_deleted()
        if not (pool := self._pools.open(self.current_pool)):
            raise InputError("Choose the patents first.")
        return pool

    def set_corpus(
        self,
        sources: Sequence[Source],
        progress: Progress = silent,
        columns: Mapping[str, str] | None = None,
    ) -> list[str]:
        """Return what could not be read. The earlier patents are kept, for `use_pool`."""
        pool, faults = Pool.read(sources, columns, progress)
        if not (self.patents == len(pool) and pool.is_like(self.pool)):
            self._erase_deleted()
            self.use_pool(self._pools.add(pool, self.current_pool, progress))
        return faults

    def pools(self) -> dict[int, int]:
        """How many patents each kept pool has, by its number."""
        return self._pools.sizes()

    @property
    def current_pool(self) -> int:
        return int(self.workspace.preference("pool", "1"))

    def use_pool(self, number: int) -> None:
        if number not in self.pools():
            raise InputError(f"There is no pool {number}.")
        more = {"outdated": "yes"} if self.would_learn_from(self.pools()[number]) else {}
        self.workspace.prefer(pool=str(number), **more)

    def would_learn_from(self, patents: int) -> bool:
        """Whether so many are more than the model in use was trained on here. A shorter list is
        tagged by that model, and so is any list by a colleague's."""
        return not self.current or patents > self.models()[self.current].get("patents", patents)

    # Examples and reviews

    def reviews(self) -> list[ReviewedPatent]:
        self._attach_texts()
        scheme, sampled = self.definition.scheme, sampled_keys(self.path.glob("pool*"))
        state, (known, reviews) = (
            (scheme, sampled, self.workspace.finished_versions()),
            self._reviews,
        )
        if state != known:
            reviews = read_reviews_in(
                self.workspace, scheme, lambda p: key_of(p.id, p.fingerprint) in sampled
            )
            self._reviews = state, reviews
        return reviews.copy()

    def add_examples(
        self, symbol: str, patents: Iterable[Patent | str], progress: Progress = silent
    ) -> int:
        """A string is the number of a patent in the pool. An example says nothing of the
        classes beside its own. Return how many there were."""
        scheme, examples = self.definition.scheme, []
        verdicts = dict.fromkeys(sorted(scheme.with_ancestors([symbol]), key=scheme.find), True)
        for patent in patents:
            if isinstance(patent, str):
                if not (rows := self.pool.numbered(patent)):
                    raise InputError(f"{patent[:60]} is not among the scheme's patents.")
                patent = self.pool[rows[0]]
            if not patent.has_text:
                raise InputError(f"{patent.id} has no text to learn from.")
            examples.append(ReviewedPatent(patent, verdicts, example=True))
        return self._learn(examples, progress)

    def import_tags(
        self, path: str | Path, column: str | None = None, progress: Progress = silent
    ) -> str:
        """From a tagged table, or from lines of `id` and `labels`. Return a sentence on it."""
        path, pool = Path(path), self.pool if self.patents else None
        if path.suffix.lower() not in tag_import.SUFFIXES:
            reviews = read_reviews(path, pool, self.definition.scheme)
            return f"Imported {counted(self._learn(reviews, progress), 'review')}."
        table = tag_import.read_tagged_table(path, self.definition, pool, column)
        if table.new_classes:
            self.edit(
                [*(n for n in self.definition.lines if n != _PLACEHOLDER), *table.new_classes]
            )
        guesses = self._guesses([row.patent for row in table.rows if row.is_guess and row.labels])
        reviews, overruled = tag_import.reviews_of(
            table, self.definition.scheme, self.reviews(), guesses
        )
        return table.describe(self._learn(reviews, progress), overruled)

    def confirm(
        self, rows: Sequence[int], labels: Sequence[str] | None = None, progress: Progress = silent
    ) -> int:
        """Review these rows of the pool as they are tagged, or as having just these classes.
        Those that wait for the audit are left for it. Return how many were reviewed."""
        tags, scheme = self.tags(progress), self.definition.scheme
        waiting = self._audit(tags).waiting
        reviews = [
            ReviewedPatent.of(
                tags.pool[row],
                [s for s in tags.classes(row) if s in scheme.nodes] if labels is None else labels,
                scheme,
            )
            for row in rows
            if tags.readable[row] and not waiting[row]
        ]
        store_reviews(
            self.workspace,
            scheme,
            reviews,
            Origin.MODEL if labels is None else Origin.EXAMINER,
            progress,
        )
        return len(reviews)

    # The models

    def train(self, options: Options | None = None, progress: Progress = silent) -> int:
        """Train a model, refill the review queue, and return the model's number.

        It becomes current unless the rules alone or the last model do better; its report's
        `verdict` says which.
        """
        with self._models.locked():
            trainer = self._trained(options or Options(), progress)
            progress("Judging the model", 0, 0)
            number = self._models.add(trainer)
        if self.definition.lines != trainer.definition.lines:  # edited during the training
            self.workspace.prefer(outdated="yes")
        queue = trainer.queue(QUEUE_LENGTH)
        if (pool := self.pool) is not trainer.pool:  # a patent was deleted meanwhile
            queue = [patent for patent in queue if pool.find(patent.fingerprint)]
        line_up(self.workspace, queue, QUEUED)
        return number

    def models(self) -> dict[int, dict[str, Any]]:
        """Each kept model's report, oldest first."""
        return self._models.reports()

    @property
    def current(self) -> int:
        """0 before the first training."""
        return self._models.current

    @property
    def is_outdated(self) -> bool:
        """Whether classes, examples or patents have changed since the model in use was chosen."""
        return bool(self.current and self.workspace.preference("outdated"))

    def go_back(self, number: int) -> None:
        self._models.use(number)

    def bundle(self, number: int | None = None) -> Path:
        """For `Classifier.open`."""
        if not (number := number or self.current):
            raise InputError("Train a model first.")
        return self._models.folder(number)

    def model(self) -> SchemeModel:
        """The one in use; before any training, that of the definitions and examples alone."""
        if not (model := self._models.in_use()):
            return SchemeModel.untrained(self.definition, self.reviews())
        self._read_definition()
        return model.renamed(self.workspace.class_symbols())

    def keywords(self, symbol: str, progress: Progress = silent) -> list[Keyword]:
        from examiner_app.own_schemes.keywords import suggest_keywords

        return suggest_keywords(self._trained(Options(), progress), symbol)

    # The answer

    def tags(self, progress: Progress = silent) -> Tags:
        """Of the whole pool. A missing or outdated model is trained first, unless it is a
        transformer, which would take long."""
        pool, model = self.pool, self._models.in_use()
        if not model or (self.is_outdated and isinstance(model.base.features, WordsFeatures)):
            self.train(
                Options(model.base.head.name if model and model.base.head else Options.head),
                progress,
            )
        model, tags = self.model(), self._tags
        is_same = tags and tags.pool is pool and tags.model.correction is model.correction
        if not (tags and is_same and tags.definition.lines == model.definition.lines):
            tags = self._tags = Tags(model, pool, progress=progress)
        tags.take_reviews(self.reviews())
        return tags

    def counts(self, by: str = "class", symbol: str | None = None) -> Counts:
        return count_by(self.tags(), by, symbol)

    def write_table(self, path: str | Path, progress: Progress = silent) -> str:
        """The pool's own table with its tags, as XLSX or CSV. Return a sentence on it."""
        check_target(Path(path))
        tags = self.tags(progress)
        return write_tagged_table(tags, Path(path), self._audit(tags).report(), progress)

    def draw_audit(self, count: int = QUEUE_LENGTH, progress: Progress = silent) -> list[Patent]:
        """So many patents to review for the audit. They go first in the review queue."""
        if not (patents := self._audit(self.tags(progress)).draw(count)):
            raise InputError("No patent with a text is left to review.")
        line_up(self.workspace, patents, AUDITED)
        return patents

    def audit(self, progress: Progress = silent) -> AuditReport:
        return self._audit(self.tags(progress)).report()

    def pack(self, path: str | Path, with_reviews: bool = False) -> str:
        """Write the scheme and its model into one file. Return what that holds of the patents."""
        if self.is_outdated and self.patents:
            self.tags()
        if self.is_outdated:
            raise InputError(OUTDATED)
        model, reviews = self.model(), self.reviews() if with_reviews else []
        packing.pack(model, reviews, packing.with_suffix(Path(path)))
        return packing.describe_contents(model, reviews)

    @classmethod
    def _start(cls, name: str, lines: Sequence[SchemeClass]) -> SchemeProject:
        name = re.sub(r"[^\w -]+", "-", name)[:60].strip() or "scheme"
        paths = (schemes_folder() / (f"{name} {n}" if n > 1 else name) for n in count(1))
        path = next(path for path in paths if not (path.exists() or ntpath.isreserved(path.name)))
        path.mkdir(0o700, parents=True)
        SchemeDefinition.of(name, lines).write(path / CLASSES, stored=True)
        return cls(path)

    @classmethod
    def _unpack(cls, path: Path, name: str) -> SchemeProject:
        with packing.unpacked(path) as packed:
            model, definition = packed.model, packed.model.definition
            project = cls._start(name or definition.name, definition.lines)
            try:
                store_reviews(project.workspace, definition.scheme, packed.reviews)
                verdict = f"From {path.name}. {packing.describe_contents(model, packed.reviews)}"
                report = {
                    "time": now(),
                    "method": "packed",
                    "reviews": len(packed.reviews),
                    "verdict": verdict,
                }
                project._models.adopt(model, report | {"scores": {}, "curves": {}, "losses": []})
            except BaseException:
                project.workspace.close()
                shutil.rmtree(project.path, ignore_errors=True)
                raise
        return project

    def _audit(self, tags: Tags) -> Audit:
        return Audit(self._pools.folder(self.current_pool), tags)

    def _learn(self, reviews: Sequence[ReviewedPatent], progress: Progress) -> int:
        sampled = sampled_keys(self.path.glob("pool*"))
        if any(key_of(r.patent.id, r.patent.fingerprint) not in sampled for r in reviews):
            self.workspace.prefer(outdated="yes")
        store_reviews(self.workspace, self.definition.scheme, reviews, progress=progress)
        return len(reviews)

    def _guesses(self, patents: Sequence[Patent]) -> dict[str, list[str]]:
        """By fingerprint, the classes that the model in use gives."""
        if not (patents and self.current):
            return {}
        model = self.model()
        given = model.probabilities(model.inputs_of(patents)) >= THRESHOLD
        return {
            p.fingerprint: model.definition.symbols(g) for p, g in zip(patents, given, strict=True)
        }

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
                self._trainer = self._tags = None
                self._pools.erase(deleted)

    def _trained(self, options: Options, progress: Progress) -> Trainer:
        from examiner_app.own_schemes.trainer import Trainer

        pool, trainer, definition = self.pool, self._trainer, self.definition
        if trainer and (trainer.options, trainer.pool, trainer.definition) == (
            options,
            pool,
            definition,
        ):
            trainer.learn(self.reviews(), progress)
        else:
            trainer = self._trainer = Trainer(definition, pool, options, progress, self.reviews())
        return trainer
