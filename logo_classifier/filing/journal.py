"""The record of what was filed into a folder: lines of JSON, only ever added to.

A step is written after its copies are staged and before any gets its name, and that line commits
it. Whoever takes the lock next finishes a committed step and discards all else that is staged.
"""

import contextlib
import dataclasses
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from logo_classifier import disk
from logo_classifier.disk import Snapshot
from logo_classifier.errors import LogoClassifierError

_FORMAT = 1


class JournalError(LogoClassifierError):
    """The journal cannot be trusted, so nothing may be filed or undone."""


@dataclass(slots=True)
class Copy:
    """A file that a step made. `path` is relative to the output folder, with forward slashes.

    `pages` are those of the source that it holds, or None if it is the whole file, byte for byte.
    """

    path: str
    digest: str
    sender: str | None
    pages: list[int] | None
    packed_note: str  # Every step stays in memory, and JSON takes a fifth of the room.

    @property
    def note(self) -> dict[str, Any]:
        return dict(json.loads(self.packed_note))


@dataclass(slots=True)
class Step:
    """The filing of one source, whose path is absolute unless it lay in the output folder."""

    number: int
    run: int
    time: str
    source: str
    size: int
    modified_ns: int
    digest: str
    move: bool
    copies: list[Copy]
    source_removed: bool = False


class Journal:
    """What the lines add up to. With `dry_run`, new lines are kept in memory alone."""

    def __init__(self, out: str | Path, dry_run: bool = False) -> None:
        self.out, self.dry_run = Path(out).resolve(), dry_run
        self._home = self.out / ".logo-classifier"
        self._path, self._staging = self._home / "journal.jsonl", self._home / "staging"
        self._lock = FileLock(self._home / "lock")
        self._offset = 0
        self._canceled: Step | None = None
        self.last_step = self.last_run = 0
        self.steps: dict[int, Step] = {}
        """The steps in force, oldest first."""
        self.folders: dict[str, str] = {}
        """Each sender's folder, which it keeps for good."""
        self.reported: set[Snapshot] = set()
        self.restored: set[tuple[Path, str]] = set()
        self._by_digest: dict[str, list[Step]] = {}
        self._by_source: dict[str, list[Step]] = {}
        self._by_copy: dict[str, Step] = {}
        self.refresh()

    def maker_of(self, copy: str) -> Step | None:
        """The latest step that made a copy with this recorded path, if it is in force."""
        step = self._by_copy.get(copy)
        return step and self.steps.get(step.number)

    def steps_with(self, digest: str) -> list[Step]:
        return self._by_digest.get(digest, [])

    def steps_from(self, source: Path) -> list[Step]:
        return self._by_source.get(self.portable(source), [])

    def portable(self, path: Path) -> str:
        """A path as it is recorded, so that the output folder can be moved."""
        return path.relative_to(self.out).as_posix() if path.is_relative_to(self.out) else str(path)

    def staged(self, step: int, index: int) -> Path:
        return self._staging / f"{step}-{index}"

    def refresh(self) -> None:
        """Take in what other programs have added. A last line without its end does not count."""
        try:
            size = self._path.stat().st_size if self._path.exists() else 0
            if size < self._offset:
                raise JournalError(f"The journal {self._path} has gone. Is the drive connected?")
            if size == self._offset:
                return
            with self._path.open("rb") as file:
                file.seek(self._offset)
                for line in file:
                    if line.endswith(b"\n"):
                        self._apply(**json.loads(line))
                        self._offset += len(line)
        except OSError as error:
            raise JournalError(f"{self._path} cannot be read: {error.strerror}.") from error
        except (ValueError, TypeError, KeyError) as error:
            raise JournalError(
                f"The journal {self._path} is damaged or from a newer version. "
                "Move it away to start a new one; earlier runs can then not be undone."
            ) from error

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the output folder for one step. The system frees the lock of a killed program."""
        self.refresh()
        if self.dry_run:
            yield
            return
        disk.make_folder(self._staging)
        with self._lock:
            self.refresh()
            self._recover()
            try:
                yield
            finally:
                with contextlib.suppress(OSError):
                    # A line whose sync failed may be there all the same.
                    self.refresh()
                    self._recover()

    def begin(self) -> None:
        """Make sure of a first line, so that `refresh` can tell when the folder has gone."""
        with self.locked():
            if not self._offset:
                self.add("begun")

    def commit(self, step: Step) -> None:
        """Record a step whose copies are staged, and give them their names."""
        if not self.dry_run:
            disk.sync_folder(self._staging)
        self.add("step", **dataclasses.asdict(step))
        if not self.dry_run:
            self._publish(step)
            with contextlib.suppress(OSError):
                self._clear_staging()

    def add(self, event: str, **fields: Any) -> None:
        """Append a line, under the lock."""
        record = {"format": _FORMAT, "event": event, **fields}
        if self.dry_run:
            self._apply(**record)
            return
        with self._path.open("ab") as file:
            file.truncate(self._offset)  # Drops a line that a crash or a full disk tore.
            file.write(json.dumps(record).encode() + b"\n")
            file.flush()
            os.fsync(file.fileno())
        if not self._offset:
            disk.sync_folder(self._home)
        self.refresh()

    def _apply(self, format: int, event: str, **fields: Any) -> None:
        if format != _FORMAT:
            raise ValueError(format)
        match event:
            case "step":
                fields["copies"] = [Copy(**copy) for copy in fields["copies"]]
                self._enter(Step(**fields))
            case "source-removed":
                self.steps[fields["step"]].source_removed = True
            case "canceled":
                self._canceled = self._withdraw(fields["step"])
            case "undone":
                step = self._withdraw(fields["step"])
                self.restored.add((self.out / fields["original"], step.digest))
            case "reported":
                self.reported.add(Snapshot(self.out / fields.pop("path"), **fields))
            case "noted":
                copy = self.steps[fields["step"]].copies[fields["copy"]]
                copy.packed_note = json.dumps(copy.note | fields["note"])
            case "begun":
                pass
            case _:
                raise ValueError(event)

    def _enter(self, step: Step) -> None:
        self.steps[step.number], self._canceled = step, None
        self.last_step, self.last_run = step.number, max(self.last_run, step.run)
        self._by_digest.setdefault(step.digest, []).append(step)
        self._by_source.setdefault(step.source, []).append(step)
        for copy in step.copies:
            self._by_copy[copy.path] = step
            if copy.sender is not None:
                self.folders[copy.sender] = copy.path.partition("/")[0]

    def _withdraw(self, number: int) -> Step:
        step = self.steps.pop(number)
        self._by_digest[step.digest].remove(step)
        self._by_source[step.source].remove(step)
        return step

    def _recover(self) -> None:
        """Finish the last step or take it back. What is staged goes last, as it marks the need."""
        if not any(self._staging.iterdir()):
            return
        if step := self.steps.get(self.last_step):
            try:
                self._publish(step)
            except OSError:
                if step.number in self.steps:
                    raise
        if (step := self._canceled) and disk.holds(self.out / step.source, step.digest):
            for copy in step.copies:
                if disk.holds(self.out / copy.path, copy.digest):
                    (self.out / copy.path).unlink()
        self._clear_staging()

    def _clear_staging(self) -> None:
        for leftover in list(self._staging.iterdir()):
            leftover.unlink()

    def _publish(self, step: Step) -> None:
        """Name all of a step's copies or, as long as the source is there, cancel the step."""
        try:
            for index, copy in enumerate(step.copies):
                staged, target = self.staged(step.number, index), self.out / copy.path
                if staged.exists() and not disk.holds(target, copy.digest):
                    disk.publish(staged, target)
        except OSError:
            if disk.holds(self.out / step.source, step.digest):
                self.add("canceled", step=step.number)
            raise
