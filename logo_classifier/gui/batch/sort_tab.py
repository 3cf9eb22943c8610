"""Sorting an inbox once or as files arrive, and undoing that."""

import contextlib
from collections.abc import Generator
from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QMenu, QWidget

from logo_classifier.batch.workers import open_pool
from logo_classifier.filing.cabinet import Cabinet, check_apart
from logo_classifier.filing.records import Record, Tally
from logo_classifier.filing.sorting import Sorter
from logo_classifier.filing.undo import Run, list_runs
from logo_classifier.filing.watch import Watcher
from logo_classifier.gui import prompts
from logo_classifier.gui.batch.office import Office
from logo_classifier.gui.batch.places import FolderField
from logo_classifier.gui.batch.results import Results
from logo_classifier.gui.controls import button, card, column, label, row
from logo_classifier.gui.tasks import Task
from logo_classifier.plurals import counted
from logo_classifier.progress import Progress
from logo_classifier.sources.folders import find_documents

_LISTED_RUNS = 12
_WATCHING = "Watching. A new file is filed once it has stopped changing."


class SortTab(QWidget):
    busy = Signal(bool)
    _noticed = Signal(str)

    def __init__(self, office: Office) -> None:
        super().__init__()
        self._office, self._workbench = office, office.workbench
        self._recognizer = self._workbench.recognizer
        self._task: Task | None = None
        self.inbox = FolderField("Inbox", "The folder with the scans", "inbox")
        self.moving = QCheckBox("Move instead of copying")
        self.splitting = QCheckBox("Split files that hold several letters")
        self.preview = button("Preview", lambda: self._sort(dry_run=True))
        self.sort = button("Sort", lambda: self._sort(dry_run=False), "primary")
        self.watch = button("Watch", self._watch)
        self.watch.setToolTip("Keep sorting, as new scans arrive")
        self.stop = button("Stop", self._stop, "primary")
        self.runs = QMenu(self)
        self.undo = button("Undo…", self._list_runs)
        self.status = label("Each sender gets a folder. Any run can be undone.", "muted")
        self.results = Results(office)
        actions = row(self.inbox, self.preview, self.watch, self.sort, self.stop, self.undo)
        actions.setStretch(0, 1)
        choices = row(self.moving, self.splitting, None, self.status, spacing=18)
        self.setLayout(column(card(column(actions, choices, margin=12)), self.results, spacing=10))

        self._noticed.connect(self.status.setText)
        self._workbench.changed.connect(self._follow_model)
        self._set_task(None)

    def _follow_model(self) -> None:
        if self._workbench.uses_samples:
            self._stop()  # Or it would go on filing under senders that are no more.
        else:
            self._recognizer = self._workbench.recognizer

    def _folders(self) -> tuple[str, Path] | None:
        if self.inbox.path is None:
            self._workbench.warned.emit("Choose the inbox first.")
        elif self._office.may_file() and self._office.out:
            return str(self.inbox.path), self._office.out
        return None

    def _sort(self, dry_run: bool) -> None:
        if not (folders := self._folders()):
            return
        inbox, out = folders
        recognizer, move, split = self._recognizer, *self._choices()
        plan: list[Record] | None = [] if dry_run else None

        def work(progress: Progress) -> str:
            check_apart(inbox, out)
            found = find_documents([inbox])
            with open_pool() as pool:
                sorter = Sorter(Cabinet(out, dry_run), pool, move, split)
                tally = self._take(sorter.sort(recognizer, found.documents, progress), plan)
            return tally.summary(sorter.passed_over, found.skipped)

        def done(summary: str) -> None:
            self.status.setText(f"Preview only. {summary}" if dry_run else summary)
            self.results.show_plan(plan)

        title = "Previewing" if dry_run else "Sorting"
        self._set_task(self._workbench.tasks.run(title, work, done), f"{title}…")

    def _watch(self) -> None:
        if not (folders := self._folders()):
            return
        (inbox, out), (move, split) = folders, self._choices()

        def work(progress: Progress) -> None:
            with open_pool() as pool:
                sorter = Sorter(Cabinet(out), pool, move, split)
                watcher = Watcher(inbox, sorter, lambda: self._recognizer, self._noticed.emit)
                self._take(watcher.watch(progress), None)

        self._set_task(self._workbench.tasks.run("", work), _WATCHING)

    def _choices(self) -> tuple[bool, bool]:
        return self.moving.isChecked(), self.splitting.isChecked()

    def _take(self, records: Generator[Record, None, None], plan: list[Record] | None) -> Tally:
        """In the task's thread."""
        tally = Tally()
        with contextlib.closing(records):
            for record in records:
                tally.add(record)
                if plan is None:
                    self._office.filed.emit(record)
                else:
                    plan.append(record)
        return tally

    def _stop(self) -> None:
        if self._task:
            self._task.cancel()

    def _set_task(self, task: Task | None, status: str = "") -> None:
        self._task = task
        self.busy.emit(task is not None)
        for control in self.inbox, self.moving, self.splitting, self.preview, self.watch:
            control.setEnabled(task is None)
        self.sort.setVisible(task is None)
        self.stop.setVisible(task is not None)
        if task:
            self.results.table.setFocus()  # Qt would pass it on to Undo.
            self.status.setText(status)
            self.results.show_plan(None)
            task.cancelled.connect(lambda: self.status.setText("Stopped. The next run carries on."))
            task.failed.connect(lambda _: self.status.clear())
            task.ended.connect(lambda: self._set_task(None))

    def _list_runs(self) -> None:
        out = self._office.out
        self._workbench.tasks.run("", lambda _: list_runs(out) if out else [], self._show_runs)

    def _show_runs(self, runs: list[Run]) -> None:
        self.runs.clear()
        for run in reversed(runs[-_LISTED_RUNS:]):
            when = f"{datetime.fromisoformat(run.started):%Y-%m-%d %H:%M}"
            text = f"Run {run.number}: {counted(run.files, 'file')}, {when}"
            self.runs.addAction(text, partial(self._undo, run.number))
        self.runs.addSeparator()
        every = self.runs.addAction(
            "Every run…" if runs else "Nothing to undo", self._ask_to_undo_all
        )
        every.setEnabled(bool(runs))
        self.runs.popup(self.undo.mapToGlobal(self.undo.rect().bottomLeft()))

    def _ask_to_undo_all(self) -> None:
        question = f"Take back everything that was ever filed in {self._office.out}?"
        prompts.confirm(self, question, "Undo every run", self._undo)

    def _undo(self, run: int | None = None) -> None:
        self.results.show_plan(None)
        if self._task is None:
            self.status.clear()
        self._office.undo(run, everything=run is None)
