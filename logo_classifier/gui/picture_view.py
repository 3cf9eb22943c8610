"""A widget that shows a picture as large as fits, for others to draw over."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QResizeEvent, QTransform
from PySide6.QtWidgets import QSizePolicy, QWidget

from logo_classifier.gui import theme
from logo_classifier.gui.pictures import shrunk, to_image

_CORNER = 10


class PictureView(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.picture: np.ndarray | None = None
        self._image: QImage | None = None
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(320, 200)

    def show_picture(self, picture: np.ndarray | None) -> None:
        self.picture, self._image = picture, None
        self.update()

    def to_widget(self) -> QTransform:
        """From the picture's pixels to the widget's."""
        assert self.picture is not None
        height, width = self.picture.shape[:2]
        scale = min(self.width() / width, self.height() / height)
        left, top = (self.width() - scale * width) // 2, (self.height() - scale * height) // 2
        return QTransform(scale, 0, 0, scale, left, top)

    def paint_over(self, painter: QPainter, area: QRectF) -> None:
        """Called after the picture has been painted in `area`."""

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._image = None

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.colors().hover))
            painter.drawRoundedRect(self.rect(), _CORNER, _CORNER)
            if self.picture is None:
                return
            area = self.to_widget().mapRect(QRectF(0, 0, *self.picture.shape[1::-1]))
            room = self.size() * self.devicePixelRatio()
            if self._image is None:
                self._image = to_image(shrunk(self.picture, room.width(), room.height()))
                self._image.setDevicePixelRatio(self.devicePixelRatio())
            if self._image.width() == self.picture.shape[1]:
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.drawImage(area, self._image)
            else:
                painter.drawImage(QPointF(area.topLeft()), self._image)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            self.paint_over(painter, area)
