"""Starting the app."""

import gc
import signal
import sys
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from logo_classifier import locations
from logo_classifier.gui import preferences, theme
from logo_classifier.gui.camera.view import CameraView
from logo_classifier.gui.garbage import collect_on_this_thread
from logo_classifier.gui.tasks import explain
from logo_classifier.gui.window import MainWindow
from logo_classifier.gui.workbench import Workbench
from logo_classifier.model.store import ModelFile
from logo_classifier.progress import Progress


def open_window(
    model: Path | None = None, upper: float | None = None, lower: float | None = None
) -> tuple[MainWindow, CameraView]:
    """The window as the user left it, showing the camera, which has no source yet."""
    # The interface asks for the interpreter many times in one repaint, and waits this long for it.
    sys.setswitchinterval(0.0005)
    theme.apply(theme.chosen())
    last = preferences.recall("model/path") if model is None else ""
    gone = bool(last) and not Path(last).exists()
    path = model or (Path(last) if last and not gone else locations.own_model())
    workbench = Workbench(ModelFile(path.absolute()), upper, lower)
    window = MainWindow(workbench)
    collect_on_this_thread(window)
    if gone:
        window.notice.warn(f"The model {last} is not there, so {path} is open instead.")
    camera = window.show_view("Camera")
    assert isinstance(camera, CameraView)
    window.show()
    recognizer = workbench.recognizer

    def warm_up(_: Progress) -> None:
        recognizer.classify_file(locations.SAMPLES / "inbox" / "photo-01.jpg")
        # A full collection would walk through all of numba, and stop every thread meanwhile.
        gc.freeze()

    workbench.tasks.run("Getting ready", warm_up)
    return window, camera


def run(
    application: QApplication,
    source: str | None,
    model: Path | None,
    upper: float | None,
    lower: float | None,
) -> int:
    window, camera = open_window(model, upper, lower)
    if source:
        camera.chooser.choose_named(source)
    else:
        camera.chooser.resume()
        window.show_last_view()
    application.styleHints().colorSchemeChanged.connect(lambda: theme.apply(theme.chosen()))
    sys.excepthook = lambda _, error, __: window.workbench.warned.emit(explain(error))
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, lambda *_: QTimer.singleShot(0, application.closeAllWindows))
    return application.exec()
