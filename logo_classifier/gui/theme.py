"""Light and dark looks. Widgets take a `role` (see `controls`); painters and plots ask `colors`."""

from dataclasses import asdict, dataclass
from enum import StrEnum
from pathlib import Path
from string import Template

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QIcon, QPainter, QPalette
from PySide6.QtWidgets import QApplication

from logo_classifier.gui import preferences

ICONS = Path(__file__).with_name("icons")


class Theme(StrEnum):
    SYSTEM = "system"
    LIGHT = "light"
    DARK = "dark"


@dataclass(frozen=True)
class Colors:
    """Each is "#rrggbb". `good`, `doubt` and `bad` are readable as text on `card` and `window`."""

    window: str
    card: str  # also the background of plots
    border: str  # also their grid
    hover: str
    text: str
    muted: str
    accent: str
    on_accent: str
    selected: str
    good: str
    doubt: str
    bad: str
    notice: str
    series: tuple[str, ...]  # for the lines of a plot


LIGHT = Colors(
    window="#f3f4f7",
    card="#ffffff",
    border="#d9dde5",
    hover="#e9ecf2",
    text="#1b2230",
    muted="#5d6779",
    accent="#2860d8",
    on_accent="#ffffff",
    selected="#dfe9fd",
    good="#14773f",
    doubt="#965a00",
    bad="#c0302b",
    notice="#fdf1d6",
    series=("#2860d8", "#d55e00", "#00876c", "#b0489a", "#8a6d00", "#5d6779"),
)
DARK = Colors(
    window="#15181e",
    card="#1e222b",
    border="#343b49",
    hover="#2a303c",
    text="#e7eaf0",
    muted="#9aa4b6",
    accent="#77a5ff",
    on_accent="#0e1729",
    selected="#273859",
    good="#5fd391",
    doubt="#f0b650",
    bad="#ff8a82",
    notice="#3d3218",
    series=("#77a5ff", "#ff9d57", "#4fd1b0", "#e890d6", "#e3cf57", "#9aa4b6"),
)


class _Current(QObject):
    changed = Signal()
    colors = LIGHT


_current = _Current()
changed = _current.changed
"""Connect a widget's method to this, to recolor what the style sheet does not reach."""


def colors() -> Colors:
    return _current.colors


def chosen() -> Theme:
    remembered = preferences.recall("window/theme")
    return next((theme for theme in Theme if theme == remembered), Theme.SYSTEM)


def choose(theme: Theme) -> None:
    preferences.remember("window/theme", theme.value)
    apply(theme)


def apply(theme: Theme) -> None:
    system_is_dark = QGuiApplication.styleHints().colorScheme() is Qt.ColorScheme.Dark
    dark = theme is Theme.DARK or (theme is Theme.SYSTEM and system_is_dark)
    _current.colors = wanted = DARK if dark else LIGHT
    sheet = Template(Path(__file__).with_name("theme.qss").read_text(encoding="utf-8"))
    styles = sheet.substitute(asdict(wanted), icons=ICONS.as_posix())
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    if application.styleSheet() != styles:
        application.setStyle("Fusion")
        application.setPalette(_palette(wanted))
        application.setStyleSheet(styles)
        changed.emit()


def icon(name: str, color: str | None = None) -> QIcon:
    """A line drawing from `icons/`, by default in the present color of text."""
    pixmap = QIcon(str(ICONS / f"{name}.svg")).pixmap(96, 96)
    with QPainter(pixmap) as painter:
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceIn)
        painter.fillRect(pixmap.rect(), QColor(color or colors().text))
    return QIcon(pixmap)


def _palette(colors: Colors) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(colors.card), QColor(colors.window))
    texts = role.WindowText, role.Text, role.ButtonText, role.ToolTipText, role.HighlightedText
    for color, roles in (
        (colors.text, texts),
        (colors.card, (role.Base, role.ToolTipBase)),
        (colors.window, (role.AlternateBase,)),
        (colors.muted, (role.PlaceholderText,)),
        (colors.selected, (role.Highlight,)),
        (colors.accent, (role.Link, role.Accent)),
    ):
        for each in roles:
            palette.setColor(each, QColor(color))
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(colors.muted))
    return palette
