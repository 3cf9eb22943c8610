"""Time the app's features through its own widgets, from the click to the result on screen.

    python -m tools.benchmark.app [--senders 20 1000] [--pages 200] [--rounds 3] [--seed 1]

It needs a display, such as `xvfb-run -s "-screen 0 1920x1080x24"`. Twenty senders are generated
and taught, and a larger model is made up with copies of them. Each figure is a median.
"""

import argparse
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple, TypeVar

import numpy as np
from PySide6.QtWidgets import QApplication, QWidget

from logo_classifier.gui.analysis.view import AnalysisView
from logo_classifier.gui.batch.view import BatchView
from logo_classifier.gui.senders.view import SendersView
from logo_classifier.model.lessons import Lesson, lessons_by_folder
from logo_classifier.model.store import ModelFile
from tools.benchmark import markdown
from tools.benchmark.window import App, film, padded, wait
from tools.generate.sets import LabeledSet

_TAUGHT = 20
_View = TypeVar("_View", bound=QWidget)
_Timing = tuple[float, float]  # the seconds, and the longest pause of the interface


class Figure(NamedTuple):
    work: str
    seconds: float
    pause: float

    @classmethod
    def of(cls, work: str, timings: Sequence[_Timing]) -> "Figure":
        seconds, pauses = zip(*timings, strict=True)
        return cls(work, median(seconds), max(pauses))


def _show(app: App, title: str, kind: type[_View]) -> _View:
    view = app.window.show_view(title)
    assert isinstance(view, kind)
    return view


def _until_saved(app: App, act: Callable[[], object]) -> _Timing:
    before = app.workbench.own
    return app.time(act, lambda: app.workbench.own is not before)


def teaching(app: App, name: str, lessons: list[Lesson]) -> _Timing:
    """From offering a new sender's pages until it is saved, with Keep pressed at once."""

    def offer() -> None:
        dialog = app.window.teach(lessons, name)
        dialog.previewed.connect(dialog.keep.click)

    timing = _until_saved(app, offer)
    app.workbench.undo()
    app.rest()
    return timing


def retraining(app: App, name: str) -> _Timing:
    view = _show(app, "Senders", SendersView)
    view.gallery.select(name)
    app.rest()
    return _until_saved(app, view.detail.retrain.click)


def sorting(app: App, inbox: Path, out: Path) -> _Timing:
    """For each page, from the click until the last is copied, starting the workers included."""
    view, pages = _show(app, "Batch", BatchView), len(list(inbox.iterdir()))
    view.out.choose(out)
    view.sort.inbox.choose(inbox)
    app.rest()
    seconds, pause = app.time(view.sort.sort.click, view.sort.sort.isVisible)
    if sum(record.is_filed for record in view.office.records) != pages:
        raise RuntimeError(f"Not every page was filed. {view.sort.status.text()}")
    return seconds / pages, pause


def plotting(app: App) -> Iterator[Figure]:
    """Only once, since the first time also loads the plotting library and builds the view."""
    views: list[AnalysisView] = []
    first, pause = app.time(
        lambda: views.append(_show(app, "Analysis", AnalysisView)), lambda: views[0].panel.charts
    )
    yield Figure("Noise plot, first points", first, pause)
    rest, pause = app.time(lambda: None, views[0].csv.isEnabled)
    yield Figure("Noise plot, complete", first + rest, pause)


def measure(
    folder: Path, mail: Path, senders: int, rounds: int, frames: Sequence[np.ndarray]
) -> Iterator[Figure]:
    *taught, (newcomer, lessons) = lessons_by_folder(mail / "train").items()
    file = ModelFile(folder / "model.h5")
    file.teach(dict(taught))
    file.update(lambda model: padded(model, senders))
    app = App(folder)
    try:
        app.rest()
        if senders == _TAUGHT:
            yield from plotting(app)
        sorts = [sorting(app, mail / "test", folder / f"out-{n}") for n in range(rounds)]
        yield Figure.of("Sorting, a page", sorts)
        _show(app, "Senders", SendersView)
        wait(2)  # The gallery fills.
        for camera in "", ", camera busy":
            if camera:
                app.play(frames)
            timings = [teaching(app, newcomer, lessons) for _ in range(rounds)]
            yield Figure.of(f"Teaching {len(lessons)} pages{camera}", timings)
            timings = [retraining(app, taught[0][0]) for _ in range(rounds)]
            yield Figure.of(f"Retraining one sender{camera}", timings)
    finally:
        app.window.close()


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the app's features through its widgets.")
    parser.add_argument("--senders", type=int, nargs="+", default=[_TAUGHT, 1000])
    parser.add_argument("--pages", type=int, default=200, help="to sort, half of them strangers'")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    application, frames, half = QApplication([]), film()["moving"], arguments.pages // 2
    print(markdown.heading(["Work", "Senders", "Milliseconds", "Longest pause"]))
    with tempfile.TemporaryDirectory() as scratch:
        mail = Path(scratch, "mail")
        LabeledSet("scans", None, arguments.seed, _TAUGHT + 1, half, half).write(mail)
        for senders in sorted({max(count, _TAUGHT) for count in arguments.senders}):
            folder = Path(scratch, str(senders))
            for work, *times in measure(folder, mail, senders, arguments.rounds, frames):
                cells = work, f"{senders:,}", *(f"{1000 * time:,.0f}" for time in times)
                print(markdown.line(cells), flush=True)
    application.quit()


if __name__ == "__main__":
    main()
