"""The documents in an output folder, and a person's corrections to them."""

import contextlib
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from logo_classifier import names
from logo_classifier.batch.parts import Pool
from logo_classifier.errors import LogoClassifierError, UnreadableFileError, describe
from logo_classifier.filing import cuts
from logo_classifier.filing.cabinet import Cabinet, Piece
from logo_classifier.filing.cuts import Doubt, Letter
from logo_classifier.filing.journal import Step
from logo_classifier.filing.outcomes import Action, Outcome
from logo_classifier.filing.records import Record, note_of
from logo_classifier.filing.sorting import pieces_of, propose_cuts, read_files, records_of
from logo_classifier.filing.taught import Taught
from logo_classifier.model.editing import checked_name
from logo_classifier.model.lessons import Lesson
from logo_classifier.model.letterhead import shows_letterhead
from logo_classifier.model.store import ModelFile
from logo_classifier.progress import Progress, unwatched
from logo_classifier.recognizer import Recognizer
from logo_classifier.results import Reason, Result, Status
from logo_classifier.sources.documents import read_page
from logo_classifier.sources.folders import find_documents
from logo_classifier.vision.survey import survey

_FOR_A_PERSON = (Doubt.CUT, Doubt.UNSPLIT, Reason.BLANK)  # No teaching settles these.


class Change(NamedTuple):
    """The document at `old` is now these records."""

    old: Path
    records: list[Record]


@dataclass(frozen=True)
class Correction:
    change: Change
    message: str
    has_taught: bool


class Desk:
    """Review of one output folder, for one thread at a time.

    Each correction begins a run, which the documents that a recheck files then join.
    """

    def __init__(self, out: str | Path, dry_run: bool = False) -> None:
        self.cabinet = Cabinet(out, dry_run)
        self.out = self.cabinet.out

    def records(self) -> list[Record]:
        """All that is filed, oldest first, and whatever else was put in the review folder."""
        records = {}
        for copy in self.cabinet.filed():
            if "result" in (note := copy.note) and not copy.path.startswith(f"{names.ORIGINALS}/"):
                path, step = self.out / copy.path, self.cabinet.journal.maker_of(copy.path)
                action = Action.MOVED if step and step.source_removed else Action.COPIED
                records[path] = Record.from_note(note, action, path)
        folder = self.out / names.REVIEW
        for file in find_documents([folder]).documents if folder.is_dir() else ():
            message = "It has not been read yet."
            unread = Result(
                file=file, status=Status.REJECTED, reason=Reason.UNKNOWN, message=message
            )
            records.setdefault(Path(file), Record(unread, Action.COPIED, Path(file)))
        return list(records.values())

    def correct(self, record: Record, sender: str, teach: ModelFile | None) -> Correction:
        """File a document under the sender that a person named, and teach that model from it."""
        sender, path = checked_name(sender), place_of(record)
        made = self._maker(path)
        earlier = Taught.noted_in(made[0].copies[made[1]].note) if made else None
        if earlier:
            earlier.unlearn()
        taught, remark = (
            _teach(teach, path, page_within(record) or 1, sender) if teach else (None, "")
        )
        result = replace(
            record.result,
            status=Status.ACCEPTED,
            sender=sender,
            reason=None,
            message=f"Confirmed as {sender}.",
        )
        letter = Letter(record.pages or range(1, 2), result)
        note = note_of(result, letter.pages) | {"taught": taught}
        self.cabinet.run = None
        try:
            outcome = self._refile(path, [Piece(sender, note=note)])
        except LogoClassifierError:
            if taught:
                taught.unlearn()
            raise
        return Correction(
            Change(path, records_of(outcome, [letter])),
            f"Filed {path.name} under {sender}. {remark}".strip(),
            has_taught=bool(taught),
        )

    def recut(self, path: Path, letters: Sequence[Letter]) -> Change:
        """File the letters of a document that is in the output folder. The whole is kept."""
        self.cabinet.run = None
        return self._change(path, letters)

    def recheck(
        self,
        recognizer: Recognizer,
        waiting: Sequence[Record],
        pool: Pool,
        progress: Progress = unwatched,
        is_in_hand: Callable[[Path], bool] = lambda path: False,
        split: bool = False,
    ) -> Generator[Change, None, None]:
        """Read waiting documents again, and file those that are now accepted. Nothing is taught.

        One that a person has in hand only gets its new candidates. With `split`, one that holds
        several letters is cut into them.
        """
        waiting = [record for record in waiting if record.result.reason not in _FOR_A_PERSON]
        waiting.sort(key=lambda record: (len(record.pages or ()), not is_in_hand(place_of(record))))
        paths = [str(place_of(record)) for record in waiting]
        with contextlib.closing(read_files(recognizer, paths, pool, progress)) as files:
            for record, readings in zip(waiting, files, strict=True):
                if isinstance(readings, UnreadableFileError):
                    continue
                path, letter = place_of(record), _in_source(cuts.as_one(readings), record)
                if split and len(letters := propose_cuts(recognizer, readings)) > 1:
                    # One that cannot be split goes on waiting.
                    with contextlib.suppress(UnreadableFileError):
                        yield self._change(path, letters)
                    continue
                if letter.result.sender and not is_in_hand(path):
                    yield self._change(path, [letter])
                    continue
                if sender := letter.result.sender:
                    letter = cuts.doubted(letter, Doubt.UNCONFIRMED, f"It now looks like {sender}.")
                if letter.result != record.result:
                    self._note(path, letter)
                    yield Change(path, [replace(record, result=letter.result, pages=letter.pages)])

    def sort_again(
        self,
        recognizer: Recognizer,
        paths: Sequence[str],
        pool: Pool,
        progress: Progress = unwatched,
        split: bool = False,
    ) -> Generator[Record, None, None]:
        """`recheck` those of these files that wait, with a record for each document that moves."""
        named = {Path(path).parent.resolve() / Path(path).name for path in paths}
        waiting = [r for r in self.records() if is_waiting(r) and place_of(r) in named]
        changes = self.recheck(recognizer, waiting, pool, progress, split=split)
        with contextlib.closing(changes):
            for old, records in changes:
                yield from (record for record in records if record.destination != old)

    def _change(self, path: Path, letters: Sequence[Letter]) -> Change:
        return Change(path, records_of(self._refile(path, pieces_of(letters)), letters))

    def _refile(self, path: Path, pieces: Sequence[Piece]) -> Outcome:
        try:
            outcome = self.cabinet.refile(path, pieces)
        except OSError as error:
            raise LogoClassifierError(f"It could not be filed: {describe(error)}") from error
        if outcome.step is None:
            raise LogoClassifierError(f"{path.name}: {outcome.message}")
        return outcome

    def _maker(self, path: Path) -> tuple[Step, int] | None:
        """The step that put a file there, and which of its copies it is."""
        journal = self.cabinet.journal
        journal.refresh()
        name = journal.portable(path)
        step = journal.maker_of(name)
        return (step, [copy.path for copy in step.copies].index(name)) if step else None

    def _note(self, path: Path, letter: Letter) -> None:
        # Newer candidates are a convenience, and not worth stopping for.
        with contextlib.suppress(OSError), self.cabinet.journal.locked():
            if made := self._maker(path):
                note = note_of(letter.result, letter.pages)
                self.cabinet.journal.add("noted", step=made[0].number, copy=made[1], note=note)


def is_in_review(path: str | Path, out: str | Path) -> bool:
    return Path(path).resolve().is_relative_to(Path(out, names.REVIEW).resolve())


def is_waiting(record: Record) -> bool:
    return record.is_filed and record.result.sender is None


def place_of(record: Record) -> Path:
    """Where the document is now."""
    return record.destination or Path(record.result.file or "")


def page_within(record: Record) -> int | None:
    """The page that the result is about, counted within the filed document."""
    return (
        record.result.page - record.pages.start + 1 if record.result.page and record.pages else None
    )


def _in_source(letter: Letter, record: Record) -> Letter:
    """A filed document's letter, with the name and page numbers of the file that it came from."""
    shift = record.pages.start - 1 if record.pages else 0
    page = (letter.result.page or 1) + shift
    result = replace(letter.result, file=record.result.file, page=page)
    return Letter(range(1 + shift, letter.pages.stop + shift), result)


def _teach(file: ModelFile, path: Path, page: int, sender: str) -> tuple[Taught | None, str]:
    """What was newly learned, and a sentence about it."""
    # From a plain page it would learn what stands highest, such as the recipient's own address.
    if not shows_letterhead(survey(read_page(path, page).pixels)):
        return None, "Nothing was learned: the page shows no letterhead."
    before = file.load_or_empty().senders.get(sender)
    known = {example.id for example in before.examples} if before else set()
    _, (report,) = file.teach({sender: [Lesson(path, page=page)]}, confirmed=True)
    if report.unused:
        return None, f"Nothing was learned: {report.unused[0].message}"
    if (example := report.used[0].example) in known:
        return None, "This page had been learned before."
    twins = " and ".join(report.twins)
    remark = f"Its logo cannot be told from that of {twins}." if twins else "Its logo was learned."
    return Taught(str(file.path.resolve()), sender, example), remark
