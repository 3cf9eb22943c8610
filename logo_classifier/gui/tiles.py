"""A list of small pictures with captions."""

from collections.abc import Callable, Iterable

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QImage, QResizeEvent
from PySide6.QtWidgets import QListView, QListWidget, QListWidgetItem

from logo_classifier.gui.controls import as_tooltip
from logo_classifier.gui.pictures import to_icon, to_tile
from logo_classifier.gui.wording import shown_on
from logo_classifier.model.marks import Mark

MARK_SIZE = QSize(124, 62)


def mark_tile(mark: Mark, size: QSize) -> QImage:
    """The mark alone, without the scraps of nearby print that its crop holds."""
    left, top, right, bottom = np.add(mark.specimens.box, (-1, -1, 2, 2)).clip(0).astype(int)
    alone = mark.picture[top:bottom, left:right]
    down, across = (side // 10 for side in alone.shape[:2])
    return to_tile(
        np.pad(alone, ((down, down), (across, across), (0, 0)), constant_values=255), size
    )


class Tiles(QListWidget):
    """Qt holds the items: painting them waits for no Python thread, however many there are."""

    def __init__(self, name: str, size: QSize, *, strip: bool = False) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setViewMode(QListView.ViewMode.IconMode)
        self.setMovement(QListView.Movement.Static)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setUniformItemSizes(True)
        self.setIconSize(size)
        self.setSpacing(3)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self._cell = size + QSize(16, self.fontMetrics().height() + 22)
        self._strip = strip
        if strip:
            self.setWrapping(False)
            self.setFixedHeight(self._cell.height() + 26)

    def tile(self, caption: str, picture: QImage) -> QListWidgetItem:
        item = QListWidgetItem(to_icon(picture), caption)
        item.setSizeHint(self._cell)
        item.setToolTip(as_tooltip(caption))
        item.setTextAlignment(Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom)
        return item

    def resizeEvent(self, event: QResizeEvent) -> None:
        if not self._strip:
            # The columns share what room is left. The scroll bar's is kept free, lest it flicker.
            room = self.width() - self.verticalScrollBar().sizeHint().width() - 12
            columns = max(room // self._cell.width(), 1)
            self.setGridSize(QSize(room // columns, self._cell.height() + 6))
        super().resizeEvent(event)

    def show_marks(self, marks: Iterable[Mark], caption: Callable[[Mark], str] = shown_on) -> None:
        self.fill((caption(mark), mark_tile(mark, self.iconSize())) for mark in marks)

    def fill(self, tiles: Iterable[tuple[str, QImage]]) -> None:
        self.clear()
        for caption, picture in tiles:
            self.addItem(self.tile(caption, picture))
