"""Teaching, with a look at what was found and a chance to correct it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QCheckBox, QCompleter, QDialog, QLineEdit, QWidget

from logo_classifier.errors import UnreadableFileError, UsageError
from logo_classifier.gui import prompts
from logo_classifier.gui.controls import MARGIN, button, card, column, label, row, set_role
from logo_classifier.gui.drops import dropped_paths
from logo_classifier.gui.status import Notice, TaskProgress
from logo_classifier.gui.tasks import Task
from logo_classifier.gui.teaching.boxing import BoxEditor
from logo_classifier.gui.teaching.offers import OfferTree, sender_of
from logo_classifier.gui.teaching.proposal import UNNAMED, Offer, Proposal, lessons_in
from logo_classifier.gui.tiles import MARK_SIZE, Tiles
from logo_classifier.gui.wording import describe_twins
from logo_classifier.gui.workbench import Workbench
from logo_classifier.model.lessons import Lesson, Study, UnusableExampleError, study
from logo_classifier.model.teaching import Unused, Used
from logo_classifier.progress import Progress
from logo_classifier.results import Box

_TYPING_MS = 300


class TeachingDialog(QDialog):
    """Every edit starts a new preview, and Keep saves the very preview that is shown.

    With `ignoring`, it learns marks that are never a sender.
    """

    previewed = Signal()

    def __init__(self, workbench: Workbench, parent: QWidget, *, ignoring: bool = False) -> None:
        super().__init__(parent)
        self._workbench, self._ignoring = workbench, ignoring
        self.proposal: Proposal | None = None
        self._preview: Task | None = None
        self._shown: Offer | None = None
        self._study: Study | None = None
        self._closed = self._keep_when_ready = self._was_previewed = False
        self._pause = QTimer(self, singleShot=True)

        self.name = QLineEdit(placeholderText="The sender's name")
        completer = QCompleter(sorted(workbench.own.senders, key=str.casefold), self)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        self.name.setCompleter(completer)
        self.name.setAccessibleName(self.name.placeholderText())
        self.offers = OfferTree("Never a sender" if ignoring else "New sender")
        self.editor = BoxEditor()
        self.finding = label(wrap=True)
        self.marks = Tiles("What will be learned", MARK_SIZE, strip=True)
        self.marks.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.confirm = QCheckBox("Also learn pages that carry another sender's logo")
        self.notice = Notice()
        self.keep = button("Keep", self._keep, "primary")
        self.keep.setDefault(True)
        self.leave_out = button("Leave out", self._leave_out, "quiet")
        self.from_camera = button("Sheet in view", self._add_sheet)
        self._forget_box = button("Remove my box", lambda: self._draw(None), "quiet")
        self.turn = button("Turn", self._turn, "quiet", repeats=True)
        self.turn.setToolTip("A quarter turn, for a page that is not upright")
        self._summary = label(role="muted")
        self._progress = row()
        self._invitation = self._build_invitation()
        self._lay_out()

        self._pause.timeout.connect(self._propose)
        self.name.textChanged.connect(self._rename)
        self.name.returnPressed.connect(self._keep_soon)
        self.offers.currentItemChanged.connect(self._show_offer)
        self.editor.drawn.connect(self._draw)
        self.confirm.toggled.connect(lambda: self._reconsider())
        workbench.changed.connect(self._reconsider)
        self.add("", [])

    def add(self, name: str, lessons: Sequence[Lesson]) -> None:
        self.offers.add("" if self._ignoring else name, lessons)
        self._was_previewed = False
        self._reconsider()

    def add_paths(self, paths: Sequence[Path]) -> None:
        def add_all(found: list[tuple[str, list[Lesson]]]) -> None:
            if self._closed:
                return
            group = self.offers.group
            # A name that is waiting for its examples counts for more than a folder's.
            waiting = len(found) == 1 and group and group.name and not group.offers
            for name, lessons in found:
                self.add("" if waiting else name, lessons)

        task = self._workbench.tasks.run("", lambda _: lessons_in(paths), add_all)
        task.failed.connect(self.notice.warn)

    def ask_for_files(self) -> None:
        prompts.ask_files(self, "Pages or logos to learn from", prompts.DOCUMENTS, self.add_paths)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(dropped_paths(event)))

    def dropEvent(self, event: QDropEvent) -> None:
        self.add_paths(dropped_paths(event))

    def done(self, result: int) -> None:
        self._closed = True
        self._cancel_preview()
        super().done(result)

    def _lay_out(self) -> None:
        self.setWindowTitle("Never a sender" if self._ignoring else "Teach a sender")
        self.setAcceptDrops(True)
        self.resize(1040, 650)
        question = "A stamp or logo to ignore" if self._ignoring else "Who is it from?"
        self.name.setHidden(self._ignoring)
        self.confirm.hide()
        self.from_camera.setHidden(self._workbench.camera_picture is None)
        folder = button(
            "Folder…",
            lambda: prompts.ask_folder(self, "Examples", lambda path: self.add_paths([path])),
        )
        folder.setToolTip("One sender's folder, or a folder with one folder for each sender")
        left = column(
            label(question, "title"),
            self.name,
            row(label("Examples", "heading"), None, self.leave_out),
            self.offers,
            row(button("Add files…", self.ask_for_files), folder, self.from_camera, None),
            label("What will be learned", "heading"),
            self.marks,
        )
        side = card(left, "")
        side.setFixedWidth(380)
        caption = row(self.finding, self._forget_box, self.turn)
        caption.setStretch(0, 1)
        self.finding.setMinimumHeight(2 * self.fontMetrics().height() + 4)
        self.editor.setLayout(row(None, column(None, self._invitation, None), None))
        right = column(caption, self.editor, self.confirm)
        bottom = row(self._summary, self._progress, None, button("Cancel", self.reject), self.keep)
        middle = row(side, right, spacing=MARGIN + 4)
        self.setLayout(column(self.notice, middle, bottom, spacing=12, margin=MARGIN + 4))
        self.name.setFocus()

    def _build_invitation(self) -> QWidget:
        advice = "Scans, photos, PDFs or a logo file. One is enough; two or three are better."
        if self._ignoring:
            advice = "A page that shows the stamp or logo, or a file of it alone."
        choose = row(button("Choose files…", self.ask_for_files, "primary"), None)
        parts = label("Drop examples here", "title"), label(advice, "muted", wrap=True), choose
        invitation = card(column(*parts, spacing=12, margin=24))
        invitation.setFixedWidth(360)
        invitation.setCursor(Qt.CursorShape.ArrowCursor)
        return invitation

    def _add_sheet(self) -> None:
        if (picture := self._workbench.camera_picture) is not None:
            self.add("", [Lesson(picture)])

    def _leave_out(self) -> None:
        self.offers.leave_out()
        self._reconsider()

    def _rename(self, name: str) -> None:
        if (group := self.offers.group) and group.name != name:
            self.offers.rename(group, name)
            self._reconsider(_TYPING_MS)

    def _draw(self, box: Box | None) -> None:
        if self._shown and self._study:
            name = self._shown.lesson.name
            self._shown.drawn = box and Lesson(self._study.picture, box, label=name)
            self._reconsider(_TYPING_MS)  # The arrow keys draw too.

    def _turn(self) -> None:
        if (offer := self._shown) and self._study:
            turned = np.ascontiguousarray(np.rot90(self._study.picture, -1))
            offer.lesson, offer.drawn = Lesson(turned, label=offer.lesson.name), None
            self._shown, self._was_previewed = None, False
            self._reconsider()

    def _cancel_preview(self) -> None:
        self._pause.stop()
        if self._preview:
            self._preview.cancel()
        self._preview = self.proposal = None
        self._keep_when_ready = False

    def _reconsider(self, wait_ms: int = 0) -> None:
        if not self._closed:
            self._cancel_preview()
            self._pause.start(wait_ms)
            self._show_offer()

    def _propose(self) -> None:
        try:
            lessons = self.offers.lessons()
        except UsageError as error:
            self.notice.warn(str(error))
            return
        model, album = self._workbench.own, self._workbench.file.album
        confirmed, ignoring = self.confirm.isChecked(), self._ignoring

        def propose(progress: Progress) -> Proposal:
            return Proposal(
                model, album, lessons, confirmed=confirmed, ignoring=ignoring, progress=progress
            )

        def show(proposal: Proposal) -> None:
            if task is self._preview:
                self.proposal = proposal
                self.offers.show_outcomes(proposal)
                # Not while a name is typed, since the field follows the selected sender.
                if not (self._was_previewed or self.name.isModified()):
                    self.offers.select_trouble(proposal)
                self._was_previewed = True
                self._warn_of_rivals(proposal)
                self._show_findings()
                self.previewed.emit()
                if self._keep_when_ready and proposal.is_plain:
                    self.keep.click()

        self._preview = task = self._workbench.tasks.run("", propose, show)
        task.failed.connect(self.notice.warn)
        progress = TaskProgress(task)
        progress.cancel.hide()  # The dialog has its own.
        self._progress.addWidget(progress)

    def _warn_of_rivals(self, proposal: Proposal) -> None:
        reports = [] if self._ignoring else list(proposal.reports.values())
        misfiled = any(unused.belongs_to for report in reports for unused in report.unused)
        self.confirm.setVisible(misfiled or self.confirm.isChecked())
        self.notice.hide()
        if clashes := describe_twins(reports):
            self.notice.warn(clashes.replace(UNNAMED, "This sender"))

    def _show_offer(self) -> None:
        group, offer = self.offers.group, self.offers.offer
        if group and group.name != self.name.text():
            self.name.setText(group.name)
        if offer is not self._shown:
            self._shown, self._study = offer, None
            self.editor.show_page(None)
            self.editor.show_box(None)
            if offer:
                self._load(offer)
        self._show_findings()

    def _load(self, offer: Offer) -> None:
        def read(_: Progress) -> Study | None:
            # The preview says what is wrong with one that cannot be read.
            with suppress(UnreadableFileError, UnusableExampleError):
                return study(replace(offer.lesson, box=None))
            return None

        def show(studied: Study | None) -> None:
            if studied and offer is self._shown and not self._closed:
                self._study = studied
                self.editor.show_page(studied.picture, studied.page.outline)

        self._workbench.tasks.run("", read, show)

    def _show_findings(self) -> None:
        group, offer, proposal = self.offers.group, self._shown, self.proposal
        self._invitation.setVisible(offer is None)
        self.leave_out.setEnabled(offer is not None)
        self.turn.setVisible(offer is not None)
        self._forget_box.setVisible(bool(offer and offer.drawn))
        named = self._ignoring or all(g.name.strip() for g in self.offers.groups if g.offers)
        self.keep.setEnabled(bool(proposal and proposal.edit and named))
        if not (group and offer):
            self._say("")
            self.marks.clear()
            self._summary.clear()
        elif not proposal:
            self._say("Looking for the logo…", "muted")
        else:
            outcome = proposal.outcome(sender_of(group), offer.lesson)
            marks = proposal.marks.get(sender_of(group), ())
            self.marks.show_marks(marks)
            self._summary.setText(_next_step(proposal, named, self._ignoring))
            self._explain(offer, outcome, learned=bool(marks))

    def _explain(self, offer: Offer, outcome: Used | Unused | None, *, learned: bool) -> None:
        box = offer.drawn.box if offer.drawn else None
        if isinstance(outcome, Unused):
            self._say(outcome.message, "doubt")
        elif self._ignoring and not learned:
            self._say("Drag a box around the stamp or logo that is never a sender.")
        elif outcome and outcome.box:
            box = box or outcome.box
            self._say("Is the logo in the box? If it is not, drag a box around it.")
        else:
            self._say("This is a logo file, or a page that has been learned already.")
        self.editor.show_box(box)

    def _say(self, text: str, role: str = "") -> None:
        self.finding.setText(text)
        set_role(self.finding, role)

    def _keep_soon(self) -> None:
        """Enter often comes before the preview for the name that was just typed.

        It keeps nothing that the user has not seen: a wrong mark would accept strangers.
        """
        self._keep_when_ready = self.proposal is None and self._was_previewed

    def _keep(self) -> None:
        assert self.proposal
        names = list(self.proposal.edit.senders)
        title = f"Teach {names[0] if len(names) == 1 else f'{len(names):,} senders'}"
        self.setEnabled(False)
        task = self._workbench.apply(
            "Ignore a mark" if self._ignoring else title, self.proposal.keep
        )
        task.succeeded.connect(self.accept)
        task.failed.connect(self._carry_on)

    def _carry_on(self, message: str) -> None:
        self.setEnabled(True)
        self.notice.warn(message)


def _next_step(proposal: Proposal, named: bool, ignoring: bool) -> str:
    if not proposal.edit:
        return "There is nothing new to learn yet."
    if not named:
        return "Type the sender's name to keep this."
    used = sum(len(report.used) for report in proposal.reports.values())
    total = used + sum(len(report.unused) for report in proposal.reports.values())
    return "" if ignoring else f"Examples used: {used:,} of {total:,}"
