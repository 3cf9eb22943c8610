"""Reads files and puts each where it belongs. `sort`, `split`, `watch` and the app come here."""

import contextlib
import os
from collections import deque
from collections.abc import Container, Generator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from logo_classifier.batch.classify import error_result
from logo_classifier.batch.parts import Pool
from logo_classifier.batch.workers import map_pages
from logo_classifier.disk import Snapshot
from logo_classifier.errors import Fault, UnreadableFileError, describe
from logo_classifier.filing import cuts
from logo_classifier.filing.cabinet import Cabinet, Piece, why_waiting
from logo_classifier.filing.cuts import Doubt, Letter, Reading
from logo_classifier.filing.outcomes import Action, Outcome
from logo_classifier.filing.records import Record, note_of
from logo_classifier.progress import Progress, unwatched
from logo_classifier.recognizer import Recognizer
from logo_classifier.results import Reason, Result, Status
from logo_classifier.sources.page import Page


@dataclass
class Sorter:
    cabinet: Cabinet
    pool: Pool
    move: bool = False
    split: bool = False
    passed_over: int = 0
    """How many files had been filed or reported in an earlier run."""

    def sort(
        self,
        recognizer: Recognizer,
        paths: Sequence[str],
        progress: Progress = unwatched,
        unfinished: Container[str] = (),
    ) -> Generator[Record, None, None]:
        """File each path as its records are taken, in order. Stopping at any point is safe.

        A path in `unfinished` that cannot be read is waited for, rather than reported.
        """
        admitted = deque((path, source) for path in paths if (source := self._admit(path)))
        wanted = [path for path, source in admitted if isinstance(source, Snapshot)]
        with contextlib.closing(read_files(recognizer, wanted, self.pool, progress)) as files:
            while admitted:
                path, source = admitted.popleft()
                if isinstance(source, Record):
                    yield source
                elif not isinstance(readings := next(files), UnreadableFileError):
                    yield from self._file(source, readings, recognizer)
                elif path in unfinished:
                    yield _waiting(path)
                else:
                    yield self._report(source, readings)

    def _admit(self, path: str) -> Snapshot | Record | None:
        """The file as it is before it is read, or why it is not read."""
        source = snapshot_of(path)
        if isinstance(source, Record):
            return source
        if self.cabinet.has_handled(source):
            self.passed_over += 1
            return None
        if self.move and not source.is_settled(self.cabinet.settle):
            return _waiting(path)
        return source

    def _file(
        self, source: Snapshot, readings: Sequence[Reading], recognizer: Recognizer
    ) -> list[Record]:
        letters = propose_cuts(recognizer, readings) if self.split else [cuts.as_one(readings)]
        try:
            return file_letters(self.cabinet, source, letters, self.move)
        except UnreadableFileError as error:
            message = f"It holds {len(letters)} documents but was not split. {error.message}"
            whole = cuts.doubted(cuts.as_one(readings), Doubt.UNSPLIT, message)
            return file_letters(self.cabinet, source, [whole], self.move)

    def _report(self, source: Snapshot, error: UnreadableFileError) -> Record:
        # A permission or a share can come back without the file changing, so those are tried again.
        with contextlib.suppress(OSError):
            if not source.is_current():
                return _waiting(error.path)
            if error.reason is not Fault.UNREADABLE:
                self.cabinet.mark_reported(source)
        return Record(error_result(error), Action.LEFT)


def snapshot_of(path: str) -> Snapshot | Record:
    try:
        return Snapshot.take(path)
    except OSError as error:
        # Another program has filed it. A broken link or a lost drive is a fault, though.
        gone = isinstance(error, FileNotFoundError) and not os.path.lexists(path)
        if gone and Path(path).parent.exists():
            return _waiting(path)
        message = f"The file cannot be read: {describe(error)}"
        return Record(
            error_result(UnreadableFileError(path, Fault.UNREADABLE, message)), Action.LEFT
        )


def read_files(
    recognizer: Recognizer, paths: Sequence[str], pool: Pool, progress: Progress = unwatched
) -> Generator[list[Reading] | UnreadableFileError, None, None]:
    return map_pages(partial(_reading, recognizer), paths, progress=progress, pool=pool)


def _reading(recognizer: Recognizer, page: Page) -> Reading:
    found = recognizer.inspect_page(page)
    opens_file = page.number == 1 and found.result.reason != Reason.BLANK
    return Reading(found.result, opens_file or found.shows_letterhead)


def propose_cuts(recognizer: Recognizer, readings: Sequence[Reading]) -> list[Letter]:
    senders = recognizer.model.senders
    return cuts.cut(readings, {name for name, sender in senders.items() if sender.repeats})


def file_letters(
    cabinet: Cabinet, source: Snapshot, letters: Sequence[Letter], move: bool = False
) -> list[Record]:
    """File a whole file's letters. Raises `UnreadableFileError` if it cannot be split."""
    return records_of(cabinet.file(source, pieces_of(letters), move), letters)


def pieces_of(letters: Sequence[Letter]) -> list[Piece]:
    return [
        Piece(
            letter.result.sender,
            letter.pages if len(letters) > 1 else None,
            note_of(letter.result, letter.pages),
        )
        for letter in letters
    ]


def records_of(outcome: Outcome, letters: Sequence[Letter]) -> list[Record]:
    """A record for each letter, or one for the file if it was not filed just so."""
    copies = outcome.step.copies if outcome.step else []
    senders = [copy.sender for copy in copies[: len(letters)]]
    is_filed = outcome.action in (Action.COPIED, Action.MOVED)
    if is_filed and senders == [letter.result.sender for letter in letters]:
        return [
            Record(letter.result, outcome.action, destination, letter.pages, outcome.message)
            for letter, destination in zip(letters, outcome.destinations, strict=False)
        ]
    first, pages = next(iter(outcome.destinations), None), range(1, letters[-1].pages.stop)
    return [Record(letters[0].result, outcome.action, first, pages, outcome.message)]


def _waiting(path: str) -> Record:
    result = Result(
        file=path, status=Status.REJECTED, reason=Doubt.UNFINISHED, message=why_waiting(path)
    )
    return Record(result, Action.WAITING)
