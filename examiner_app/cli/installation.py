"""Commands that say what is in use."""

import csv
import sys
from pathlib import Path

import click

from examiner_app.cli.options import bundle_option
from examiner_app.cli.terminal import print_table
from examiner_app.domain.errors import ExaminerError
from examiner_app.domain.spreadsheet import as_cell


@click.command()
@bundle_option
@click.option("--check", is_flag=True, help="Rank, explain and train a toy, beside the CPU.")
def doctor(bundle: Path | None, check: bool) -> None:
    """Show versions, device, bundle, data folder and licences, and check the bundle."""
    from examiner_app.api.classifier import Classifier
    from examiner_app.api.doctor import diagnose, licences

    classifier, fault = Classifier.open_or_starter(bundle)
    print(diagnose(classifier), end="\n\n")
    _check_device() if check else print(licences())
    if fault:
        raise fault


def _check_device() -> None:
    from transformers.utils.logging import disable_progress_bar

    from examiner_app.api.device_check import check_device

    disable_progress_bar()
    found = list(check_device())
    rows = [
        [
            c.task,
            f"{c.seconds:.2f} s",
            f"{c.cpu_seconds:.2f} s",
            f"{c.agreement:.3f}",
            "ok" if c.passed else "FAILED",
        ]
        for c in found
    ]
    print_table([["check", "device", "CPU", "agreement", "result"], *rows])
    if not all(comparison.passed for comparison in found):
        why = " ".join(found[-1].notes) or "The device and the CPU disagree."
        raise ExaminerError(f"{why} EXAMINER_DEVICE=cpu keeps Examiner off the GPU.")


@click.command()
@bundle_option
def changes(bundle: Path | None) -> None:
    """List, as CSV, what the imported releases of the scheme added, removed and retitled."""
    from examiner_app.api.classifier import Classifier
    from examiner_app.domain.revisions import summarise

    found = Classifier.open(bundle).reclassifier.history.changes
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["release", "change", "symbol", "title", "old_title"])
    writer.writerows(
        [c.release, c.kind.value, c.symbol, *map(as_cell, (c.title, "".join(c.old_titles[-1:])))]
        for c in found
    )
    click.echo(f"{summarise(found)}.", err=True)
