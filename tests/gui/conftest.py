import gc
import threading

import pytest

from logo_classifier import locations
from logo_classifier.gui import preferences, theme
from logo_classifier.gui.garbage import collect_on_this_thread
from logo_classifier.gui.window import MainWindow
from logo_classifier.gui.workbench import Workbench
from logo_classifier.model.store import ModelFile


@pytest.fixture
def open_workbench(qapp, tmp_path):
    """Opens a workbench on a path. Fails the test if a thread outlives it."""
    theme.apply(theme.Theme.LIGHT)
    preferences.remember("camera/folder", str(tmp_path / "captures"))
    collector = collect_on_this_thread(qapp)
    threads, opened = set(threading.enumerate()), []

    def open_(path, **thresholds):
        opened.append(Workbench(ModelFile(path), **thresholds))
        return opened[-1]

    yield open_
    for workbench in opened:
        workbench.shut_down()
        # Left to the garbage collector, it could be destroyed on a later test's thread.
        workbench.setParent(qapp)
        workbench.deleteLater()
    collector.stop()
    gc.enable()
    assert not [t for t in set(threading.enumerate()) - threads if t.name.startswith(_OURS)]


_OURS = "task", "live", "feed"


@pytest.fixture
def workbench(open_workbench, sample_model):
    """On a copy of the sample model, so that its senders are the user's own."""
    return open_workbench(sample_model)


@pytest.fixture
def empty_workbench(open_workbench):
    """As on the first start: nothing is taught, and the sample model stands in."""
    return open_workbench(locations.own_model())


@pytest.fixture
def open_window(qtbot, open_workbench):
    """Shows a main window on a workbench. Its `show_view(title)` returns that view."""

    def open_(workbench):
        window = MainWindow(workbench)
        qtbot.addWidget(window)
        with qtbot.waitActive(window):
            window.show()
        return window

    return open_


@pytest.fixture
def settle(qtbot):
    """Waits until a workbench's tasks have ended and their results are shown."""
    return lambda workbench: qtbot.waitUntil(lambda: not workbench.tasks.running, timeout=120_000)
