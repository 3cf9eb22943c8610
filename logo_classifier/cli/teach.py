"""`train` and `teach`: learning senders from examples."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from logo_classifier import startup
from logo_classifier.cli import options
from logo_classifier.cli.output import Format, progress_bar, say, write_rows
from logo_classifier.engines import Engine
from logo_classifier.errors import UsageError
from logo_classifier.results import Box

if TYPE_CHECKING:
    from logo_classifier.model.lessons import Lesson
    from logo_classifier.model.store import ModelFile

Yes = Annotated[
    bool, typer.Option("--yes", "-y", help="Also learn pages that carry another sender's logo.")
]
_COLUMNS = (("sender", 28), ("marks", 5), ("used", 4), ("unused", 6))


def train(
    examples: Annotated[
        Path, typer.Argument(metavar="EXAMPLES", help="A folder with one folder for each sender.")
    ],
    engine: Annotated[
        Engine | None, typer.Option(help="The kind of network. A new model has wrbf.")
    ] = None,
    yes: Yes = False,
    style: options.FormatOption = Format.TABLE,
    model: options.ModelOption = None,
    upper: options.Upper = None,
    lower: options.Lower = None,
) -> None:
    """Teach every sender in EXAMPLES/<sender>/. Senders already in the model stay."""
    with startup.importing():
        from logo_classifier.model.lessons import lessons_by_folder
    lessons = lessons_by_folder(examples)
    named = {name: own for name, own in lessons.items() if _can_name_a_sender(name)}
    _teach(options.model_file(model), named, engine, yes, style, upper, lower)
    if len(named) < len(lessons):
        raise typer.Exit(1)


def teach(
    sender: Annotated[str, typer.Argument(metavar="SENDER", help="The sender's name.")],
    files: Annotated[
        list[str], typer.Argument(metavar="FILE", help="Pages, logo files or folders of them.")
    ],
    box: Annotated[
        str | None, typer.Option(metavar="X,Y,W,H", help="Where the logo is, as classify gives it.")
    ] = None,
    page: Annotated[
        int | None,
        typer.Option(min=1, help="The page to learn from. By default, the first that has print."),
    ] = None,
    yes: Yes = False,
    style: options.FormatOption = Format.TABLE,
    model: options.ModelOption = None,
    upper: options.Upper = None,
    lower: options.Lower = None,
) -> None:
    """Add examples to one sender, and retrain that sender alone."""
    with startup.importing():
        from logo_classifier.model.lessons import Lesson
        from logo_classifier.sources.folders import find_documents
        from logo_classifier.sources.formats import SUFFIXES
    # As in `teach *.jpg`, which would file one sender's letters under the name of its first scan.
    if Path(sender).suffix.lower() in SUFFIXES and Path(sender).is_file():
        raise UsageError(f"{sender} is a file. Give the sender's name first, and then its files.")
    drawn = None if box is None else _parse_box(box)
    lessons = [Lesson(file, drawn, page) for file in find_documents(files).documents]
    if not lessons:
        raise UsageError(f"There are no documents in {', '.join(files)}.")
    _teach(options.model_file(model), {sender: lessons}, None, yes, style, upper, lower)


def _can_name_a_sender(folder: str) -> bool:
    from logo_classifier.model.editing import checked_name

    try:
        checked_name(folder)
    except UsageError as error:
        say(f"The folder {folder!r} was left out. {error}")
        return False
    return True


def _parse_box(text: str) -> Box:
    try:
        box = Box(*(round(float(number)) for number in text.strip("[] ").split(",")))
    except (TypeError, ValueError, OverflowError):
        raise UsageError(f"--box takes four numbers, X,Y,W,H; got {text!r}.") from None
    if min(box.width, box.height) <= 0:
        raise UsageError("The box's width and height must be more than 0.")
    return box


def _teach(
    file: "ModelFile",
    lessons: Mapping[str, Sequence["Lesson"]],
    engine: Engine | None,
    confirmed: bool,
    style: Format,
    upper: float | None,
    lower: float | None,
) -> None:
    startup.start_numba()
    with progress_bar("Teaching") as progress:
        _, reports = file.teach(
            lessons, engine=engine, upper=upper, lower=lower, confirmed=confirmed, progress=progress
        )
    rows = (
        {"sender": r.sender, "marks": r.marks, "used": len(r.used), "unused": len(r.unused)}
        for r in reports
    )
    write_rows(rows, style, _COLUMNS)
    for report in reports:
        for unused in report.unused:
            advice = f" To learn it as {report.sender}, add --yes." if unused.belongs_to else ""
            say(f"Not used: {unused.name}: {unused.message}{advice}")
        for twin in report.twins:
            say(f"{report.sender} cannot be told from {twin}. Merge them, or teach what differs.")
        if report.seems_mixed:
            say(f"{report.sender} has {report.marks} marks. Are its pages all from one sender?")
        if not report.used:
            say(f"Nothing was learned for {report.sender}.")
    if any(report.used for report in reports):
        say(f"The model is {file.path}")
    if any(not r.used or any(unused.unreadable for unused in r.unused) for r in reports):
        raise typer.Exit(1)
