"""Work for worker processes to import, some of which fails on purpose."""

import os
import signal
import time
from dataclasses import dataclass
from pathlib import Path

import cv2

from logo_classifier.sources.documents import Document
from tests.sources.encoding import numbered, shade

CRASH, HANG, RAISE = 251, 252, 253


def write_files(folder, shades_by_file):
    paths = [folder / f"{index}.tif" for index in range(len(shades_by_file))]
    for path, shades in zip(paths, shades_by_file, strict=True):
        path.write_bytes(numbered("TIFF", shades) if shades else b"")
    return paths


def plain(outcomes):
    return [outcome if isinstance(outcome, list) else str(outcome.reason) for outcome in outcomes]


def process_and_threads(page):
    time.sleep(0.02)
    return os.getpid(), cv2.getNumThreads()


def file_and_number(page):
    return page.file, page.number


def fussy(page):
    if shade(page) == RAISE:
        raise ZeroDivisionError
    return shade(page)


def _break_decoder():
    decode = Document.page

    def page(*arguments):
        decoded = decode(*arguments)
        if shade(decoded) == CRASH:
            os.kill(os.getpid(), signal.SIGKILL)
        while shade(decoded) == HANG:
            time.sleep(1)
        return decoded

    Document.page = page
    return fussy


class BrokenDecoder:
    """Unpickling it makes that process's decoder crash or hang on pages of certain shades."""

    def __reduce__(self):
        return _break_decoder, ()


@dataclass
class KillOnce:
    """Kills its process, or that process's parent, the first time that it meets shade 20."""

    flag: Path
    parent: bool = False

    def __call__(self, page):
        if shade(page) == 20 and not self.flag.exists():
            self.flag.touch()
            os.kill(os.getppid() if self.parent else os.getpid(), signal.SIGKILL)
        return shade(page)
