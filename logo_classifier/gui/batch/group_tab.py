"""Finding the senders in an unlabeled pile, and teaching them by naming their groups."""

from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtWidgets import QCompleter, QLabel, QLineEdit, QListWidget, QListWidgetItem, QWidget

from logo_classifier.batch.workers import open_pool
from logo_classifier.errors import UsageError
from logo_classifier.filing.group import Group, Grouping, find_groups
from logo_classifier.gui.batch.office import Office
from logo_classifier.gui.batch.places import FolderField
from logo_classifier.gui.batch.thumbnails import PageGrid, PageOf, top_of
from logo_classifier.gui.controls import button, card, column, label, row
from logo_classifier.gui.picture_view import PictureView
from logo_classifier.gui.pictures import to_icon, to_tile
from logo_classifier.gui.tiles import MARK_SIZE
from logo_classifier.gui.wording import describe_twins
from logo_classifier.model import teaching
from logo_classifier.model.lessons import Lesson
from logo_classifier.model.marks import Model
from logo_classifier.plurals import counted
from logo_classifier.progress import Progress
from logo_classifier.sources.documents import read_page
from logo_classifier.sources.folders import find_documents

_EXAMPLES = 8  # of each group
_INTRODUCTION = "Documents that share a logo are grouped, so that you name each sender only once."


class GroupTab(QWidget):
    def __init__(self, office: Office) -> None:
        super().__init__()
        self._workbench = office.workbench
        self._grouping = Grouping([], [], {}, [])
        self.names: list[QLineEdit] = []
        self.pile = FolderField("Pile", "A folder of unsorted scans", "pile")
        self.search = button("Find groups", self._find)
        self.teach = button("Teach", self._teach, "primary")
        self.status = label(_INTRODUCTION, "muted")
        self.groups = QListWidget()
        self.groups.setFixedWidth(430)
        self.groups.setAccessibleName("Groups")
        self.groups.currentRowChanged.connect(self._show_group)
        self.pages = PageGrid("The group's documents", office.thumbnails)
        self._top = PictureView("The top of the group's first page")
        self._top.setFixedHeight(240)
        self._top.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        actions = row(self.pile, self.search, self.teach)
        actions.setStretch(0, 1)
        top = card(column(actions, self.status, margin=12))
        self.setLayout(
            column(
                top,
                row(self.groups, column(self._top, self.pages, spacing=10), spacing=10),
                spacing=10,
            )
        )
        self._count_names()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() is QEvent.Type.FocusIn and isinstance(watched, QLineEdit):
            self.groups.setCurrentRow(self.names.index(watched))
        return False

    def _find(self) -> None:
        if (pile := self.pile.path) is None:
            self._workbench.warned.emit("Choose the pile first.")
            return
        ignored = self._workbench.own.ignored

        def work(progress: Progress) -> Grouping:
            if not (paths := find_documents([pile]).documents):
                raise UsageError(f"There are no documents in {pile}.")
            with open_pool() as pool:
                return find_groups(paths, pool, ignored, progress)

        self.search.setEnabled(False)
        task = self._workbench.tasks.run("Grouping", work, self._show)
        task.ended.connect(lambda: self.search.setEnabled(True))

    def _show(self, grouping: Grouping) -> None:
        self.groups.clear()
        self._grouping, self.names = grouping, []
        for group in grouping.groups:
            self._add_row(group)
        grouped = counted(sum(len(group.files) for group in grouping.groups), "document")
        unreadable = f", {len(grouping.errors):,} unreadable" * bool(grouping.errors)
        self.status.setText(
            f"{grouped} in {counted(len(grouping.groups), 'group')}, {len(grouping.rest):,} in "
            f"none{unreadable}. Name the groups that you want; two may have the same name."
        )
        self._count_names()
        self._go_to(0)

    def _add_row(self, group: Group) -> None:
        logo = QLabel(pixmap=to_icon(to_tile(group.picture, MARK_SIZE)).pixmap(MARK_SIZE))
        name = QLineEdit(placeholderText="The sender's name")
        name.setAccessibleName(f"The sender of group {len(self.names) + 1}")
        name.setCompleter(QCompleter(list(self._workbench.own.senders), name))
        name.installEventFilter(self)
        name.textChanged.connect(self._count_names)
        name.returnPressed.connect(partial(self._go_to, len(self.names) + 1))
        self.names.append(name)
        size = label(counted(len(group.files), "document"), "muted")
        item = QListWidgetItem(self.groups)
        item.setSizeHint(QSize(0, MARK_SIZE.height() + 20))
        content = row(logo, column(name, size, spacing=2), spacing=12, margin=4)
        self.groups.setItemWidget(item, card(content, ""))

    def _go_to(self, number: int) -> None:
        if number < len(self.names):
            self.groups.setCurrentRow(number)
        (self.names[number] if number < len(self.names) else self.teach).setFocus()

    def _show_group(self, number: int) -> None:
        pages = self._pages_of(self._grouping.groups[number]) if number >= 0 else []
        self.pages.show_pages(pages)
        self._top.show_picture(None)

        def show(picture: np.ndarray) -> None:
            if number == self.groups.currentRow():
                self._top.show_picture(top_of(picture))

        if pages:
            self._workbench.tasks.run("", lambda _: read_page(*pages[0]).pixels, show)

    def _pages_of(self, group: Group) -> list[PageOf]:
        heads = ((file, self._grouping.heads[file]) for file in group.files)
        return [PageOf(Path(file), head.page) for file, head in heads if head]

    def _count_names(self) -> None:
        count = len({name.text().strip() for name in self.names} - {""})
        self.teach.setEnabled(count > 0)
        self.teach.setText(f"Teach {counted(count, 'sender')}" if count else "Teach")

    def _teach(self) -> None:
        lessons: dict[str, list[Lesson]] = defaultdict(list)
        for field, group in zip(self.names, self._grouping.groups, strict=True):
            if name := field.text().strip():
                pages = self._pages_of(group)
                spread = pages[:: max(1, len(pages) // _EXAMPLES)][:_EXAMPLES]
                lessons[name] += [Lesson(file, page=number) for file, number in spread]
        album, reports = self._workbench.file.album, list[teaching.Report]()

        def change(model: Model, progress: Progress) -> Model:
            taught, reports[:] = teaching.teach(model, lessons, album=album, progress=progress)
            return taught

        def tell() -> None:
            learned = counted(sum(bool(report.used) for report in reports), "sender")
            self.status.setText(f"Learned {learned}. Now sort the pile, in the Sort tab.")
            failures = [
                f"Nothing was learned for {report.sender}. {report.unused[0].message}"
                for report in reports
                if not report.used
            ]
            if warning := " ".join([*failures, describe_twins(reports)]).strip():
                self._workbench.warned.emit(warning)

        self._workbench.apply(f"Teach {counted(len(lessons), 'sender')}", change, tell)
