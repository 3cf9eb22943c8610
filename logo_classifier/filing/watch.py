"""Sorts a hot folder for as long as it is asked to.

The folder is listed again and again, since network shares do not announce changes. Quiet is timed
by this machine's clock, since a share's may be wrong.
"""

import contextlib
import math
import time
from collections.abc import Callable, Generator
from dataclasses import dataclass
from pathlib import Path

from logo_classifier.disk import Snapshot
from logo_classifier.errors import ModelError, UsageError, describe
from logo_classifier.filing.cabinet import check_apart
from logo_classifier.filing.journal import JournalError
from logo_classifier.filing.outcomes import Action
from logo_classifier.filing.records import Record
from logo_classifier.filing.sorting import Sorter
from logo_classifier.progress import Progress, unwatched
from logo_classifier.recognizer import Recognizer
from logo_classifier.sources.folders import find_documents
from logo_classifier.sources.formats import HEAD_BYTES, Format, identify

SHORT_QUIET = 5.0
LONG_QUIET = 90.0
"""For a file that may look whole between two pages, while the scanner waits for paper."""
RETRY_SECONDS = 15.0
_POLL_SECONDS = 0.5

Notify = Callable[[str], None]


class ModelFollower:
    """Gives a recognizer for what a model file holds now, or held when it was last usable."""

    def __init__(self, path: Path, load: Callable[[], Recognizer], notify: Notify) -> None:
        self._path, self._load, self._notify = path, load, notify
        self._version = self._version_now()
        self._recognizer = load()

    def __call__(self) -> Recognizer:
        if (version := self._version_now()) != self._version:
            self._version = version
            try:
                self._recognizer = self._load()
                self._notify("The model has changed, and the new one is in use.")
            except ModelError as error:
                self._notify(f"{error} The model as it was stays in use.")
        return self._recognizer

    def _version_now(self) -> Snapshot | None:
        with contextlib.suppress(OSError):
            return Snapshot.take(self._path)
        return None


@dataclass(slots=True)
class _Arrival:
    source: Snapshot
    since: float
    due: float
    trouble: str = ""  # what was last reported, which is not said again


class Watcher:
    """`settle` is how long any file must stay unchanged. By default that depends on its kind."""

    def __init__(
        self,
        inbox: str,
        sorter: Sorter,
        recognizer: Callable[[], Recognizer],
        notify: Notify,
        settle: float | None = None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._inbox, self._sorter, self._recognizer = inbox, sorter, recognizer
        self._notify, self._settle, self._clock = notify, settle, clock
        self._cabinet = sorter.cabinet
        self._arrivals: dict[str, _Arrival] = {}
        self._pause = ""
        self._rest = _POLL_SECONDS
        check_apart(inbox, self._cabinet.out)
        # Were the parent made too, a share that is not mounted would be filled on the local disk.
        for folder in Path(inbox), self._cabinet.out.parent:
            if not folder.is_dir():
                raise UsageError(f"There is no folder {folder}.")
        self._device = Path(inbox).stat().st_dev
        self._cabinet.settle = 0
        try:
            self._cabinet.journal.begin()
        except OSError as error:
            raise UsageError(f"The output folder cannot be used: {describe(error)}") from error

    def watch(self, progress: Progress = unwatched) -> Generator[Record, None, None]:
        """File what arrives, until `progress` raises or the generator is closed."""
        while True:
            yield from self.poll(progress)
            for _ in range(math.ceil(self._rest / 0.1)):
                progress(0, 0)
                time.sleep(0.1)

    def poll(self, progress: Progress = unwatched) -> Generator[Record, None, None]:
        """Look once, and file what is ready. That is one run for undo."""
        try:
            self._cabinet.journal.refresh()
            self._look()
            self._set_pause("")
            if ready := self._ready():
                self._cabinet.run = None
                yield from self._sort(ready, progress)
        except (JournalError, UsageError) as error:
            self._set_pause(str(error))

    def _set_pause(self, cause: str) -> None:
        if cause != self._pause:
            self._pause = cause
            self._notify(f"Paused. {cause}" if cause else "The folders are back. Watching again.")

    def _look(self) -> None:
        started = time.monotonic()
        paths = find_documents([self._inbox]).documents
        if self._inbox in paths or (not paths and self._is_unmounted()):
            raise UsageError(f"{self._inbox} cannot be listed. Is the drive connected?")
        before, self._arrivals = self._arrivals, {}
        for path in paths:
            with contextlib.suppress(OSError):
                source, known, now = Snapshot.take(path), before.get(path), self._clock()
                if known is None or known.source != source:
                    known = _Arrival(source, now, now + self._quiet_for(source))
                self._arrivals[path] = known
        # However full the folder, listing it takes a fifth of the time at most.
        self._rest = max(_POLL_SECONDS, 4 * (time.monotonic() - started))

    def _is_unmounted(self) -> bool:
        with contextlib.suppress(OSError):
            return Path(self._inbox).stat().st_dev != self._device
        return True

    def _quiet_for(self, source: Snapshot) -> float:
        if self._cabinet.has_handled(source):
            return math.inf
        if self._settle is not None:
            return self._settle
        with contextlib.suppress(OSError), source.path.open("rb") as file:
            kind = identify(file.read(HEAD_BYTES))
            # Few scanners add to a finished PDF, and only a move could lose what they add.
            if kind is not Format.TIFF and not (kind is Format.PDF and self._sorter.move):
                return SHORT_QUIET
        return LONG_QUIET

    def _ready(self) -> list[str]:
        ready, now = [], self._clock()
        for path, arrival in self._arrivals.items():
            if arrival.due <= now:
                arrival.due = now + RETRY_SECONDS
                with contextlib.suppress(OSError):  # Reading it will say what is wrong.
                    source = arrival.source
                    if self._cabinet.has_handled(source) or self._cabinet.was_restored(source):
                        arrival.due = math.inf
                        continue
                ready.append(path)
        return ready

    def _sort(self, ready: list[str], progress: Progress) -> Generator[Record, None, None]:
        quiet = LONG_QUIET if self._settle is None else self._settle
        young = {path for path in ready if self._clock() - self._arrivals[path].since < quiet}
        records = self._sorter.sort(self._recognizer(), ready, progress, unfinished=young)
        with contextlib.closing(records):
            for record in records:
                arrival = self._arrivals[record.result.file or ""]
                if record.action is Action.WAITING or record.message == arrival.trouble:
                    continue
                if record.is_trouble or record.remark:
                    arrival.trouble = record.message
                yield record
