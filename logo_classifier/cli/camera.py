"""`camera`: one row for each sheet that comes to rest in view."""

import signal
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from logo_classifier.cli import options
from logo_classifier.cli.output import Format, say, write_rows
from logo_classifier.results import Status

if TYPE_CHECKING:
    from logo_classifier.live.loop import Update

Source = Annotated[
    str | None,
    typer.Option(
        metavar="S", help="A camera's name or number, a video file or a stream's address."
    ),
]
_CAMERA_COLUMNS = (("number", 6), ("name", 32), ("path", 0))
_SHEET_COLUMNS = (("page", 4), ("status", 8), ("sender", 24), ("score", 5), ("destination", 0))


def camera(
    source: Source = None,
    list_: Annotated[bool, typer.Option("--list", help="List the cameras, and stop.")] = False,
    save: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Keep each sheet as FOLDER/<sender>/*.pdf."),
    ] = None,
    style: options.FormatOption = Format.TABLE,
    model: options.ModelOption = None,
    upper: options.Upper = None,
    lower: options.Lower = None,
) -> None:
    """Tell who each sheet under the camera is from.

    Runs until Ctrl-C, or the end of a video.
    """
    from logo_classifier.sources.camera import list_cameras, open_feed

    if list_:
        if not (cameras := list_cameras()):
            say("No camera was found.")
        write_rows((found._asdict() for found in cameras), style, _CAMERA_COLUMNS)
        return
    from logo_classifier.live.loop import LiveLoop
    from logo_classifier.live.session import CaptureSession

    tally: Counter[Status] = Counter()
    with open_feed(source) as feed:
        recognizer = options.open_recognizer(model, upper, lower, or_samples=save is None)
        loop = LiveLoop(feed, recognizer, CaptureSession(save) if save else None, preview=False)
        # Stopping between frames lets the sheet that is being saved get its row.
        stops = signal.SIGINT, signal.SIGTERM
        usual = [signal.signal(number, lambda *_: loop.stop()) for number in stops]
        try:
            write_rows(_rows(loop.run(), tally), style, _SHEET_COLUMNS[: None if save else -1])
        finally:
            for number, handler in zip(stops, usual, strict=True):
                signal.signal(number, handler)
    say(f"Sheets: {tally[Status.ACCEPTED]:,} accepted, {tally[Status.REJECTED]:,} rejected.")


def _rows(updates: Iterable["Update"], tally: Counter[Status]) -> Iterator[dict[str, Any]]:
    status, advised = None, set()
    for update in updates:
        if update.status != status:
            say((status := update.status).message)
        if update.advice and update.advice not in advised:
            advised.add(update.advice)
            say(update.advice)
        for capture in update.captures:
            advised.intersection_update([update.advice])
            tally[capture.result.status] += 1
            yield capture.result.as_row() | {
                "seconds": round(capture.seconds, 3),
                "destination": capture.document and str(capture.document.path),
            }
