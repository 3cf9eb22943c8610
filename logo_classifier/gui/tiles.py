"""A list of small pictures with captions."""

from collections.abc import Iterable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QListView, QListWidget, QListWidgetItem

from logo_classifier.gui.controls import as_tooltip
from logo_classifier.gui.pictures import to_icon

MARK_SIZE = QSize(124, 62)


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
        self.setProperty("role", "tiles")
        self._cell = size + QSize(16, self.fontMetrics().height() + 22)
        if strip:
            self.setWrapping(False)
            self.setFixedHeight(self._cell.height() + 26)

    def tile(self, caption: str, picture: QImage) -> QListWidgetItem:
        item = QListWidgetItem(to_icon(picture), caption)
        item.setSizeHint(self._cell)
        item.setToolTip(as_tooltip(caption))
        item.setTextAlignment(Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom)
        return item

    def fill(self, tiles: Iterable[tuple[str, QImage]]) -> None:
        self.clear()
        for caption, picture in tiles:
            self.addItem(self.tile(caption, picture))
