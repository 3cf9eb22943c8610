"""What a user offers as an example, and getting it ready to be learned from."""

import hashlib
import math
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from logo_classifier.errors import LogoClassifierError, UsageError
from logo_classifier.model.marks import Example
from logo_classifier.results import Box
from logo_classifier.sources.documents import open_document
from logo_classifier.sources.folders import find_documents, natural_key
from logo_classifier.vision import light, poses
from logo_classifier.vision.survey import Survey, survey

_BLANK_PAGES_SKIPPED = 3
_LARGEST_ICON = 250_000  # pixels
_SHEET = (1170, 828)  # A4 at 100 dpi
_PRINTED_SIDE = 100  # a logo file is laid on that sheet at the area of a square this wide


class UnusableExampleError(LogoClassifierError):
    """An example that was read, but has nothing to learn from."""


@dataclass(frozen=True, eq=False)
class Lesson:
    """A page, a photo or a logo file to learn a sender from."""

    source: Path | np.ndarray  # a file, or an RGB or gray picture
    box: Box | None = None  # where the logo is, in the units of `Result.box`
    page: int | None = None  # by default, the file's first page that is not blank
    label: str = "camera"  # what to call a picture

    @property
    def name(self) -> str:
        return self.label if isinstance(self.source, np.ndarray) else str(self.source)


@dataclass(frozen=True, eq=False)
class Study:
    """A lesson, read and surveyed."""

    name: str
    example: Example
    picture: np.ndarray
    page: Survey
    pose: np.ndarray | None  # of the mark, where the lesson says where it is
    bare: bool  # a logo file, which says nothing of size or place


def lessons_by_folder(examples: Path) -> dict[str, list[Lesson]]:
    """The documents in each `examples/<sender>/`, except where the name starts with _ or a dot."""
    try:
        folders = [path for path in examples.iterdir() if path.is_dir()]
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
    picture, page, scale = _read(lesson)
    digest = hashlib.sha256(np.ascontiguousarray(picture[::2])).hexdigest()[:20]
    example = Example(digest, Path(lesson.name).name)
    if lesson.box is not None:
        x, y, width, height = lesson.box
        drawn = poses.of_box(np.multiply((x, y, x + width, y + height), scale))
        pose = _inked(page, np.linalg.inv(page.to_picture) @ drawn)
        return Study(lesson.name, example, picture, page, pose, bare=False)
    if (printed := _as_logo_file(picture, page)) is not None:
        return Study(lesson.name, example, picture, *printed, bare=True)
    if page.blank:
        raise UnusableExampleError("The page is blank.")
    return Study(lesson.name, example, picture, page, None, bare=False)


def _read(lesson: Lesson) -> tuple[np.ndarray, Survey, float]:
    """The picture, its survey, and its pixels for each unit of the lesson's box."""
    if isinstance(lesson.source, np.ndarray):
        return lesson.source, survey(lesson.source), 1.0
    with open_document(lesson.source) as document:
        leading = range(1, min(len(document), _BLANK_PAGES_SKIPPED + 1) + 1)
        for number in [lesson.page] if lesson.page else leading:
            read = document.page(number)
            page = survey(read.pixels)
            if not page.blank:
                break
    return read.pixels, page, read.pixels.shape[1] / read.width


def _inked(page: Survey, drawn: np.ndarray) -> np.ndarray:
    """The pose of the print within a box that was drawn by hand, and so is loose."""
    inside = np.zeros(page.colors.shape[:2], np.uint8)
    cv2.fillConvexPoly(inside, poses.corners(drawn).clip(-1e6, 1e6).round().astype(np.int32), 1)
    steps = cv2.morphologyEx(light.tone_of(page.colors), cv2.MORPH_GRADIENT, np.ones((2, 2)))
    x, y, width, height = cv2.boundingRect(inside * (steps > max(20, 50 * page.contrast)))
    if min(width, height) < 1.5 * page.per_mm:
        raise UnusableExampleError("There is no print in the box, or the box is off the page.")
    return poses.of_box((x, y, x + width - 1, y + height - 1))


def _as_logo_file(picture: np.ndarray, page: Survey) -> tuple[Survey, np.ndarray] | None:
    """If the picture is a logo and nothing else: a sheet with it printed on, and its pose there."""
    tone = light.tone_of(picture)
    x, y, width, height = cv2.boundingRect((tone < 235).astype(np.uint8))
    if page.text_lines >= 4 or min(width, height) < 8 or not _is_centered(tone):
        return None
    if page.outline is not None and tone.size > _LARGEST_ICON and (page.blank or page.text_lines):
        return None
    scale = min(_PRINTED_SIDE / math.sqrt(width * height), 600 / max(width, height))
    size = max(round(width * scale), 4), max(round(height * scale), 4)
    logo = cv2.resize(picture[y : y + height, x : x + width], size, interpolation=cv2.INTER_AREA)
    paper = np.full(_SHEET + picture.shape[2:], 255, np.uint8)
    paper[80 : 80 + size[1], 80 : 80 + size[0]] = logo
    printed = survey(paper, as_is=True)
    return printed, printed.from_gray @ poses.of_box((80, 80, 80 + size[0], 80 + size[1]))


def _is_centered(tone: np.ndarray) -> bool:
    """Whether the print fills the picture or lies in its middle, which on a page it does not."""
    ground = np.median(np.concatenate([tone[0], tone[-1], tone[:, 0], tone[:, -1]]))
    printed = cv2.medianBlur((np.abs(tone - np.float32(ground)) > 25).astype(np.uint8), 3)
    x, y, width, height = cv2.boundingRect(printed)
    off = max(abs((2 * x + width) / tone.shape[1] - 1), abs((2 * y + height) / len(tone) - 1))
    if tone.size < _LARGEST_ICON:
        return bool(printed.any()) and off < 0.3
    return off < 0.12 and bool(printed.mean() > 0.02)
