"""A field for a folder, which the app remembers."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from logo_classifier.gui import preferences, prompts
from logo_classifier.gui.controls import button, label, row


class FolderField(QWidget):
    chosen = Signal(Path)

    def __init__(self, caption: str, hint: str, key: str) -> None:
        super().__init__()
        self._key = f"batch/{key}"
        self.text = QLineEdit(preferences.recall(self._key), placeholderText=hint)
        self.text.setAccessibleName(hint)
        self.text.editingFinished.connect(self._announce)
        browse = button("Browse…", lambda: prompts.ask_folder(self, hint, self.choose))
        self.setLayout(row(label(caption), self.text, browse))

    @property
    def path(self) -> Path | None:
        return Path(text).expanduser() if (text := self.text.text().strip()) else None

    def choose(self, path: Path) -> None:
        self.text.setText(str(path))
        self._announce()

    def _announce(self) -> None:
        if self.path and str(self.path) != preferences.recall(self._key):
            preferences.remember(self._key, str(self.path))
            self.chosen.emit(self.path)
