"""The structure of a TIFF file: which directories are pages, and whether all of it is there."""

import io
import os
from typing import IO

from PIL import TiffImagePlugin
from PIL.ExifTags import Base as Tag

from logo_classifier.errors import Fault
from logo_classifier.sources.formats import Format, RefusalError, check_page_count, cut_off

_THUMBNAIL_OR_MASK = 0b101  # Bits of NewSubfileType
_PIXEL_DATA = ((Tag.StripOffsets, Tag.StripByteCounts), (Tag.TileOffsets, Tag.TileByteCounts))


class _WholeReads(io.RawIOBase):
    """A file that refuses a read past its end, which Pillow would take for the last page."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.size = file.seek(0, os.SEEK_END)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return self._file.seek(offset, whence)

    def read(self, size: int = -1) -> bytes:
        if self._file.tell() + size > self.size:
            raise cut_off(Format.TIFF)
        return self._file.read(size)


def page_directories(file: IO[bytes]) -> list[int]:
    """The positions of the pages in the chain of directories. Refuses a file that is cut off."""
    whole = _WholeReads(file)
    whole.seek(0)
    header = whole.read(8)
    is_bigtiff = b"+" in header[2:4]
    tags = TiffImagePlugin.ImageFileDirectory_v2(header + whole.read(8 if is_bigtiff else 0))
    pages: list[int] = []
    visited: set[int] = set()
    while tags.next:
        if tags.next in visited:
            raise RefusalError(Fault.DAMAGED, "The TIFF file's pages form an endless loop.")
        visited.add(tags.next)
        whole.seek(tags.next)
        tags.load(whole)  # type: ignore[arg-type]
        for offsets, counts in _PIXEL_DATA:
            pieces = zip(tags.get(offsets, ()), tags.get(counts, ()), strict=False)
            if any(offset + count > whole.size for offset, count in pieces):
                raise cut_off(Format.TIFF)
        if not tags.get(Tag.NewSubfileType, 0) & _THUMBNAIL_OR_MASK:
            pages.append(len(visited) - 1)
        # Each page may bring a thumbnail and a mask.
        check_page_count(max(len(pages), len(visited) // 3))
    # Some writers flag every picture as reduced.
    return pages or list(range(len(visited)))
