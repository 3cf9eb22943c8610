"""Reaching the display, or saying what is missing. Left to itself, Qt aborts the process."""

import ctypes
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from logo_classifier.errors import UsageError

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

DEBIAN_PACKAGES = (
    "libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libx11-xcb1 libxkbcommon-x11-0 "
    "libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-randr0 libxcb-shape0 libxcb-sync1 "
    "libxcb-xfixes0"
)
_NO_DISPLAY = (
    "There is no display to open the app on. Start it from a desktop, or connect with ssh -X. "
    "The commands need none: see logo-classifier --help."
)


def connect() -> "QApplication":
    """Raises `UsageError`, or exits with its status where Qt allows no return."""
    try:
        from PySide6 import QtCore, QtWidgets
    except ImportError as error:
        raise UsageError(_missing(error)) from None

    def report(kind: QtCore.QtMsgType, _: object, message: str) -> None:
        if kind is QtCore.QtMsgType.QtFatalMsg:
            plugins = QtCore.QLibraryInfo.path(QtCore.QLibraryInfo.LibraryPath.PluginsPath)
            cause = _cause(Path(plugins)) if sys.platform == "linux" else message
            print(f"Error: {cause}", file=sys.stderr, flush=True)
            os._exit(UsageError.exit_status)

    usual = QtCore.qInstallMessageHandler(report)
    application = QtWidgets.QApplication(["logo-classifier"])
    QtCore.qInstallMessageHandler(usual)
    application.setDesktopFileName("logo-classifier")
    return application


def _cause(plugins: Path) -> str:
    try:
        ctypes.CDLL(str(plugins / "platforms" / "libqxcb.so"))
    except OSError as error:
        if os.environ.get("DISPLAY"):
            return _missing(error)
    return _NO_DISPLAY


def _missing(error: Exception) -> str:
    return (
        f"The app needs a system library that is missing ({error}). "
        f"On Debian or Ubuntu, run: sudo apt install {DEBIAN_PACKAGES}"
    )
