"""The doubtful documents, one at a time."""

from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QCheckBox, QSizePolicy, QStackedLayout, QWidget

from logo_classifier.errors import LogoClassifierError
from logo_classifier.filing.cuts import Doubt
from logo_classifier.filing.records import Record
from logo_classifier.filing.review import is_waiting, page_within, place_of
from logo_classifier.gui.batch.chooser import SenderChooser
from logo_classifier.gui.batch.office import Office
from logo_classifier.gui.batch.thumbnails import top_of
from logo_classifier.gui.controls import button, card, column, label, row, set_role
from logo_classifier.gui.picture_view import PictureView
from logo_classifier.progress import Progress
from logo_classifier.results import Reason
from logo_classifier.sources.documents import read_page

_PIXELS = 1_500_000
_GLANCE_MS = 300  # Nobody has read the next page sooner than this.
_KEYS = "↑ ↓ choose  ·  Enter files  ·  Page Down skips  ·  Ctrl+Z undoes"
_HAS_A_LIKELY_SENDER = (Reason.WEAK, Reason.AMBIGUOUS, Doubt.CUT, Doubt.UNCONFIRMED)


class ReviewTab(QWidget):
    split_wanted = Signal(Path)

    def __init__(self, office: Office) -> None:
        super().__init__()
        self._office = office
        self.record: Record | None = None
        self._position = 0
        self._glance = QTimer(self, interval=_GLANCE_MS, singleShot=True)
        self._glance.timeout.connect(self._offer)
        self._is_shown = False
        self._wanted: tuple[Path, int] | None = None
        self.page, self._head = PictureView("The page"), PictureView("The top of the page")
        self._head.setMinimumHeight(70)
        for picture in self.page, self._head:
            picture.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._title, self._place = label(role="heading"), label(role="muted")
        self._title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.reason = label(role="doubt", wrap=True)
        self._page_number = label(role="muted")
        self.chooser = SenderChooser(office.workbench)
        self.teach = QCheckBox("Learn this sender's logo from the page")
        self.teach.setChecked(True)
        self.file = button("File", self.chooser.confirm, "primary")
        self._skip = button("Skip", lambda: self._step(1), repeats=True)
        self._split = button("Split…", self._ask_to_split)
        self._undos = [button(text, office.undo_correction) for text in ("Undo", "Undo the last")]
        self._recheck = button("Check all again", self._check_again, "quiet")
        self._recheck.setToolTip("Read the waiting documents again, after teaching elsewhere")
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self._build_empty())
        self._pages.addWidget(self._build_desk())

        office.changed.connect(self._follow_queue)
        self.chooser.chosen.connect(self._correct)
        self.chooser.skipped.connect(self._step)
        self.chooser.turned.connect(self._turn)
        self.chooser.undo_wanted.connect(office.undo_correction)
        self.chooser.choices.itemSelectionChanged.connect(self._enable)
        self.teach.clicked.connect(lambda: self.chooser.setFocus())
        self._follow_queue()

    def take(self, record: Record | None) -> None:
        """Show a document. It need not be in the queue: it may have been filed wrongly."""
        before, self.record = self.record, record
        self._office.in_hand = record.destination if record and self.isVisible() else None
        self._pages.setCurrentIndex(record is not None)
        if record:
            result, queue = record.result, self._office.waiting
            self._position = next((n for n, r in enumerate(queue) if r is record), self._position)
            self._title.setText(place_of(record).name)
            self._place.setText(f"{self._position + 1:,} of {len(queue):,}" * is_waiting(record))
            self.reason.setText(
                f"Filed under {result.sender}." if result.sender else result.message
            )
            set_role(self.reason, "good" if result.sender else "doubt")
            is_another = before is None or before.destination != record.destination
            if is_another:
                self.chooser.clear()
                self._is_shown = False
                self._show_page(page_within(record) or 1)
                self.chooser.setFocus()
            self._offer()
        self._enable()

    def _offer(self) -> None:
        """No sender is selected before the page was seen, lest a second Enter file it."""
        if self.record:
            result = self.record.result
            is_seen = self._is_shown and not self._glance.isActive()
            is_likely = is_seen and result.reason in _HAS_A_LIKELY_SENDER
            self.chooser.offer(result.candidates, suggests=is_likely)

    def showEvent(self, event: QShowEvent) -> None:
        self.take(self.record)
        (self.chooser if self.record else self._undos[1]).setFocus()

    def hideEvent(self, event: QHideEvent) -> None:
        self._office.in_hand = None

    def _build_empty(self) -> QWidget:
        text = label("Documents that need you will wait here, also after a restart.", "muted")
        lines = label("Nothing to review", "title"), text, self._undos[1]
        return card(column(None, *(row(None, line, None) for line in lines), None, spacing=12))

    def _build_desk(self) -> QWidget:
        heading = row(self._title, self._place, self._recheck)
        heading.setStretch(0, 1)
        actions = row(self.teach, None, self._undos[0], self._split, self._skip, self.file)
        parts = heading, self._head, self.reason, self.chooser, actions, label(_KEYS, "muted")
        layout = row(
            column(self.page, self._page_number, spacing=4), card(column(*parts, margin=12))
        )
        layout.setSpacing(12)
        layout.setStretch(0, 2)
        layout.setStretch(1, 3)
        return card(layout, "")

    def _follow_queue(self) -> None:
        record, queue = self.record, self._office.waiting
        if record and not is_waiting(record) and self._office.at(place_of(record)):
            return
        if not (same := record and self._office.at(place_of(record))):
            same = queue[min(self._position, len(queue) - 1)] if queue else None
        self.take(same)

    def _step(self, by: int) -> None:
        queue = self._office.waiting
        self.take(queue[(self._position + by) % len(queue)] if queue else None)

    def _correct(self, sender: str) -> None:
        if record := self.record:
            self.record = None
            self._glance.start()
            self._office.correct(record, sender, self.teach.isChecked())

    def _check_again(self) -> None:
        if self._office.may_file():
            self._office.recheck(as_new_run=True)

    def _ask_to_split(self) -> None:
        if self.record:
            self.split_wanted.emit(place_of(self.record))

    def _enable(self) -> None:
        self.file.setEnabled(bool(self.chooser.choices.selectedItems()))
        self._split.setVisible(self._page_count() > 1)
        self.teach.setEnabled(not self._office.workbench.is_sample_file)
        for undo in self._undos:
            undo.setEnabled(bool(self._office.corrections))
        self._undos[1].setVisible(bool(self._office.corrections))

    def _page_count(self) -> int:
        return len(self.record.pages) if self.record and self.record.pages else 1

    def _turn(self, by: int) -> None:
        if self._wanted and 1 <= self._wanted[1] + by <= self._page_count():
            self._show_page(self._wanted[1] + by)

    def _show_page(self, number: int) -> None:
        assert self.record
        wanted = self._wanted = place_of(self.record), number
        count = self._page_count()
        self._page_number.setText(f"Page {number} of {count}" + "  ·  ← → turn" * (count > 1))

        def read(_: Progress) -> np.ndarray | str:
            try:
                return read_page(*wanted, _PIXELS).pixels
            except LogoClassifierError as error:
                return str(error)

        def show(picture: np.ndarray | str | None) -> None:
            if wanted is not self._wanted:
                return
            if isinstance(picture, str):
                self.reason.setText(picture)
                return
            self.page.show_picture(picture)
            self._head.show_picture(None if picture is None else top_of(picture))
            if picture is not None:
                self._is_shown = True
                self._offer()

        show(None)
        self._office.workbench.tasks.run("", read, show)
