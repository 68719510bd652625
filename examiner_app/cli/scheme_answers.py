"""Commands for what a scheme says of a list of patents."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from examiner_app.cli.options import FOLDER, TakesCorpusFiles, format_option
from examiner_app.cli.scheme_inputs import (
    SchemeInputs,
    open_project,
    print_for_review,
    reviewed_option,
    scheme_argument,
    scheme_inputs,
    tell,
)
from examiner_app.cli.terminal import print_table, printable, progress_bars

if TYPE_CHECKING:
    from examiner_app.own_schemes.answer.tags import Tags

files_argument = click.argument("files", nargs=-1)
class_option = click.option("--class", "symbol", metavar="SYMBOL", help="Count only this class.")


@click.command(cls=TakesCorpusFiles)
@scheme_inputs
@files_argument
@click.option(
    "--out",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The table, as .xlsx or .csv.",
)
@click.option("--charts", type=FOLDER, help="Also draw the counts into this folder, as SVG.")
@class_option
def tag(
    files: Sequence[str], out: Path, charts: Path | None, symbol: str | None, **inputs: Any
) -> None:
    """Tag the list in FILES, or the scheme's own patents, and write the table back."""
    from examiner_app.own_schemes.answer.chart import draw_chart
    from examiner_app.own_schemes.answer.counts import count_by, dimensions_of
    from examiner_app.own_schemes.answer.tagged_table import check_target, write_tagged_table
    from examiner_app.storage.atomic import replacing
    from examiner_app.storage.locations import mark_as_output

    check_target(out)
    (given := _inputs(files, inputs)).check_spared(out)
    if symbol:
        given.definition.scheme.find(symbol)
    tags = _tags(given)
    audit = given.project.audit() if given.project and not given.corpus else None
    with progress_bars() as progress:
        said = write_tagged_table(tags, out, audit, progress)
    for by in dimensions_of(tags) if charts else ():
        assert charts
        mark_as_output(charts)
        with replacing(charts / f"by-{by}.svg") as file:
            file.write(draw_chart(count_by(tags, by, symbol)).svg)
    _print_counts(tags, "class", symbol)
    tell(tags.summary, said)


@click.command(cls=TakesCorpusFiles)
@scheme_inputs
@files_argument
@click.option(
    "--by",
    type=click.Choice(["class", "year", "applicant", "country"], case_sensitive=False),
    default="class",
)
@class_option
@format_option("table", "jsonl")
def counts(files: Sequence[str], by: str, symbol: str | None, form: str, **inputs: Any) -> None:
    """Count the tagged patents of the list in FILES, or of the scheme. A family counts once."""
    _print_counts(tags := _tags(_inputs(files, inputs)), by, symbol, form)
    tell(tags.summary)


@click.command(cls=TakesCorpusFiles)
@scheme_inputs
@files_argument
def disagreements(files: Sequence[str], **inputs: Any) -> None:
    """List where rules, model and reviews disagree. Mend `labels` to use them as --reviewed."""
    tags = _tags(_inputs(files, inputs))
    for row in tags.disagreements.rows():
        about = {
            "id": tags.pool.ids[row],
            "labels": tags.classes(row),
            "title": tags.pool[row].title,
        }
        print(json.dumps(about | {"why": tags.disagreements.reasons(row)}, ensure_ascii=False))


@click.command()
@scheme_argument
@click.option(
    "--draw",
    type=click.IntRange(1),
    metavar="N",
    help="List N patents to review; mend their `labels`.",
)
@reviewed_option
@format_option("table", "json")
def audit(source: str, draw: int | None, reviewed: Path | None, form: str) -> None:
    """Estimate each class's precision, recall and count from a reviewed random sample."""
    project = open_project(source)
    with progress_bars() as progress:
        said = [project.import_tags(reviewed, progress=progress)] if reviewed else []
        patents = project.draw_audit(draw, progress) if draw else []
        tags = project.tags(progress)
    tell(*said)
    for patent in patents:
        print_for_review(patent, labels=tags.classes(tags.pool.rows_of(patent)[0]))
    if draw:
        return
    report = project.audit()
    if form == "json":
        print(json.dumps(asdict(report) | {"verdict": report.verdict}, indent=1))
    else:
        if report.classes:
            print_table(report.table())
        print(f"{report.reviewed:,} of {report.patents:,} patents are audited. {report.verdict}")


def _inputs(files: Sequence[str], inputs: dict[str, Any]) -> SchemeInputs:
    return SchemeInputs(corpus=(*files, *inputs.pop("corpus")), **inputs)


def _tags(given: SchemeInputs) -> Tags:
    """By the scheme's model. One that has none learns from the list itself."""
    from examiner_app.own_schemes.answer.tags import Tags
    from examiner_app.own_schemes.model import OUTDATED
    from examiner_app.own_schemes.opening import open_model

    project = given.project
    if project and (not given.corpus or (project.is_outdated and project.patents)):
        with progress_bars() as progress:
            tags = project.tags(progress)
        if not given.corpus:
            return tags
    if project and project.current:
        model = project.model()
        tell(*[OUTDATED] * project.is_outdated)
    else:
        model = (
            open_model(given.path) if given.path.is_dir() and not project else given.trainer().model
        )
    pool, reviews = given.pool, given.reviews
    with progress_bars() as progress:
        return Tags(model, pool, reviews, progress)


def _print_counts(tags: Tags, by: str, symbol: str | None, form: str = "table") -> None:
    from examiner_app.own_schemes.answer.counts import count_by

    found = count_by(tags, by, symbol)
    for bar in found.bars if form == "jsonl" else ():
        ids = [tags.pool.ids[row] for row in bar.rows]
        print(json.dumps({by: bar.label, found.unit: bar.count, "ids": ids}, ensure_ascii=False))
    if form == "table":
        rows = (
            [printable("  " * bar.depth + bar.label)[:70], f"{bar.count:,}"] for bar in found.bars
        )
        print_table([[by, found.unit], *rows])
    tell(*[f"The list gives no {by} for {found.left_out:,}."] * bool(found.left_out))
