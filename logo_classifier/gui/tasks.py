"""Work that runs off the interface thread, with progress, cancelling and plain errors."""

import logging
import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from logo_classifier.errors import CancelledError, LogoClassifierError
from logo_classifier.progress import Progress

T = TypeVar("T")

_REPORT_SECONDS = 0.05


def explain(error: BaseException) -> str:
    """An error as a sentence for the user. One that nobody foresaw is also logged in full."""
    if isinstance(error, LogoClassifierError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    logging.getLogger(__name__).error("Unexpected error", exc_info=error)
    return f"Something unexpected went wrong: {error!r}"


class Task(QObject):
    """One piece of work. Its signals arrive on the interface thread, never before `run` returns.

    Exactly one of `succeeded`, `failed` and `cancelled` is sent, and then `ended`.
    """

    progressed = Signal(int, int)
    succeeded = Signal(object)
    failed = Signal(str)
    cancelled = Signal()
    ended = Signal()

    def __init__(self, title: str, parent: QObject) -> None:
        super().__init__(parent)
        self.title = title
        self.cancelling = threading.Event()

    def cancel(self) -> None:
        """The work stops at its next report of progress."""
        self.cancelling.set()


class Tasks(QObject):
    """Starts tasks. The window shows each titled one with a Cancel button, and every failure."""

    started = Signal(Task)
    failed = Signal(str)
    _posted = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.running: list[Task] = []
        self._side_by_side = ThreadPoolExecutor(8, "task")
        self._in_order = ThreadPoolExecutor(1, "task-in-order")
        self._shut = False
        # Workers never emit a task's own signals: it could be deleted while they still do.
        self._mail: queue.SimpleQueue[tuple[Task, str, tuple[Any, ...]]] = queue.SimpleQueue()
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def run(
        self,
        title: str,
        work: Callable[[Progress], T],
        then: Callable[[T], object] | None = None,
        *,
        in_order: bool = False,
    ) -> Task:
        """Call `work(progress)` on another thread, and `then(its result)` on this one.

        `work` must touch no widget; to show results as they come, let it emit a signal. Give an
        empty `title` when the view shows the progress itself. Tasks that are `in_order` wait for
        each other.
        """
        task = Task(title, self)
        if self._shut:
            return task
        self.running.append(task)
        if then:
            task.succeeded.connect(then)
        task.failed.connect(self.failed)
        self.started.emit(task)
        (self._in_order if in_order else self._side_by_side).submit(self._perform, task, work)
        return task

    def shut_down(self) -> None:
        """Cancel what can be cancelled, and wait for all work to end. No signal follows."""
        self._shut = True
        for task in self.running:
            task.cancel()
        self._in_order.shutdown()
        self._side_by_side.shutdown()
        self.running.clear()

    def _perform(self, task: Task, work: Callable[[Progress], Any]) -> None:
        reported = 0.0

        def progress(done: int, total: int) -> None:
            nonlocal reported
            if task.cancelling.is_set():
                raise CancelledError
            if done == total or time.monotonic() > reported + _REPORT_SECONDS:
                reported = time.monotonic()
                self._post(task, "progressed", done, total)

        try:
            self._post(task, "succeeded", work(progress))
        except CancelledError:
            self._post(task, "cancelled")
        except Exception as error:
            self._post(task, "failed", explain(error))
        self._post(task, "ended")

    def _post(self, task: Task, signal: str, *arguments: Any) -> None:
        self._mail.put((task, signal, arguments))
        self._posted.emit()

    def _deliver(self) -> None:
        task, signal, arguments = self._mail.get()
        if self._shut:
            return
        if signal == "ended":
            self.running.remove(task)
            task.deleteLater()
        getattr(task, signal).emit(*arguments)
