"""Small questions. Each returns at once, and calls `then` only if it is answered."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QInputDialog, QMessageBox, QWidget

from logo_classifier.gui import preferences
from logo_classifier.sources.formats import SUFFIXES

DOCUMENTS = f"Documents and logos ({' '.join(f'*{s}' for s in sorted(SUFFIXES))});;All files (*)"


def present(dialog: QDialog) -> None:
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.open()


def confirm(parent: QWidget, question: str, verb: str, then: Callable[[], object]) -> None:
    """Enter and Esc both decline."""
    box = QMessageBox(parent)
    box.setWindowTitle("Are you sure?")
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(question)
    box.addButton(verb, QMessageBox.ButtonRole.AcceptRole).clicked.connect(lambda: then())
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    present(box)


def ask_text(
    parent: QWidget,
    title: str,
    question: str,
    then: Callable[[str], object],
    text: str = "",
    among: Sequence[str] = (),
) -> None:
    """Qt may take `question` for HTML, so users' text belongs in the title."""
    dialog = QInputDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setLabelText(question)
    dialog.setTextValue(text)
    if among:
        dialog.setComboBoxItems(among)
    dialog.resize(440, 0)
    dialog.textValueSelected.connect(then)
    present(dialog)


def ask_files(
    parent: QWidget, title: str, kinds: str, then: Callable[[list[Path]], object]
) -> None:
    present(_browser(parent, title, kinds, QFileDialog.FileMode.ExistingFiles, then))


def ask_file(parent: QWidget, title: str, kinds: str, then: Callable[[Path], object]) -> None:
    mode = QFileDialog.FileMode.ExistingFile
    present(_browser(parent, title, kinds, mode, lambda paths: then(paths[0])))


def ask_folder(parent: QWidget, title: str, then: Callable[[Path], object]) -> None:
    mode = QFileDialog.FileMode.Directory
    present(_browser(parent, title, "", mode, lambda paths: then(paths[0])))


def ask_new_file(parent: QWidget, title: str, name: str, then: Callable[[Path], object]) -> None:
    suffix, mode = Path(name).suffix, QFileDialog.FileMode.AnyFile
    dialog = _browser(parent, title, f"*{suffix}", mode, lambda paths: then(paths[0]))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suffix)
    dialog.selectFile(name)
    present(dialog)


def _browser(
    parent: QWidget,
    title: str,
    kinds: str,
    mode: QFileDialog.FileMode,
    then: Callable[[list[Path]], object],
) -> QFileDialog:
    def chosen() -> None:
        preferences.remember("files/folder", dialog.directory().absolutePath())
        then([Path(file) for file in dialog.selectedFiles()])

    dialog = QFileDialog(parent, title, preferences.recall("files/folder", str(Path.home())), kinds)
    dialog.setFileMode(mode)
    dialog.accepted.connect(chosen)
    return dialog
