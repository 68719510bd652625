"""Rank a stream of patents in batches."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from examiner_app.domain.errors import InputError
from examiner_app.domain.patent import Patent
from examiner_app.domain.ranking import Ranking

_BATCH_CHARACTERS = 1_000_000


def rank_stream(
    patents: Iterable[Patent], size: int, rank: Callable[[list[Patent]], list[Ranking]]
) -> Iterator[tuple[Patent, Ranking]]:
    """In order. If reading fails, all before the fault is ranked first."""
    running: deque[tuple[list[Patent], Future[list[Ranking]]]] = deque()

    def finished(keep: int) -> Iterator[tuple[Patent, Ranking]]:
        while len(running) > keep:
            batch, rankings = running.popleft()
            yield from zip(batch, rankings.result(), strict=True)

    # While one batch is in native code, which frees the interpreter, the other uses it.
    with ThreadPoolExecutor(2) as pool:
        try:
            for batch in batches(patents, size):
                running.append((batch, pool.submit(rank, batch)))
                yield from finished(keep=2)
        except InputError:
            yield from finished(keep=0)
            raise
        yield from finished(keep=0)


def batches(patents: Iterable[Patent], size: int) -> Iterator[list[Patent]]:
    """Unlike `itertools.batched`, this bounds the text too, and loses nothing to a fault."""
    batch: list[Patent] = []
    characters = 0
    try:
        for patent in patents:
            batch.append(patent)
            characters += len(patent.text)
            if len(batch) == size or characters > _BATCH_CHARACTERS:
                yield batch
                batch, characters = [], 0
    except InputError:
        yield batch
        raise
    yield batch
