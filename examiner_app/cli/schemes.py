"""Commands that define and train schemes of your own."""

import json
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from examiner_app.cli.options import FILE, FOLDER, TakesCorpusFiles, columns_option
from examiner_app.cli.scheme_answers import audit, counts, disagreements, tag
from examiner_app.cli.scheme_inputs import (
    SchemeInputs,
    corpus_option,
    keep_as_project,
    open_project,
    print_for_review,
    read_pool,
    scheme_argument,
    scheme_inputs,
    tell,
    tell_tables,
)
from examiner_app.cli.terminal import print_table, printable, progress_bars
from examiner_app.domain.plurals import counted
from examiner_app.own_schemes.options import HEAD_NAMES, Options
from examiner_app.storage.locations import built_in_schemes, own_schemes

if TYPE_CHECKING:
    from examiner_app.own_schemes.project import SchemeProject


@click.group(commands=[tag, counts, audit, disagreements])
def scheme() -> None:
    """Define, train and apply a scheme of your own.

    SCHEME is the name of one, which the window shares; or the built-in green-plastics; or a CSV
    of symbol, parent, title, and any of rule, description and places.
    """


scheme.command_class = TakesCorpusFiles


@scheme.command("list")
def list_() -> None:
    """List your schemes and the built-in ones."""
    rows = [["scheme", "classes", "patents", "reviews", "model"]]
    for name, path in own_schemes().items():
        project = open_project(path)
        reviews = len(project.workspace.finished_versions())
        figures = len(project.definition.lines), project.patents, reviews, project.current
        rows.append([name, *(f"{figure:,}" for figure in figures)])
    built_in = built_in_schemes().keys() - own_schemes()
    print_table([*rows, *([f"{name} (built in)", *[""] * 4] for name in built_in)])


@scheme.command("open")
@scheme_argument
@corpus_option
@columns_option
@click.option("--name", default="", help="By default that of the file.")
def open_(source: str, corpus: Sequence[str], columns: dict[str, str], name: str) -> None:
    """Keep a CSV, a packed scheme or a built-in one as a scheme of your own."""
    _set_corpus(project := keep_as_project(source, name), corpus, columns)
    if project.current:
        tell(project.models()[project.current]["verdict"])
    print(printable(project.path.name))


@scheme.command()
@scheme_argument
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--with-reviews", is_flag=True, help="Also the reviewed patents, with their TEXT.")
def pack(source: str, file: Path, with_reviews: bool) -> None:
    """Write a scheme with its model into one FILE, for a colleague."""
    from examiner_app.own_schemes.packing import with_suffix

    file = with_suffix(file)
    print(printable(f"Wrote {file}. {open_project(source).pack(file, with_reviews)}"))


@scheme.command()
@scheme_argument
@click.argument("symbol")
@click.argument("examples", nargs=-1, required=True)
def examples(source: str, symbol: str, examples: Sequence[str]) -> None:
    """Give the class SYMBOL some EXAMPLES: files, or numbers of the scheme's patents."""
    from examiner_app.readers.files import read_patents

    patents = [
        patent
        for example in examples
        for patent in (
            read_patents(example) if example == "-" or Path(example).exists() else [example]
        )
    ]
    tell(f"{symbol} got {counted(open_project(source).add_examples(symbol, patents), 'example')}.")


@scheme.command("import")
@scheme_argument
@click.argument("file", type=FILE)
@click.option("--column", help="The heading of the column with the tags, where that is unclear.")
def import_(source: str, file: Path, column: str | None) -> None:
    """Take the tags of a spreadsheet as examples and reviews."""
    with progress_bars() as progress:
        said = open_project(source).import_tags(file, column, progress)
    tell(said)


@scheme.command()
@scheme_inputs
@click.option(
    "--out",
    default="-",
    type=click.Path(dir_okay=False, allow_dash=True),
    help="Default: standard output.",
)
def label(out: str, **inputs: Any) -> None:
    """Write each patent's weak labels as JSON Lines, and show how each source does."""
    from examiner_app.own_schemes.labelling import Labelling
    from examiner_app.storage.atomic import replacing

    (given := SchemeInputs(**inputs)).check_spared(out)
    labelling = Labelling.of(given.definition, given.pool, given.reviews)
    reviews = {row: r.labels for r in given.reviews for row in given.pool.rows_of(r.patent)}
    sample, symbols = labelling.sample(), given.definition.symbols
    lines = (
        json.dumps(
            {"id": name, "labels": reviews.get(row, symbols(flags)), "reviewed": row in reviews}
        )
        + "\n"
        for row, (name, flags) in enumerate(zip(given.pool.ids, sample.labels, strict=True))
    )
    if out == "-":
        sys.stdout.writelines(lines)
    else:
        with replacing(Path(out)) as file:
            file.writelines(lines)
    tell_tables({"weak labels": sample.counts()}, map(asdict, labelling.label_model.figures()))
    tell(*sample.warnings())


@scheme.command()
@scheme_inputs
@click.option("--out", type=FOLDER, help="Write a bundle here, and keep nothing else.")
@click.option(
    "--head",
    type=click.Choice(HEAD_NAMES, case_sensitive=False),
    default=Options.head,
    show_default=True,
)
@click.option(
    "--encoder",
    help="Fine-tune this transformer, a hub name or a folder, in place of the words view.",
)
@click.option(
    "--epochs", type=click.IntRange(1), help="Default: 30; 20 for sbnn and sbhnn; 2 with --encoder."
)
@click.option("--seed", type=click.IntRange(0, 2**31), default=Options.seed, show_default=True)
def train(
    source: str,
    corpus: Sequence[str],
    columns: dict[str, str],
    reviewed: Path | None,
    out: Path | None,
    **options: Any,
) -> None:
    """Train on the weak labels and reviews. The scheme keeps its patents, reviews and model."""
    from examiner_app.own_schemes.selection import select_model
    from examiner_app.storage.artifact_folder import check_replaceable

    if out:
        check_replaceable(out, "bundle")
        trainer = SchemeInputs(source, corpus, columns, reviewed).trainer(Options(**options))
        selection = select_model(trainer, None)
        rules_only = selection.winner == "rules"
        verdict = selection.reason + " So the bundle has the rules alone." * rules_only
        report = trainer.save(out, rules_only, verdict)
    else:
        _set_corpus(project := keep_as_project(source), corpus, columns)
        with progress_bars() as progress:
            said = project.import_tags(reviewed, progress=progress) if reviewed else ""
            number = project.train(Options(**options), progress)
        tell(*filter(None, [said]))
        report = project.models()[number]
    tell_tables({"weak labels": report["counts"], **report["scores"]}, report["sources"])
    tell(*report["warnings"], report["verdict"])


@scheme.command()
@scheme_inputs
@click.option(
    "--top", type=click.IntRange(1), default=50, show_default=True, help="How many patents."
)
def queue(top: int, **inputs: Any) -> None:
    """List the reviews that would teach most. Mend `labels` to use them as --reviewed."""
    from examiner_app.own_schemes.model import THRESHOLD

    trainer = SchemeInputs(**inputs).trainer()
    patents, symbols = trainer.queue(top), trainer.definition.symbols
    read = trainer.model.inputs_of(patents)
    proposals = trainer.model.probabilities(read) >= THRESHOLD
    for patent, proposed, matched in zip(patents, proposals, read.hits, strict=True):
        print_for_review(patent, labels=symbols(proposed), rule_labels=symbols(matched))


@scheme.command()
@scheme_inputs
def keywords(**inputs: Any) -> None:
    """Suggest keywords for each class."""
    from examiner_app.own_schemes.keywords import suggest_keywords

    trainer = SchemeInputs(**inputs).trainer()
    rows = [
        [s, str(k.found), str(k.others), k.rule]
        for s in trainer.definition.scheme.symbols
        for k in suggest_keywords(trainer, s)
    ]
    print_table([["class", "likely", "unlikely", "keyword"], *rows], last_is_text=True)


@scheme.command()
@click.argument("rule")
@click.option("--corpus", multiple=True, required=True, metavar="FILE...", help="Patents.")
@columns_option
def preview(rule: str, corpus: Sequence[str], columns: dict[str, str]) -> None:
    """Count the patents that RULE matches, and show some."""
    from examiner_app.own_schemes.preview import preview
    from examiner_app.own_schemes.rules import parse_rule

    parse_rule(rule)
    hits, examples = preview(pool := read_pool(corpus, columns), rule)
    print(f"{hits:,} of {len(pool):,} patents match.")
    for example in examples:
        excerpt = "".join(
            f"[{piece}]" if at % 2 else piece for at, piece in enumerate(example.pieces)
        )
        print(printable(f"{example.id}  …{excerpt}…"))


def _set_corpus(project: SchemeProject, corpus: Sequence[str], columns: dict[str, str]) -> None:
    if corpus:
        with progress_bars() as progress:
            faults = project.set_corpus(corpus, progress, columns)
        tell(*faults)
