"""How a slow job reports, and where it can be stopped."""

from collections.abc import Callable, Iterator

Progress = Callable[[str, int, int], None]
"""Called with (step, done, total); total is 0 when unknown. It may raise `Cancelled`."""


def silent(step: str, done: int, total: int) -> None:
    """Report to nobody."""


def numbered(step: str, at: int, times: int) -> str:
    """The name of a step that is taken several times."""
    return f"{step} ({at + 1} of {times})" if times > 1 else step


def chunks(total: int, size: int, step: str = "", progress: Progress = silent) -> Iterator[slice]:
    """Slices that cover range(total), with progress. `itertools.batched` would copy arrays."""
    for start in range(0, total, size):
        progress(step, start, total)
        yield slice(start, min(start + size, total))
    progress(step, total, total)
