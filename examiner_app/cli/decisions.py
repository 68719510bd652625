"""Commands for the examiner's decisions."""

from datetime import datetime
from pathlib import Path

import click

from examiner_app.cli.options import FILE
from examiner_app.locations import REVIEWS, schemes_folder

scheme_option = click.option(
    "--scheme", metavar="NAME", help="The reviews of this scheme of your own."
)
_DAY = click.DateTime(["%Y-%m-%d"])


@click.group()
def decisions() -> None:
    """Export and import your decisions."""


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
    from examiner_app.export.decisions import Selection
    from examiner_app.workspace import Workspace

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
    """Read the decisions in FILE. Where both have decided a symbol, the later decision stands."""
    from examiner_app.workspace import Workspace

    with Workspace(_store_of(scheme)) as workspace:
        click.echo(workspace.import_csv(file), err=True)


def _store_of(scheme: str | None) -> Path | None:
    if scheme and not (schemes_folder() / scheme / REVIEWS).exists():
        raise click.UsageError(f"There is no scheme {scheme} in {schemes_folder()}.")
    return schemes_folder() / scheme / REVIEWS if scheme else None
