"""Saving what a view shows to a file, in the background."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from logo_classifier.experiments.charts import Row, save_rows
from logo_classifier.gui.workbench import Workbench


def export(workbench: Workbench, path: Path, save: Callable[[Path], object]) -> None:
    title, done = f"Export {path.name}", f"Saved {path}"
    workbench.tasks.run(title, lambda _: save(path), lambda _: workbench.told.emit(done))


def export_rows(workbench: Workbench, path: Path, rows: Iterable[Row]) -> None:
    export(workbench, path, partial(save_rows, rows))
