"""The output folder that the Batch view's tabs share: what is in it, and changes to it."""

import contextlib
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from logo_classifier.batch.workers import open_pool
from logo_classifier.filing import undo
from logo_classifier.filing.cuts import Letter
from logo_classifier.filing.outcomes import Action, Outcome
from logo_classifier.filing.records import Record
from logo_classifier.filing.review import Change, Correction, Desk, is_waiting
from logo_classifier.gui.batch.thumbnails import Thumbnails
from logo_classifier.gui.tasks import Task
from logo_classifier.gui.workbench import Workbench
from logo_classifier.progress import Progress
from logo_classifier.recognizer import Recognizer

T = TypeVar("T")

_REDRAW_MS = 150


class Office(QObject):
    changed = Signal()
    """`records` are different. It is sent a few times a second at most."""
    filed = Signal(object)
    """Emit a `Record` from any thread to have it listed."""
    _moved = Signal(object)

    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self.workbench = workbench
        self.thumbnails = Thumbnails(workbench.tasks)
        self.out: Path | None = None
        self.in_hand: Path | None = None
        """The document that the user is looking at, which no recheck may take away."""
        self.corrections: list[int] = []
        """The runs of the corrections made here, oldest first."""
        self._records: dict[object, Record] = {}
        self._under_way: set[Path | None] = set()
        self._desk: Desk | None = None
        self._turn = threading.Lock()
        self._recheck: Task | None = None
        self._is_recheck_due = False
        self._redraw = QTimer(self, interval=_REDRAW_MS, singleShot=True)
        self._redraw.timeout.connect(self.changed)
        self.filed.connect(self._add)
        self._moved.connect(self._apply)

    @property
    def records(self) -> Iterable[Record]:
        return self._records.values()

    @property
    def waiting(self) -> list[Record]:
        waiting = filter(is_waiting, self.records)
        return [r for r in waiting if not (self._under_way and r.destination in self._under_way)]

    def at(self, path: Path) -> Record | None:
        return self._records.get(path)

    def may_file(self) -> bool:
        """Whether documents can be filed by the model. If not, the user is told why."""
        if self.workbench.uses_samples:
            self.workbench.warned.emit(
                self.workbench.trouble
                or "Teach a sender first: nothing is filed by the sample senders. "
                "The Group tab finds the senders in a pile for you."
            )
        elif self.out is None:
            self.workbench.warned.emit("Choose the folder to file into first.")
        return self.out is not None and not self.workbench.uses_samples

    def open(self, out: Path | None) -> None:
        self._stop_recheck()
        self.out, self._desk, self.corrections = out and out.resolve(), None, []
        self._records = {}
        self.changed.emit()
        self.reload()

    def reload(self) -> None:
        """Take in what undo or another program has done to the folder."""
        out, known, before = self.out, self._desk, self._records.copy()
        if out is None:
            return

        def read(_: Progress) -> tuple[Desk, dict[object, Record]]:
            desk = known or Desk(out)
            return desk, {record.destination: record for record in desk.records()}

        def show(found: tuple[Desk, dict[object, Record]]) -> None:
            if out == self.out:
                # The journal knows nothing of files that stayed behind, or were filed just now.
                news = {k: r for k, r in self._records.items() if not (r.is_filed and k in before)}
                self._desk, self._records = found[0], found[1] | news
                self.thumbnails.clear()
                self.changed.emit()

        self._in_turn("Reading the folder", read, show)

    def correct(self, record: Record, sender: str, teach: bool) -> None:
        if (desk := self._desk) is None:
            return
        file = self.workbench.file if teach and not self.workbench.is_sample_file else None

        def work(_: Progress) -> tuple[Correction, int]:
            return desk.correct(record, sender, file), desk.cabinet.run or 0

        def done(outcome: tuple[Correction, int]) -> None:
            correction, run = outcome
            self.corrections.append(run)
            self._is_recheck_due |= correction.has_taught
            self._apply(correction.change)
            self.workbench.told.emit(correction.message)

        def ended() -> None:
            self._under_way.discard(record.destination)
            self.changed.emit()
            if self._is_recheck_due and not self._under_way:
                self.recheck()

        self._under_way.add(record.destination)
        self._in_turn("", work, done).ended.connect(ended)
        self.changed.emit()

    def recut(self, path: Path, letters: Sequence[Letter]) -> Task:
        assert self.out
        desk = self._desk or Desk(self.out)
        return self._in_turn("Splitting", lambda _: desk.recut(path, letters), self._apply)

    def recheck(self, *, as_new_run: bool = False) -> None:
        """Read the waiting documents again, with the model as it is now on disk."""
        desk, waiting, file = self._desk, self.waiting, self.workbench.file
        limits = self.workbench.recognizer.thresholds
        if desk is None or not waiting:
            return

        def work(progress: Progress) -> int:
            with self._turn, open_pool() as pool:
                desk.cabinet.run = None if as_new_run else desk.cabinet.run
                recognizer = Recognizer.load(file.path, limits.upper, limits.lower)
                changes = desk.recheck(recognizer, waiting, pool, progress, self._is_in_hand)
                count = 0
                with contextlib.closing(changes):
                    for change in changes:
                        count += not is_waiting(change.records[0])
                        self._moved.emit(change)
                        progress(0, 0)
                return count

        def done(count: int) -> None:
            self._is_recheck_due = False
            if count or as_new_run:
                self.workbench.told.emit(f"Recognized and filed {count:,} of those waiting.")

        self._stop_recheck()
        self._recheck = self.workbench.tasks.run("Checking the others", work, done)

    def undo(self, run: int | None = None, everything: bool = False) -> None:
        if (out := self.out) is None:
            return

        def work(progress: Progress) -> tuple[Counter[Action], Outcome | None]:
            tally: Counter[Action] = Counter()
            held = None
            for outcome in undo.undo(out, run, everything):
                tally[outcome.action] += 1
                held = held or (outcome if outcome.message else None)
                progress(0, 0)
            return tally, held

        def done(outcome: tuple[Counter[Action], Outcome | None]) -> None:
            tally, held = outcome
            if held:
                first = f"{held.destinations[-1].name}: {held.message}"
                self.workbench.warned.emit(f"{undo.summary(tally)} {first}")
            else:
                self.workbench.told.emit(undo.summary(tally))

        self._is_recheck_due = False
        self.corrections = [] if everything else [n for n in self.corrections if n != run]
        self._in_turn("Undoing", work, done).ended.connect(self.reload)

    def undo_correction(self) -> None:
        if self._under_way:
            self.workbench.told.emit("The last correction is still being filed.")
        elif self.corrections:
            self.undo(self.corrections[-1])

    def _in_turn(
        self, title: str, work: Callable[[Progress], T], then: Callable[[T], object]
    ) -> Task:
        """What the user asks for comes before a recheck, which can be taken up again."""

        def locked(progress: Progress) -> T:
            with self._turn:
                return work(progress)

        self._stop_recheck()
        task = self.workbench.tasks.run(title, locked, then, in_order=True)
        # A correction teaches, and its undoing unlearns. The next key may need that sender.
        self.workbench.refresh()
        return task

    def _stop_recheck(self) -> None:
        if self._recheck:
            self._recheck.cancel()

    def _is_in_hand(self, path: Path) -> bool:
        return path == self.in_hand or path in self._under_way

    def _add(self, record: Record) -> None:
        # What was said of a file that stayed behind is replaced by what becomes of it later.
        self._records.pop(record.result.file, None)
        self._records[record.destination if record.is_filed else record.result.file] = record
        if not self._redraw.isActive():
            self._redraw.start()

    def _apply(self, change: Change) -> None:
        if change.old != change.records[0].destination:
            self._records.pop(change.old, None)
        for record in change.records:
            self._add(record)
