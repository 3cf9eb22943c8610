"""Measure the app's live view, with its window open.

    python -m tools.benchmark.live [--minutes 10] [--seconds 10] [--senders 20]

It needs a display, such as `xvfb-run -s "-screen 0 1920x1080x24"`. The camera is simulated below
the app's own camera code: it offers 30 JPEG frames of 1920 x 1080 a second, each of which is
decoded when the app takes it, as with a USB camera in MJPG mode.
"""

import argparse
import itertools
import multiprocessing
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import psutil
from PySide6.QtCore import QEvent, QEventLoop, QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication

from logo_classifier import locations
from logo_classifier.gui import preferences
from logo_classifier.gui.application import open_window
from logo_classifier.gui.camera.runner import Source
from logo_classifier.gui.senders.retraining import retrain
from logo_classifier.live.loop import Update
from logo_classifier.model.store import ModelFile
from logo_classifier.recognizer import Inspection
from logo_classifier.sources.camera import CameraFeed
from logo_classifier.sources.camera_demo import DemoFeed
from logo_classifier.sources.documents import read_page

RATE = 30
_SHEETS, _FRAMES_A_SHEET = 6, 15
_MOST_RETRAINED = 100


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


def _source(jpegs: Sequence[np.ndarray]) -> Source:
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


def _wait(seconds: float) -> None:
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def _wait_until(done: Callable[[], object]) -> None:
    while not done():
        _wait(0.05)


class Bench:
    """The real window, with its settings, model and captures in a scratch folder."""

    def __init__(self, folder: Path) -> None:
        cv2.setNumThreads(1)  # as the command does
        locations.data_folder = lambda: folder
        preferences.remember("camera/folder", str(folder / "captures"))
        self.window, self.camera = open_window(folder / "model.h5")
        self.camera.runner.updated.connect(self._count)
        self.inspected = self.accepted = 0
        self._last: Inspection | None = None

    def play(self, jpegs: Sequence[np.ndarray]) -> None:
        self.camera.chooser.choose(_source(jpegs))
        before = self.inspected
        _wait_until(lambda: self.inspected > before and not self.window.workbench.tasks.running)
        _wait(2)

    def rates(self, seconds: float) -> tuple[float, float, float]:
        """Frames a second that were inspected and shown, those accepted, and the cores used."""
        before = np.array([self.inspected, self.accepted, time.process_time()])
        start = time.monotonic()
        _wait(seconds)
        gained = [self.inspected, self.accepted, time.process_time()] - before
        return tuple(gained / (time.monotonic() - start))

    def retraining(self, name: str | None) -> tuple[float, float]:
        """The seconds that it takes, and the longest for which the interface did not answer."""
        workbench, ticks = self.window.workbench, [time.monotonic()]
        timer = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(lambda: ticks.append(time.monotonic()))
        timer.start()
        before = workbench.own
        retrain(workbench, name)
        _wait_until(lambda: workbench.own is not before)
        seconds = time.monotonic() - ticks[0]
        _wait(1)  # The views are still catching up.
        timer.stop()
        return seconds, float(np.diff(ticks).max())

    def _count(self, update: Update) -> None:
        if update.inspection and update.inspection is not self._last:
            self._last = update.inspection
            self.inspected += 1
            self.accepted += update.inspection.result.sender is not None


def _report_first_picture(folder: Path, jpeg: np.ndarray, pipe: Connection) -> None:
    class Watcher(QObject):
        def eventFilter(self, watched: QObject, event: QEvent) -> bool:
            if event.type() is QEvent.Type.Paint and bench.camera.canvas.picture is not None:
                watched.removeEventFilter(self)
                pipe.send(time.time())
            return False

    application = QApplication([])
    bench = Bench(folder)
    bench.camera.canvas.installEventFilter(Watcher(application))
    bench.camera.chooser.choose(_source([jpeg]))
    _wait_until(lambda: bench.inspected)
    pipe.send(time.time())
    bench.window.close()


def first_picture(folder: Path, jpeg: np.ndarray) -> tuple[float, float]:
    """Seconds from starting a process to its first picture, and to its first recognition."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_report_first_picture, args=(folder, jpeg, theirs))
    start = time.time()
    process.start()
    theirs.close()
    picture, answer = ours.recv() - start, ours.recv() - start
    process.join()
    return picture, answer


def _write_model(folder: Path, count: int) -> str:
    """The sample senders and, to make up the count, copies with their neurons' inputs shuffled."""
    samples, rng = ModelFile(locations.SAMPLE_MODEL).load(), np.random.default_rng(0)
    senders = dict(samples.senders)
    for number, sender in zip(
        range(len(senders), count), itertools.cycle(samples.senders.values())
    ):
        marks = tuple(
            replace(m, neurons=replace(m.neurons, centers=rng.permuted(m.neurons.centers, axis=1)))
            for m in sender.marks
        )
        senders[f"Sender {number}"] = replace(sender, name=f"Sender {number}", marks=marks)
    ModelFile(folder / "model.h5").update(lambda model: replace(model, senders=senders))
    return min(senders)


def measure(folder: Path, seconds: float, minutes: float, senders: int) -> None:
    name, frames = _write_model(folder, senders), film()
    picture, answer = first_picture(folder, frames["still sheet"][0])
    print(f"first picture after {picture:.2f} s, first recognition after {answer:.2f} s")
    bench = Bench(folder)
    for scene in "still sheet", "empty desk":
        bench.play(frames[scene])
        print(f"{scene}: {bench.rates(seconds)[2]:.2f} of one core")
    bench.play(frames["moving"])
    inspected, accepted, cores = bench.rates(seconds)
    print(
        f"different frames: {inspected:.1f} of {RATE} a second inspected and shown, "
        f"{accepted:.1f} accepted, {cores:.2f} cores"
    )
    for view in "Senders", "Camera":
        bench.window.show_view(view)
        _wait(2)
        for which in [name, None] if senders <= _MOST_RETRAINED else [name]:
            took, pause = bench.retraining(which)
            print(
                f"retraining {'one' if which else 'all'} of {senders}, in the {view} view: "
                f"{took:.2f} s, longest pause {1000 * pause:.0f} ms"
            )
    # Sheets move, rest and leave in turn, so that captures are saved all the while.
    rest = [*frames["still sheet"] * 6, *frames["empty desk"] * 3]
    bench.play([*frames["moving"], *rest])
    sizes = []
    for _ in range(10):
        _wait(6 * minutes)
        sizes.append(f"{psutil.Process().memory_info().rss / 1e6:.0f}")
    captured = len(bench.camera.captures.documents)
    print(f"memory over {minutes:g} minutes and {captured} captures, in MB: {' '.join(sizes)}")
    bench.window.close()


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the app's live view.")
    parser.add_argument("--seconds", type=float, default=10, help="for each rate")
    parser.add_argument("--minutes", type=float, default=10, help="for watching the memory")
    parser.add_argument("--senders", type=int, default=20, help="in the model, at least 20")
    arguments = parser.parse_args()
    application = QApplication([])
    with tempfile.TemporaryDirectory() as folder:
        measure(Path(folder), arguments.seconds, arguments.minutes, max(arguments.senders, 20))
    application.quit()


if __name__ == "__main__":
    main()
