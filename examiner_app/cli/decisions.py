"""Commands for the examiner's decisions."""

import json
from datetime import datetime
from pathlib import Path

import click

from examiner_app.cli.options import FILE, bundle_option
from examiner_app.cli.terminal import printable
from examiner_app.storage.locations import REVIEWS, schemes_folder

scheme_option = click.option(
    "--scheme", metavar="NAME", help="The reviews of this scheme of your own."
)
_DAY = click.DateTime(["%Y-%m-%d"])


@click.group()
def decisions() -> None:
    """Export, import and restore your decisions."""


@decisions.command()
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True))
@click.option("--finished", is_flag=True, help="Only finished patents.")
@click.option(
    "--decision",
    "verdicts",
    multiple=True,
    help="Only this kind. May be repeated.",
    type=click.Choice(
        ["accepted", "added", "rejected", "deferred", "unreviewed"], case_sensitive=False
    ),
)
@click.option("--since", type=_DAY, help="From this UTC day on.")
@click.option("--until", type=_DAY, help="Up to and including this UTC day.")
@click.option("--reviewer", default="", help="Only this reviewer's.")
@scheme_option
def export(
    file: str,
    finished: bool,
    verdicts: tuple[str, ...],
    since: datetime | None,
    until: datetime | None,
    reviewer: str,
    scheme: str | None,
) -> None:
    """Write your decisions to FILE as CSV; - is standard output."""
    from examiner_app.domain.decision import Verdict
    from examiner_app.workspace.csv_export import Selection
    from examiner_app.workspace.workspace import Workspace

    kinds = tuple(map(Verdict, verdicts) if verdicts else Verdict)
    selection = Selection(
        finished, kinds, since.date() if since else None, until.date() if until else None, reviewer
    )
    with Workspace(_store_of(scheme)) as workspace:
        click.echo(f"Wrote {workspace.export_csv(file, selection):,} rows.", err=True)


@decisions.command("import")
@click.argument("file", type=FILE)
@scheme_option
def import_(file: Path, scheme: str | None) -> None:
    """Read the decisions in FILE. Where both have reviewed a patent, the later review stands."""
    from examiner_app.workspace.workspace import Workspace

    with Workspace(_store_of(scheme)) as workspace:
        for line in workspace.import_csv(file).split("\n"):
            click.echo(printable(line), err=True)


@decisions.command()
@scheme_option
def restore(scheme: str | None) -> None:
    """Set a damaged workspace aside, and go on from its newest backup."""
    from examiner_app.workspace.workspace import Workspace

    click.echo(Workspace.restore(_store_of(scheme)), err=True)


@decisions.command()
@bundle_option
def outdated(bundle: Path | None) -> None:
    """List the symbols that a newer release removed or subdivided, with their successors."""
    from examiner_app.api.classifier import Classifier
    from examiner_app.workspace.workspace import Workspace

    reclassifier = Classifier.open(bundle).reclassifier
    with Workspace() as workspace:
        for key in workspace.outdated(reclassifier.history):
            for old in reclassifier.outdated(
                workspace.patent(key), workspace.review(key).decisions.values()
            ):
                about = {
                    "id": workspace.document(key).id,
                    "symbol": old.symbol,
                    "release": old.release,
                    "change": old.kind.value,
                }
                successors = [
                    {"symbol": s.symbol, "title": s.title, "confidence": round(s.confidence, 6)}
                    for s in old.successors
                ]
                print(json.dumps(about | {"successors": successors}, ensure_ascii=False))


def _store_of(scheme: str | None) -> Path | None:
    if scheme and not (schemes_folder() / scheme / REVIEWS).exists():
        raise click.UsageError(f"There is no scheme {scheme} in {schemes_folder()}.")
    return schemes_folder() / scheme / REVIEWS if scheme else None
