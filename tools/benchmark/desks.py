"""Measure the page finder on photos whose corners are known.

    python -m tools.benchmark.desks FOLDER

FOLDER holds the photos and `corners.csv`, with the columns file, x1, y1, ... x4, y4.
"""

import argparse
import csv
import time
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageOps

from logo_classifier.vision.page import find_page

GOOD_OVERLAP = 0.9


class Trial(NamedTuple):
    file: str
    overlap: float
    seconds: float


def overlap(found: np.ndarray | None, true: np.ndarray) -> float:
    """Intersection over union of two convex quadrilaterals."""
    if found is None:
        return 0.0
    true = np.asarray(true, np.float32)
    shared, _ = cv2.intersectConvexConvex(found, true)
    return shared / (cv2.contourArea(found) + cv2.contourArea(true) - shared)


def measure(folder: Path) -> list[Trial]:
    trials = []
    with (folder / "corners.csv").open(newline="", encoding="utf-8") as table:
        for file, *numbers in list(csv.reader(table))[1:]:
            with Image.open(folder / file) as image:
                picture = np.asarray(ImageOps.exif_transpose(image).convert("RGB"))
            find_page(picture)  # Keeps the loading of the kernels out of the time.
            start = time.process_time()
            found = find_page(picture)
            seconds = time.process_time() - start
            true = np.array(numbers, np.float32).reshape(4, 2)
            trials.append(Trial(file, overlap(found, true), seconds))
    return trials


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the page finder on photos.")
    parser.add_argument("folder", type=Path)
    cv2.setNumThreads(1)
    trials = measure(parser.parse_args().folder)
    for name, part in ("all", trials), ("even rows", trials[::2]), ("odd rows", trials[1::2]):
        good = sum(trial.overlap >= GOOD_OVERLAP for trial in part)
        print(f"{name}: {good} of {len(part)} reach an overlap of {GOOD_OVERLAP}")
    print(f"median overlap: {np.median([trial.overlap for trial in trials]):.3f}")
    print(f"median CPU time: {1000 * np.median([trial.seconds for trial in trials]):.2f} ms")


if __name__ == "__main__":
    main()
