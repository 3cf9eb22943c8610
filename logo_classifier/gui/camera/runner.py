"""Runs the live loop on a thread of its own, and hands the interface only its newest update."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, Qt, Signal

from logo_classifier.gui.tasks import explain
from logo_classifier.live.loop import Capture, LiveLoop, Request, Update
from logo_classifier.live.session import CaptureSession
from logo_classifier.recognizer import Recognizer
from logo_classifier.sources.camera_feed import Feed, FeedState, FeedStatus


class Source(NamedTuple):
    name: str  # never holds a password
    open: Callable[[], Feed]
    demo: bool = False  # its captures are for show, and are not kept


class LiveRunner(QObject):
    """Plays one source at a time. Its signals arrive on the interface thread."""

    updated = Signal(Update)
    """Updates are skipped when the interface falls behind."""
    captured = Signal(Capture)
    """Never skipped, and sent only once the sheet is on the disk."""
    session_opened = Signal(CaptureSession)
    failed = Signal(str)
    _posted = Signal()

    def __init__(self, recognizer: Recognizer, parent: QObject) -> None:
        super().__init__(parent)
        self.recognizer = recognizer
        self.hands_free = True
        self._loop: LiveLoop | None = None
        self._sessions: dict[Path, CaptureSession] = {}
        self._thread: threading.Thread | None = None
        self._stopping = threading.Event()
        self._newest: Update | None = None
        self._handover = threading.Lock()
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def play(self, source: Source, folder: Path) -> None:
        self.stop()
        self._stopping = threading.Event()
        arguments = source, folder, self._thread, self._stopping
        self._thread = threading.Thread(target=self._run, args=arguments, name="live", daemon=True)
        self._thread.start()

    def request(self, request: Request) -> None:
        if loop := self._loop:
            loop.request(request)

    def stop(self) -> None:
        with self._handover:
            self._stopping.set()
            self._newest = None

    def wait(self) -> None:
        if self._thread:
            self._thread.join()

    def _run(
        self,
        source: Source,
        folder: Path,
        previous: threading.Thread | None,
        stopping: threading.Event,
    ) -> None:
        # A camera opens only once it has been let go, which may take seconds.
        if previous:
            previous.join()
        if stopping.is_set():
            return
        try:
            with source.open() as feed:
                if folder not in self._sessions:
                    self._sessions[folder] = CaptureSession(folder)
                self.session_opened.emit(self._sessions[folder])
                self._follow(feed, self._sessions[folder], stopping)
        except Exception as error:
            message = explain(error)
            self._post(Update(FeedStatus(FeedState.ENDED, message)), stopping)
            self.failed.emit(message)
        finally:
            self._loop = None

    def _follow(self, feed: Feed, session: CaptureSession, stopping: threading.Event) -> None:
        # The first recognition loads or compiles the kernels, so a picture goes ahead of it.
        frame = None
        while not (frame or stopping.is_set() or feed.status.state is FeedState.ENDED):
            frame = feed.read()
            self._post(Update(feed.status, frame), stopping)
        if stopping.is_set():
            return
        self._loop = loop = LiveLoop(feed, self.recognizer, session)
        loop.hands_free = self.hands_free
        for update in loop.run():
            for capture in update.captures:
                self.captured.emit(capture)
            self._post(update, stopping)
            loop.recognizer, loop.hands_free = self.recognizer, self.hands_free
            if stopping.is_set():
                loop.stop()

    def _post(self, update: Update, stopping: threading.Event) -> None:
        with self._handover:
            if stopping.is_set():
                return
            waiting, self._newest = self._newest, update
        if waiting is None:
            self._posted.emit()

    def _deliver(self) -> None:
        with self._handover:
            update, self._newest = self._newest, None
        if update:
            self.updated.emit(update)
