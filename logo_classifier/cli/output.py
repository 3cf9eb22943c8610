"""Rows on standard output; progress and messages on standard error."""

import io
import json
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from enum import StrEnum
from typing import Any

from logo_classifier.errors import LogoClassifierError
from logo_classifier.progress import Progress, unwatched
from logo_classifier.spreadsheet import write_csv

Columns = Sequence[tuple[str, int]]
"""The fields that a table shows, each with its width."""

RESULT_COLUMNS: Columns = (("status", 8), ("sender", 24), ("score", 5), ("page", 4), ("file", 0))

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSONL = "jsonl"


class _StandardOutput(io.StringIO):
    """Sends on what it holds when it is flushed, and explains a failure such as a full disk."""

    def flush(self) -> None:
        text = self.getvalue()
        self.truncate(self.seek(0))
        try:
            print(text, end="", flush=True)
        except BrokenPipeError:
            raise
        except OSError as error:
            # Python would otherwise try again as it exits, and complain.
            with suppress(OSError):
                sys.stdout.close()
            raise LogoClassifierError(f"Cannot write the rows: {error.strerror}.") from error


def say(message: str) -> None:
    print(_plain(message), file=sys.stderr)


def sum_up(summary: str, dry_run: bool) -> None:
    say(summary)
    if dry_run:
        say("This was a dry run: nothing was changed.")


def write_rows(
    rows: Iterable[Mapping[str, Any]], style: Format, columns: Columns = RESULT_COLUMNS
) -> None:
    """Write each row as it comes. A table ends a row that has a `reason` with its `message`."""
    output = _StandardOutput()
    if style is Format.CSV:
        write_csv(rows, output)
        return
    for number, row in enumerate(rows):
        if style is Format.JSONL:
            print(json.dumps(row, ensure_ascii=False), file=output, flush=True)
            continue
        if number == 0:
            print(_table_line({name: name.upper() for name, _ in columns}, columns), file=output)
        print(_table_line(row, columns), file=output, flush=True)


@contextmanager
def progress_bar(title: str, *, beside_rows: bool = False) -> Iterator[Progress]:
    """A bar on a terminal. Rows that go to the terminal meanwhile show the progress themselves."""
    if not sys.stderr.isatty() or (beside_rows and sys.stdout.isatty()):
        yield unwatched
        return
    from rich import console, progress

    columns = *progress.Progress.get_default_columns(), progress.MofNCompleteColumn()
    screen = console.Console(stderr=True)
    with progress.Progress(*columns, console=screen, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _table_line(row: Mapping[str, Any], columns: Columns) -> str:
    def text(value: Any) -> str:
        return "-" if value is None else f"{value:.2f}" if isinstance(value, float) else str(value)

    line = "  ".join(text(row[name]).ljust(width) for name, width in columns).rstrip()
    return _plain(f"{line}  ({row['message']})" if row.get("reason") else line)


def _plain(text: str) -> str:
    """Text that a terminal shows rather than obeys."""
    return _CONTROLS.sub(lambda found: repr(found.group())[1:-1], text)
