"""A stack's pages with the proposed cuts, which the user can change before filing."""

from pathlib import Path

from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QSizePolicy,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from logo_classifier.batch.workers import open_pool
from logo_classifier.disk import Snapshot
from logo_classifier.errors import UnreadableFileError
from logo_classifier.filing import cuts
from logo_classifier.filing.cabinet import Cabinet
from logo_classifier.filing.cuts import Doubt, Letter, Reading
from logo_classifier.filing.records import Record, Tally
from logo_classifier.filing.sorting import file_letters, propose_cuts, read_files
from logo_classifier.gui import prompts, theme
from logo_classifier.gui.batch.office import Office
from logo_classifier.gui.batch.thumbnails import PAGE_SIZE, Index, PageGrid, PageOf, Thumbnails
from logo_classifier.gui.controls import button, card, column, label, row
from logo_classifier.plurals import counted
from logo_classifier.progress import Progress

_STACKS = "Scanned stacks (*.pdf *.tif *.tiff);;All files (*)"
_INTRODUCTION = "Open a PDF or TIFF of many letters. It is cut wherever a letterhead starts."
_ADVICE = "Click a page, or press Space, to start a document there or join it to the one before."
_GAP = 7


class CutGrid(PageGrid):
    """Each letter's pages lie on one band, which bears its sender's name."""

    toggled = Signal(int)

    def __init__(self, thumbnails: Thumbnails) -> None:
        super().__init__("The stack's pages", thumbnails)
        self.letter_of: dict[int, Letter] = {}
        self.setGridSize(PAGE_SIZE + QSize(34, 2 * self.fontMetrics().height() + 28))
        self.setItemDelegate(_BandPainter(self))
        self.clicked.connect(lambda index: self.toggled.emit(index.row() + 1))

    def show_letters(self, letters: list[Letter]) -> None:
        self.letter_of = {number: letter for letter in letters for number in letter.pages}
        self.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and self.currentIndex().isValid():
            self.toggled.emit(self.currentIndex().row() + 1)
        else:
            super().keyPressEvent(event)


class _BandPainter(QStyledItemDelegate):
    def __init__(self, grid: CutGrid) -> None:
        super().__init__(grid)
        self._grid = grid

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._grid.gridSize()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        number, colors = index.row() + 1, theme.colors()
        letter = self._grid.letter_of[number]
        result, opens, closes = letter.result, number == letter.pages[0], number == letter.pages[-1]
        cell, line = option.rect.adjusted(0, 4, 0, -4), option.fontMetrics.height()
        painter.save()
        painter.setClipRect(option.rect)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colors.selected if result.sender else colors.notice))
        band = cell.adjusted(_GAP if opens else -20, 0, -_GAP if closes else 20, 0)
        painter.drawRoundedRect(band, 8, 8)

        left = cell.left() + (cell.width() - PAGE_SIZE.width()) // 2
        picture = QRect(left, cell.top() + line + 10, PAGE_SIZE.width(), PAGE_SIZE.height())
        index.data(Qt.ItemDataRole.DecorationRole).paint(painter, picture)
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.setPen(QColor(colors.accent))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            for margin in 1, 2:
                painter.drawRect(picture.adjusted(-margin, -margin, margin, margin))
        painter.setPen(QColor(colors.muted))
        below = QRect(left, picture.bottom() + 4, picture.width(), line)
        painter.drawText(below, Qt.AlignmentFlag.AlignCenter, str(number))
        if opens:
            doubt = "Check the cuts" if result.reason == Doubt.CUT else "For review"
            above = QRect(cell.left() + _GAP + 5, cell.top() + 6, cell.width() - 2 * _GAP - 8, line)
            painter.setPen(QColor(colors.text if result.sender else colors.doubt))
            right = Qt.TextElideMode.ElideRight
            name = option.fontMetrics.elidedText(result.sender or doubt, right, above.width())
            painter.drawText(above, Qt.AlignmentFlag.AlignLeft, name)
        painter.restore()


class SplitTab(QWidget):
    def __init__(self, office: Office) -> None:
        super().__init__()
        self._office, self._workbench = office, office.workbench
        self._source: Snapshot | None = None
        self._readings: list[Reading] = []
        self._proposed: list[Letter] = []
        self.letters: list[Letter] = []
        self._title, self.status = label(role="heading"), label(_INTRODUCTION, "muted")
        self._title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._reset = button("Reset the cuts", lambda: self._show(self._proposed))
        self.file = button("File", self._file, "primary")
        self.grid = CutGrid(office.thumbnails)
        self.grid.toggled.connect(self._toggle)
        choose = button("Open a stack…", self._ask_for_stack)
        actions = row(choose, self._title, self._reset, self.file)
        actions.setStretch(1, 1)
        self.setLayout(column(card(column(actions, self.status, margin=12)), self.grid, spacing=10))
        self._show([])

    def open(self, path: Path) -> None:
        if not self._office.may_file():
            return
        recognizer = self._workbench.recognizer

        def read(progress: Progress) -> tuple[Snapshot, list[Reading]]:
            source = Snapshot.take(path)
            with open_pool() as pool:
                (readings,) = read_files(recognizer, [str(path)], pool, progress)
            if isinstance(readings, UnreadableFileError):
                raise readings
            return source, readings

        def show(found: tuple[Snapshot, list[Reading]]) -> None:
            self._source, self._readings = found
            self._proposed = propose_cuts(recognizer, self._readings)
            self._office.thumbnails.clear()
            self.grid.show_pages([PageOf(path, n + 1) for n in range(len(self._readings))])
            self._show(self._proposed)
            self.status.setText(_ADVICE)
            self.grid.setFocus()

        self._workbench.tasks.run(f"Reading {path.name}", read, show)

    def _ask_for_stack(self) -> None:
        prompts.ask_file(self, "Open a scanned stack", _STACKS, self.open)

    def _toggle(self, number: int) -> None:
        starts = {letter.pages.start for letter in self.letters} ^ {number}
        self._show(cuts.cut_at(self._readings, starts, self._proposed))

    def _show(self, letters: list[Letter]) -> None:
        self.letters = letters
        self.grid.show_letters(letters)
        self._reset.setEnabled(letters != self._proposed)
        self.file.setEnabled(len(letters) > self._is_filed_already())
        self.file.setText(f"File {counted(len(letters), 'document')}" if letters else "File")
        pages = counted(len(self._readings), "page")
        self._title.setText(f"{self._source.path.name}, {pages}" if self._source else "")

    def _is_filed_already(self) -> bool:
        return bool(self._source and self._office.at(self._source.path))

    def _file(self) -> None:
        source, letters, out = self._source, self.letters, self._office.out
        if not (self._office.may_file() and source and out):
            return
        if self._is_filed_already():
            kept = f"Filed {counted(len(letters), 'document')}. The whole is kept in _originals."
            task = self._office.recut(source.path, letters)
            task.succeeded.connect(lambda _: self._finish(kept))
        else:
            task = self._workbench.tasks.run(
                "Filing", lambda _: file_letters(Cabinet(out), source, letters), self._list
            )
        # Cuts that were changed meanwhile would look as if they had been filed.
        self.setEnabled(False)
        task.ended.connect(lambda: self.setEnabled(True))

    def _list(self, records: list[Record]) -> None:
        tally = Tally()
        for record in records:
            tally.add(record)
            self._office.filed.emit(record)
        if records[0].is_filed:
            self._finish(f"{tally.summary()} The stack itself is kept.")
        else:
            self._workbench.warned.emit(f"The stack was not filed: {records[0].message}")

    def _finish(self, summary: str) -> None:
        self._source, self._readings, self._proposed = None, [], []
        self.grid.show_pages([])
        self._show([])
        self.status.setText(summary)
