"""The live picture, with the page's outline, the logo's four windows and the sender over it."""

import time

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from logo_classifier.gui import theme
from logo_classifier.gui.picture_view import PictureView
from logo_classifier.live.loop import Update

_STILL_REPAINT_SECONDS = 0.25
_ANNOUNCE_SECONDS = 1.2


class LiveCanvas(PictureView):
    """What lies over the picture has the same colors in both themes, as the picture does."""

    def __init__(self) -> None:
        super().__init__("Live picture")
        self._update: Update | None = None
        self._shown_at = 0.0
        self._announcement, self._announced_at = "", -np.inf

    def show_update(self, update: Update | None) -> None:
        last, now = self._update, time.monotonic()
        still = (
            last
            and update
            and update.inspection is last.inspection
            and (update.answer, update.advice) == (last.answer, last.advice)
        )
        # Scaling and painting would be most of the work on a scene in which nothing moves.
        if not still or now > self._shown_at + _STILL_REPAINT_SECONDS:
            self._update, self._shown_at = update, now
            self.show_picture(update.frame.picture if update and update.frame else None)

    def announce(self, text: str) -> None:
        self._announcement, self._announced_at = text, time.monotonic()
        self.update()

    def paint_over(self, painter: QPainter, area: QRectF) -> None:
        assert self._update
        inspection, answer = self._update.inspection, self._update.answer
        if inspection is None:
            self._pill(painter, area, "Getting ready. The very first start takes a little longer.")
            return
        painter.setClipRect(area)
        if inspection.outline is not None:
            painter.setPen(QPen(QColor(theme.DARK.accent), 2))
            painter.drawPolygon(self._polygon(inspection.outline))
        if inspection.logo is not None:
            color = theme.LIGHT.good if inspection.result.sender else theme.LIGHT.doubt
            middles = (inspection.logo + np.roll(inspection.logo, 1, axis=0)) / 2
            painter.setPen(QPen(QColor(color), 1))
            painter.drawPolyline(self._polygon(middles[::2]))
            painter.drawPolyline(self._polygon(middles[1::2]))
            painter.setPen(QPen(QColor(color), 2))
            painter.drawPolygon(self._polygon(inspection.logo))
        if answer and answer.sender:
            self._pill(painter, area, answer.sender, theme.LIGHT.good, at_top=True)
        if time.monotonic() < self._announced_at + _ANNOUNCE_SECONDS:
            self._pill(painter, area, self._announcement, theme.LIGHT.accent)
        elif self._update.advice:
            self._pill(painter, area, self._update.advice, theme.LIGHT.doubt)

    def _polygon(self, corners: np.ndarray) -> QPolygonF:
        return self.to_widget().map(QPolygonF([QPointF(*point) for point in corners.tolist()]))

    def _pill(
        self,
        painter: QPainter,
        area: QRectF,
        text: str,
        color: str = theme.LIGHT.text,
        *,
        at_top: bool = False,
    ) -> None:
        """A caption in the top left corner, or else in the middle of the lower edge."""
        font = self.font()
        font.setPointSizeF(11)
        font.setBold(True)
        painter.setFont(font)
        metrics = painter.fontMetrics()
        text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(area.width()) - 60)
        pill = QRectF(0, 0, metrics.horizontalAdvance(text) + 28, metrics.height() + 14)
        if at_top:
            pill.moveTopLeft(area.topLeft() + QPointF(12, 12))
        else:
            pill.moveCenter(QPointF(area.center().x(), area.bottom() - pill.height()))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(color))
        painter.drawRoundedRect(pill, pill.height() / 2, pill.height() / 2)
        painter.setPen(QColor("white"))
        painter.drawText(pill, Qt.AlignmentFlag.AlignCenter, text)
