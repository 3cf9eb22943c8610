"""Small pictures of pages, read only while they are on screen."""

from collections import OrderedDict, deque
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import (
    QAbstractListModel,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QIcon, QImage, QPainter, QPen
from PySide6.QtWidgets import QListView, QStyle

from logo_classifier.errors import LogoClassifierError
from logo_classifier.gui.controls import as_tooltip
from logo_classifier.gui.pictures import shrunk, to_icon, to_image
from logo_classifier.gui.tasks import Tasks
from logo_classifier.progress import Progress
from logo_classifier.sources.documents import read_page

Index = QModelIndex | QPersistentModelIndex

PAGE_SIZE = QSize(112, 158)
_KEPT = 300
_MOST_WANTED = 80  # A screenful; what was scrolled past is forgotten.
_AT_ONCE = 4
_TOP_SHARE = 0.27
_EDGE = QColor(120, 128, 140, 130)


class PageOf(NamedTuple):
    file: Path
    number: int


class Thumbnails(QObject):
    arrived = Signal()

    def __init__(self, tasks: Tasks) -> None:
        super().__init__()
        self._tasks = tasks
        self._icons: OrderedDict[PageOf, QIcon] = OrderedDict()
        self._wanted: deque[PageOf] = deque(maxlen=_MOST_WANTED)
        self._reading: list[PageOf] = []
        self.empty = to_icon(_empty_tile())

    def icon(self, page: PageOf) -> QIcon:
        """An empty icon at first. `arrived` is sent when it is worth asking again."""
        if page in self._icons:
            self._icons.move_to_end(page)
            return self._icons[page]
        if page not in self._wanted and page not in self._reading:
            self._wanted.append(page)
            self._read_next()
        return self.empty

    def clear(self) -> None:
        self._icons.clear()

    def _read_next(self) -> None:
        if self._wanted and not self._reading:
            count = min(_AT_ONCE, len(self._wanted))
            pages = self._reading = [self._wanted.popleft() for _ in range(count)]

            def read(_: Progress) -> list[QImage | None]:
                return [_thumbnail(page) for page in pages]

            self._tasks.run("", read, self._keep)

    def _keep(self, images: list[QImage | None]) -> None:
        for page, image in zip(self._reading, images, strict=True):
            self._icons[page] = self.empty if image is None else to_icon(image)
        while len(self._icons) > _KEPT:
            self._icons.popitem(last=False)
        self._reading = []
        self.arrived.emit()
        self._read_next()


def _thumbnail(page: PageOf) -> QImage | None:
    width, height = 2 * PAGE_SIZE.width(), 2 * PAGE_SIZE.height()
    try:
        picture = to_image(shrunk(read_page(*page, width * height).pixels, width, height))
    except LogoClassifierError:
        return None
    # Every tile has one size, so that what follows it lines up. White paper needs an edge.
    tile = _empty_tile()
    area = QStyle.alignedRect(
        Qt.LayoutDirection.LeftToRight, Qt.AlignmentFlag.AlignCenter, picture.size(), tile.rect()
    )
    with QPainter(tile) as painter:
        painter.drawImage(area, picture)
        painter.setPen(QPen(_EDGE, 4))
        painter.drawRect(area)
    return tile


def _empty_tile() -> QImage:
    tile = QImage(PAGE_SIZE * 2, QImage.Format.Format_ARGB32_Premultiplied)
    tile.fill(0)
    return tile


def top_of(picture: np.ndarray) -> np.ndarray:
    """The part of a page where its letterhead is."""
    return picture[: 1 + int(_TOP_SHARE * len(picture))]


class PageModel(QAbstractListModel):
    def __init__(self, thumbnails: Thumbnails) -> None:
        super().__init__()
        self._thumbnails = thumbnails
        self.pages: Sequence[PageOf] = ()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.pages)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        page = self.pages[index.row()]
        match role:
            case Qt.ItemDataRole.DisplayRole:
                return page.file.name
            case Qt.ItemDataRole.ToolTipRole:
                return as_tooltip(f"{page.file}, page {page.number}")
            case Qt.ItemDataRole.DecorationRole:
                return self._thumbnails.icon(page)
        return None


class PageGrid(QListView):
    def __init__(self, name: str, thumbnails: Thumbnails) -> None:
        super().__init__()
        self._model = PageModel(thumbnails)
        self.setModel(self._model)
        self.setAccessibleName(name)
        self.setViewMode(QListView.ViewMode.IconMode)
        self.setMovement(QListView.Movement.Static)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setUniformItemSizes(True)
        self.setIconSize(PAGE_SIZE)
        self.setGridSize(PAGE_SIZE + QSize(28, self.fontMetrics().height() + 24))
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        thumbnails.arrived.connect(self.viewport().update)

    def show_pages(self, pages: Sequence[PageOf]) -> None:
        self._model.beginResetModel()
        self._model.pages = pages
        self._model.endResetModel()
