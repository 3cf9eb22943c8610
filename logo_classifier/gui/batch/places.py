"""A field for a folder, which the app remembers."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from logo_classifier.gui import preferences, prompts
from logo_classifier.gui.controls import button, label, row


class FolderField(QWidget):
    chosen = Signal(object)
    """The new `path`."""

    def __init__(self, caption: str, hint: str, key: str) -> None:
        super().__init__()
        self._key = f"batch/{key}"
        self.text = QLineEdit(preferences.recall(self._key), placeholderText=hint)
        self._announced = self.path
        self.text.setAccessibleName(hint)
        self.text.editingFinished.connect(self._announce)
        browse = button("Browse…", lambda: prompts.ask_folder(self, hint, self.choose))
        self.setLayout(row(label(caption), self.text, browse))

    @property
    def path(self) -> Path | None:
        """A bare name is in the home folder: where the app was started, nobody would look."""
        text = self.text.text().strip()
        return Path.home() / Path(text).expanduser() if text else None

    def choose(self, path: Path) -> None:
        self.text.setText(str(path))
        self._announce()

    def _announce(self) -> None:
        path = self.path
        self.text.setText(str(path or ""))
        if path != self._announced:
            self._announced = path
            preferences.remember(self._key, self.text.text())
            self.chosen.emit(path)
