"""The `examiner` command."""

import io
import os
import sys
from pathlib import Path

import click

from examiner_app.cli.bundles import build, evaluate, fine_tune, train
from examiner_app.cli.decisions import decisions
from examiner_app.cli.installation import changes, doctor
from examiner_app.cli.options import bundle_option
from examiner_app.cli.patents import classify, explain, read
from examiner_app.cli.schemes import scheme
from examiner_app.domain.errors import ExaminerError


class _WindowByDefault(click.Group):
    def parse_args(self, context: click.Context, arguments: list[str]) -> list[str]:
        first = arguments[0] if arguments else "--bundle"
        if first not in self.commands and (first.startswith("--bundle") or Path(first).exists()):
            arguments = ["window", *arguments]
        return super().parse_args(context, arguments)


@click.group(cls=_WindowByDefault, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="examiner", prog_name="examiner")
def examiner() -> None:
    """Rank CPC labels for patents, on this machine.

    With no command, or with only files, the window opens.
    """


@examiner.command()
@click.argument("files", nargs=-1, type=click.Path(exists=True, path_type=Path))
@bundle_option
def window(files: tuple[Path, ...], bundle: Path | None) -> None:
    """Open the window, with the patents in FILES."""
    from examiner_app.ui.shell.launch import launch

    sys.exit(launch(files, bundle))


for command in (
    classify,
    explain,
    read,
    build,
    fine_tune,
    train,
    evaluate,
    scheme,
    decisions,
    changes,
    doctor,
):
    examiner.add_command(command)


def main() -> None:
    # Idle BLAS threads spin, and take the cores from our own threads and from torch's.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Windows would double the carriage returns that CSV writes.
        sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="")
    try:
        examiner(prog_name="examiner")
    except (ExaminerError, OSError) as error:
        sys.exit(f"examiner: {error}")
