"""The list of captured documents, and what can be done with them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import platformdirs
from PySide6.QtCore import Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFrame, QMenu, QTreeWidget, QTreeWidgetItem

from logo_classifier.gui import preferences, prompts
from logo_classifier.gui.camera.answer import headline
from logo_classifier.gui.controls import as_plain_list, as_tooltip, column, label, menu_button, row
from logo_classifier.gui.exports import export_rows
from logo_classifier.gui.workbench import Workbench
from logo_classifier.live.session import DISCARDED, CapturedDocument, CaptureSession
from logo_classifier.model.lessons import Lesson


def captures_folder() -> Path:
    chosen = preferences.recall("camera/folder")
    return Path(chosen) if chosen else platformdirs.user_documents_path() / "Logo Classifier"


class CapturesPanel(QFrame):
    """Newest first. A session's methods wait for the disk, so they run as tasks."""

    folder_changed = Signal()
    changed = Signal()

    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.session: CaptureSession | None = None
        self.documents: list[CapturedDocument] = []
        self._workbench = workbench
        self._title = label("Captured", "heading")
        self._empty = label("Each sheet is saved as a PDF once it lies still.", "muted", wrap=True)
        self.list = QTreeWidget()
        self.list.setProperty("role", "bare")
        as_plain_list(self.list, "Captured documents", "9 pages", "00:00")
        self.list.itemActivated.connect(self._open_document)
        self.menu = self._build_menu()
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.list.customContextMenuRequested.connect(
            lambda point: self.menu.popup(self.list.mapToGlobal(point))
        )
        top = row(self._title, None, menu_button("Actions", self.menu, "quiet"))
        self.setLayout(column(top, self._empty, self.list, spacing=2))
        self.setContentsMargins(16, 6, 12, 10)

    def show_session(self, session: CaptureSession) -> None:
        self.session = session
        self.refresh()

    def refresh(self) -> None:
        now = self.session.documents if self.session else ()
        # Changes are nearly always at the newest end, and a day's list is long.
        same = 0
        while same < min(len(now), len(self.documents)) and now[same] is self.documents[same]:
            same += 1
        for _ in self.documents[same:]:
            self.list.takeTopLevelItem(0)
        self.list.insertTopLevelItems(0, [_item(document) for document in reversed(now[same:])])
        self.documents = list(now)
        self.list.clearSelection()
        self.list.scrollToTop()
        self._title.setText(f"Captured: {len(now):,}" if now else "Captured")
        self._empty.setVisible(not now)
        self.changed.emit()

    def discard(self) -> None:
        """The selected document, or else the newest."""
        document = self._chosen()
        done = f"Discarded {headline(document.result)}. Its PDF is in {DISCARDED}."
        self._change(lambda session: session.discard(document), done)

    def add_to_previous(self) -> None:
        """This cannot be undone, so a slip of the finger must not hide another sender's letter."""
        previous, last = self.documents[-2:]
        done = f"Added to the previous document: {headline(previous.result)}."
        add = partial(self._change, lambda session: session.add_to_previous(last), done)
        if last.result.sender in (None, previous.result.sender):
            add()
        else:
            question = (
                f"This sheet is from {last.result.sender}. "
                f"File it with the document before it, under {headline(previous.result)}?"
            )
            prompts.confirm(self, question, "Add it anyway", add)

    def export(self, path: Path) -> None:
        export_rows(self._workbench, path, map(CapturedDocument.as_row, self.documents))

    def _build_menu(self) -> QMenu:
        menu = QMenu(self)
        needs_documents = [
            menu.addAction("&Open the document", self._open_document),
            menu.addAction("&Teach from the document…", self._teach),
            menu.addSeparator(),
            menu.addAction(
                "&Export the list as CSV…",
                lambda: prompts.ask_new_file(self, "Export the list", "captured.csv", self.export),
            ),
            menu.addAction(
                "Start a &new list",
                lambda: self._change(CaptureSession.clear_list, "The PDFs stay where they are."),
            ),
        ]
        menu.addSeparator()
        show_folder = menu.addAction("Show the &folder", self._open_folder)
        menu.addAction(
            "&Save to another folder…",
            lambda: prompts.ask_folder(self, "Where to save captures", self._change_folder),
        )

        def enable() -> None:
            show_folder.setEnabled(bool(self.session))
            for action in needs_documents:
                action.setEnabled(bool(self.documents))

        menu.aboutToShow.connect(enable)
        return menu

    def _chosen(self) -> CapturedDocument:
        rows = [index.row() for index in self.list.selectedIndexes()]
        return self.documents[-1 - min(rows, default=0)]

    def _change(self, change: Callable[[CaptureSession], object], done: str) -> None:
        session = self.session
        assert session
        task = self._workbench.tasks.run(
            "", lambda _: change(session), lambda _: self._workbench.told.emit(done)
        )
        task.ended.connect(self.refresh)

    def _teach(self) -> None:
        document = self._chosen()
        self._workbench.teaching_wanted.emit([Lesson(document.path)], document.result.sender or "")

    def _open_document(self) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(self._chosen().path))

    def _open_folder(self) -> None:
        assert self.session
        QDesktopServices.openUrl(QUrl.fromLocalFile(self.session.folder))

    def _change_folder(self, folder: Path) -> None:
        preferences.remember("camera/folder", str(folder))
        self.folder_changed.emit()


def _item(document: CapturedDocument) -> QTreeWidgetItem:
    sign = "✓" if document.result.sender else "?"
    pages = f"{len(document.pages)} pages" if len(document.pages) > 1 else ""
    item = QTreeWidgetItem(
        [f"{sign}  {headline(document.result)}", pages, f"{document.captured:%H:%M}"]
    )
    item.setToolTip(0, as_tooltip(str(document.path)))
    return item
