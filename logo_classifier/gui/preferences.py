"""The choices that the app remembers."""

from PySide6.QtCore import QSettings

from logo_classifier import locations


def _settings() -> QSettings:
    return QSettings(str(locations.data_folder() / "app.ini"), QSettings.Format.IniFormat)


def recall(key: str, default: str = "") -> str:
    """Keys are like "camera/source": the view's name, then the choice."""
    return str(_settings().value(key, default))


def remember(key: str, value: str) -> None:
    _settings().setValue(key, value)
