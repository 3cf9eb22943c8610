"""The formats that are read, known by their first bytes, and the ways a file can be refused."""

import re
from enum import StrEnum

from logo_classifier.errors import Fault
from logo_classifier.sources.page import MAX_PAGES, MAX_PIXELS


class Format(StrEnum):
    JPEG = "JPEG"
    PNG = "PNG"
    TIFF = "TIFF"
    BMP = "BMP"
    WEBP = "WebP"
    JPEG_2000 = "JPEG 2000"
    GIF = "GIF"
    PDF = "PDF"


SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".tif", ".tiff", ".bmp", ".webp"}
    | {".jp2", ".j2k", ".jpf", ".jpx", ".gif", ".pdf"}
)

HEAD_BYTES = 1024
"""How much of a file `identify` needs: a PDF may begin anywhere in its first kilobyte."""

_SIGNATURES = {
    Format.JPEG: rb"\xff\xd8\xff",
    Format.PNG: rb"\x89PNG\r\n\x1a\n",
    Format.TIFF: rb"II[*+]\0|MM\0[*+]",
    Format.BMP: rb"BM.{13}\0\0\0",
    Format.WEBP: rb"RIFF....WEBP",
    Format.JPEG_2000: rb"\0\0\0\x0cjP  \r\n\x87\n|\xff\x4f\xff\x51",
    Format.GIF: rb"GIF8[79]a",
    Format.PDF: rb".*%PDF-",
}


def identify(head: bytes) -> Format | None:
    """The format of a file that starts with `head`, whatever its name says."""
    matching = (kind for kind, start in _SIGNATURES.items() if re.match(start, head, re.DOTALL))
    return next(matching, None)


class RefusalError(Exception):
    """A reader's own verdict on a file. `documents` adds the path and shows it to the user."""

    def __init__(self, reason: Fault, message: str) -> None:
        super().__init__(message)
        self.reason = reason


def cut_off(kind: Format) -> RefusalError:
    return RefusalError(
        Fault.DAMAGED, f"The {kind} file is cut off. It may still be being written or copied."
    )


def check_pixel_count(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise RefusalError(
            Fault.TOO_LARGE,
            f"A picture of {width:,} by {height:,} pixels is over the limit of {MAX_PIXELS:,}. "
            "Scan it at a lower resolution.",
        )


def check_page_count(count: int) -> None:
    if count > MAX_PAGES:
        raise RefusalError(
            Fault.TOO_LARGE, f"The file has more than {MAX_PAGES:,} pages. Divide it into parts."
        )
