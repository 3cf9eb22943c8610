"""The Batch view: one output folder, and a tab for each job."""

from pathlib import Path

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTabWidget, QWidget

from logo_classifier.filing.records import Record
from logo_classifier.gui.batch.group_tab import GroupTab
from logo_classifier.gui.batch.office import Office
from logo_classifier.gui.batch.places import FolderField
from logo_classifier.gui.batch.review_tab import ReviewTab
from logo_classifier.gui.batch.sort_tab import SortTab
from logo_classifier.gui.batch.split_tab import SplitTab
from logo_classifier.gui.controls import MARGIN, column
from logo_classifier.gui.workbench import Workbench


class BatchView(QWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self.office = office = Office(workbench)
        self.out = FolderField("File into", "The folder for the sorted documents", "out")
        self.out.text.setMinimumWidth(380)
        self.sort, self.review = SortTab(office), ReviewTab(office)
        self.split, self.group = SplitTab(office), GroupTab(office)
        self._was_shown = False
        self.tabs = QTabWidget()
        self.tabs.setCornerWidget(self.out)
        tabs = {
            "&Sort": self.sort,
            "&Review": self.review,
            "S&plit": self.split,
            "&Group": self.group,
        }
        for title, tab in tabs.items():
            tab.setContentsMargins(0, 8, 0, 0)
            self.tabs.addTab(tab, title)
        self.setLayout(column(self.tabs, margin=MARGIN))

        office.changed.connect(self._count_waiting)
        self.out.chosen.connect(office.open)
        self.sort.busy.connect(self.out.setDisabled)
        self.sort.results.correction_wanted.connect(self._correct)
        self.review.split_wanted.connect(self._split)
        if self.out.path:
            office.open(self.out.path)

    def showEvent(self, event: QShowEvent) -> None:
        if self._was_shown and not event.spontaneous():
            self.office.reload()
        self._was_shown = True

    def _count_waiting(self) -> None:
        count = len(self.office.waiting)
        title = f"&Review ({count:,})" if count else "&Review"
        self.tabs.setTabText(self.tabs.indexOf(self.review), title)

    def _correct(self, record: Record) -> None:
        self.review.take(record)
        self.tabs.setCurrentWidget(self.review)

    def _split(self, path: Path) -> None:
        self.tabs.setCurrentWidget(self.split)
        self.split.open(path)
