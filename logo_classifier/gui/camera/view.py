"""Puts the camera's panels together, and gives them their keys."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTemporaryDir
from PySide6.QtGui import QCloseEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QCheckBox, QFrame, QPushButton, QSizePolicy, QWidget

from logo_classifier.gui import preferences
from logo_classifier.gui.camera.answer import AnswerPanel, headline
from logo_classifier.gui.camera.canvas import LiveCanvas
from logo_classifier.gui.camera.captures import CapturesPanel, captures_folder
from logo_classifier.gui.camera.chooser import DEMO, SourceChooser
from logo_classifier.gui.camera.runner import LiveRunner, Source
from logo_classifier.gui.controls import MARGIN, button, card, column, label, row
from logo_classifier.gui.workbench import Workbench
from logo_classifier.live.loop import Capture, Request, Update
from logo_classifier.live.session import DISCARDED
from logo_classifier.model.lessons import Lesson
from logo_classifier.sources.camera_feed import FeedState, FeedStatus

_TITLES = {
    FeedState.CONNECTING: "Connecting",
    FeedState.STALLED: "The picture has stopped",
    FeedState.UNAVAILABLE: "No picture",
    FeedState.ENDED: "Stopped",
}


class CameraView(QWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench
        self._demo_folder = QTemporaryDir()
        self.runner = LiveRunner(workbench.recognizer, self)
        self.chooser = SourceChooser(workbench.tasks)
        self.canvas, self.answer = LiveCanvas(), AnswerPanel()
        self.captures = CapturesPanel(workbench)
        self.status = label(role="muted")
        self.status.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.hands_free = _remembered_switch("Hands-free", "camera/hands-free")
        self.hands_free.setToolTip("Capture each sheet by itself, once it lies still")
        self._sound = _remembered_switch("Sound", "camera/sound")
        self.placard = Placard(self.chooser)
        self.canvas.setLayout(row(None, column(None, self.placard, None), None))

        capture, retake = (
            partial(self.runner.request, r) for r in (Request.CAPTURE, Request.RETAKE)
        )
        self._capture = self._key("Capture", "C", capture, "Save the sheet in view now")
        self._retake = self._key("Retake", "R", retake, "Replace the last captured page")
        self._append = self._key(
            "Add to previous",
            "A",
            self.captures.add_to_previous,
            "Make the last captured sheet a further page of the document before it",
        )
        self._discard = self._key(
            "Discard", "D", self.captures.discard, "Set aside the selected document, or the last"
        )
        self._teach = self._key("Teach this sheet", "T", self._teach_sheet, "Learn who it is from")
        self._teach.setProperty("role", "primary")
        # Anywhere else, the space bar belongs to the control that has the focus.
        space = QShortcut(QKeySequence("Space"), self.canvas, self._capture.click)
        space.setContext(Qt.ShortcutContext.WidgetShortcut)
        space.setAutoRepeat(False)
        self.setFocusProxy(self.canvas)
        self._lay_out()

        self.chooser.chosen.connect(self._play)
        self.captures.folder_changed.connect(self._follow_folder)
        self.captures.changed.connect(self._enable_keys)
        self.runner.updated.connect(self._show)
        self.runner.captured.connect(self._announce)
        self.runner.session_opened.connect(self.captures.show_session)
        self.runner.failed.connect(workbench.warned)
        self.hands_free.toggled.connect(self._instruct_runner)
        workbench.changed.connect(self._instruct_runner)
        self._instruct_runner()
        self._play(None)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.runner.stop()
        self.runner.wait()
        self._demo_folder.remove()

    def _lay_out(self) -> None:
        top = row(self.chooser, self.status, self.hands_free, self._sound, spacing=12)
        top.setStretch(1, 1)
        keys = row(self._capture, self._retake, self._append, self._discard, None, self._teach)
        side = card(column(self.answer, self.captures, spacing=12), "")
        side.setMinimumWidth(310)
        side.setMaximumWidth(440)
        main = column(top, self.canvas, keys, spacing=12)
        both = row(main, side, spacing=MARGIN, margin=MARGIN)
        both.setStretch(0, 7)
        both.setStretch(1, 3)
        self.setLayout(both)

    def _key(self, text: str, key: str, pressed: Callable[[], object], tip: str) -> QPushButton:
        made = button(f"{text} ({key})", pressed)
        made.setToolTip(tip)
        made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        QShortcut(QKeySequence(key), self, made.click).setAutoRepeat(False)
        return made

    def _play(self, source: Source | None) -> None:
        if source:
            folder = Path(self._demo_folder.path()) if source.demo else captures_folder()
            self.runner.play(source, folder)
            self._show(Update(FeedStatus(FeedState.CONNECTING, f"Opening {source.name}.")))
            self.canvas.setFocus()
        else:
            self.runner.stop()
            self._show(Update(FeedStatus(FeedState.ENDED, "")))
            self.placard.invite()

    def _follow_folder(self) -> None:
        self._workbench.told.emit(f"Captures are saved in {captures_folder()}")
        self._play(self.chooser.source)

    def _instruct_runner(self) -> None:
        self.runner.recognizer = self._workbench.recognizer
        self.runner.hands_free = self.hands_free.isChecked()

    def _show(self, update: Update) -> None:
        live = update.status.state is FeedState.LIVE
        if live and update.frame is None:
            return
        frame, inspection = update.frame if live else None, update.inspection
        self._workbench.camera_picture = frame.picture if frame else None
        self.canvas.show_update(update if live else None)
        thresholds = self._workbench.recognizer.thresholds
        inputs = inspection.inputs if inspection else None
        self.answer.show_answer(update.answer if live else None, thresholds, inputs)
        self.status.setText(update.status.message if live else "")
        self.placard.setVisible(not live)
        if not live:
            self.placard.explain(update.status)
        self._enable_keys()

    def _enable_keys(self) -> None:
        live, listed = self._workbench.camera_picture is not None, len(self.captures.documents)
        self._capture.setEnabled(live)
        self._teach.setEnabled(live)
        self._retake.setEnabled(live and listed > 0)
        self._discard.setEnabled(listed > 0)
        self._append.setEnabled(listed > 1)

    def _announce(self, capture: Capture) -> None:
        assert capture.document
        self.captures.refresh()
        self.canvas.announce("Saved" if capture.result.sender else "Saved for review")
        if capture.document.path.is_relative_to(self._demo_folder.path()):
            self._workbench.told.emit("The demo's captures are not kept.")
        elif capture.request is Request.RETAKE:
            self._workbench.told.emit(f"Replaced the last page. The old PDF is in {DISCARDED}.")
        else:
            self._workbench.told.emit(f"{headline(capture.result)}: {capture.document.path}")
        if self._sound.isChecked():
            QApplication.beep()

    def _teach_sheet(self) -> None:
        assert self._workbench.camera_picture is not None
        self._workbench.teaching_wanted.emit([Lesson(self._workbench.camera_picture)], "")


class Placard(QFrame):
    """Stands where the picture would be, says why there is none, and offers a way on."""

    def __init__(self, chooser: SourceChooser) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setFixedWidth(440)
        self.title, self.message = label(role="title"), label(role="muted", wrap=True)
        self.demo = button("Watch the demo", lambda: chooser.choose(DEMO), "primary")
        self.again = button("Start again", lambda: chooser.choose(chooser.source), "primary")
        self._video = button("Play a video…", chooser.ask_for_video)
        ways = row(self.demo, self.again, self._video, None)
        self.setLayout(column(self.title, self.message, ways, spacing=12, margin=24))

    def invite(self) -> None:
        self._say(
            "No camera is on",
            "Plug in a USB camera and point it at your desk, or choose one above. "
            "The demo shows how it works, with sample letters.",
            self.demo,
            self._video,
        )

    def explain(self, status: FeedStatus) -> None:
        ways = [self.again] if status.state is FeedState.ENDED else []
        self._say(_TITLES[status.state], status.message, *ways)

    def _say(self, title: str, message: str, *ways: QPushButton) -> None:
        self.title.setText(title)
        self.message.setText(message)
        for way in self.demo, self.again, self._video:
            way.setVisible(way in ways)


def _remembered_switch(text: str, key: str) -> QCheckBox:
    switch = QCheckBox(text)
    switch.setChecked(preferences.recall(key) != "off")
    switch.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    switch.toggled.connect(lambda on: preferences.remember(key, "on" if on else "off"))
    return switch
