"""Reduced copies of the examples, in a folder beside the model, which never holds whole pages."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import simplejpeg

from logo_classifier.errors import UnreadableFileError
from logo_classifier.sources.documents import read_page

_MOST_PIXELS = 3_000_000
_LONGEST_JPEG = 65_500
_COPY = re.compile(r"[0-9a-f]{20}\.jpg")


@dataclass(frozen=True)
class Album:
    folder: Path

    def path(self, example: str) -> Path:
        return self.folder / f"{Path(example).name}.jpg"

    def keep(self, example: str, picture: np.ndarray) -> None:
        while (
            picture.shape[0] * picture.shape[1] > _MOST_PIXELS or max(picture.shape) > _LONGEST_JPEG
        ):
            picture = cv2.pyrDown(picture)
        self.folder.mkdir(parents=True, exist_ok=True)
        space, sampling = ("RGB", "420") if picture.ndim == 3 else ("GRAY", "Gray")
        pixels = np.ascontiguousarray(picture).reshape(*picture.shape[:2], -1)
        self.path(example).write_bytes(simplejpeg.encode_jpeg(pixels, 90, space, sampling))

    def recall(self, example: str) -> np.ndarray | None:
        """The example's picture, or None when its copy is gone."""
        try:
            return read_page(self.path(example), 1).pixels
        except UnreadableFileError:
            return None

    def examples(self) -> set[str]:
        """The ids of all copies. Other files in the folder are not ours."""
        return {path.stem for path in self.folder.glob("*.jpg") if _COPY.fullmatch(path.name)}

    def discard(self, examples: Iterable[str]) -> None:
        for example in examples:
            self.path(example).unlink(missing_ok=True)
