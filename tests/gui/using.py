"""What a user does with the app, and the pictures to do it with."""

import itertools

import cv2
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QInputDialog, QLineEdit, QMessageBox

from logo_classifier import locations
from logo_classifier.sources.camera_demo import DemoFeed
from logo_classifier.sources.documents import read_page

EXAMPLES = locations.SAMPLES / "examples"
FIRST, SECOND, THIRD = sorted(folder.name for folder in EXAMPLES.iterdir())[:3]
PATIENCE = 120_000


def letter(sender, number=1):
    return EXAMPLES / sender / f"letter-{number}.jpg"


def frames_of(*letters):
    """The letters passing under a camera, as BGR frames at 30 a second."""
    feed = DemoFeed([read_page(path).pixels for path in letters], paced=False, repeat=False)
    return (cv2.cvtColor(frame.picture, cv2.COLOR_RGB2BGR) for frame in iter(feed.read, None))


def lying_still(path):
    return next(itertools.islice(frames_of(path), 50, None))


def write_video(path, frames, rate):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), rate, (1920, 1080))
    for frame in frames:
        writer.write(frame)
    writer.release()
    return str(path)


def click(button):
    assert button.isVisible()
    assert button.isEnabled()
    QTest.mouseClick(button, Qt.MouseButton.LeftButton)


def choose(menu, text):
    """Trigger the entry, in a menu or a menu bar, whose caption starts with this text."""
    menus = [action.menu() for action in menu.actions() if action.menu()] or [menu]
    for each in menus:
        each.aboutToShow.emit()
    entries = [action for each in menus for action in each.actions()]
    action = next(entry for entry in entries if entry.text().replace("&", "").startswith(text))
    assert action.isEnabled()
    action.trigger()


def opened(window, kind):
    return next(dialog for dialog in window.findChildren(kind) if dialog.isVisible())


def answer(window, text):
    dialog = opened(window, QInputDialog)
    dialog.setTextValue(text)
    dialog.accept()


def agree(window):
    box = opened(window, QMessageBox)
    click(next(button for button in box.buttons() if button is not box.defaultButton()))


def pick(window, path):
    dialog = opened(window, QFileDialog)
    dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
    dialog.accept()


def drop(widget, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    how = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(widget, QDragEnterEvent(QPointF(9, 9), *how))
    QApplication.sendEvent(widget, QDropEvent(QPointF(9, 9), *how))


def weights(sender):
    return [(m.neurons.centers.tobytes(), m.neurons.weights.tobytes()) for m in sender.marks]
