"""`sort`, `split`, `watch` and `group`: putting documents into folders."""

import contextlib
import functools
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from logo_classifier import startup
from logo_classifier.cli import options
from logo_classifier.cli.output import Format, progress_bar, say, sum_up, write_rows
from logo_classifier.errors import UsageError
from logo_classifier.plurals import counted

if TYPE_CHECKING:
    from logo_classifier.filing.records import Record, Tally
    from logo_classifier.sources.folders import Found

Inbox = Annotated[str, typer.Argument(metavar="INBOX", help="The folder of scans.")]
Out = Annotated[Path, typer.Argument(metavar="OUT", help="The folder to file into.")]
Move = Annotated[bool, typer.Option("--move", help="Remove each file once its copy is safe.")]
Split = Annotated[bool, typer.Option("--split", help="Cut files where a letterhead starts.")]

_COLUMNS = (("action", 9), ("sender", 24), ("pages", 7), ("file", 32), ("destination", 0))


def sort(
    inbox: Inbox,
    out: Out,
    move: Move = False,
    split: Split = False,
    dry_run: options.DryRun = False,
    style: options.FormatOption = Format.TABLE,
    model: options.ModelOption = None,
    upper: options.Upper = None,
    lower: options.Lower = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """File each document under its sender.

    Documents are copied into OUT/<sender>/, and the doubtful ones into OUT/_review/. After more
    teaching, give OUT/_review as INBOX to move on those that are now recognized.
    """
    from logo_classifier.batch.workers import open_pool
    from logo_classifier.names import REVIEW

    found = _find(inbox, out)
    with open_pool(jobs, scheduler) as pool:
        many = len(found.documents) > pool.few_pages
        recognizer = options.open_recognizer(model, upper, lower, or_samples=False, in_workers=many)
        from logo_classifier.filing.cabinet import Cabinet
        from logo_classifier.filing.records import Tally
        from logo_classifier.filing.review import Desk, is_in_review
        from logo_classifier.filing.sorting import Sorter

        tally, passed_over = Tally(), 0
        with progress_bar("Sorting", beside_rows=True) as progress:
            if is_in_review(inbox, out):
                say("Reading the waiting documents again. Those that are still in doubt stay.")
                again = Desk(out, dry_run).sort_again
                _write(again(recognizer, found.documents, pool, progress, split), tally, style)
            else:
                sorter = Sorter(Cabinet(out, dry_run), pool, move, split)
                _write(sorter.sort(recognizer, found.documents, progress), tally, style)
                passed_over = sorter.passed_over
    sum_up(tally.summary(passed_over, found.skipped), dry_run)
    if passed_over and passed_over == len(found.documents):
        say(f"To try those in review again, sort {out / REVIEW}. To file all anew, undo first.")
    raise typer.Exit(int(tally.trouble))


def split(
    stack: Annotated[str, typer.Argument(metavar="STACK", help="A PDF or TIFF of many letters.")],
    out: Out,
    dry_run: options.DryRun = False,
    style: options.FormatOption = Format.TABLE,
    model: options.ModelOption = None,
    upper: options.Upper = None,
    lower: options.Lower = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Cut a scanned stack into documents, and file those.

    STACK is kept.
    """
    _find(stack, out, needs_some=True)
    sort(stack, out, False, True, dry_run, style, model, upper, lower, jobs, scheduler)


def watch(
    inbox: Inbox,
    out: Out,
    move: Move = False,
    split: Split = False,
    settle: Annotated[
        float | None,
        typer.Option(
            min=0,
            metavar="SECONDS",
            help="How long a file must stay unchanged. By default 5, but 90 for a TIFF, and for "
            "a PDF that is moved.",
        ),
    ] = None,
    style: options.FormatOption = Format.TABLE,
    model: options.ModelOption = None,
    upper: options.Upper = None,
    lower: options.Lower = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Sort documents as they arrive in INBOX, until Ctrl-C."""
    from logo_classifier.batch.workers import open_pool
    from logo_classifier.filing.cabinet import Cabinet
    from logo_classifier.filing.records import Tally
    from logo_classifier.filing.sorting import Sorter
    from logo_classifier.filing.watch import LONG_QUIET, ModelFollower, Watcher

    load = functools.partial(options.open_recognizer, model, upper, lower, or_samples=False)
    recognizer, tally = ModelFollower(options.model_file(model).path, load, say), Tally()
    with contextlib.suppress(KeyboardInterrupt), open_pool(jobs, scheduler) as pool:
        watcher = Watcher(inbox, Sorter(Cabinet(out), pool, move, split), recognizer, say, settle)
        say(f"Watching {inbox}. Press Ctrl-C to stop.")
        if settle is None:
            slow = "A TIFF or a PDF" if move else "A TIFF"
            say(f"{slow} waits {LONG_QUIET:g} s for further pages. --settle changes that.")
        _write(watcher.watch(), tally, style)
    say(tally.summary())


def group(
    pile: Annotated[str, typer.Argument(metavar="PILE", help="A folder of unlabeled scans.")],
    out: Out,
    dry_run: options.DryRun = False,
    style: options.FormatOption = Format.TABLE,
    model: options.ModelOption = None,
    upper: options.Idle = None,
    lower: options.Idle = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Group unlabeled documents by their logos.

    Documents that share one are copied into OUT/group-001/ and so on, the largest group first.
    """
    from logo_classifier.batch.workers import open_pool

    found = _find(pile, out, needs_some=True)
    with open_pool(jobs, scheduler) as pool:
        startup.start_numba()
        from logo_classifier.filing.group import file_groups, find_groups
        from logo_classifier.filing.records import Tally

        ignored, tally = options.model_file(model).load_or_empty().ignored, Tally("in no group")
        with progress_bar("Grouping") as progress:
            grouping = find_groups(found.documents, pool, ignored, progress)
    _write(file_groups(grouping, out, dry_run), tally, style)
    groups = counted(len(grouping.groups), "group")
    sum_up(f"{groups}. {tally.summary(skipped=found.skipped)}", dry_run)
    if tally.filed and not dry_run:
        say(f'Rename each folder after its sender, then run: logo-classifier train "{out}"')
    raise typer.Exit(int(tally.trouble))


def _find(source: str, out: Path, needs_some: bool = False) -> "Found":
    from logo_classifier.filing.cabinet import check_apart
    from logo_classifier.sources.folders import find_documents

    check_apart(source, out)
    found = find_documents([source])
    if needs_some and not found.documents:
        raise UsageError(f"There are no documents in {source}.")
    return found


def _write(records: Generator["Record", None, None], tally: "Tally", style: Format) -> None:
    def rows() -> Iterator[dict[str, Any]]:
        for record in records:
            tally.add(record)
            yield record.as_row()
            # A table gives the message of a rejection only.
            if style is Format.TABLE and record.remark and not record.result.reason:
                say(f"{record.result.file}: {record.remark}")

    with contextlib.closing(records):
        write_rows(rows(), style, _COLUMNS)
