"""The menu bar."""

from collections.abc import Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QDialog, QFormLayout, QMenuBar, QMessageBox, QWidget

from logo_classifier import locations
from logo_classifier.gui import preferences, prompts, theme
from logo_classifier.gui.controls import as_caption, button, column, label, row
from logo_classifier.gui.thresholds import ThresholdsDialog
from logo_classifier.gui.workbench import Workbench

_MODELS = "Models (*.h5);;All files (*)"
_KEYS = {
    "Camera": {
        "C or Space": "Capture the sheet in view",
        "R": "Retake the last page",
        "A": "Add the last sheet to the previous document",
        "D": "Discard the selected document, or the last",
        "T": "Teach the sheet in view",
    },
    "Senders": {"Ctrl+F": "Search", "F2": "Rename", "Delete": "Delete"},
    "Teaching": {"Arrows": "Move the box", "Shift+Arrows": "Resize the box"},
    "Review": {
        "Enter": "File under the selected sender",
        "Up, Down": "Select another sender",
        "Typing": "Find or add a sender. Esc clears",
        "Page Down, Page Up": "Skip to the next or previous document",
        "Left, Right": "Turn the document's pages",
        "Ctrl+Z": "Undo the last correction",
    },
    "Sort": {"Enter": "Correct the selected document"},
    "Split": {"Space": "Add or remove the cut before the selected page"},
}


class Menus(QMenuBar):
    def __init__(self, workbench: Workbench, window: QWidget, views: Sequence[QAction]) -> None:
        super().__init__(window)
        self._workbench, self._window = workbench, window
        keys = QKeySequence.StandardKey

        menu = self.addMenu("&File")
        menu.addAction("&New model…", keys.New, self._ask_for_new_model)
        menu.addAction("&Open model…", keys.Open, self._ask_for_model)
        menu.addAction("Open the &default model", lambda: self._open(locations.own_model()))
        menu.addAction("Save model &as…", "Ctrl+Shift+S", self._ask_where_to_save)
        menu.addSeparator()
        menu.addAction("&Quit", "Ctrl+Q", window.close)

        menu = self.addMenu("&Edit")
        self.undo = menu.addAction("", keys.Undo, workbench.undo)
        self.redo = menu.addAction("", keys.Redo, workbench.redo)
        menu.addSeparator()
        menu.addAction("&Teach a sender…", "Ctrl+T", lambda: workbench.teaching_wanted.emit([], ""))
        menu.addAction(
            "T&hresholds…", "Ctrl+L", lambda: prompts.present(ThresholdsDialog(workbench, window))
        )

        menu = self.addMenu("&View")
        menu.addActions(views)
        menu.addSeparator()
        looks = QActionGroup(self)
        for look, text in zip(
            theme.Theme, ("Colors of the &system", "&Light", "&Dark"), strict=True
        ):
            action = looks.addAction(menu.addAction(text, partial(theme.choose, look)))
            action.setCheckable(True)
            action.setChecked(look is theme.chosen())

        menu = self.addMenu("&Help")
        menu.addAction("&Keys", "F1", self._show_keys)
        menu.addAction("&About", self._show_about)
        workbench.changed.connect(self._name_steps)
        self._name_steps()

    def _name_steps(self) -> None:
        for action, verb, title in (
            (self.undo, "&Undo", self._workbench.undo_title),
            (self.redo, "&Redo", self._workbench.redo_title),
        ):
            action.setText(f"{verb}: {as_caption(title)}" if title else verb)
            action.setEnabled(bool(title))

    def _ask_for_new_model(self) -> None:
        create = partial(self._save_as, empty=True)
        prompts.ask_new_file(self._window, "New model", "senders.h5", create)

    def _ask_for_model(self) -> None:
        prompts.ask_file(self._window, "Open model", _MODELS, self._open)

    def _ask_where_to_save(self) -> None:
        prompts.ask_new_file(self._window, "Save model as", "senders.h5", self._save_as)

    def _open(self, path: Path) -> None:
        self._workbench.open(path).succeeded.connect(self._remember_model)

    def _save_as(self, path: Path, *, empty: bool = False) -> None:
        self._workbench.save_as(path, empty=empty).succeeded.connect(self._remember_model)

    def _remember_model(self) -> None:
        preferences.remember("model/path", str(self._workbench.file.path))

    def _show_keys(self) -> None:
        dialog, form = QDialog(self._window), QFormLayout()
        dialog.setWindowTitle("Keys")
        form.setHorizontalSpacing(24)
        form.setVerticalSpacing(6)
        for place, keys in _KEYS.items():
            form.addRow(label(place, "heading"))
            for key, meaning in keys.items():
                form.addRow(label(key), label(meaning, "muted"))
        close = row(None, button("Close", dialog.accept))
        dialog.setLayout(column(form, close, spacing=16, margin=20))
        prompts.present(dialog)

    def _show_about(self) -> None:
        box = QMessageBox(self._window)
        box.setWindowTitle("About")
        box.setIconPixmap(self._window.windowIcon().pixmap(64))
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setText(
            f"Logo Classifier {version('logo-classifier')}\n"
            "Tells who a paper document is from, by its logo.\n\n"
            f"Model: {self._workbench.file.path}"
        )
        prompts.present(box)
