"""Puts the gallery beside the chosen sender."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QLineEdit, QStackedWidget, QTabWidget, QWidget

from logo_classifier.gui.controls import MARGIN, as_tooltip, button, card, column, label, row
from logo_classifier.gui.senders.detail import SenderDetail
from logo_classifier.gui.senders.gallery import Gallery
from logo_classifier.gui.senders.ignored import IgnoredMarks
from logo_classifier.gui.senders.retraining import retrain
from logo_classifier.gui.workbench import Workbench

_DETAIL_WIDTH = 500


class SendersView(QWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench
        self._known = set(workbench.model.senders)
        self._wanted = ""
        self.gallery, self.detail = Gallery(), SenderDetail(workbench)
        self.ignored = IgnoredMarks(workbench)
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.setAccessibleName("Search")
        self.teach = button(
            "Teach a sender…", lambda: workbench.teaching_wanted.emit([], ""), "primary"
        )
        self.retrain_all = button("Retrain all", self._retrain_all)
        self.undo = button("Undo", workbench.undo, repeats=True)
        self._lay_out()

        QShortcut(QKeySequence.StandardKey.Find, self, self.search.setFocus)
        delete = QShortcut(QKeySequence.StandardKey.Delete, self.gallery, self._delete)
        delete.setContext(Qt.ShortcutContext.WidgetShortcut)
        delete.setAutoRepeat(False)
        self.search.textChanged.connect(self.gallery.search)
        self.gallery.currentItemChanged.connect(self._show_current)
        self.gallery.filled.connect(self._select_wanted)
        self.detail.became.connect(self._want)
        workbench.changed.connect(self._refresh)
        self.setFocusProxy(self.search)
        self._refresh()

    def _lay_out(self) -> None:
        senders = column(row(self.search, self.undo, self.retrain_all, self.teach), self.gallery)
        senders.setContentsMargins(0, 10, 0, 0)
        self.tabs = QTabWidget()
        self.tabs.addTab(card(senders, ""), "")
        self.tabs.addTab(self.ignored, "")
        nobody = label("No sender has that name.", "muted")
        nobody.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._side = QStackedWidget()
        self._side.addWidget(card(column(nobody)))
        self._side.addWidget(self.detail)
        self._side.setFixedWidth(_DETAIL_WIDTH)
        self.tabs.currentChanged.connect(lambda tab: self._side.setVisible(tab == 0))
        self.setLayout(row(self.tabs, self._side, spacing=MARGIN, margin=MARGIN))

    def _refresh(self) -> None:
        workbench, senders = self._workbench, self._workbench.model.senders
        kind = "Sample senders" if workbench.uses_samples else "Senders"
        self.tabs.setTabText(0, f"{kind} ({len(senders):,})")
        self.tabs.setTabText(1, f"Never a sender ({len(workbench.own.ignored):,})")
        self.retrain_all.setEnabled(not workbench.uses_samples)
        self.undo.setEnabled(bool(workbench.undo_title))
        self.undo.setToolTip(as_tooltip(workbench.undo_title) if workbench.undo_title else "")
        self._wanted = min(senders.keys() - self._known, key=str.casefold, default="")
        self._known = set(senders)
        self.gallery.show_model(workbench.model)
        self._show_current()

    def _want(self, name: str) -> None:
        self._wanted = name
        self.gallery.select(name)

    def _select_wanted(self) -> None:
        if not self.search.text():
            self.gallery.select(self._wanted)

    def _show_current(self) -> None:
        sender = self._workbench.model.senders.get(self.gallery.current or "")
        self._side.setCurrentIndex(sender is not None)
        if sender:
            self.detail.show_sender(sender)

    def _retrain_all(self) -> None:
        self.detail.advanced.note_before()
        retrain(self._workbench, None)

    def _delete(self) -> None:
        if self.gallery.current:
            self.detail.delete()
