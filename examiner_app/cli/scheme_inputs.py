"""What the `scheme` commands work on: a project that the window shares, or only files."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from examiner_app.cli.options import FILE, Command, columns_option
from examiner_app.cli.terminal import print_table, printable, progress_bars
from examiner_app.domain.errors import InputError
from examiner_app.domain.patent import Patent
from examiner_app.own_schemes.options import Options
from examiner_app.storage.locations import PACKED_SCHEME, is_project, locate_scheme, own_schemes

if TYPE_CHECKING:
    from examiner_app.own_schemes.definition import SchemeDefinition
    from examiner_app.own_schemes.pool import Pool
    from examiner_app.own_schemes.project import SchemeProject
    from examiner_app.own_schemes.reviews import ReviewedPatent
    from examiner_app.own_schemes.trainer import Trainer

scheme_argument = click.argument("source", metavar="SCHEME")
corpus_option = click.option(
    "--corpus", multiple=True, metavar="FILE...", help="Patents; by default those of your scheme."
)
reviewed_option = click.option(
    "--reviewed",
    type=FILE,
    help='Lines of {"id", "labels"}, or a tagged table. They outrank the rules.',
)


def scheme_inputs(command: Command) -> Command:
    return scheme_argument(corpus_option(columns_option(reviewed_option(command))))


def open_project(source: str | Path) -> SchemeProject:
    from examiner_app.own_schemes.project import SchemeProject

    if not is_project(path := locate_scheme(source)):
        raise InputError(
            f'{source} is not yet a scheme of your own. Run `examiner scheme open "{source}"`.'
        )
    project = SchemeProject(path)
    click.get_current_context().with_resource(project.workspace)
    return project


def keep_as_project(source: str, name: str = "") -> SchemeProject:
    """The project that was made from this file before follows the file, unless it has been
    edited since. No other is ever changed."""
    from examiner_app.own_schemes.definition import SchemeDefinition
    from examiner_app.own_schemes.project import SchemeProject

    if is_project(path := locate_scheme(source)):
        return open_project(path)

    def origin(project: SchemeProject) -> str:
        return repr((str(path.resolve()), name, project.definition.lines))

    found = map(SchemeProject, own_schemes().values() if path.suffix != PACKED_SCHEME else ())
    if project := next((p for p in found if p.workspace.preference("origin") == origin(p)), None):
        project.edit(SchemeDefinition.read(path).lines)
    else:
        project = SchemeProject.create(path, name)
    project.workspace.prefer(origin=origin(project))
    tell(f'The scheme is kept as "{project.path.name}", for the window and these commands.')
    click.get_current_context().with_resource(project.workspace)
    return project


@dataclass
class SchemeInputs:
    """With a corpus of its own, a command changes no project."""

    source: str
    corpus: Sequence[str]
    columns: Mapping[str, str]
    reviewed: Path | None
    path: Path = field(init=False)

    def __post_init__(self) -> None:
        self.path = locate_scheme(self.source)
        if not (self.corpus or is_project(self.path)):
            raise click.UsageError("Give the patents with --corpus.")
        if self.project and self.reviewed and not self.corpus:
            tell(self.project.import_tags(self.reviewed))

    def check_spared(self, out: str | Path) -> None:
        inputs = (self.source, *self.corpus, self.reviewed)
        if any(Path(out).resolve() == Path(p).resolve() for p in inputs if p and p != "-"):
            raise click.UsageError("--out would overwrite one of the inputs.")

    @cached_property
    def project(self) -> SchemeProject | None:
        return open_project(self.path) if is_project(self.path) else None

    @cached_property
    def definition(self) -> SchemeDefinition:
        from examiner_app.own_schemes.opening import open_model, read_definition

        if self.project:
            return self.project.definition
        return (
            read_definition(self.path) if self.path.is_file() else open_model(self.path).definition
        )

    @cached_property
    def pool(self) -> Pool:
        self.definition  # noqa: B018 - a faulty scheme is refused before the patents are read
        return (
            self.project.pool
            if self.project and not self.corpus
            else read_pool(self.corpus, self.columns)
        )

    @cached_property
    def reviews(self) -> list[ReviewedPatent]:
        from examiner_app.own_schemes.tag_import import read_any_reviews

        reviews = self.project.reviews() if self.project else []
        if self.reviewed and self.corpus:
            reviews += read_any_reviews(self.reviewed, self.definition, self.pool)
        return list({(r.patent.id, r.patent.fingerprint): r for r in reviews}.values())

    def trainer(self, options: Options | None = None) -> Trainer:
        from examiner_app.own_schemes.trainer import Trainer

        pool, reviews = self.pool, self.reviews
        with progress_bars() as progress:
            return Trainer(self.definition, pool, options, progress, reviews)


def read_pool(corpus: Sequence[str], columns: Mapping[str, str]) -> Pool:
    from examiner_app.own_schemes.pool import Pool

    with progress_bars() as progress:
        pool, faults = Pool.read(corpus, columns, progress)
    tell(*faults)
    return pool


def print_for_review(patent: Patent, **labels: list[str]) -> None:
    """A line that can be mended, and given as --reviewed."""
    print(
        json.dumps({"id": patent.id, **labels, "title": patent.title, "abstract": patent.abstract})
    )


def tell(*sentences: str) -> None:
    for sentence in sentences:
        print(printable(sentence), file=sys.stderr)


def tell_tables(tables: Mapping[str, Any], sources: Iterable[Mapping[str, Any]] = ()) -> None:
    from examiner_app.evaluation.tables import cells
    from examiner_app.own_schemes.label_model import figures_table

    with redirect_stdout(sys.stderr):
        if len(table := figures_table(sources)) > 1:
            print("\nsources")
            print_table(table)
        for name, scores in tables.items():
            print(f"\n{name}")
            print_table(cells("", scores))
