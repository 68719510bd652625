"""The slow jobs. Each runs in the worker process, and returns plain values."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

from examiner_app.artifacts import upkeep
from examiner_app.domain.decision import Decision
from examiner_app.domain.errors import Cancelled, InputError, UnclearColumns
from examiner_app.domain.explanation import Explanation
from examiner_app.domain.patent import PageImage, Patent
from examiner_app.domain.progress import chunks
from examiner_app.domain.ranking import (
    Comparison,
    Evidence,
    Ranking,
    Request,
    SimilarPatent,
    Suggestion,
)
from examiner_app.domain.revisions import Outdated, summarise
from examiner_app.domain.scheme import Scheme
from examiner_app.domain.symbol import spaced
from examiner_app.readers.files import Pasted, Source, read_patents
from examiner_app.storage.artifact_folder import current_content
from examiner_app.storage.locations import default_bundle
from examiner_app.ui.background.worker import Job
from examiner_app.workspace.csv_export import Selection

_RANKED_AT_ONCE = 4
"""Few, so that the docket soon gives way to the patent on the screen."""


@dataclass(frozen=True)
class BundleInfo:
    """The bundle in use."""

    scheme: Scheme
    name: str
    model: str
    patents: int
    fault: str
    can_improve: bool
    """Whether it is the user's own, and waits for newer weights or for training."""

    @classmethod
    def assemble(cls, load_scheme: Callable[[], Scheme], *facts: Any) -> BundleInfo:
        """Runs as the answer is received, which is off the window's thread too."""
        scheme = load_scheme()
        scheme.children(scheme.nodes[scheme.symbols[0]])  # fills the scheme's caches
        return cls(scheme, *facts)


@dataclass(frozen=True)
class _LoadedOnArrival:
    parts: tuple[Any, ...]

    def __reduce__(self) -> tuple[Any, ...]:
        return BundleInfo.assemble, self.parts


def describe_bundle(job: Job, path: Path | None) -> _LoadedOnArrival:
    """Given a path, open that bundle first."""
    if path:
        job.services.open_bundle(path)
    about, own = job.services.classifier().about, default_bundle()
    can_improve = job.services.classifier().path == own and (
        upkeep.needs_upgrade(own) or upkeep.needs_fine_tuning(own)
    )
    facts = about.bundle, about.model, about.patents, job.services.fault, can_improve
    return _LoadedOnArrival((about.reload_scheme, *facts))


def improve_model(job: Job) -> tuple[list[str], bool]:
    """The outcome, and whether the bundle has changed."""
    from examiner_app.training.upgrade import upgrade_bundle

    before, report = current_content(own := default_bundle()), []
    if upkeep.needs_upgrade(own):
        report = upgrade_bundle(None, job.progress)
    # A bundle that has just changed is put to use first.
    if current_content(own) == before and upkeep.needs_fine_tuning(own):
        from examiner_app.training.fine_tune import fine_tune

        report += fine_tune(progress=job.progress)
    return report, current_content(own) != before


def warm_up(job: Job) -> None:
    """Pay for imports and first calls while the user reads."""
    job.yield_to_urgent_jobs()
    classifier = job.services.classifier(up_to_date=True)
    text = "A pump with a valve, a motor and a sensor."
    labels = classifier.rank(text, deep=False).labels
    job.yield_to_urgent_jobs()
    if labels:
        classifier.explain(text, labels[0].symbol)
        classifier.rank(text)


def rank(job: Job, patent: Patent, request: Request, quick_first: bool) -> Ranking:
    if job.services.learner().is_far_behind():
        job.deliver(job.services.classifier().answer(patent, replace(request, deep=False)))
    classifier = job.services.classifier(up_to_date=True)
    pipeline = classifier.pipeline
    if (
        pipeline
        and pipeline.bundle.model.transformer
        and (quick_first or pipeline.transformer_is_pending)
    ):
        job.deliver(classifier.answer(patent, replace(request, deep=False)))
        pipeline.transformer()
        job.check()
    return classifier.answer(patent, request)


def rank_part(job: Job, part: Patent, request: Request) -> Sequence[Suggestion]:
    if (ranking := job.services.classifier().answer(part, request)).statement:
        raise InputError(ranking.statement)
    return ranking.labels


def rank_docket(job: Job) -> None:
    """Without the transformers, which would take several times as long."""
    workspace = job.services.workspace
    keys = workspace.unranked(job.services.classifier().about.bundle)
    for part in chunks(len(keys), _RANKED_AT_ONCE, "Ranking", job.progress):
        job.yield_to_urgent_jobs()
        classifier = job.services.classifier(up_to_date=True)
        patents = filter(None, map(workspace.patent, keys[part]))
        ranked = [(patent, classifier.answer(patent, Request(deep=False))) for patent in patents]
        workspace.note_rankings(ranked, classifier.scheme, classifier.about.bundle)


def gather_evidence(job: Job, patent: Patent | None, symbol: str) -> Evidence:
    classifier, patent = job.services.classifier(), patent or Patent()
    if classifier.pipeline and classifier.pipeline.transformer_is_pending:
        job.deliver(classifier.evidence(patent, symbol, deep=False))
    job.yield_to_urgent_jobs(["rank"])
    return classifier.evidence(patent, symbol)


def explain(job: Job, patent: Patent, symbol: str, by_transformer: bool) -> None:
    """The CPC's transformer is explained only on request: it needs torch, and is slow."""
    classifier = job.services.classifier()
    views = classifier.about.explained_views
    explanations: list[Explanation] = []
    for view in views if by_transformer or not classifier.pipeline else views[:1]:
        explanations.append(classifier.explain(patent, symbol, view, lambda *_: job.check()))
        job.deliver(explanations)
        job.yield_to_urgent_jobs(["rank"])


def compare(job: Job, patent: Patent, symbol: str, other: str) -> Comparison:
    return job.services.classifier().compare(patent, symbol, other)


def open_similar(job: Job, similar: SimilarPatent) -> Patent:
    if not similar.decided_here:
        return job.services.classifier().open_similar(similar)
    workspace = job.services.workspace
    for patent in workspace.decided_patents(workspace.find(similar.id, "finished")):
        if patent.keys[0] == similar.key:
            return patent
    raise InputError(f"{similar.id} is no longer among your finished patents.")


def draw_page(job: Job, pdf: tuple[str, int], number: int, width: int, turns: int) -> PageImage:
    from examiner_app.readers.pdf.pages import render_page

    return render_page(pdf, number, width, turns)


def search(job: Job, text: str) -> list[str]:
    return job.services.classifier().search(text)


def find(job: Job, words: str, show: str, *order: Any) -> list[int]:
    workspace = job.services.workspace
    if show != "outdated":
        return workspace.find(words, show, *order)
    reclassifier = job.services.reclassifier()
    queue = set(workspace.outdated(reclassifier.history) if reclassifier else ())
    return [key for key in workspace.find(words, "all", *order) if key in queue]


def outdated(job: Job, patent: Patent | None, decisions: Sequence[Decision]) -> list[Outdated]:
    reclassifier = job.services.reclassifier()
    return reclassifier.outdated(patent, decisions) if reclassifier else []


def changes(job: Job) -> tuple[str, list[str]]:
    """A summary, and a line for each change."""
    reclassifier = job.services.reclassifier()
    if not (reclassifier and (found := reclassifier.history.changes)):
        raise InputError("Changes show here once a newer release is imported over an older one.")
    lines = [
        f"{c.release}  {c.kind.value}  {spaced(c.symbol)}  "
        f"{'  →  '.join(filter(None, [*c.old_titles[-1:], c.title]))}"
        for c in found
    ]
    waiting = len(job.services.workspace.outdated(reclassifier.history))
    return f"{summarise(found)}. {waiting:,} of your patents are to be reclassified.", lines


def about(job: Job) -> tuple[str, str]:
    from examiner_app.api.doctor import diagnose, licences

    return diagnose(job.services.classifier()), licences()


@dataclass
class Opened:
    count: int = 0
    faults: list[str] = field(default_factory=list)
    duplicates: list[str] = field(default_factory=list)
    stopped: bool = False
    unclear: list[tuple[Source, UnclearColumns]] = field(default_factory=list)


def open_files(job: Job, paths: Sequence[Source], columns: Mapping[str, str]) -> Opened:
    """Deliver the first patent's key at once; and before that, what a scan's first page holds."""
    opened, workspace = Opened(), job.services.workspace

    def source_of(table: UnclearColumns) -> Source | None:
        return next((p for p in paths if isinstance(p, Pasted) or Path(p).name == table.name), None)

    def note(fault: InputError) -> None:
        if isinstance(fault, UnclearColumns) and (source := source_of(fault)):
            opened.unclear.append((source, fault))
        else:
            opened.faults.append(str(fault))

    def preview(patent: Patent) -> None:
        if not opened.count:
            job.deliver(patent)

    def patents() -> Iterator[Patent]:
        for patent in read_patents(
            *paths, on_fault=note, progress=job.progress, columns=columns, on_preview=preview
        ):
            if patent.has_text:
                opened.count += 1
                yield patent
            else:
                opened.faults.append(
                    f"{patent.source_file}: {patent.id} has no title or other text."
                )
            job.progress("Opening", opened.count, 0)

    def note_duplicate(patent: Patent) -> None:
        opened.duplicates.append(patent.id)

    try:
        stream = patents()
        for key in workspace.add(islice(stream, 1), note_duplicate):
            job.deliver(key)
        workspace.add(stream, note_duplicate)
    except Cancelled:
        opened.stopped = True
    return opened


def back_up(job: Job) -> None:
    job.yield_to_urgent_jobs()
    job.services.workspace.back_up()


def delete(job: Job, keys: Sequence[int]) -> None:
    job.services.workspace.delete(keys)
    job.services.classifier(up_to_date=True)


def export_decisions(job: Job, path: Path, selection: Selection) -> str:
    return f"Wrote {job.services.workspace.export_csv(path, selection):,} rows to {path.name}."


def import_decisions(job: Job, path: Path) -> str:
    return job.services.workspace.import_csv(path)


def build(job: Job, sources: dict[str, Any]) -> list[str]:
    from examiner_app.artifacts.build import build_bundle, extend_bundle, undo_build

    if "undo" in sources:
        report = undo_build()
    elif "added" in sources:
        report = extend_bundle(None, sources["added"], job.progress)
    else:
        report = build_bundle(progress=job.progress, **sources)
    job.services.open_bundle(None)
    if waiting := len(find(job, "", "outdated")):
        report.append(
            f"{waiting:,} of your patents need a new look: see “To reclassify” on the docket."
        )
    return report
