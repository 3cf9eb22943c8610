"""Who the sheet in view is from, how sure that is, and what the network saw."""

import numpy as np
from PySide6.QtCore import QLineF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from logo_classifier.gui import preferences, theme
from logo_classifier.gui.controls import button, card, column, label, row, set_role
from logo_classifier.gui.pictures import to_image
from logo_classifier.networks.decision import Thresholds
from logo_classifier.results import Candidate, Reason, Result
from logo_classifier.vision import windows

_HEADLINES: dict[str | None, str] = {
    Reason.BLANK: "Blank page",
    Reason.UNKNOWN: "Unknown sender",
    Reason.WEAK: "Not sure",
    Reason.AMBIGUOUS: "Several senders",
}
_WORDS_HEIGHT = 92


def headline(result: Result) -> str:
    return result.sender or _HEADLINES[result.reason]


class AnswerPanel(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.state = label(role="muted")
        self.headline = label(role="answer", wrap=True)
        self.message = label(role="muted", wrap=True)
        self.scores, self.inputs = ScoreBars(), InputsPicture()
        # Fixed sizes keep the rest of the window still when the answer changes.
        words = card(column(self.headline, self.message, None, spacing=2), "")
        words.setFixedHeight(_WORDS_HEIGHT)
        words.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        caption = label("The 384 inputs: 4 windows, 32 cells, 3 colors", "muted")
        self._details = card(column(self.inputs, caption, spacing=4), "")
        self.details_switch = button("", self._switch_details, "quiet")
        top = row(self.state, None, self.details_switch)
        self.setLayout(column(top, words, self.scores, self._details, spacing=2))
        self.setContentsMargins(16, 6, 16, 10)
        self._show_details()
        self.show_answer(None, Thresholds(), None)

    def show_answer(
        self, answer: Result | None, thresholds: Thresholds, inputs: np.ndarray | None
    ) -> None:
        if answer is None:
            state, role, title, message = "Waiting", "muted", "No sheet", ""
        elif answer.sender:
            state, role, title, message = "✓ Recognized", "good", answer.sender, ""
        else:
            state, role, title, message = "? For review", "doubt", headline(answer), answer.message
        self.state.setText(state)
        set_role(self.state, role)
        if title != self.headline.text():
            self._set_headline(title, ("answer", "title", "heading") if answer else ("waiting",))
        self.message.setText(message)
        self.message.setVisible(bool(message))
        self.scores.show_scores(answer.candidates if answer else (), thresholds)
        self.inputs.show_inputs(inputs if answer else None)

    def _set_headline(self, text: str, roles: tuple[str, ...]) -> None:
        """In the first and largest of these types in which all of it shows."""
        self.headline.setText(text)
        room = QRect(0, 0, self.contentsRect().width(), _WORDS_HEIGHT)
        for role in roles:
            set_role(self.headline, role)
            needed = self.headline.fontMetrics().boundingRect(room, Qt.TextFlag.TextWordWrap, text)
            if room.contains(needed):
                break

    def _switch_details(self) -> None:
        preferences.remember("camera/details", "" if self._details.isVisible() else "shown")
        self._show_details()

    def _show_details(self) -> None:
        shown = bool(preferences.recall("camera/details"))
        self._details.setVisible(shown)
        self.details_switch.setText("Hide details" if shown else "Details")


class ScoreBars(QWidget):
    """The best candidates, each with a bar that runs across both thresholds."""

    _ROWS = 3

    def __init__(self) -> None:
        super().__init__()
        self.candidates: tuple[Candidate, ...] = ()
        self.thresholds = Thresholds()
        self._line = self.fontMetrics().height()
        self._step = self._line + 14
        self.setFixedHeight(self._ROWS * self._step + self._line + 6)
        self.setAccessibleName("Scores")
        self.setToolTip("One sender must pass the upper mark, and all others stay under the lower.")

    def show_scores(self, candidates: tuple[Candidate, ...], thresholds: Thresholds) -> None:
        if (candidates, thresholds) != (self.candidates, self.thresholds):
            self.candidates, self.thresholds = candidates, thresholds
            self.setAccessibleDescription(", ".join(f"{n} {s:.2f}" for n, s in candidates))
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colors, width, align = theme.colors(), self.width(), Qt.AlignmentFlag
        lower, upper = self.thresholds.lower, self.thresholds.upper
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for number in range(self._ROWS):
                words = QRectF(0, number * self._step, width, self._line)
                bar = QRectF(0, words.bottom() + 2, width, 6)
                _fill(painter, bar, colors.hover)
                if number < len(self.candidates):
                    name, score = self.candidates[number]
                    color = colors.doubt if score >= lower else colors.muted
                    bar.setWidth(score * width)
                    _fill(painter, bar, colors.good if score > upper else color)
                    painter.setPen(QColor(colors.text if score >= lower else colors.muted))
                    cut = self.fontMetrics().elidedText(
                        name, Qt.TextElideMode.ElideRight, width - 44
                    )
                    painter.drawText(words, align.AlignLeft, cut)
                    painter.drawText(words, align.AlignRight, f"{score:.2f}")
                painter.setPen(QPen(QColor(colors.muted), 1.5))
                for x in lower * width, upper * width:
                    painter.drawLine(QLineF(x, bar.top() - 1, x, bar.bottom() + 2))
            self._name_thresholds(painter)

    def _name_thresholds(self, painter: QPainter) -> None:
        """Each under its mark, pushed aside where the two would overlap or leave the widget."""
        lower, upper = self.thresholds.lower, self.thresholds.upper
        room = self.fontMetrics().horizontalAdvance("upper 0.00") + 8
        first = min(max(lower * self.width() - room / 2, 0), self.width() - 2 * room)
        second = min(max(upper * self.width() - room / 2, first + room), self.width() - room)
        for left, text in (first, f"lower {lower:.2f}"), (second, f"upper {upper:.2f}"):
            place = QRectF(left, self._ROWS * self._step - 2, room, self._line)
            painter.drawText(place, Qt.AlignmentFlag.AlignHCenter, text)


class InputsPicture(QWidget):
    """A pattern's cells, in their four windows."""

    def __init__(self) -> None:
        super().__init__()
        self.pattern: np.ndarray | None = None
        self.setFixedSize(13 * windows.COLUMNS, 13 * windows.ROWS)
        self.setAccessibleName("The network's inputs")

    def show_inputs(self, pattern: np.ndarray | None) -> None:
        if pattern is not self.pattern:
            self.pattern = pattern
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        width, height = self.width(), self.height()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.colors().hover))
            if self.pattern is not None:
                painter.drawImage(self.rect(), to_image(windows.as_picture(self.pattern)))
            painter.setPen(QPen(QColor(theme.colors().border), 2))
            painter.drawRect(self.rect().adjusted(1, 1, -1, -1))
            painter.drawLine(width // 2, 0, width // 2, height)
            painter.drawLine(0, height // 2, width, height // 2)


def _fill(painter: QPainter, bar: QRectF, color: str) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(color))
    painter.drawRoundedRect(bar, 3, 3)
