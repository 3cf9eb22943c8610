"""The network's 384 inputs for your own pages, to experiment on with any classifier.

A pattern holds levels from 0 to 255: four windows of 96, each 4 rows of 8 cells in 3 colors.
"""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from logo_classifier.errors import UsageError
from logo_classifier.experiments.bench import labeled_files, read_letter
from logo_classifier.experiments.charts import save_rows
from logo_classifier.model.marks import Model
from logo_classifier.model.pictures import as_picture
from logo_classifier.model.standing import standings
from logo_classifier.model.verdict import Judge
from logo_classifier.vision import poses, windows
from logo_classifier.vision.survey import survey
from logo_classifier.vision.windows import standardize

__all__ = ["WINDOW", "FixedWindows", "Patterns", "Search", "read_patterns", "standardize"]

WINDOW = windows.INPUTS // 4
"""The inputs of one window. The paper's single-layer networks take `levels[:, :WINDOW]`."""


class FixedWindows:
    """The paper's way: the same area of every picture, with its brightness as it is.

    The area is given in shares of the picture's width and height.
    """

    def __init__(
        self, left: float = 0, top: float = 0, right: float = 1, bottom: float = 0.2
    ) -> None:
        if not (0 <= left < right <= 1 and 0 <= top < bottom <= 1):
            raise UsageError("An area needs 0 <= left < right <= 1 and 0 <= top < bottom <= 1.")
        self._area = np.array([left, top, right, bottom])

    def __call__(self, picture: np.ndarray) -> np.ndarray:
        picture = as_picture(picture)
        box = self._area * np.tile(picture.shape[1::-1], 2)
        left, top = box[:2].astype(int)
        right, bottom = np.ceil(box[2:]).astype(int)
        area = picture[top:bottom, left:right]
        if area.shape[0] * area.shape[1] * 255 >= 2**31:
            raise UsageError("The area has over 8 million pixels. Reduce the picture first.")
        return windows.sample(windows.integral_of(area), np.array([box - (left, top) * 2]))[0, 0]


class Search:
    """The recognizer's way: the region that looks most like a letterhead, on the lit page.

    With a model, it is the mark that fits best, aligned, wherever the page shows one.
    """

    def __init__(self, model: Model | None = None, *, normalize: bool = True) -> None:
        self._judge, self._normalize = Judge(model or Model()), normalize

    def __call__(self, picture: np.ndarray) -> np.ndarray | None:
        """None for a page with no print."""
        page = survey(as_picture(picture), normalize=self._normalize)
        if page.blank or not len(page.regions):
            return None
        if match := self._judge.verdict(page).match:
            return match.levels
        return page.levels_at(poses.of_box(page.regions.boxes[standings(page).argmax()]))


class Patterns(NamedTuple):
    levels: np.ndarray  # (pages, 384)
    labels: np.ndarray  # the folders' names
    files: list[Path]
    blank: list[Path]  # the files that gave no pattern

    def save(self, path: str | Path) -> None:
        """As CSV: the file, its label, and the inputs x0 to x383."""
        rows = (
            {"file": str(file), "label": str(label)}
            | {f"x{number}": round(level, 2) for number, level in enumerate(levels.tolist())}
            for file, label, levels in zip(self.files, self.labels, self.levels, strict=True)
        )
        save_rows(rows, Path(path))


def read_patterns(
    labeled: str | Path, sampler: Callable[[np.ndarray], np.ndarray | None] | None = None
) -> Patterns:
    """One pattern for each document in `labeled/<label>/`. Raises `UnreadableFileError`."""
    sampler = sampler or Search()
    levels, labels, files, blank = [], [], [], []
    for label, file in labeled_files(Path(labeled)):
        if (pattern := sampler(read_letter(file).picture)) is None:
            blank.append(file)
            continue
        levels.append(pattern)
        labels.append(label)
        files.append(file)
    return Patterns(np.reshape(levels, (-1, windows.INPUTS)), np.array(labels), files, blank)
