"""Measure the app's live view, with its window open and a simulated camera.

    python -m tools.benchmark.live [--minutes 10] [--seconds 10] [--senders 20]

It needs a display, such as `xvfb-run -s "-screen 0 1920x1080x24"`.
"""

import argparse
import multiprocessing
import tempfile
import time
from multiprocessing.connection import Connection
from pathlib import Path

import numpy as np
import psutil
from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QApplication

from logo_classifier import locations
from logo_classifier.gui.senders.retraining import retrain
from logo_classifier.model.store import ModelFile
from tools.benchmark.window import RATE, App, camera_of, film, padded, wait, wait_until

_MOST_RETRAINED = 100


def rates(app: App, seconds: float) -> tuple[float, float, float]:
    """Frames a second that were inspected and shown, those accepted, and the cores used."""
    before = np.array([app.inspected, app.accepted, time.process_time()])
    start = time.monotonic()
    wait(seconds)
    gained = [app.inspected, app.accepted, time.process_time()] - before
    return tuple(gained / (time.monotonic() - start))


def retraining(app: App, name: str | None) -> tuple[float, float]:
    """The seconds that it takes, and the longest for which the interface did not answer."""
    workbench, before = app.workbench, app.workbench.own
    seconds, pause = app.time(lambda: retrain(workbench, name), lambda: workbench.own is not before)
    caught_up = time.monotonic() + 1  # The views follow the new model afterwards.
    return seconds, max(pause, np.diff(wait_until(lambda: time.monotonic() > caught_up)).max())


def _report_first_picture(folder: Path, jpeg: np.ndarray, pipe: Connection) -> None:
    class Watcher(QObject):
        def eventFilter(self, watched: QObject, event: QEvent) -> bool:
            if event.type() is QEvent.Type.Paint and app.camera.canvas.picture is not None:
                watched.removeEventFilter(self)
                pipe.send(time.time())
            return False

    application = QApplication([])
    app = App(folder)
    app.camera.canvas.installEventFilter(Watcher(application))
    app.camera.chooser.choose(camera_of([jpeg]))
    wait_until(lambda: app.inspected)
    pipe.send(time.time())
    app.window.close()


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


def measure(folder: Path, seconds: float, minutes: float, senders: int) -> None:
    model, frames = padded(ModelFile(locations.SAMPLE_MODEL).load(), senders), film()
    ModelFile(folder / "model.h5").update(lambda _: model)
    picture, answer = first_picture(folder, frames["still sheet"][0])
    print(f"first picture after {picture:.2f} s, first recognition after {answer:.2f} s")
    app = App(folder)
    for scene in "still sheet", "empty desk":
        app.play(frames[scene])
        print(f"{scene}: {rates(app, seconds)[2]:.2f} of one core")
    app.play(frames["moving"])
    inspected, accepted, cores = rates(app, seconds)
    print(
        f"different frames: {inspected:.1f} of {RATE} a second inspected and shown, "
        f"{accepted:.1f} accepted, {cores:.2f} cores"
    )
    name = min(model.senders)
    for view in "Senders", "Camera":
        app.window.show_view(view)
        wait(2)
        for which in [name, None] if senders <= _MOST_RETRAINED else [name]:
            took, pause = retraining(app, which)
            print(
                f"retraining {'one' if which else 'all'} of {senders}, in the {view} view: "
                f"{took:.2f} s, longest pause {1000 * pause:.0f} ms"
            )
    # Sheets move, rest and leave in turn, so that captures are saved all the while.
    rest = [*frames["still sheet"] * 6, *frames["empty desk"] * 3]
    app.play([*frames["moving"], *rest])
    sizes = []
    for _ in range(10):
        wait(6 * minutes)
        sizes.append(f"{psutil.Process().memory_info().rss / 1e6:.0f}")
    captured = len(app.camera.captures.documents)
    print(f"memory over {minutes:g} minutes and {captured} captures, in MB: {' '.join(sizes)}")
    app.window.close()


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
