"""Labels, buttons and layouts in the app's look. Users' text always shows as it was typed."""

import html
from collections.abc import Callable
from typing import Literal, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QTreeWidget,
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


class _Button(QPushButton):
    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Counts once. The second click would file or discard the next document as well."""


def button(
    text: str,
    pressed: Callable[[], object],
    role: Literal["", "primary", "quiet"] = "",
    *,
    repeats: bool = False,
) -> QPushButton:
    """Only one that `repeats`, such as Skip, takes a double click for two clicks."""
    made = (QPushButton if repeats else _Button)(text, autoDefault=False)
    made.setProperty("role", role)
    made.clicked.connect(lambda: pressed())
    return made


def menu_button(text: str, menu: QMenu, role: Literal["", "quiet"] = "") -> QPushButton:
    made = QPushButton(text, autoDefault=False)
    made.setProperty("role", role)
    made.setProperty("opens", True)
    made.setMenu(menu)
    return made


def as_plain_list(tree: QTreeWidget, name: str, *widest: str) -> None:
    """No header and no branches. The first column takes what room these texts leave it."""
    tree.setAccessibleName(name)
    tree.setColumnCount(1 + len(widest))
    tree.setHeaderHidden(True)
    tree.setIndentation(0)
    tree.setItemsExpandable(False)
    tree.setUniformRowHeights(True)
    tree.setProperty("plain", True)
    tree.header().setStretchLastSection(False)
    tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
    for number, text in enumerate(widest, 1):
        tree.setColumnWidth(number, tree.fontMetrics().horizontalAdvance(text) + 18)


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
