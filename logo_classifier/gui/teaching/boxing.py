"""An example with the box around its logo, which the user can draw anew."""

import cv2
import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPainterPath, QPen

from logo_classifier.gui import theme
from logo_classifier.gui.picture_view import PictureView
from logo_classifier.results import Box

_SMALLEST = 6  # on the screen; anything less is a click
_PAGE_MARGIN = 0.08
_KEY_STEP = 0.01
_ARROWS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}


class BoxEditor(PictureView):
    drawn = Signal(object)
    """A `Box` in the pixels of the whole picture."""

    def __init__(self) -> None:
        super().__init__("The example. Arrows move the box, and with Shift resize it.")
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.box: QRectF | None = None
        self._origin = QPointF()
        self._anchor: QPointF | None = None
        self._before_drag: QRectF | None = None

    def show_page(self, picture: np.ndarray | None, outline: np.ndarray | None = None) -> None:
        """Of a photo, only the part with the page is shown, so that the logo is large enough."""
        self._origin = QPointF()
        if picture is not None and outline is not None:
            roomy = outline + _PAGE_MARGIN * (outline - outline.mean(axis=0))
            x, y, width, height = cv2.boundingRect(roomy.clip(0).astype(np.float32))
            picture, self._origin = picture[y : y + height, x : x + width], QPointF(x, y)
        self.show_picture(picture)

    def show_box(self, box: Box | None) -> None:
        if self._anchor is None:
            self.box = QRectF(*box) if box else None
            self.update()

    def on_screen(self, box: QRectF) -> QRectF:
        return self.to_widget().mapRect(box.translated(-self._origin))

    def paint_over(self, painter: QPainter, area: QRectF) -> None:
        if self.box:
            box = self.on_screen(self.box).adjusted(-3, -3, 3, 3)
            around = QPainterPath()
            around.addRect(area)
            around.addRect(box & area)
            painter.fillPath(around, QColor(20, 28, 45, 28))
            painter.setPen(QPen(QColor(theme.LIGHT.accent), 3 if self.hasFocus() else 2))
            painter.drawRoundedRect(box, 3, 3)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.picture is not None:
            self._anchor, self._before_drag = self._in_picture(event), self.box

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._anchor is not None:
            self.box = QRectF(self._anchor, self._in_picture(event)).normalized()
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._anchor is None:
            return
        self.mouseMoveEvent(event)
        self._anchor = None
        assert self.box is not None
        if min(self.on_screen(self.box).width(), self.on_screen(self.box).height()) < _SMALLEST:
            self.box = self._before_drag
        else:
            self._submit(self.box)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.picture is None or event.key() not in _ARROWS:
            super().keyPressEvent(event)
            return
        step = _KEY_STEP * max(self.picture.shape[:2])
        x, y = (step * direction for direction in _ARROWS[event.key()])
        box = self.box or QRectF(5 * step, 5 * step, 20 * step, 10 * step).translated(self._origin)
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.box = box.adjusted(0, 0, x, y).normalized()
        else:
            self.box = box.translated(x, y)
        self._submit(self.box)
        self.update()

    def _submit(self, box: QRectF) -> None:
        whole = box.toRect()
        self.drawn.emit(Box(whole.x(), whole.y(), whole.width(), whole.height()))

    def _in_picture(self, event: QMouseEvent) -> QPointF:
        return self.to_widget().inverted()[0].map(event.position()) + self._origin
