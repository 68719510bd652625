"""Commands that say what is in use."""

import csv
import sys
from pathlib import Path

import click

from examiner_app.cli.options import bundle_option


@click.command()
@bundle_option
def doctor(bundle: Path | None) -> None:
    """Show versions, device, bundle, data folder and licences, and check the bundle."""
    from examiner_app.classifier import Classifier
    from examiner_app.doctor import diagnose, licences
    from examiner_app.domain.errors import BundleError

    try:
        classifier, fault = Classifier.open(bundle), None
    except BundleError as error:
        classifier, fault = Classifier.starter(), error
    print(diagnose(classifier), licences(), sep="\n\n")
    if fault:
        raise fault


@click.command()
@bundle_option
def changes(bundle: Path | None) -> None:
    """List, as CSV, what the imported releases of the scheme added, removed and retitled."""
    from examiner_app.cpc_classifier import open_cpc
    from examiner_app.domain.revisions import summarise
    from examiner_app.domain.spreadsheet import as_cell

    found, writer = (
        open_cpc(bundle).reclassifier.history.changes,
        csv.writer(sys.stdout, lineterminator="\n"),
    )
    writer.writerow(["release", "change", "symbol", "title", "old_title"])
    writer.writerows(
        [c.release, c.kind.value, c.symbol, *map(as_cell, (c.title, "".join(c.old_titles[-1:])))]
        for c in found
    )
    click.echo(f"{summarise(found)}.", err=True)
