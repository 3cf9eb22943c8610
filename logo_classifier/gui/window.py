"""The main window. It only assembles the side bar, the views, the menus and the status bar."""

from pkgutil import resolve_name

from PySide6.QtCore import QByteArray, QSize, Qt
from PySide6.QtGui import QAction, QActionGroup, QCloseEvent, QDragEnterEvent, QDropEvent, QIcon
from PySide6.QtWidgets import QFrame, QLayout, QMainWindow, QStackedWidget, QToolButton, QWidget

from logo_classifier.gui import preferences, prompts, theme
from logo_classifier.gui.controls import MARGIN, as_tooltip, button, card, column, label, row
from logo_classifier.gui.drops import dropped_paths
from logo_classifier.gui.menus import Menus
from logo_classifier.gui.status import Notice, TaskProgress
from logo_classifier.gui.tasks import Task
from logo_classifier.gui.teaching.dialog import TeachingDialog
from logo_classifier.gui.views import VIEWS
from logo_classifier.gui.workbench import Workbench
from logo_classifier.model.lessons import Lesson
from logo_classifier.plurals import counted

_MESSAGE_MS = 8000


class MainWindow(QMainWindow):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self.workbench = workbench
        self.notice = Notice()
        self.restore = button("Restore the previous save", self._restore, "quiet")
        self.notice.offer(self.restore)
        self.first_sender = button("Teach your first sender", self._teach_first, "primary")
        self.welcome = self._build_welcome()
        self._model = label(role="muted")
        self._views: dict[str, QWidget] = {}
        self._stack = QStackedWidget()
        self._switches = QActionGroup(self)
        rail = column(*map(self._switch, range(len(VIEWS))), None, spacing=4, margin=6)
        self.menus = Menus(workbench, self, self._switches.actions())
        self.setMenuBar(self.menus)
        content = column(_inset(self.welcome), _inset(self.notice), self._stack, spacing=0)
        content.setStretch(2, 1)
        self.setCentralWidget(card(row(card(rail, "rail"), content, spacing=0), ""))
        self.statusBar().addPermanentWidget(self._model)
        self.setWindowIcon(QIcon(str(theme.ICONS / "app.svg")))
        self.setAcceptDrops(True)
        self.resize(self.screen().availableSize().boundedTo(QSize(1366, 800)) - QSize(0, 30))
        self.restoreGeometry(QByteArray.fromHex(preferences.recall("window/geometry").encode()))

        workbench.told.connect(self._tell)
        workbench.warned.connect(self._warn)
        workbench.changed.connect(self._describe_model)
        workbench.teaching_wanted.connect(self.teach)
        workbench.tasks.started.connect(self._show_task)
        theme.changed.connect(self._paint_icons)
        self._paint_icons()
        self._describe_model()
        if workbench.trouble:
            self._warn(workbench.trouble)

    def show_view(self, title: str) -> QWidget:
        """Bring a view to the front, building it if this is the first time."""
        number = [view.title for view in VIEWS].index(title)
        if title not in self._views:
            self._views[title] = resolve_name(VIEWS[number].factory)(self.workbench)
            self._stack.addWidget(self._views[title])
        self._stack.setCurrentWidget(self._views[title])
        self._switches.actions()[number].setChecked(True)
        self._views[title].setFocus()
        return self._views[title]

    def show_last_view(self) -> None:
        if (title := preferences.recall("window/view")) in [view.title for view in VIEWS]:
            self.show_view(title)

    def teach(self, lessons: list[Lesson], sender: str) -> TeachingDialog:
        dialog = TeachingDialog(self.workbench, self)
        dialog.add(sender, lessons)
        prompts.present(dialog)
        return dialog

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(dropped_paths(event)))

    def dropEvent(self, event: QDropEvent) -> None:
        self.teach([], "").add_paths(dropped_paths(event))

    def closeEvent(self, event: QCloseEvent) -> None:
        preferences.remember("window/geometry", bytes(self.saveGeometry().data()).hex())
        if shown := self._switches.checkedAction():
            preferences.remember("window/view", shown.text())
        self.hide()  # What follows may wait for a camera or a disk.
        for view in self._views.values():
            view.close()
        self.workbench.shut_down()

    def _build_welcome(self) -> QFrame:
        text = label("Sample senders stand in until you teach your own.", wrap=True)
        layout = row(label("Welcome", "heading"), text, self.first_sender, spacing=12)
        layout.setStretch(1, 1)
        layout.setContentsMargins(14, 5, 6, 5)
        return card(layout, "hint")

    def _restore(self) -> None:
        self.workbench.restore().succeeded.connect(self.notice.hide)

    def _warn(self, message: str) -> None:
        self.notice.warn(message)
        is_about_model = message == self.workbench.trouble
        self.restore.setVisible(is_about_model and self.workbench.can_restore)

    def _teach_first(self) -> None:
        self.teach([], "")

    def _switch(self, number: int) -> QToolButton:
        view = VIEWS[number]
        action = QAction(view.title, self._switches, checkable=True)
        action.setShortcut(f"Ctrl+{number + 1}")
        action.setIconVisibleInMenu(False)
        action.triggered.connect(lambda: self.show_view(view.title))
        switch = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        switch.setIconSize(QSize(24, 24))
        switch.setDefaultAction(action)
        return switch

    def _paint_icons(self) -> None:
        for view, action in zip(VIEWS, self._switches.actions(), strict=True):
            action.setIcon(theme.icon(view.icon))

    def _describe_model(self) -> None:
        path, samples = self.workbench.file.path, self.workbench.uses_samples
        senders = counted(len(self.workbench.model.senders), "sender")
        self.setWindowTitle(f"{path.name} - Logo Classifier")
        self._model.setText(f"{'Sample model' if samples else path.name}: {senders}")
        self._model.setToolTip(as_tooltip(f"What you teach is saved in {path}"))
        self.welcome.setVisible(samples and not self.workbench.trouble)

    def _tell(self, message: str) -> None:
        self.statusBar().showMessage(message, _MESSAGE_MS)

    def _show_task(self, task: Task) -> None:
        if task.title:
            progress = TaskProgress(task)
            self.statusBar().insertPermanentWidget(0, progress)


def _inset(banner: QWidget) -> QLayout:
    """Margins that take no room while the banner is hidden."""
    layout = row(banner)
    layout.setContentsMargins(MARGIN, 0, MARGIN, 0)
    banner.setProperty("banner", True)
    return layout
