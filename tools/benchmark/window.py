"""The real window for the app's benchmarks, with a simulated camera and a model of any size.

The camera is simulated below the app's own camera code: it offers 30 JPEG frames of 1920 x 1080 a
second, each of which is decoded when the app takes it, as with a USB camera in MJPG mode.
"""

import itertools
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PySide6.QtCore import QEventLoop, Qt, QTimer

from logo_classifier import locations
from logo_classifier.gui import preferences
from logo_classifier.gui.application import open_window
from logo_classifier.gui.camera.runner import Source
from logo_classifier.live.loop import Update
from logo_classifier.model.marks import Model
from logo_classifier.recognizer import Inspection
from logo_classifier.sources.camera import CameraFeed
from logo_classifier.sources.camera_demo import DemoFeed
from logo_classifier.sources.documents import read_page

RATE = 30
_SHEETS, _FRAMES_A_SHEET = 6, 15
_TICK_MS = 5


class _Device:
    """The part of `cv2.VideoCapture` that a camera feed uses."""

    def __init__(self, jpegs: Sequence[np.ndarray]) -> None:
        self._jpegs, self._start, self._number = jpegs, time.monotonic(), 0

    def grab(self) -> bool:
        # As in a driver, a frame that came while the reader was busy is waiting for it.
        self._number = max(self._number + 1, int((time.monotonic() - self._start) * RATE))
        time.sleep(max(self._start + self._number / RATE - time.monotonic(), 0))
        return True

    def retrieve(self) -> tuple[bool, np.ndarray | None]:
        return True, cv2.imdecode(self._jpegs[self._number % len(self._jpegs)], cv2.IMREAD_COLOR)

    def get(self, name: int) -> float:
        return {cv2.CAP_PROP_FRAME_WIDTH: 1920, cv2.CAP_PROP_FRAME_HEIGHT: 1080}.get(name, 0)

    def release(self) -> None:
        self._jpegs = ()


class _Camera(CameraFeed):
    def __init__(self, jpegs: Sequence[np.ndarray]) -> None:
        self._jpegs = jpegs
        super().__init__("Simulated camera")

    def _connect(self) -> Any:
        return _Device(self._jpegs)


def camera_of(jpegs: Sequence[np.ndarray]) -> Source:
    return Source("Simulated camera", lambda: _Camera(jpegs))


def film() -> dict[str, list[np.ndarray]]:
    """JPEG frames of sheets that never rest, of one that lies still, and of the empty desk."""
    rng = np.random.default_rng(0)

    def shot(scene: np.ndarray, shift: int = 0) -> np.ndarray:
        noise = rng.integers(0, 5, scene.shape, np.uint8)
        picture = cv2.subtract(np.roll(scene[..., ::-1], shift, axis=1), noise)
        return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 85])[1]

    moving = []
    for letter in sorted((locations.SAMPLES / "inbox").glob("scan-*.jpg"))[:_SHEETS]:
        feed = DemoFeed([read_page(letter).pixels], paced=False)
        desk, sheet = (
            frame.picture for frame in itertools.islice(iter(feed.read, None), 0, 51, 50)
        )
        moving += [shot(sheet, 24 * step) for step in range(_FRAMES_A_SHEET)]
    return {
        "moving": moving,
        "still sheet": [shot(sheet) for _ in range(7)],
        "empty desk": [shot(desk) for _ in range(7)],
    }


def wait(seconds: float) -> None:
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def wait_until(done: Callable[[], object]) -> list[float]:
    """Run the interface until then. Returns the times at which it was free to look."""
    loop, ticks = QEventLoop(), [time.monotonic()]

    def look() -> None:
        ticks.append(time.monotonic())
        if done():
            loop.quit()

    timer = QTimer(interval=_TICK_MS, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(look)
    timer.start()
    loop.exec()
    timer.stop()
    return ticks


class App:
    """The real window, with its settings, model and captures in a scratch folder."""

    def __init__(self, folder: Path) -> None:
        cv2.setNumThreads(1)  # as the command does
        locations.data_folder = lambda: folder
        preferences.remember("camera/folder", str(folder / "captures"))
        self.window, self.camera = open_window(folder / "model.h5")
        self.workbench = self.window.workbench
        self.camera.chooser.choose(None)  # Or it would take the machine's own camera.
        self.camera.runner.updated.connect(self._count)
        self.inspected = self.accepted = 0
        self._last: Inspection | None = None

    def rest(self) -> None:
        wait_until(lambda: not self.workbench.tasks.running)

    def play(self, jpegs: Sequence[np.ndarray]) -> None:
        self.camera.chooser.choose(camera_of(jpegs))
        before = self.inspected
        wait_until(lambda: self.inspected > before and not self.workbench.tasks.running)
        wait(2)

    def time(self, act: Callable[[], object], done: Callable[[], object]) -> tuple[float, float]:
        """The seconds from `act` until `done`, and the longest pause of the interface in them."""
        troubles: list[str] = []
        note = self.workbench.tasks.failed.connect(lambda message: troubles.append(message))
        start = time.monotonic()
        act()
        ticks = [start, *wait_until(lambda: troubles or done())]
        self.workbench.tasks.failed.disconnect(note)
        if troubles:
            raise RuntimeError(troubles[0])
        return ticks[-1] - start, float(np.diff(ticks).max())

    def _count(self, update: Update) -> None:
        if update.inspection and update.inspection is not self._last:
            self._last = update.inspection
            self.inspected += 1
            self.accepted += update.inspection.result.sender is not None


def padded(model: Model, count: int) -> Model:
    """With copies of its senders to make up the count, their neurons' inputs shuffled."""
    senders, rng = dict(model.senders), np.random.default_rng(0)
    for number, sender in zip(range(len(senders), count), itertools.cycle(model.senders.values())):
        marks = tuple(
            replace(m, neurons=replace(m.neurons, centers=rng.permuted(m.neurons.centers, axis=1)))
            for m in sender.marks
        )
        senders[f"Sender {number}"] = replace(sender, name=f"Sender {number}", marks=marks)
    return replace(model, senders=senders)
