"""The main window. It only assembles the side bar, the views and the status bar."""

from pkgutil import resolve_name

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QActionGroup, QCloseEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QToolButton, QWidget

from logo_classifier.gui import theme
from logo_classifier.gui.controls import card, column, row
from logo_classifier.gui.status import Notice, TaskProgress
from logo_classifier.gui.tasks import Task
from logo_classifier.gui.views import VIEWS
from logo_classifier.gui.workbench import Workbench


class MainWindow(QMainWindow):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self.workbench = workbench
        self.notice = Notice()
        self._views: dict[str, QWidget] = {}
        self._stack = QStackedWidget()
        self._switches = QActionGroup(self)
        rail = column(*map(self._switch, range(len(VIEWS))), None, spacing=4, margin=6)
        content = column(self.notice, self._stack, spacing=0)
        self.setCentralWidget(card(row(card(rail, "rail"), content, spacing=0), ""))
        self.resize(1340, 700)
        workbench.told.connect(self.statusBar().showMessage)
        workbench.warned.connect(self.notice.warn)
        workbench.tasks.started.connect(self._show_task)

    def show_view(self, title: str) -> QWidget:
        """Bring a view to the front, building it if this is the first time."""
        number = [view.title for view in VIEWS].index(title)
        if title not in self._views:
            self._views[title] = resolve_name(VIEWS[number].factory)(self.workbench)
            self._stack.addWidget(self._views[title])
        self._stack.setCurrentWidget(self._views[title])
        self._switches.actions()[number].setChecked(True)
        return self._views[title]

    def closeEvent(self, event: QCloseEvent) -> None:
        for view in self._views.values():
            view.close()
        self.workbench.shut_down()

    def _switch(self, number: int) -> QToolButton:
        view = VIEWS[number]
        action = QAction(theme.icon(view.icon), view.title, self._switches, checkable=True)
        action.triggered.connect(lambda: self.show_view(view.title))
        switch = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        switch.setIconSize(QSize(24, 24))
        switch.setDefaultAction(action)
        return switch

    def _show_task(self, task: Task) -> None:
        if task.title:
            self.statusBar().addPermanentWidget(TaskProgress(task))
