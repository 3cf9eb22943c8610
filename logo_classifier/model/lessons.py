"""What a user offers as an example, and getting it ready to be learned from."""

import hashlib
from dataclasses import dataclass, replace
from os import PathLike, fspath
from pathlib import Path

import cv2
import numpy as np

from logo_classifier import first_run
from logo_classifier.errors import LogoClassifierError, UsageError
from logo_classifier.model.logo_files import is_logo_file, prints_of
from logo_classifier.model.marks import Example
from logo_classifier.model.pictures import as_picture
from logo_classifier.model.standing import head_up
from logo_classifier.results import Box
from logo_classifier.sources.documents import open_document
from logo_classifier.sources.folders import find_documents, natural_key
from logo_classifier.vision import light, poses
from logo_classifier.vision.survey import Survey, survey

_BLANK_PAGES_SKIPPED = 3
_LARGEST_MARK = 0.35  # as a share of the page


class UnusableExampleError(LogoClassifierError):
    """An example that was read, but has nothing to learn from."""


@dataclass(frozen=True, eq=False)
class Lesson:
    """A page, a photo or a logo file to learn a sender from."""

    source: str | PathLike[str] | np.ndarray  # a file, or a picture as `Recognizer` takes it
    box: Box | None = None  # where the logo is, in the units of `Result.box`
    page: int | None = None  # by default, the file's first page that is not blank
    label: str = "camera"  # what to call a picture

    @property
    def name(self) -> str:
        return fspath(self.source) if isinstance(self.source, str | PathLike) else self.label


@dataclass(frozen=True, eq=False)
class Study:
    """A lesson, read and surveyed."""

    name: str
    example: Example
    picture: np.ndarray
    page: Survey
    pose: np.ndarray | None  # of the mark, where the lesson says where it is
    bare: bool  # a logo file, which says nothing of size or place
    other_looks: tuple["Study", ...] = ()  # further ways in which a logo file may be printed


def lessons_by_folder(examples: str | PathLike[str]) -> dict[str, list[Lesson]]:
    """The documents in each `examples/<sender>/`, except where the name starts with _ or a dot."""
    try:
        folders = [path for path in Path(examples).iterdir() if path.is_dir()]
    except OSError as error:
        raise UsageError(f"Cannot open the folder {examples}: {error.strerror}.") from None
    lessons = {
        folder.name: [Lesson(Path(file)) for file in find_documents([folder]).documents]
        for folder in sorted(folders, key=lambda folder: natural_key(folder.name))
        if not folder.name.startswith(("_", "."))
    }
    if not any(lessons.values()):
        raise UsageError(f"{examples} needs a folder of documents for each sender.")
    return lessons


def study(lesson: Lesson) -> Study:
    """Raises `UnreadableFileError` or `UnusableExampleError`."""
    first_run.announce_compiling()
    picture, page, scale = _read(lesson)
    page = head_up(page)
    digest = hashlib.sha256(picture[::2].tobytes()).hexdigest()[:20]
    example = Example(digest, Path(lesson.name).name.encode(errors="replace").decode())
    box = _within(picture, lesson.box, scale)
    if is_logo_file(picture, page):
        left, top, right, bottom = box
        if not (prints := prints_of(picture[top:bottom, left:right].copy())):
            raise UnusableExampleError("The picture has too little detail to be a logo.")
        first, *others = (Study(lesson.name, example, picture, *p, bare=True) for p in prints)
        return replace(first, other_looks=tuple(others))
    if lesson.box is not None:
        pose = _inked(page, np.linalg.inv(page.to_picture) @ poses.of_box(box))
        return Study(lesson.name, example, picture, page, pose, bare=False)
    if page.blank:
        raise UnusableExampleError("The page is blank.")
    return Study(lesson.name, example, picture, page, None, bare=False)


def _read(lesson: Lesson) -> tuple[np.ndarray, Survey, float]:
    """The picture, its survey, and its pixels for each unit of the lesson's box."""
    if not isinstance(lesson.source, str | PathLike):
        picture = as_picture(lesson.source)
        return picture, survey(picture), 1.0
    with open_document(lesson.name) as document:
        leading = range(1, min(len(document), _BLANK_PAGES_SKIPPED + 1) + 1)
        for number in leading if lesson.page is None else [lesson.page]:
            read = document.page(number)
            page = survey(read.pixels)
            if not page.blank:
                break
    return read.pixels, page, read.pixels.shape[1] / read.width


def _within(picture: np.ndarray, box: Box | None, scale: float) -> list[int]:
    """The left, top, right and bottom of the pixels in a lesson's box, or of all."""
    size = picture.shape[1::-1]
    if box is None:
        return [0, 0, *size]
    x, y, width, height = box
    ends = np.clip(np.array([(x, y), (x + width, y + height)], float) * scale, 0, size).round()
    if not (ends[1] > ends[0]).all():
        raise UnusableExampleError("The box is off the page.")
    return ends.astype(int).ravel().tolist()


def _inked(page: Survey, drawn: np.ndarray) -> np.ndarray:
    """The pose of the print within a box that was drawn by hand, and so is loose."""
    inside = np.zeros(page.colors.shape[:2], np.uint8)
    cv2.fillConvexPoly(inside, poses.corners(drawn).clip(-1e6, 1e6).round().astype(np.int32), 1)
    steps = cv2.morphologyEx(light.tone_of(page.colors), cv2.MORPH_GRADIENT, np.ones((2, 2)))
    x, y, width, height = cv2.boundingRect(inside * (steps > max(20, 50 * page.contrast)))
    if min(width, height) < 1.5 * page.per_mm:
        raise UnusableExampleError("There is no print in the box.")
    if width * height > _LARGEST_MARK * inside.size:
        raise UnusableExampleError(
            "The box takes in too much of the page. Draw it around the logo."
        )
    return poses.of_box((x, y, x + width - 1, y + height - 1))
