"""Opens a file of any supported format and hands out its pages, one at a time."""

import contextlib
import functools
import io
import os
import stat
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO, TYPE_CHECKING, Self

from PIL import Image

from logo_classifier.errors import Fault, UnreadableFileError, UsageError
from logo_classifier.sources.formats import HEAD_BYTES, Format, RefusalError, identify
from logo_classifier.sources.images import ImageReader
from logo_classifier.sources.page import MAX_PIXELS, READING_PIXELS, Page

if TYPE_CHECKING:
    from logo_classifier.sources.pdf import PdfReader


class Document:
    """An open file, for one thread at a time. Every fault in it is an `UnreadableFileError`."""

    def __init__(self, path: str | Path) -> None:
        self.file = os.fspath(path)
        with contextlib.ExitStack() as resources:
            with _explaining(self.file, "file"):
                stream = resources.enter_context(_open_regular_file(Path(path)))
                self.format = _format_of(stream)
            open_reader = _reader_for(self.format)
            with _explaining(self.file, f"{self.format} file"):
                self._reader = open_reader(stream)
                resources.callback(self._reader.close)
                if not len(self._reader):
                    raise RefusalError(Fault.EMPTY, "The file has no pages.")
            self._resources = resources.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __len__(self) -> int:
        return len(self._reader)

    def close(self) -> None:
        self._resources.close()

    def page(self, number: int, pixels: int = READING_PIXELS) -> Page:
        """Decode page `number`, counted from 1.

        `pixels` is a floor. A picture is reduced by the largest whole factor that leaves that
        many, and never enlarged. A PDF page that is not a plain scan is drawn with 1.3 times
        as many.
        """
        self._check_number(number)
        part = f"{self.format} file" if len(self) == 1 else f"{self.format} file's page {number}"
        with _explaining(self.file, part):
            (width, height), decoded = self._reader.read(number - 1, pixels)
        return Page(self.file, number, width, height, decoded)

    def extract(self, numbers: Sequence[int]) -> bytes:
        """A file of the same format with only these pages, which are not compressed anew."""
        for number in numbers:
            self._check_number(number)
        with _explaining(self.file, f"{self.format} file"):
            part = io.BytesIO()
            self._reader.copy_pages([number - 1 for number in numbers], part)
        return part.getvalue()

    def _check_number(self, number: int) -> None:
        if not 1 <= number <= len(self):
            raise UsageError(f"{self.file} has no page {number}: its last is {len(self)}.")


def open_document(path: str | Path) -> Document:
    """Open a file, by its content rather than its suffix. Use the result in a `with` block."""
    return Document(path)


def read_pages(path: str | Path, pixels: int = READING_PIXELS) -> Iterator[Page]:
    """Every page of a file, each decoded when it is asked for."""
    with open_document(path) as document:
        for number in range(1, len(document) + 1):
            yield document.page(number, pixels)


def read_page(path: str | Path, number: int = 1, pixels: int = READING_PIXELS) -> Page:
    with open_document(path) as document:
        return document.page(number, pixels)


def read_bytes(path: str | Path) -> bytes:
    """A whole file, undecoded, refused in the same words as by `open_document`."""
    with _explaining(path, "file"), _open_regular_file(Path(path)) as stream:
        return stream.read()


def _open_regular_file(path: Path) -> IO[bytes]:
    mode = path.stat().st_mode
    if stat.S_ISDIR(mode):
        closed = "This is a folder that could not be listed. Check its permissions."
        message = "This is a folder, not a file." if os.access(path, os.R_OK) else closed
        raise RefusalError(Fault.UNREADABLE, message)
    # Opening a pipe would wait for a writer forever.
    if not stat.S_ISREG(mode):
        raise RefusalError(Fault.UNSUPPORTED, "This is a pipe or a device, not a file.")
    return path.open("rb")


def _format_of(stream: IO[bytes]) -> Format:
    head = stream.read(HEAD_BYTES)
    if not head:
        raise RefusalError(Fault.EMPTY, "The file is empty.")
    if kind := identify(head):
        return kind
    raise RefusalError(
        Fault.UNSUPPORTED, f"The content is none of the supported formats: {', '.join(Format)}."
    )


def _reader_for(kind: Format) -> Callable[[IO[bytes]], "ImageReader | PdfReader"]:
    if kind is not Format.PDF:
        return functools.partial(ImageReader, kind=kind)
    from logo_classifier.sources.pdf import PdfReader  # Only a PDF pays for loading PDFium.

    return PdfReader


@contextlib.contextmanager
def _explaining(path: str | Path, part: str) -> Iterator[None]:
    try:
        yield
    # Decoders answer malformed input with almost any type of exception.
    except Exception as error:
        raise UnreadableFileError(path, *_explain(error, part)) from error


def _explain(error: Exception, part: str) -> tuple[Fault, str]:
    match error:
        case RefusalError():
            return error.reason, str(error)
        case Image.DecompressionBombError():
            return Fault.TOO_LARGE, f"The {part} is over the limit of {MAX_PIXELS:,} pixels."
        case MemoryError():
            return Fault.TOO_LARGE, f"There is not enough memory to decode the {part}."
        case OSError(strerror=str(cause)):
            return Fault.UNREADABLE, f"The {part} cannot be read: {cause}."
    return Fault.DAMAGED, f"The {part} is damaged or cut off ({str(error).rstrip('.')})."
