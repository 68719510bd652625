"""Tables on standard output, and progress on standard error."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from examiner_app.domain.errors import InputError
from examiner_app.domain.patent import Patent
from examiner_app.domain.progress import Progress


def printable(text: str) -> str:
    """One line, with nothing that a terminal would obey."""
    return "".join(character if character.isprintable() else " " for character in text)


def print_table(rows: Sequence[Sequence[str]], last_is_text: bool = False) -> None:
    """The first column is aligned left and the figures right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for first, *rest in rows:
        figures = [cell.rjust(width) for cell, width in zip(rest, widths[1:], strict=True)]
        if last_is_text:
            figures[-1] = rest[-1]
        print(printable("  ".join([first.ljust(widths[0]), *figures])).rstrip())


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """A bar for each step; in a log file, an update every half minute."""
    bars: list[Any] = []

    def report(step: str, done: int, total: int) -> None:
        if not bars or bars[0].desc != step:
            from tqdm import tqdm

            close()
            pause = 0.2 if sys.stderr.isatty() else 30
            layout = (
                None if total else "{desc}: {n:,} [{elapsed}]" if done else "{desc} [{elapsed}]"
            )
            bars.append(
                tqdm(
                    desc=step,
                    total=total,
                    initial=done,
                    unit="",
                    mininterval=pause,
                    maxinterval=pause,
                    bar_format=layout,
                )
            )
        bars[0].update(done - bars[0].n)

    def close() -> None:
        while bars:
            bars.pop().close()

    try:
        yield report
    finally:
        close()


@contextmanager
def patents_in(
    files: Sequence[str], columns: Mapping[str, str] | None = None
) -> Iterator[Iterator[Patent]]:
    """Each fault is reported and the rest is read; the command then fails."""
    from examiner_app.readers.files import read_patents

    failed = False

    def report(fault: InputError) -> None:
        nonlocal failed
        failed = True
        print(printable(f"examiner: {fault}"), file=sys.stderr)

    with progress_bars() as progress:
        yield read_patents(*files, on_fault=report, progress=progress, columns=columns)
    if failed:
        sys.exit(1)
