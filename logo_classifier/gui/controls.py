"""Labels, buttons and layouts in the app's look. Users' text always shows as it was typed."""

import html
from collections.abc import Callable
from typing import Literal, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

LabelRole = Literal["", "title", "answer", "heading", "muted", "good", "doubt", "bad"]
Part = QWidget | QLayout | None
"""None is a space that stretches."""
_Layout = TypeVar("_Layout", bound=QBoxLayout)

MARGIN = 16
"""Around the content of a view."""


def label(text: str = "", role: LabelRole = "", *, wrap: bool = False) -> QLabel:
    """A label that never takes its text for HTML."""
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("role", role)
    return made


def button(
    text: str, pressed: Callable[[], object], role: Literal["", "primary", "quiet"] = ""
) -> QPushButton:
    made = QPushButton(text, autoDefault=False)
    made.setProperty("role", role)
    made.clicked.connect(lambda: pressed())
    return made


def set_role(widget: QWidget, role: str) -> None:
    """Change the look of a widget that is already shown."""
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def as_caption(text: str) -> str:
    """Users' text for a menu, button or tab, where & would mark a shortcut."""
    return text.replace("&", "&&")


def as_tooltip(text: str) -> str:
    """Users' text for a tooltip, which would take it for HTML."""
    return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>"


def row(*parts: Part, spacing: int = 8, margin: int = 0) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, spacing, margin)


def column(*parts: Part, spacing: int = 8, margin: int = 0) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, spacing, margin)


def card(layout: QLayout, role: Literal["card", "notice", "hint", "rail", ""] = "card") -> QFrame:
    """A panel around a layout. A "notice" is amber and a "hint" blue."""
    frame = QFrame()
    frame.setProperty("role", role)
    frame.setLayout(layout)
    return frame


def _filled(layout: _Layout, parts: tuple[Part, ...], spacing: int, margin: int) -> _Layout:
    layout.setSpacing(spacing)
    layout.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout
