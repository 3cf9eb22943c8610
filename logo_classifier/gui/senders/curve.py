"""A small plot of a learning curve, before and after retraining."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QSizePolicy, QWidget

from logo_classifier.gui import theme


class CurvePlot(QWidget):
    """Painted directly: loading a plotting library would hold up the live picture."""

    def __init__(self) -> None:
        super().__init__()
        self.now, self.before, self._step = np.empty(0), np.empty(0), ""
        self.setAccessibleName("Learning curve")
        self.setMinimumHeight(90)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def plot(self, now: np.ndarray, before: np.ndarray, step: str) -> None:
        self.now, self.before, self._step = now, before, step
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        values = np.concatenate([self.now, self.before])
        if not len(values):
            return
        colors, line, align = theme.colors(), self.fontMetrics().height(), Qt.AlignmentFlag
        top, steps = max(values.max(), 1e-9), max(len(self.now), len(self.before))
        gutter = self.fontMetrics().horizontalAdvance(f"{top:.2g}") + 8
        area = QRectF(self.rect()).adjusted(gutter, line / 2, -6, -line - 4)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for y, text in (area.top(), f"{top:.2g}"), (area.bottom(), "0"):
                painter.setPen(QColor(colors.border))
                painter.drawLine(QPointF(area.left(), y), QPointF(area.right(), y))
                painter.setPen(QColor(colors.muted))
                painter.drawText(QRectF(0, y - line / 2, gutter - 6, line), align.AlignRight, text)
            below = QRectF(area.left(), area.bottom() + 4, area.width(), line)
            painter.drawText(below, align.AlignLeft, "1")
            painter.drawText(below, align.AlignHCenter, self._step)
            painter.drawText(below, align.AlignRight, str(steps))
            for curve, pen in (
                (self.now, QPen(QColor(colors.accent), 2)),
                (self.before, QPen(QColor(colors.text), 1.5, Qt.PenStyle.DashLine)),
            ):
                xs = area.left() + area.width() * np.arange(len(curve)) / max(steps - 1, 1)
                points = list(map(QPointF, xs, area.bottom() - area.height() * curve / top))
                painter.setPen(pen)
                painter.drawPolyline(QPolygonF(points))
                for last in points[-1:]:
                    painter.drawEllipse(last, 2, 2)
