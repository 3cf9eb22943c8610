"""Where the window reports on work in progress and on trouble."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QProgressBar, QSizePolicy, QWidget

from logo_classifier.gui.controls import button, label, row
from logo_classifier.gui.tasks import Task

_QUICK_MS = 150
_TITLE_LENGTH = 50


class TaskProgress(QWidget):
    """One task's title, progress and Cancel button. A quick task never shows."""

    def __init__(self, task: Task) -> None:
        super().__init__()
        self._bar = QProgressBar(maximum=0)
        self._bar.setFixedWidth(140)
        self.cancel = button("Cancel", task.cancel, "quiet")
        self.setLayout(row(label(task.title[:_TITLE_LENGTH]), self._bar, self.cancel))
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)
        self.hide()
        QTimer.singleShot(_QUICK_MS, self, self.show)
        task.progressed.connect(self._advance)
        task.ended.connect(self.deleteLater)

    def _advance(self, done: int, total: int) -> None:
        self._bar.setMaximum(total)
        self._bar.setValue(done)


class Notice(QFrame):
    """A warning that stays until it is dismissed, and stops nobody from working."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "notice")
        self.message = label(wrap=True)
        self._remedies = row()
        dismiss = button("Dismiss", self.hide, "quiet")
        layout = row(label("Note", "doubt"), self.message, self._remedies, dismiss)
        layout.setStretch(1, 1)
        layout.setContentsMargins(14, 4, 6, 4)
        self.setLayout(layout)
        self.hide()

    def offer(self, remedy: QWidget) -> None:
        """A button beside the message, which its owner shows when it applies."""
        self._remedies.addWidget(remedy)
        remedy.hide()

    def warn(self, message: str) -> None:
        self.message.setText(message)
        self.show()
