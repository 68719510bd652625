"""The process that does every slow job for the window.

It is a process, not a thread, because importing torch or loading an index holds Python's
global lock for up to a second, and the window must keep drawing. The two talk through pipes:
a process pool could neither stream partial results nor cancel a running job.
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

URGENT_QUEUES = ("rank", "evidence", "explain", "search", "part", "compare")
_PROGRESS_PAUSE = 0.1


class JobEvent(Enum):
    PROGRESS = auto()
    PARTIAL = auto()
    DONE = auto()
    FAILED = auto()
    CRASHED = auto()


@dataclass(frozen=True)
class JobRequest:
    queue: str
    """Jobs in one queue run one after another."""
    number: int
    function: Callable[..., Any] | None
    arguments: tuple[Any, ...] = ()
    supersedes: bool = True
    """Whether the queue's earlier jobs are cancelled."""


class WorkerProcess:
    """The window's end."""

    def __init__(
        self, bundle: Path | None, workspace: Path | None, for_training: bool = False
    ) -> None:
        self.arguments = bundle, workspace, for_training
        # Otherwise glibc keeps, for each queue's thread, the most memory that it ever used.
        os.environ.setdefault("MALLOC_ARENA_MAX", "2")
        context = multiprocessing.get_context("spawn")
        requests, self.requests = context.Pipe(duplex=False)
        self.events, events = context.Pipe(duplex=False)
        self.process = context.Process(
            target=_serve, args=(requests, events, *self.arguments), daemon=True
        )
        self.process.start()
        requests.close()
        events.close()

    def stop(self) -> None:
        self.requests.close()
        self.process.join(2)
        self.process.kill()


class Job:
    """What a running job may use."""

    def __init__(self, worker: _Worker, request: JobRequest) -> None:
        self.services, self._worker, self._request = worker.services, worker, request
        self._step, self._reported = "", 0.0

    def check(self) -> None:
        if self._request.number < self._worker.first_wanted[self._request.queue]:
            raise Cancelled

    def progress(self, step: str, done: int, total: int) -> None:
        self.check()
        if step != self._step or time.monotonic() - self._reported > _PROGRESS_PAUSE:
            self._step, self._reported = step, time.monotonic()
            self.send(JobEvent.PROGRESS, (step, done, total))

    def deliver(self, partial: object) -> None:
        self.check()
        self.send(JobEvent.PARTIAL, partial)

    def yield_to_urgent_jobs(self, queues: Sequence[str] = URGENT_QUEUES) -> None:
        """Wait until nothing that the user is looking at is being computed."""
        while any(self._worker.running[queue] for queue in queues):
            time.sleep(0.005)
        self.check()

    def send(self, events: JobEvent, content: object) -> None:
        with self._worker.sending, suppress(BrokenPipeError):
            self._worker.events.send((self._request.number, events, content))


def describe_crash(error: BaseException) -> str:
    """Where it happened, but not its message, which might quote a draft."""
    return f"{''.join(traceback.format_tb(error.__traceback__))}{type(error).__qualname__}"


class _Worker:
    def __init__(self, events: Connection, services: Services) -> None:
        self.events, self.services, self.sending = events, services, threading.Lock()
        self.first_wanted: Counter[str] = Counter()
        self.running: Counter[str] = Counter()
        self._queues: dict[str, ThreadPoolExecutor] = defaultdict(lambda: ThreadPoolExecutor(1))

    def take(self, request: JobRequest) -> None:
        if request.supersedes:
            self.first_wanted[request.queue] = request.number
        self._queues[request.queue].submit(self._run, request)

    def wind_down(self) -> None:
        """Queued exports, imports and deletions are done even if the window was killed.
        The other jobs are cancelled, and get a moment to clean up."""
        self.first_wanted.update(dict.fromkeys(self._queues.keys() - {"files"}, sys.maxsize))
        self._queues["files"].shutdown()
        deadline = time.monotonic() + 1.5
        while (self.running["build"] or self.running["open"]) and time.monotonic() < deadline:
            time.sleep(0.02)

    def _run(self, request: JobRequest) -> None:
        job = Job(self, request)
        self.running[request.queue] += 1
        try:
            job.check()
            job.send(JobEvent.DONE, request.function and request.function(job, *request.arguments))
        except (ExaminerError, OSError) as error:
            job.send(JobEvent.FAILED, str(error))
        except BaseException as error:  # Tantivy's panics are not Exceptions
            job.send(JobEvent.CRASHED, describe_crash(error))
        finally:
            self.running[request.queue] -= 1


def _serve(
    requests: Connection,
    events: Connection,
    bundle: Path | None,
    workspace: Path | None,
    for_training: bool,
) -> None:
    from examiner_app.ui.background.services import Services

    # NumPy lets go of the global lock often, and would wait 5 ms each time to get it back.
    sys.setswitchinterval(0.0002)
    services = Services(workspace)
    if for_training:
        import psutil

        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))
    else:
        services.open_bundle(bundle)
    worker = _Worker(events, services)
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            worker.take(requests.recv())
    worker.wind_down()
    os._exit(0)
