"""Commands that read patents and say something of each."""

import json
import sys
from pathlib import Path
from typing import Any

import click

from examiner_app.cli.options import (
    FOLDER,
    bundle_option,
    bundle_or_scheme,
    columns_option,
    fast_option,
    format_option,
    scheme_option,
)
from examiner_app.cli.terminal import patents_in, print_table, printable, progress_bars
from examiner_app.domain.errors import InputError
from examiner_app.storage.locations import bundle_in_use, default_bundle, default_workspace

_WORDS_LISTED = 15


@click.command()
@click.argument("files", nargs=-1, required=True)
@bundle_option
@scheme_option
@click.option(
    "--top", type=click.IntRange(1), default=10, show_default=True, help="How many labels to give."
)
@fast_option
@click.option(
    "--level",
    type=click.Choice(["group", "ipc", "main-group", "subclass"]),
    default="group",
    show_default=True,
)
@click.option("--by-claim", is_flag=True, help="Also give each claim's labels, and what covers it.")
@click.option("--within", metavar="SYMBOL", help="Rank only beneath this place.")
@click.option(
    "--without", metavar="SYMBOL", multiple=True, help="Leave this place out. May be repeated."
)
@click.option("--no-decisions", is_flag=True, help="Do not let your finished patents vote.")
@columns_option
@format_option("table", "jsonl", "csv")
@click.option(
    "--out", type=FOLDER, help="Write parts of JSON Lines or CSV here. Run again to resume."
)
@click.option(
    "--cluster",
    metavar="ADDRESS",
    help="With --out: rank on this Dask scheduler's workers. This SENDS THE TEXT to them.",
)
def classify(
    files: tuple[str, ...],
    bundle: Path | None,
    scheme: str | None,
    level: str,
    by_claim: bool,
    no_decisions: bool,
    columns: dict[str, str],
    form: str,
    out: Path | None,
    cluster: str | None,
    **options: Any,
) -> None:
    """Rank labels for each patent in FILES, which may be folders; - is standard input."""
    from examiner_app.api.classifier import Classifier
    from examiner_app.artifacts.upkeep import needs_upgrade
    from examiner_app.classify.writers import WRITERS
    from examiner_app.cli.rankings import print_rankings
    from examiner_app.domain.ranking import Request
    from examiner_app.domain.scheme import Level

    request, workspace = Request(level=Level(level), **options), None
    if cluster and not out:
        raise click.UsageError("--cluster needs --out.")
    if by_claim and request.fast:
        raise click.UsageError("--fast ranks whole documents only, so it cannot be --by-claim.")
    bundle = bundle_or_scheme(bundle, scheme)
    if not (request.fast or no_decisions or scheme) and default_workspace().exists():
        from examiner_app.workspace.workspace import Workspace

        workspace = click.get_current_context().with_resource(Workspace())
    if not scheme and (in_use := bundle or bundle_in_use()) and needs_upgrade(in_use):
        where = "" if in_use == default_bundle() else f' --out "{in_use}"'
        click.echo(
            f"Examiner has newer weights. To use them: examiner build --upgrade{where}", err=True
        )
    if out:
        options = {
            "bundle": bundle,
            "cluster": cluster,
            "workspace": workspace,
            "by_claim": by_claim,
        }
        _classify_into(out, files, columns, request, form=form.replace("table", "jsonl"), **options)
        return
    classifier = Classifier.open(bundle, corpus=not request.fast)
    if workspace:
        from examiner_app.workspace.learner import Learner

        Learner(classifier, workspace).catch_up()
    with patents_in(files, columns) as patents:
        results = classifier.rank_many(patents, request)
        if form == "table":
            print_rankings(results, classifier.scheme, by_claim)
        else:
            WRITERS[form](results, classifier.scheme, sys.stdout, by_claim)


def _classify_into(
    out: Path, files: tuple[str, ...], columns: dict[str, str], request: Any, **options: Any
) -> None:
    from examiner_app.api.batch import classify_into

    if missing := [file for file in files if file != "-" and not Path(file).exists()]:
        raise InputError(f"There is no {missing[0]}. Nothing in {out} was changed.")
    if options["cluster"]:
        click.echo(f"Sending the patents' text to the workers of {options['cluster']}.", err=True)
    with patents_in(files, columns) as patents:
        with progress_bars() as progress:
            ranked, skipped = classify_into(out, patents, request, progress=progress, **options)
        click.echo(f"Ranked {ranked:,} patents into {out}; {skipped:,} were done before.", err=True)


@click.command()
@click.argument("files", nargs=-1, required=True)
@columns_option
@format_option("table", "jsonl")
def read(files: tuple[str, ...], columns: dict[str, str], form: str) -> None:
    """Show what is understood of each patent in FILES, which may be folders."""
    from examiner_app.cli.documents import WRITERS

    with patents_in(files, columns) as patents:
        for patent in patents:
            WRITERS[form](patent)


@click.command()
@click.argument("file")
@click.argument("symbol")
@bundle_option
@scheme_option
@click.option(
    "--view", help="words (the default) or cross-encoder; for a scheme of your own, model or rule."
)
@format_option("table", "jsonl")
def explain(
    file: str, symbol: str, bundle: Path | None, scheme: str | None, view: str | None, form: str
) -> None:
    """Show the words for and against SYMBOL in each patent in FILE."""
    from examiner_app.api.classifier import Classifier
    from examiner_app.readers.files import read_patents

    classifier = Classifier.open(bundle_or_scheme(bundle, scheme))
    for patent in read_patents(file):
        explanation = classifier.explain(patent, symbol, view)
        if form == "jsonl":
            words = [
                vars(word) | {"weight": round(word.weight, 6)}
                for word in explanation.words(patent.text)
            ]
            about = {
                "id": patent.id,
                "symbol": explanation.symbol,
                "view": explanation.view,
                "scope": explanation.scope,
            }
            print(json.dumps(about | {"words": words, "text": patent.text}, ensure_ascii=False))
            continue
        print(
            printable(
                f"{patent.id}  {explanation.symbol}, by the {explanation.view} view, "
                f"over {explanation.scope}"
            )
        )
        totals = explanation.totals(patent.text)
        strongest = sorted(totals, key=lambda word: -abs(totals[word]))[:_WORDS_LISTED]
        print_table(
            [[word, f"{weight:+.3f}"] for word, weight in totals.items() if word in strongest]
        )
