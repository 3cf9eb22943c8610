"""Takes a stack apart, unless its pieces would carry each other's pages."""

import hashlib
import re
from collections.abc import Iterator, Sequence

from logo_classifier.errors import Fault, UnreadableFileError
from logo_classifier.sources.documents import Document
from logo_classifier.sources.formats import Format

_SCAN_PIXELS = 250_000  # A4 at 50 dpi; logos and signatures, which pages do share, are smaller
# PDFium writes a dictionary's keys in order, and never compresses it.
_IMAGE = re.compile(rb"/Height (\d+).{0,400}?/Subtype/Image.{0,40}?/Width (\d+)\D*?stream", re.S)


def extract_apart(stack: Document, pieces: Sequence[Sequence[int]]) -> Iterator[bytes]:
    """Each piece as a file. Raises `UnreadableFileError`.

    Some PDF writers give all pages one list of images, and a page that is copied takes the whole
    list along, unseen.
    """
    earlier: set[bytes] = set()
    for pages in pieces:
        content = stack.extract(pages)
        scans = set(_scans(content)) if stack.format is Format.PDF else set()
        # One image that all pages share is their stationery, and a letter may be there twice.
        if len(scans & earlier) > 1 and len(scans) > len(pages):
            message = "Its pages share one list of images, so each piece would hold all of them."
            raise UnreadableFileError(stack.file, Fault.UNSUPPORTED, message)
        earlier |= scans
        yield content


def _scans(pdf: bytes) -> Iterator[bytes]:
    for image in _IMAGE.finditer(pdf):
        if int(image[1]) * int(image[2]) >= _SCAN_PIXELS:
            yield hashlib.sha256(pdf[image.end() : pdf.find(b"endstream", image.end())]).digest()
