"""Commands that make bundles and weights, and measure them."""

import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from examiner_app.cli.options import (
    FILE,
    FOLDER,
    Command,
    TakesCorpusFiles,
    bundle_option,
    bundle_or_scheme,
    fast_option,
    format_option,
    scheme_option,
)
from examiner_app.cli.terminal import print_table, progress_bars
from examiner_app.storage.locations import BULK_PAGE, default_bundle
from examiner_app.training.settings import Settings

definitions_option = click.option(
    "--definitions", type=FILE, help="The official definitions (zip)."
)
older_scheme_option = click.option(
    "--older-scheme",
    type=FILE,
    help="An earlier title list: retired symbols go to their successors.",
)


@click.command(cls=TakesCorpusFiles)
@click.option("--scheme", type=FILE, help="The official title list (zip).")
@click.option("--download", is_flag=True, help="Fetch the current title list, definitions and XML.")
@click.option("--url", default=BULK_PAGE, help="The page that --download takes its links from.")
@definitions_option
@click.option("--scheme-xml", type=FILE, help="The official scheme XML (zip): notes and warnings.")
@click.option("--corpus", multiple=True, metavar="FILE...", help="Labelled patents.")
@older_scheme_option
@click.option("--model", type=FOLDER, help="Weights from `train`, in place of the shipped ones.")
@click.option("--out", type=FOLDER, help="Write the bundle here, and leave your default alone.")
@click.option(
    "--add", is_flag=True, help="Add --corpus to the bundle's patents, without rebuilding it."
)
@click.option("--undo", is_flag=True, help="Go back to the bundle as it was before the last build.")
@click.option("--upgrade", is_flag=True, help="Give the bundle the weights of this Examiner.")
def build(download: bool, url: str, add: bool, undo: bool, upgrade: bool, **sources: Any) -> None:
    """Index a scheme, and optionally a corpus, as a bundle.

    Without --out this updates your default bundle, which keeps the parts that you do not give.
    """
    from examiner_app.artifacts.build import build_bundle, extend_bundle, undo_build
    from examiner_app.artifacts.upkeep import needs_fine_tuning
    from examiner_app.training.upgrade import upgrade_bundle

    if undo or upgrade:
        if download or add or (undo and upgrade) or {n for n in sources if sources[n]} - {"out"}:
            raise click.UsageError(f"--{'undo' if undo else 'upgrade'} goes with --out only.")
        with progress_bars() as progress:
            report = (
                undo_build(sources["out"]) if undo else upgrade_bundle(sources["out"], progress)
            )
        click.echo("\n".join(report), err=True)
        return

    if download and sources["scheme"]:
        raise click.UsageError("Give --scheme or --download, not both.")
    if not (download or {name for name in sources if sources[name]} - {"out", "older_scheme"}):
        raise click.UsageError(
            "Give --scheme, --download, --definitions, --scheme-xml, --corpus or --model."
        )
    if add and (download or {name for name in sources if sources[name]} - {"corpus", "out"}):
        raise click.UsageError("--add goes with --corpus and --out only.")
    with progress_bars() as progress:
        if add:
            report = extend_bundle(sources["out"], sources["corpus"], progress)
        else:
            report = build_bundle(
                download_from=url if download else None, progress=progress, **sources
            )
    if needs_fine_tuning(sources["out"] or default_bundle()):
        where = f' --bundle "{sources["out"]}"' if sources["out"] else ""
        report.append(f"To teach the model these patents, run: examiner fine-tune{where}")
    click.echo("\n".join(report), err=True)


def _setting(name: str, kind: Any, description: str) -> Callable[[Command], Command]:
    default = getattr(Settings, name.replace("-", "_"))
    return click.option(
        f"--{name}", type=kind, default=default, show_default=True, help=description
    )


cross_encoder_option = _setting(
    "cross-encoder",
    click.STRING,
    "With a GPU: a hub name or folder of a model that is to read the labels' text. "
    "It is used only if it ranks held-out patents better.",
)


@click.command(cls=TakesCorpusFiles)
@click.option("--scheme", type=FILE, required=True, help="The official title list (zip).")
@definitions_option
@click.option("--corpus", multiple=True, required=True, metavar="FILE...", help="Labelled patents.")
@click.option(
    "--dev",
    type=FILE,
    multiple=True,
    help="Labelled patents to calibrate on; may be repeated. Default: some of the corpus.",
)
@older_scheme_option
@click.option(
    "--decisions",
    is_flag=True,
    help="Also learn from your finished patents, at three times the weight. "
    "The weights may then reveal words of theirs.",
)
@click.option("--out", type=FOLDER, required=True, help="Write the weights here.")
@click.option(
    "--work", type=FOLDER, help="Keep checkpoints here. Default: beside --out, until training ends."
)
@_setting("encoder", click.STRING, "The base model: a hub name or a folder.")
@_setting("words-epochs", click.FloatRange(0, min_open=True), "Passes for the words view.")
@_setting("words-runs", click.IntRange(1), "Times that it is trained; the mean is kept.")
@_setting("graph-epochs", click.FloatRange(0), "Passes for the graph view; 0 leaves it out.")
@_setting(
    "transformer-patents", click.IntRange(0), "Patents that the transformer reads; 0 leaves it out."
)
@_setting("second-round-patents", click.IntRange(0), "Patents that it then reads again.")
@_setting("start-from", click.Path(), "A model to continue, in place of the base model.")
@_setting("transformer-tokens", click.IntRange(8), "Tokens that it reads of each.")
@_setting("ranker-patents", click.IntRange(0), "Patents held out to fit the ranker.")
@cross_encoder_option
@_setting("cross-encoder-patents", click.IntRange(1), "Patents that this one reads.")
def train(decisions: bool, **options: Any) -> None:
    """Train new weights. Run the same command again to resume."""
    from examiner_app.training.train import train_model
    from examiner_app.workspace.workspace import Workspace

    if decisions:
        with Workspace() as workspace:
            options["decisions"] = list(workspace.decided_patents())
    settings = Settings(
        **{name: options.pop(name) for name in asdict(Settings()) if name in options}
    )
    with progress_bars() as progress:
        report = train_model(settings=settings, progress=progress, **options)
    click.echo("\n".join(report), err=True)


@click.command("fine-tune")
@click.option("--bundle", type=FOLDER, help="Default: your own.")
@cross_encoder_option
def fine_tune(bundle: Path | None, cross_encoder: str) -> None:
    """Teach the model the bundle's patents, and use it if it ranks better.

    Run the same command again to resume. `examiner build --undo` goes back.
    """
    from examiner_app.training.fine_tune import fine_tune

    with progress_bars() as progress:
        report = fine_tune(bundle, cross_encoder=cross_encoder, progress=progress)
    click.echo("\n".join(report), err=True)


@click.command()
@click.argument("files", nargs=-1, required=True)
@bundle_option
@scheme_option
@fast_option
@click.option("--report", type=FOLDER, help="Also write a page of tables and plots to this folder.")
@format_option("table", "json")
def evaluate(
    files: tuple[str, ...],
    bundle: Path | None,
    scheme: str | None,
    fast: bool,
    report: Path | None,
    form: str,
) -> None:
    """Measure a bundle on the labelled patents in FILES."""
    from examiner_app.api.classifier import Classifier
    from examiner_app.evaluation.tables import cells, figure

    if fast and report:
        raise click.UsageError("The report compares all views, so it cannot be --fast.")
    if (classifier := Classifier.open(bundle_or_scheme(bundle, scheme))).scheme.own and (
        fast or report
    ):
        raise click.UsageError("--fast and --report are for the CPC only.")
    with progress_bars() as progress:
        evaluation = classifier.evaluate(*files, fast=fast, report=report, progress=progress)
    if isinstance(evaluation, dict):
        click.echo("Against the labels in the files:", err=True)
        print(json.dumps(evaluation, indent=1)) if form == "json" else print_table(
            cells("", evaluation)
        )
        return
    if report:
        click.echo(f"The report is {report / 'index.html'}", err=True)
    if form == "json":
        print(json.dumps(asdict(evaluation), indent=1))
        return
    print_table([[name, figure(value)] for name, value in evaluation.overall.items()])
    tables = {
        "level": evaluation.by_level,
        "section": evaluation.by_section,
        "training patents": evaluation.by_frequency,
    }
    for corner, rows in tables.items():
        print()
        print_table(cells(corner, rows))
