"""The process that does every slow job for the window.

It is a process, not a thread, because importing torch or loading an index holds Python's
global lock for up to a second, and the window must keep drawing. The two talk through pipes.
"""

import multiprocessing
import os
import sys
import threading
import time
import traceback
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TYPE_CHECKING, Any

from examiner_app.domain.errors import Cancelled, ExaminerError

if TYPE_CHECKING:
    from examiner_app.ui.background.services import Services

URGENT_LANES = ("rank", "evidence", "explain", "search")
_PROGRESS_PAUSE = 0.1


class News(Enum):
    PROGRESS = auto()
    PARTIAL = auto()
    DONE = auto()
    FAILED = auto()
    CRASHED = auto()


@dataclass(frozen=True)
class Order:
    lane: str
    """Jobs in one lane run one after another."""
    number: int
    function: Callable[..., Any] | None
    arguments: tuple[Any, ...] = ()
    supersedes: bool = True
    """Whether the lane's earlier jobs are cancelled."""


class WorkerProcess:
    """The window's end."""

    def __init__(self, bundle: Path | None, workspace: Path | None) -> None:
        self.paths = bundle, workspace
        # Otherwise glibc keeps, for each lane's thread, the most memory that it ever used.
        os.environ.setdefault("MALLOC_ARENA_MAX", "2")
        context = multiprocessing.get_context("spawn")
        orders, self.orders = context.Pipe(duplex=False)
        self.news, news = context.Pipe(duplex=False)
        self.process = context.Process(target=_serve, args=(orders, news, *self.paths), daemon=True)
        self.process.start()
        orders.close()
        news.close()

    def stop(self) -> None:
        self.orders.close()
        self.process.join(2)
        self.process.kill()


class Job:
    """What a running job may use."""

    def __init__(self, worker: _Worker, order: Order) -> None:
        self.services, self._worker, self._order = worker.services, worker, order
        self._step, self._reported = "", 0.0

    def check(self) -> None:
        if self._order.number < self._worker.first_wanted[self._order.lane]:
            raise Cancelled

    def progress(self, step: str, done: int, total: int) -> None:
        self.check()
        if step != self._step or time.monotonic() - self._reported > _PROGRESS_PAUSE:
            self._step, self._reported = step, time.monotonic()
            self.tell(News.PROGRESS, (step, done, total))

    def deliver(self, partial: object) -> None:
        self.check()
        self.tell(News.PARTIAL, partial)

    def give_way(self, lanes: Sequence[str] = URGENT_LANES) -> None:
        """Wait until nothing that the user is looking at is being computed."""
        while any(self._worker.running[lane] for lane in lanes):
            time.sleep(0.005)
        self.check()

    def tell(self, news: News, content: object) -> None:
        with self._worker.sending, suppress(BrokenPipeError):
            self._worker.news.send((self._order.number, news, content))


def describe_crash(error: BaseException) -> str:
    """Where it happened, but not its message, which might quote a draft."""
    return f"{''.join(traceback.format_tb(error.__traceback__))}{type(error).__qualname__}"


class _Worker:
    def __init__(self, news: Connection, services: Services) -> None:
        self.news, self.services, self.sending = news, services, threading.Lock()
        self.first_wanted: Counter[str] = Counter()
        self.running: Counter[str] = Counter()
        self._lanes: dict[str, ThreadPoolExecutor] = defaultdict(lambda: ThreadPoolExecutor(1))

    def take(self, order: Order) -> None:
        if order.supersedes:
            self.first_wanted[order.lane] = order.number
        self._lanes[order.lane].submit(self._run, order)

    def wind_down(self) -> None:
        """Queued exports, imports and deletions are done even if the window was killed.
        The other jobs are cancelled, and get a moment to clean up."""
        self.first_wanted.update(dict.fromkeys(self._lanes.keys() - {"files"}, sys.maxsize))
        self._lanes["files"].shutdown()
        deadline = time.monotonic() + 1.5
        while (self.running["build"] or self.running["open"]) and time.monotonic() < deadline:
            time.sleep(0.02)

    def _run(self, order: Order) -> None:
        job = Job(self, order)
        self.running[order.lane] += 1
        try:
            job.check()
            job.tell(News.DONE, order.function and order.function(job, *order.arguments))
        except (ExaminerError, OSError) as error:
            job.tell(News.FAILED, str(error))
        except BaseException as error:  # Tantivy's panics are not Exceptions
            job.tell(News.CRASHED, describe_crash(error))
        finally:
            self.running[order.lane] -= 1


def _serve(
    orders: Connection, news: Connection, bundle: Path | None, workspace: Path | None
) -> None:
    from examiner_app.ui.background.services import Services

    # NumPy lets go of the global lock often, and would wait 5 ms each time to get it back.
    sys.setswitchinterval(0.0002)
    worker = _Worker(news, Services(bundle, workspace))
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            worker.take(orders.recv())
    worker.wind_down()
    os._exit(0)
