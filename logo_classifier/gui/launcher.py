"""The app's entry in the desktop's menu, for the present user and this installation."""

import re
import shlex
import sys
import sysconfig
from pathlib import Path

import platformdirs

from logo_classifier.errors import UsageError

_NAME = "Logo Classifier"
_COMMAND = (sys.executable, "-m", "logo_classifier")


def entry() -> Path:
    if sys.platform == "win32":
        programs = "Microsoft/Windows/Start Menu/Programs"
        return platformdirs.user_data_path(roaming=True) / programs / f"{_NAME}.lnk"
    if sys.platform == "darwin":
        return Path.home() / "Applications" / f"{_NAME}.command"
    return platformdirs.user_data_path() / "applications" / "logo-classifier.desktop"


def add() -> Path:
    path = entry()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        if path.suffix == ".lnk":
            _link(Path(sysconfig.get_path("scripts")) / "logo-classifier.exe", path)
        else:
            script = f"#!/bin/sh\nexec {shlex.join(_COMMAND)}\n"
            path.write_text(script if path.suffix == ".command" else _desktop_entry(), "utf-8")
            path.chmod(0o755)
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror or error}.") from error
    return path


def _link(program: Path, link: Path) -> None:
    from PySide6.QtCore import QFile

    if not (file := QFile(program)).link(link):
        raise OSError(file.errorString())


def _desktop_entry() -> str:
    # The format unescapes a value first, and the quoted arguments in it after that.
    quoted = ('"' + re.sub(r'(["`$\\])', r"\\\1", part) + '"' for part in _COMMAND)
    fields = {
        "Type": "Application",
        "Name": _NAME,
        "Comment": "Tells who a paper document is from, by its logo",
        "Exec": " ".join(quoted).replace("%", "%%"),
        "Icon": str(Path(__file__).with_name("icons") / "app.svg"),
        "Categories": "Office;",
        "StartupWMClass": "logo-classifier",
    }
    lines = (f"{key}={value}\n".replace("\\", "\\\\") for key, value in fields.items())
    return "[Desktop Entry]\n" + "".join(lines)
