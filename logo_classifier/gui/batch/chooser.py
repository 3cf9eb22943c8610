"""Naming a sender by keyboard: pick one of the likeliest, or type to find or make another."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QWidget

from logo_classifier.gui.controls import column
from logo_classifier.gui.pictures import to_icon
from logo_classifier.gui.tiles import mark_tile
from logo_classifier.gui.workbench import Workbench
from logo_classifier.results import Candidate

_ROWS = 3
_MARK = QSize(104, 44)
_ROW_HEIGHT = 54
_NAME = Qt.ItemDataRole.UserRole


class SenderChooser(QWidget):
    """The focus stays in the text field. While that is empty, more keys are passed on."""

    chosen = Signal(str)
    skipped = Signal(int)
    turned = Signal(int)
    undo_wanted = Signal()

    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench
        self._candidates: Sequence[Candidate] = ()
        self._suggests = False
        self.name = _NameField(self)
        self.choices = QListWidget()
        self.choices.setIconSize(_MARK)
        self.choices.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.choices.setAccessibleName("Senders")
        self.choices.setFixedHeight(_ROWS * _ROW_HEIGHT + 10)
        self.choices.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setLayout(column(self.name, self.choices, spacing=6))
        self.setFocusProxy(self.name)
        self.name.textChanged.connect(self._fill)
        workbench.changed.connect(self._refresh)
        self.choices.itemDoubleClicked.connect(self.confirm)

    def offer(self, candidates: Sequence[Candidate], suggests: bool) -> None:
        """The first is selected only if it `suggests` itself: a reflex must not teach a guess."""
        if (candidates, suggests) != (self._candidates, self._suggests):
            self._candidates, self._suggests = candidates, suggests
            self._refresh()

    def clear(self) -> None:
        self._candidates, self._suggests = (), False
        self.name.clear()
        self.choices.clear()

    def confirm(self) -> None:
        if selected := self.choices.selectedItems():
            name = selected[0].data(_NAME)
            self.name.clear()
            self.chosen.emit(name)

    def take_key(self, event: QKeyEvent) -> bool:
        keys, is_empty = Qt.Key, not self.name.text()
        match event.key():
            case keys.Key_Return | keys.Key_Enter:
                if not event.isAutoRepeat():
                    self.confirm()
            case keys.Key_Up | keys.Key_Down:
                row = self.choices.currentRow() + (1 if event.key() == keys.Key_Down else -1)
                self.choices.setCurrentRow(min(max(row, 0), self.choices.count() - 1))
            case keys.Key_PageUp | keys.Key_PageDown:
                self.skipped.emit(1 if event.key() == keys.Key_PageDown else -1)
            case keys.Key_Left | keys.Key_Right if is_empty:
                self.turned.emit(1 if event.key() == keys.Key_Right else -1)
            case keys.Key_Escape:
                self.name.clear()
            case _ if is_empty and event.matches(QKeySequence.StandardKey.Undo):
                self.undo_wanted.emit()
            case _:
                return False
        return True

    def _refresh(self) -> None:
        """News must not change what Enter is about to do."""
        if not self.name.text() and not self.choices.selectedItems():
            self._fill()

    def _fill(self) -> None:
        self.choices.clear()
        senders, typed = self._workbench.own.senders, self.name.text().strip()
        if not typed:
            # A sender may have been renamed or removed since the page was read.
            known = [candidate for candidate in self._candidates if candidate.sender in senders]
            for sender, score in known:
                self._add(sender, f"{sender}\nScore {score:.2f}")
            selects = self._suggests and known[:1] == list(self._candidates[:1])
        else:
            sought, selects = typed.casefold(), True
            found = [name for name in senders if sought in name.casefold()]
            found.sort(key=lambda name: (name.casefold().index(sought), len(name), name))
            is_new = not found or found[0].casefold() != sought
            for name in found[: _ROWS - is_new]:
                self._add(name, name)
            if is_new:
                self._add(typed, f"{typed}\nNew sender")
        self.choices.setCurrentRow(0 if selects else -1)

    def _add(self, name: str, text: str) -> None:
        item = QListWidgetItem(text, self.choices)
        item.setData(_NAME, name)
        item.setSizeHint(QSize(0, _ROW_HEIGHT))
        if sender := self._workbench.own.senders.get(name):
            item.setIcon(to_icon(mark_tile(sender.marks[0], _MARK)))


class _NameField(QLineEdit):
    def __init__(self, chooser: SenderChooser) -> None:
        super().__init__(placeholderText="Type to find another sender, or to add a new one")
        self.setAccessibleName("Sender")
        self._take_key = chooser.take_key

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self._take_key(event):
            super().keyPressEvent(event)
