"""The marks that are never a sender."""

from PySide6.QtWidgets import QWidget

from logo_classifier.gui import prompts
from logo_classifier.gui.controls import button, column, label, row
from logo_classifier.gui.edits import Edit
from logo_classifier.gui.teaching.dialog import TeachingDialog
from logo_classifier.gui.tiles import MARK_SIZE, Tiles
from logo_classifier.gui.workbench import Workbench
from logo_classifier.model import editing


class IgnoredMarks(QWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench
        self.marks = Tiles("Marks that are never a sender", MARK_SIZE)
        self.add = button("Add a stamp or logo…", self._add)
        self.stop = button("Stop ignoring", self._stop_ignoring)
        about = "Stamps, payment logos and your own address are on many letters, but never say "
        about += "who one is from. Marks that are listed here are ignored on every page."
        actions = row(self.add, self.stop, None)
        self.setLayout(column(label(about, "muted", wrap=True), self.marks, actions))
        self.setContentsMargins(0, 10, 0, 0)
        self.marks.itemSelectionChanged.connect(self._enable)
        workbench.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        ignored = self._workbench.own.ignored
        self.marks.show_marks(ignored, lambda _: "Ignored")
        self._enable()

    def _enable(self) -> None:
        self.stop.setEnabled(bool(self.marks.selectedItems()))

    def _add(self) -> None:
        prompts.present(TeachingDialog(self._workbench, self, ignoring=True))

    def _stop_ignoring(self) -> None:
        shown = self._workbench.own
        edit = Edit.between(shown, editing.stop_ignoring(shown, self.marks.currentRow()))
        self._workbench.apply("Stop ignoring a mark", lambda model, _: edit.apply(model))
