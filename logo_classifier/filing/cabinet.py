"""Files documents into an output folder, whoever decided their senders.

    cabinet = Cabinet(out)
    source = Snapshot.take(path)            # before the file is read
    if not cabinet.has_handled(source):
        outcome = cabinet.file(source, [Piece("Acme")], move=True)

The lock is held for one file at a time, so several programs can share an output folder.
"""

import contextlib
import dataclasses
import io
import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from logo_classifier import disk, names
from logo_classifier.disk import Snapshot
from logo_classifier.errors import UsageError, describe
from logo_classifier.filing.journal import Copy, Journal, Step
from logo_classifier.filing.outcomes import Action, Outcome, outcome_of
from logo_classifier.sources.documents import open_document

SETTLE_SECONDS = 2.0

STILL_CHANGING = "The file may still be being written. It is left for the next run."
_GONE = "The file has gone. Another program may have filed it."


@dataclass(frozen=True, slots=True)
class Piece:
    """A document within a file: its sender, or None for review, and its pages, or None for all.

    `note` is kept in the journal with the copy, and must be fit for JSON.
    """

    sender: str | None
    pages: Sequence[int] | None = None
    note: dict[str, Any] = field(default_factory=dict)


def check_apart(inbox: str | Path, out: str | Path) -> None:
    """Refuse an output folder that is a file, or in the inbox, to be sorted again and again."""
    resolved = Path(out).resolve()
    try:
        existing = [folder for folder in (resolved, *resolved.parents) if folder.exists()]
        is_inside = Path(inbox).exists() and any(folder.samefile(inbox) for folder in existing)
    except OSError as error:
        raise UsageError(f"A folder cannot be reached: {describe(error)}") from error
    if existing and not existing[0].is_dir():
        raise UsageError(f"The output has to be a folder, and {existing[0]} is not one.")
    if is_inside:
        raise UsageError(f"The output folder {out} is inside {inbox}. Choose one outside it.")


def why_waiting(path: str | Path) -> str:
    """The message for a file that is not as it was found."""
    return STILL_CHANGING if os.path.lexists(path) else _GONE


class Cabinet:
    """One run of filing into `out`, for one thread.

    With `dry_run` it gives the same outcomes and touches nothing. A file written within the last
    `settle` seconds is not moved. Documents without a sender go to the folder `rest`.
    """

    def __init__(
        self,
        out: str | Path,
        dry_run: bool = False,
        settle: float = SETTLE_SECONDS,
        rest: str = names.REVIEW,
    ) -> None:
        self.journal = Journal(out, dry_run)
        self.out = self.journal.out
        self.run: int | None = None
        """The run's number, once it has filed something. Set it to None to begin another."""
        self.settle, self._rest = settle, rest
        self._free_names: dict[tuple[Path, str], Iterator[Path]] = {}
        self._planned: set[Path] = set()

    def has_handled(self, source: Snapshot) -> bool:
        """Whether this very file was filed or reported before. It is not opened to find out."""
        return source in self.journal.reported or any(
            (step.size, step.modified_ns) == (source.size, source.modified_ns) and not step.move
            for step in self.journal.steps_from(source.path)
        )

    def was_restored(self, source: Snapshot) -> bool:
        """Whether an undo put this file here, so that watching should leave it."""
        return (source.path, source.digest) in self.journal.restored

    def mark_reported(self, source: Snapshot) -> None:
        """Have `has_handled` pass over an unreadable file until it changes. May raise OSError."""
        with self.journal.locked():
            self._mark_reported(source)

    def filed(self) -> list[Copy]:
        """The copies that are in place, oldest first. Those in `_review/` are the review queue."""
        self.journal.refresh()
        copies = {copy.path: copy for step in self.journal.steps.values() for copy in step.copies}
        return [copy for path, copy in copies.items() if (self.out / path).is_file()]

    def file(self, source: Snapshot, pieces: Sequence[Piece], move: bool = False) -> Outcome:
        """File a whole document, given as one piece without pages, or split a stack.

        The pieces of a stack must hold each page once. A stack that is moved is kept whole in
        `_originals/`, as the last destination. Trouble with a disk is an outcome, not an error.
        A stack that cannot be split raises `UnreadableFileError`.
        """
        if move and not source.is_settled(self.settle):
            return Outcome(Action.WAITING, source.path, message=STILL_CHANGING)
        return self._file(source, pieces, move, once=True)

    def refile(self, path: str | Path, pieces: Sequence[Piece]) -> Outcome:
        """Move a file that is in the output folder already, to correct its sender or its cuts."""
        return self._file(Snapshot.take(path), pieces, move=True, once=False)

    def _file(self, source: Snapshot, pieces: Sequence[Piece], move: bool, once: bool) -> Outcome:
        try:
            with self.journal.locked():
                if not source.is_current():
                    return self._changed(source)
                if once and (earlier := self.journal.steps_with(source.digest)):
                    return self._repeat(source, earlier[0], move)
                step = self._stage(source, pieces, move)
                whole = (copy.digest for copy in step.copies if copy.pages is None)
                if not source.is_current() or any(digest != source.digest for digest in whole):
                    return self._changed(source)
                self.journal.commit(step)
                self.run = step.run
                return self._finish(source, step)
        except OSError as error:
            self._free_names.clear()
            message = f"It could not be filed: {describe(error)}"
            return Outcome(Action.FAILED, source.path, message=message)

    def _changed(self, source: Snapshot) -> Outcome:
        self._free_names.clear()
        return Outcome(Action.WAITING, source.path, message=why_waiting(source.path))

    def _repeat(self, source: Snapshot, earlier: Step, move: bool) -> Outcome:
        is_same_file = self.out / earlier.source == source.path
        if is_same_file and earlier.move and not earlier.source_removed:
            if not move:
                return outcome_of(self.out, earlier, Action.COPIED)
            if all(disk.holds(self.out / copy.path, copy.digest) for copy in earlier.copies):
                return self._finish(source, earlier)
        self._mark_reported(source)
        message = f"The same content was filed in run {earlier.run}. It is left where it is."
        outcome = outcome_of(self.out, earlier, Action.DUPLICATE, message)
        return dataclasses.replace(outcome, source=source.path)

    def _mark_reported(self, source: Snapshot) -> None:
        path = self.journal.portable(source.path)
        self.journal.add("reported", path=path, size=source.size, modified_ns=source.modified_ns)

    def _stage(self, source: Snapshot, pieces: Sequence[Piece], move: bool) -> Step:
        step = Step(
            number=self.journal.last_step + 1,
            run=self.run or self.journal.last_run + 1,
            time=datetime.now().astimezone().isoformat(timespec="seconds"),
            source=self.journal.portable(source.path),
            size=source.size,
            modified_ns=source.modified_ns,
            digest=source.digest,
            move=move,
            copies=[],
        )
        folders = self._folders(pieces)
        if len(pieces) == 1 and pieces[0].pages is None:
            self._stage_copy(step, pieces[0], folders[pieces[0].sender])
            return step
        with open_document(source.path) as stack:
            numbers = sorted(number for piece in pieces for number in piece.pages or [0])
            if numbers != list(range(1, len(stack) + 1)):
                raise UsageError(f"The pieces of {source.path} must hold each of its pages once.")
            for piece in pieces:
                content = stack.extract(piece.pages or [])
                self._stage_copy(step, piece, folders[piece.sender], content)
        if move:
            self._stage_copy(step, Piece(None), names.ORIGINALS)
        return step

    def _stage_copy(
        self, step: Step, piece: Piece, folder: str, content: bytes | None = None
    ) -> None:
        source, staged = self.out / step.source, self.journal.staged(step.number, len(step.copies))
        if self.journal.dry_run:
            digest = step.digest
        elif content is None:
            digest = disk.copy_synced(source, staged, step.modified_ns)
        else:
            digest = disk.write_synced(io.BytesIO(content), staged, step.modified_ns)
            disk.copy_permissions(source, staged)
        pages = list(piece.pages) if piece.pages else None
        target = self._free_name(self.out / folder / source.name, _label(pages))
        step.copies.append(
            Copy(self.journal.portable(target), digest, piece.sender, pages, json.dumps(piece.note))
        )

    def _folders(self, pieces: Sequence[Piece]) -> dict[str | None, str]:
        folders: dict[str | None, str] = {None: self._rest}

        def is_taken(name: str) -> bool:
            used = map(names.folded, (*self.journal.folders.values(), *folders.values()))
            return names.folded(name) in used or (self.out / name).is_file()

        for sender in (piece.sender for piece in pieces):
            if sender is not None and sender not in folders:
                known = self.journal.folders.get(sender)
                folders[sender] = known or names.folder_name(sender, is_taken)
        return folders

    def _free_name(self, wanted: Path, label: str) -> Path:
        # A scanner may call every file the same, so a search goes on from where the last ended.
        candidates = self._free_names.get((wanted, label)) or names.alternatives(wanted, label)
        free = next(filter(self._is_free, candidates))
        if free != next(names.alternatives(wanted, label)):
            self._free_names[wanted, label] = candidates
        if self.journal.dry_run:
            self._planned.add(free)
        return free

    def _is_free(self, path: Path) -> bool:
        # A corrected document keeps its old name in reserve, for undo.
        return not (os.path.lexists(path) or path in self._planned or self.journal.steps_from(path))

    def _finish(self, source: Snapshot, step: Step) -> Outcome:
        if not step.move:
            return outcome_of(self.out, step, Action.COPIED)
        if not self.journal.dry_run:
            try:
                # Dates on a share can be too coarse to show a change, so the bytes are compared.
                if not (disk.holds(source.path, step.digest) and source.is_current()):
                    return outcome_of(self.out, step, Action.COPIED, STILL_CHANGING)
                source.path.unlink()
            except OSError as error:
                message = f"The original could not be removed: {describe(error)}"
                return outcome_of(self.out, step, Action.COPIED, message)
        # The move is whole without this line, which only keeps a later twin from being taken too.
        with contextlib.suppress(OSError):
            self.journal.add("source-removed", step=step.number)
        return outcome_of(self.out, step, Action.MOVED)


def _label(pages: list[int] | None) -> str:
    if not pages:
        return ""
    return f" p{pages[0]}" if len(pages) == 1 else f" p{pages[0]}-{pages[-1]}"
