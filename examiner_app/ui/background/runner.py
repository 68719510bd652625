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
from examiner_app.ui.background.worker import News, Order, WorkerProcess

Receiver = Callable[[Any], object]
STOPPED = "The background process stopped, perhaps for lack of memory. Your decisions are saved."


@dataclass(frozen=True)
class _Waiter:
    lane: str
    done: Receiver | None
    partial: Receiver | None
    progress: Progress
    failed: Receiver | None


class Background(QObject):
    """Requests are numbered, and the answer to one that was superseded is dropped."""

    failed = Signal(str)
    crashed = Signal(str)
    job_ended = Signal()
    _arrived = Signal(object)

    def __init__(self, worker: WorkerProcess) -> None:
        super().__init__()
        self.worker, self._numbers, self._closed = worker, count(1), False
        self._waiters: dict[int, _Waiter] = {}
        self._sender = ThreadPoolExecutor(1)  # a full pipe must not block the window
        self._arrived.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self._listener = self._listen()

    def run(
        self,
        lane: str,
        function: Callable[..., Any],
        *arguments: Any,
        done: Receiver | None = None,
        partial: Receiver | None = None,
        progress: Progress = silent,
        failed: Receiver | None = None,
        supersedes: bool = True,
    ) -> None:
        """Call `function(job, *arguments)` in the worker."""
        order = Order(lane, next(self._numbers), function, arguments, supersedes)
        self._send(order)
        if supersedes:
            self._forget(lane)
        self._waiters[order.number] = _Waiter(lane, done, partial, progress, failed)

    def cancel(self, lane: str) -> None:
        self.stop(lane)
        self._forget(lane)

    def stop(self, lane: str) -> None:
        """Ask the lane's jobs to stop, and still hear how far they came."""
        if self.busy(lane):
            self._send(Order(lane, next(self._numbers), None))

    def busy(self, *lanes: str) -> bool:
        return any(waiter.lane in lanes or not lanes for waiter in self._waiters.values())

    def close(self) -> None:
        self._closed = True
        self._waiters.clear()
        self._sender.shutdown(cancel_futures=True)
        self.worker.stop()
        self._listener.join()

    def _send(self, order: Order) -> None:
        if self._closed:
            return
        if not self._listener.is_alive():
            self.worker = WorkerProcess(*self.worker.paths)
            self._listener = self._listen()
        self._sender.submit(self.worker.orders.send, order)

    def _forget(self, lane: str) -> None:
        self._waiters = {number: w for number, w in self._waiters.items() if w.lane != lane}

    def _listen(self) -> threading.Thread:
        def relay() -> None:
            with suppress(EOFError, OSError), self.worker.news as news:
                while True:
                    self._arrived.emit(news.recv())
            self._arrived.emit(None)

        listener = threading.Thread(target=relay, daemon=True)
        listener.start()
        return listener

    def _deliver(self, message: tuple[int, News, Any] | None) -> None:
        if message is None:
            for number in list(self._waiters):
                self._deliver((number, News.FAILED, STOPPED))
            return
        number, news, content = message
        if not (waiter := self._waiters.get(number)):
            return
        if news is News.PROGRESS:
            waiter.progress(*content)
            return
        if news is not News.PARTIAL:
            del self._waiters[number]
        if news is News.CRASHED:
            self.crashed.emit(content)
        receivers = {
            News.PARTIAL: waiter.partial,
            News.DONE: waiter.done,
            News.FAILED: waiter.failed or self.failed.emit,
        }
        if receiver := receivers.get(news, waiter.failed):
            receiver("An unexpected error stopped the job." if news is News.CRASHED else content)
        if news is not News.PARTIAL:
            self.job_ended.emit()
