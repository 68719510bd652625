"""The scheme editor's slow jobs. Each runs in the worker process, on the project in a folder."""

import io
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from examiner_app.domain.errors import InputError, UnclearColumns
from examiner_app.domain.patent import Patent
from examiner_app.domain.plurals import counted
from examiner_app.own_schemes.definition import SchemeClass
from examiner_app.own_schemes.options import Options
from examiner_app.own_schemes.preview import Example, likeliest
from examiner_app.own_schemes.preview import preview as preview_rule
from examiner_app.readers.files import read_patents
from examiner_app.ui.background.worker import Job


@dataclass(frozen=True)
class State:
    lines: Sequence[SchemeClass]
    patents: int
    models: dict[int, dict[str, Any]]
    current: int
    pools: dict[int, int]
    current_pool: int
    removed: Sequence[SchemeClass]
    reviews: dict[int, int]
    """A number for each, which changes with it."""


@dataclass(frozen=True)
class Labelled:
    """What the definitions give on the scheme's patents."""

    counts: dict[str, int]
    examples: dict[str, int]
    sources: dict[str, list[list[str]]]
    """For each class, a table."""
    warnings: list[str]
    likeliest: dict[str, list[Example]] = field(default_factory=dict)


def create(job: Job, source: str | Path | None) -> Path:
    from examiner_app.own_schemes.project import SchemeProject

    with (project := SchemeProject.create(source)).workspace:
        return project.path


def nothing(job: Job) -> None:
    """Ends once its queue's earlier jobs have."""


def describe(job: Job, path: Path) -> State:
    project = job.services.project(path)
    return State(
        project.definition.lines,
        project.patents,
        project.models(),
        project.current,
        project.pools(),
        project.current_pool,
        [removed.line for removed in project.removed_classes()],
        project.workspace.finished_versions(),
    )


def edit(job: Job, path: Path, lines: Sequence[SchemeClass]) -> None:
    job.services.project(path).edit(lines)


def count(job: Job, path: Path) -> Labelled:
    from examiner_app.own_schemes.label_model import figures_table
    from examiner_app.own_schemes.labelling import Labelling
    from examiner_app.own_schemes.places import unknown_places

    project = job.services.project(path)
    definition, reviews = project.definition, project.reviews()
    examples = Counter(symbol for r in reviews if r.example for symbol in r.labels)
    typos = unknown_places(definition)
    if not project.patents:
        return Labelled({}, examples, {}, [*typos, "Choose patents, to see what the classes find."])
    labelling = Labelling.of(definition, project.pool, reviews)
    sample, figures = labelling.sample(project.pool.readable), labelling.label_model.figures()
    symbols = definition.scheme.symbols
    sources = {s: figures_table(asdict(f) for f in figures if f.symbol == s) for s in symbols}
    counts = dict(zip(symbols, sample.labels.sum(axis=0).tolist(), strict=True))
    return Labelled(counts, examples, sources, sample.warnings(), likeliest(labelling))


def preview(job: Job, path: Path, rule: str, k: int) -> tuple[int, list[Example]]:
    return preview_rule(job.services.project(path).pool, rule, k)


def set_corpus(
    job: Job, path: Path, sources: Sequence[Path], columns: Mapping[str, str]
) -> str | UnclearColumns:
    project = job.services.project(path)
    before = project.patents and project.current_pool
    try:
        faults = project.set_corpus(sources, job.progress, columns)
    except UnclearColumns as unclear:
        return unclear
    way_back = ["“Bring back” has the earlier ones."] * (before not in (0, project.current_pool))
    return "\n".join([" ".join([f"Indexed {project.patents:,} patents.", *way_back]), *faults])


def add_examples(job: Job, path: Path, symbol: str, given: Sequence[Path | str | int]) -> str:
    """Files, numbers of the scheme's patents, or keys of the docket."""
    patents = list[Patent | str]()
    for one in given:
        if isinstance(one, int):
            patents += filter(None, [job.services.workspace.patent(one)])
        else:
            patents += read_patents(one) if isinstance(one, Path) else [one]
    added = job.services.project(path).add_examples(symbol, patents, job.progress)
    return f"{symbol} got {counted(added, 'example')}. The scheme keeps a copy of their text."


def import_tags(job: Job, path: Path, table: Path) -> str:
    return job.services.project(path).import_tags(table, progress=job.progress)


def pack(job: Job, path: Path, target: Path, with_reviews: bool) -> str:
    job.progress("Packing", 0, 0)
    return f"Wrote {target.name}. {job.services.project(path).pack(target, with_reviews)}"


def train(job: Job, path: Path, options: Options) -> str:
    project = job.services.project(path)
    number = project.train(options, job.progress)
    return str(project.models()[number]["verdict"])


def use_pool(job: Job, path: Path, number: int) -> str:
    (project := job.services.project(path)).use_pool(number)
    return f"The {project.patents:,} patents of choice {number} are in use."


def restore_class(job: Job, path: Path, class_id: str) -> Sequence[SchemeClass]:
    (project := job.services.project(path)).restore_class(class_id)
    return project.definition.lines


def go_back(job: Job, path: Path, number: int) -> str:
    job.services.project(path).go_back(number)
    return f"Model {number} is in use."


def keywords(job: Job, path: Path, symbol: str) -> list[tuple[str, int, int]]:
    found = job.services.project(path).keywords(symbol, job.progress)
    if not found:
        raise InputError(f"The model finds no further keyword for {symbol}.")
    return [(keyword.rule, keyword.found, keyword.others) for keyword in found]


def export_scheme(job: Job, path: Path, target: Path) -> str:
    job.services.project(path).definition.write(target)
    return f"Wrote {target.name}."


def draw(job: Job, report: dict[str, Any], against: str, dark: bool) -> bytes:
    from examiner_app.own_schemes.plots import training_curves

    training_curves(report, against, dark).savefig(
        picture := io.BytesIO(), format="png", transparent=True
    )
    return picture.getvalue()
