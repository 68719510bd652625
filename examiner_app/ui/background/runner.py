"""Hand jobs to the worker process, and deliver its answers on the window's thread."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from examiner_app.domain.progress import Progress, silent
from examiner_app.ui.background.worker import JobEvent, JobRequest, WorkerProcess

Receiver = Callable[[Any], object]
STOPPED = "The background process stopped, perhaps for lack of memory. Your decisions are saved."


@dataclass(frozen=True)
class _Callbacks:
    queue: str
    done: Receiver | None
    partial: Receiver | None
    progress: Progress
    failed: Receiver | None


class JobRunner(QObject):
    """Requests are numbered, and the answer to one that was superseded is dropped."""

    failed = Signal(str)
    crashed = Signal(str)
    job_ended = Signal()
    _arrived = Signal(object)

    def __init__(self, worker: WorkerProcess) -> None:
        super().__init__()
        self.worker, self._numbers, self._closed = worker, count(1), False
        self._callbacks: dict[int, _Callbacks] = {}
        self._sender = ThreadPoolExecutor(1)  # a full pipe must not block the window
        self._arrived.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self._listener = self._listen()

    def run(
        self,
        queue: str,
        function: Callable[..., Any],
        *arguments: Any,
        done: Receiver | None = None,
        partial: Receiver | None = None,
        progress: Progress = silent,
        failed: Receiver | None = None,
        supersedes: bool = True,
    ) -> None:
        """Call `function(job, *arguments)` in the worker."""
        request = JobRequest(queue, next(self._numbers), function, arguments, supersedes)
        self._send(request)
        if supersedes:
            self._forget(queue)
        self._callbacks[request.number] = _Callbacks(queue, done, partial, progress, failed)

    def cancel(self, queue: str) -> None:
        self.stop(queue)
        self._forget(queue)

    def stop(self, queue: str) -> None:
        """Ask the queue's jobs to stop, and still deliver their results."""
        if self.busy(queue):
            self._send(JobRequest(queue, next(self._numbers), None))

    def busy(self, *queues: str) -> bool:
        return any(
            callbacks.queue in queues or not queues for callbacks in self._callbacks.values()
        )

    def close(self) -> None:
        self._closed = True
        self._callbacks.clear()
        self._sender.shutdown(cancel_futures=True)
        self.worker.stop()
        self._listener.join()

    def _send(self, request: JobRequest) -> None:
        if self._closed:
            return
        if not self._listener.is_alive():
            self.worker = WorkerProcess(*self.worker.arguments)
            self._listener = self._listen()
        self._sender.submit(self.worker.requests.send, request)

    def _forget(self, queue: str) -> None:
        self._callbacks = {number: w for number, w in self._callbacks.items() if w.queue != queue}

    def _listen(self) -> threading.Thread:
        def relay() -> None:
            with suppress(EOFError, OSError), self.worker.events as events:
                while True:
                    self._arrived.emit(events.recv())
            self._arrived.emit(None)

        listener = threading.Thread(target=relay, daemon=True)
        listener.start()
        return listener

    def _deliver(self, message: tuple[int, JobEvent, Any] | None) -> None:
        if message is None:
            for number in list(self._callbacks):
                self._deliver((number, JobEvent.FAILED, STOPPED))
            return
        number, events, content = message
        if not (callbacks := self._callbacks.get(number)):
            return
        if events is JobEvent.PROGRESS:
            callbacks.progress(*content)
            return
        if events is not JobEvent.PARTIAL:
            del self._callbacks[number]
        if events is JobEvent.CRASHED:
            self.crashed.emit(content)
        receivers = {
            JobEvent.PARTIAL: callbacks.partial,
            JobEvent.DONE: callbacks.done,
            JobEvent.FAILED: callbacks.failed or self.failed.emit,
        }
        if receiver := receivers.get(events, callbacks.failed):
            receiver(
                "An unexpected error stopped the job." if events is JobEvent.CRASHED else content
            )
        if events is not JobEvent.PARTIAL:
            self.job_ended.emit()
