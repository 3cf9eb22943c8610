"""Choosing where the pictures come from, and remembering it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QMenu, QPushButton

from logo_classifier import locations
from logo_classifier.gui import preferences, prompts
from logo_classifier.gui.camera.runner import Source
from logo_classifier.gui.controls import as_caption
from logo_classifier.gui.tasks import Tasks
from logo_classifier.sources import camera
from logo_classifier.sources.camera_demo import DemoFeed
from logo_classifier.sources.camera_feed import Feed
from logo_classifier.sources.documents import read_page

_LOOK_MS = 3000
_VIDEOS = "Videos (*.mp4 *.m4v *.mov *.avi *.mkv *.webm);;All files (*)"


def _sample_feed() -> Feed:
    letters = sorted((locations.SAMPLES / "inbox").glob("scan-*.jpg"))[:8]
    letters.insert(3, locations.SAMPLES / "inbox" / "stranger-01.jpg")
    return DemoFeed([read_page(letter).pixels for letter in letters], repeat=False)


DEMO = Source("Demo", _sample_feed, demo=True)


class SourceChooser(QPushButton):
    """A menu of the cameras that are plugged in, and of what can stand in for one."""

    chosen = Signal(object)
    """A `Source`, or None for no picture."""

    def __init__(self, tasks: Tasks) -> None:
        super().__init__("Choose a camera")
        self.source: Source | None = None
        self._tasks = tasks
        self._undecided = True
        self._cameras: list[str] = []
        self._menu = QMenu(self)
        self._menu.aboutToShow.connect(self._fill_menu)
        self.setProperty("opens", True)
        self.setMenu(self._menu)
        self._watch = QTimer(self, interval=_LOOK_MS, singleShot=True)
        self._watch.timeout.connect(self._look_for_cameras)
        self._look_for_cameras()

    def resume(self) -> None:
        """Go back to the last camera or stream. Else the first camera to appear is used."""
        if name := preferences.recall("camera/name"):
            self.choose_camera(name)
        elif address := preferences.recall("camera/stream"):
            self.choose_stream(address)
        elif preferences.recall("camera/off"):
            self.choose(None)

    def choose(self, source: Source | None) -> None:
        self.source, self._undecided = source, False
        self.setText(self._caption(source.name) if source else "Choose a camera")
        self.chosen.emit(source)

    def choose_named(self, source: str) -> None:
        """Whatever `--source` takes. It is not remembered."""
        name = camera.without_secrets(source) if "://" in source or "@" in source else None
        self._play(name or Path(source).name, partial(camera.open_feed, source, paced=True))

    def choose_camera(self, name: str) -> None:
        _remember(name=name)
        self._play(name, partial(camera.CameraFeed, name))

    def choose_stream(self, address: str) -> None:
        address = address.strip()
        name = camera.without_secrets(address)
        if "://" not in address:
            self._tasks.failed.emit("A stream's address starts with rtsp:// or http://")
            return
        if name == address:
            _remember(stream=address)
        self._play(name, partial(camera.StreamFeed, address))

    def ask_for_video(self) -> None:
        # A video is never resumed: each start would capture its sheets again.
        prompts.ask_file(self, "Play a video", _VIDEOS, lambda path: self.choose_named(str(path)))

    def _ask_for_stream(self) -> None:
        prompts.ask_text(
            self,
            "Network stream",
            "The address, starting with rtsp:// or http://\nOne with a password is not remembered.",
            self.choose_stream,
            preferences.recall("camera/stream"),
        )

    def _turn_off(self) -> None:
        _remember(off="yes")
        self.choose(None)

    def _play(self, name: str, open_feed: Callable[[], Feed]) -> None:
        self.choose(Source(name, open_feed))

    def _look_for_cameras(self) -> None:
        task = self._tasks.run("", lambda _: camera.list_cameras(), self._list_cameras)
        task.succeeded.connect(lambda: self._watch.start())

    def _list_cameras(self, cameras: list[camera.Camera]) -> None:
        self._cameras = [found.name for found in cameras]
        if self._cameras and self._undecided:
            self.choose_camera(self._cameras[0])

    def _fill_menu(self) -> None:
        self._menu.clear()
        for name in self._cameras:
            self._menu.addAction(self._caption(name), partial(self.choose_camera, name))
        if not self._cameras:
            self._menu.addAction("No camera is plugged in").setEnabled(False)
        self._menu.addSeparator()
        self._menu.addAction("&Video file…", self.ask_for_video)
        self._menu.addAction("&Network stream…", self._ask_for_stream)
        self._menu.addAction("&Demo with sample letters", lambda: self.choose(DEMO))
        self._menu.addSeparator()
        self._menu.addAction("Turn &off", self._turn_off).setEnabled(bool(self.source))

    def _caption(self, name: str) -> str:
        return as_caption(self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, 260))


def _remember(name: str = "", stream: str = "", off: str = "") -> None:
    preferences.remember("camera/name", name)
    preferences.remember("camera/stream", stream)
    preferences.remember("camera/off", off)
