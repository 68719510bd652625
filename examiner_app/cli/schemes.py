"""Commands for schemes of your own."""

import json
import sys
from collections.abc import Iterable
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from examiner_app.cli.options import FILE, FOLDER, Command, TakesCorpusFiles
from examiner_app.cli.terminal import print_table, printable, progress_bars
from examiner_app.own_schemes.options import HEAD_NAMES, Options
from examiner_app.storage.locations import shipped

if TYPE_CHECKING:
    from examiner_app.own_schemes.pool import Pool
    from examiner_app.own_schemes.trainer import Trainer

corpus_option = click.option(
    "--corpus",
    multiple=True,
    required=True,
    metavar="FILE...",
    help="Patents; their own labels are never read.",
)


def _scheme_inputs(command: Command) -> Command:
    reviewed = click.option(
        "--reviewed", type=FILE, help='Lines of {"id", "labels"}, which outrank the rules.'
    )
    return click.argument("source", metavar="SCHEME")(corpus_option(reviewed(command)))


@click.group()
def scheme() -> None:
    """Label and classify by a scheme of your own.

    SCHEME is a CSV of symbol, parent, title and rule, or the built-in green-plastics.
    """


scheme.command_class = TakesCorpusFiles


@scheme.command()
@_scheme_inputs
@click.option(
    "--out",
    default="-",
    type=click.Path(dir_okay=False, allow_dash=True),
    help="Default: standard output.",
)
def label(source: str, corpus: tuple[str, ...], reviewed: Path | None, out: str) -> None:
    """Write each patent's weak labels, with their ancestors, as JSON Lines."""
    from examiner_app.own_schemes.definition import SchemeDefinition
    from examiner_app.own_schemes.reviews import read_reviews
    from examiner_app.own_schemes.sample import Sample
    from examiner_app.storage.atomic import replacing

    if any(
        Path(out).resolve() == Path(path).resolve()
        for path in (source, *corpus, reviewed)
        if path and path != "-"
    ):
        raise click.UsageError("--out would overwrite one of the inputs.")
    definition, pool = SchemeDefinition.read(source), _pool(corpus)
    reviews = (
        {r.patent.id: r.labels for r in read_reviews(reviewed, pool, definition.scheme)}
        if reviewed
        else {}
    )
    sample = Sample.draw(definition, pool, definition.label(pool.index))
    lines = (
        json.dumps(
            {
                "id": name,
                "labels": reviews.get(name, definition.symbols(flags)),
                "reviewed": name in reviews,
            }
        )
        + "\n"
        for name, flags in zip(pool.ids, sample.labels, strict=True)
    )
    if out == "-":
        sys.stdout.writelines(lines)
    else:
        with replacing(Path(out)) as file:
            file.writelines(lines)
    _tell({"weak labels": sample.counts()}, sample.warnings())


@scheme.command()
@_scheme_inputs
@click.option("--out", type=FOLDER, required=True, help="Write the bundle here.")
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
@click.option("--epochs", type=click.IntRange(1), help="Default: 20, or 2 with --encoder.")
@click.option("--seed", type=click.IntRange(0, 2**31), default=Options.seed, show_default=True)
def train(
    source: str, corpus: tuple[str, ...], reviewed: Path | None, out: Path, **options: Any
) -> None:
    """Train on the weak labels and reviews, and write a bundle for `classify --bundle`."""
    from examiner_app.own_schemes.selection import select_model
    from examiner_app.storage.artifact_folder import check_replaceable

    check_replaceable(out, "bundle")
    trainer = _trained(source, corpus, reviewed, Options(**options))
    selection = select_model(trainer, None)
    rules_only = selection.winner == "rules"
    verdict = selection.reason + " So the bundle has the rules alone." * rules_only
    report = trainer.save(out, rules_only, verdict)
    _tell({"weak labels": report["counts"], **report["scores"]}, [*report["warnings"], verdict])


@scheme.command()
@_scheme_inputs
@click.option(
    "--top", type=click.IntRange(1), default=50, show_default=True, help="How many patents."
)
def queue(source: str, corpus: tuple[str, ...], reviewed: Path | None, top: int) -> None:
    """List the reviews that would teach most. Mend `labels` to use them as --reviewed."""
    trainer = _trained(source, corpus, reviewed, Options())
    patents, symbols = trainer.queue(top), trainer.definition.symbols
    features, hits = trainer.model.inputs_of(patents)
    for patent, likely, matched in zip(
        patents, trainer.model.proposals(features, hits), hits, strict=True
    ):
        labels = {"labels": symbols(likely), "rule_labels": symbols(matched)}
        print(
            json.dumps(
                {"id": patent.id, **labels, "title": patent.title, "abstract": patent.abstract}
            )
        )


@scheme.command()
@_scheme_inputs
def keywords(source: str, corpus: tuple[str, ...], reviewed: Path | None) -> None:
    """Suggest keywords for each class."""
    trainer = _trained(source, corpus, reviewed, Options())
    rows = [
        [s, str(k.found), str(k.others), k.rule]
        for s in trainer.definition.scheme.symbols
        for k in trainer.keywords(s)
    ]
    print_table([["class", "likely", "unlikely", "keyword"], *rows], last_is_text=True)


@scheme.command()
@click.argument("rule")
@corpus_option
def preview(rule: str, corpus: tuple[str, ...]) -> None:
    """Count the patents that RULE matches, and show some."""
    from examiner_app.own_schemes.preview import preview
    from examiner_app.own_schemes.rules import parse_rule

    parse_rule(rule)
    hits, examples = preview(pool := _pool(corpus), rule)
    print(f"{hits:,} of {len(pool):,} patents match.")
    for example in examples:
        excerpt = "".join(
            f"[{piece}]" if at % 2 else piece for at, piece in enumerate(example.pieces)
        )
        print(printable(f"{example.id}  …{excerpt}…"))


def _pool(corpus: tuple[str, ...]) -> Pool:
    from examiner_app.artifacts.model import Model
    from examiner_app.own_schemes.pool import Pool
    from examiner_app.readers.files import noting_bad_documents, read_patents, summarise_faults

    faults: list[str] = []
    with progress_bars() as progress:
        patents = read_patents(*corpus, on_fault=noting_bad_documents(faults))
        pool = Pool.of(patents, Model.open(shipped("models")), progress)
    _tell({}, summarise_faults(faults))
    return pool


def _trained(
    source: str, corpus: tuple[str, ...], reviewed: Path | None, options: Options
) -> Trainer:
    from examiner_app.own_schemes.definition import SchemeDefinition
    from examiner_app.own_schemes.reviews import read_reviews
    from examiner_app.own_schemes.trainer import Trainer

    definition, pool = SchemeDefinition.read(source), _pool(corpus)
    reviews = read_reviews(reviewed, pool, definition.scheme) if reviewed else []
    with progress_bars() as progress:
        trainer = Trainer(definition, pool, options, progress)
    trainer.learn(reviews)
    return trainer


def _tell(tables: dict[str, Any], sentences: Iterable[str]) -> None:
    from examiner_app.evaluation.tables import cells

    with redirect_stdout(sys.stderr):
        for name, rows in tables.items():
            print(f"\n{name}")
            print_table(cells("", rows))
        for sentence in sentences:
            print(printable(sentence))
