"""A worker process: it takes pickled requests on standard input and answers on standard output.

A request is `(path, file, numbers, pixels, work)`, where `work` is None to decode only and empty
to keep the last one. The answers are `(page count, value)` for each page, and then None or the
exception that ended the request.
"""

import contextlib
import dataclasses
import faulthandler
import os
import pickle
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import cv2

from logo_classifier import startup
from logo_classifier.batch.parts import apply
from logo_classifier.errors import UnreadableFileError
from logo_classifier.sources.documents import open_document
from logo_classifier.sources.page import Page


class _Server:
    def __init__(self, patience: float) -> None:
        self._patience = patience
        self._work: Callable[[Page], Any]
        # The answers get a descriptor of their own, so that no library can print into them.
        self._answers = os.fdopen(os.dup(1), "wb")
        self._nowhere = Path(os.devnull).open("wb")  # noqa: SIM115  (lives as long as the process)
        os.dup2(self._nowhere.fileno(), 1)

    def serve(self) -> None:
        self._send(None)
        while True:
            request = pickle.load(sys.stdin.buffer)
            try:
                self._answer(*request)
            except Exception as error:
                self._send(error)
            else:
                self._send(None)

    def _answer(
        self, path: str, file: str, numbers: range, pixels: int, work: bytes | None
    ) -> None:
        if work:
            with startup.importing():
                self._work = pickle.loads(work)
            if "numba" in sys.modules:
                startup.start_numba()
        with self._decoding(file):
            document = open_document(path)
        with document:
            for number in range(numbers.start, min(numbers.stop, len(document) + 1)):
                with self._decoding(file):
                    page = dataclasses.replace(document.page(number, pixels), file=file)
                self._send((len(document), page if work is None else apply(self._work, page)))

    @contextlib.contextmanager
    def _decoding(self, file: str) -> Iterator[None]:
        # This watchdog needs no GIL, and ends a stuck process even after its parent has gone.
        faulthandler.dump_traceback_later(self._patience, exit=True, file=self._nowhere)
        try:
            yield
        except UnreadableFileError as error:
            raise UnreadableFileError(file, error.reason, error.message) from None
        finally:
            faulthandler.cancel_dump_traceback_later()

    def _send(self, answer: object) -> None:
        self._answers.write(pickle.dumps(answer, pickle.HIGHEST_PROTOCOL))
        self._answers.flush()


if __name__ == "__main__":
    cv2.setNumThreads(1)
    startup.reuse_memory()
    with contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):
        _Server(float(sys.argv[1])).serve()
    # The parent has gone. A normal exit would complain of answers that nobody took.
    os._exit(0)
