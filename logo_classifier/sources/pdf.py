"""PDF files. Every call to PDFium is in this module and under one lock: it is not thread-safe."""

import contextlib
import functools
import io
import math
import os
import re
import threading
from collections.abc import Sequence
from typing import IO, BinaryIO

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium
from numpy.typing import NDArray
from PIL import Image, JpegImagePlugin

from logo_classifier.errors import Fault
from logo_classifier.sources import raster
from logo_classifier.sources.formats import (
    Format,
    RefusalError,
    check_page_count,
    check_pixel_count,
    cut_off,
)

_LOCK = threading.RLock()

_RENDER_MARGIN = 1.3  # Brings A4 at the default floor to 100 dpi, where halved scans land too
_LONGEST_SIDE = 30_000
_TAIL_BYTES = 1 << 16
_PAGES_PER_OPENING = 50
_PLAIN_COLORS = (
    pdfium.FPDF_COLORSPACE_DEVICEGRAY,
    pdfium.FPDF_COLORSPACE_DEVICERGB,
    pdfium.FPDF_COLORSPACE_ICCBASED,
)

# Keys that make an image look different from its samples. PDFium does not report them, but a
# stream's dictionary is never compressed or encrypted, so they can be found in the file's bytes.
_IMAGE_EFFECTS = re.compile(
    rb"/(?:S?Mask(?!\s*/None)|ImageMask(?!\s*false)|OC\b|ColorTransform\s*0"
    rb"|Decode\b(?!\s*\[\s*(?:0(?:\.0*)?\s+1(?:\.0*)?\s*)+\]))"
)


class PdfReader:
    """The pages of a PDF, as a viewer shows them."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        _check_ending(file)
        with _LOCK:
            self._pdf, self._pages_read = _open(file), 0
            self._count = len(self._pdf)

    def __len__(self) -> int:
        return self._count

    def close(self) -> None:
        with _LOCK:
            self._pdf.close()

    def read(self, index: int, pixels: int) -> tuple[raster.Size, NDArray[np.uint8]]:
        with _LOCK, contextlib.closing(self._for_reading(1)[index]) as page:
            width, height = page.get_size()
            decoded = self._decode_scan(page, pixels)
            if decoded is None:
                decoded = _render(page, pixels)
        return (max(1, round(width)), max(1, round(height))), decoded

    def copy_pages(self, indices: Sequence[int], target: BinaryIO) -> None:
        from logo_classifier.sources import pdf_resources  # Reading does not need pikepdf.

        copy = io.BytesIO()
        with _LOCK, pypdfium2.PdfDocument.new() as part:
            pdf = self._for_reading(len(indices))
            # A form stays behind with its document, so what was filled in is drawn on the page.
            for index in indices if pdf.formenv else ():
                with contextlib.closing(pdf[index]) as page:
                    page.flatten()
            part.import_pages(pdf, list(indices))
            part.save(copy)
        pdf_resources.prune(copy, target)

    def _for_reading(self, pages: int) -> pypdfium2.PdfDocument:
        """The document, reopened now and then: PDFium keeps every stream that it has parsed."""
        if self._pages_read >= _PAGES_PER_OPENING:
            fresh = _open(self._file)
            self._pdf.close()
            self._pdf, self._pages_read = fresh, 0
        self._pages_read += pages
        return self._pdf

    def _decode_scan(self, page: pypdfium2.PdfPage, pixels: int) -> NDArray[np.uint8] | None:
        """Decode a page that is nothing but one picture, several times faster than rendering."""
        scan = _sole_picture(page)
        if scan is None or self._has_image_effects:
            return None
        across, down = scan.get_px_size()
        placement = scan.get_matrix()
        if across * down < pixels:
            return None
        aspect = (placement.d / down) / (placement.a / across)
        if not 0.2 < aspect < 5:
            return None
        size = raster.square_size((across, down), aspect)
        try:
            with contextlib.ExitStack() as bitmaps:
                decoded = raster.decode(_open_picture(scan, bitmaps), size, pixels)
        except (OSError, SyntaxError):
            return None  # PDFium forgives faults in a JPEG that Pillow does not.
        return np.ascontiguousarray(np.rot90(decoded, -page.get_rotation() // 90))

    @functools.cached_property
    def _has_image_effects(self) -> bool:
        block, overlap = 1 << 20, 256
        for start in range(0, self._file.seek(0, os.SEEK_END), block):
            self._file.seek(start)
            found = _IMAGE_EFFECTS.search(self._file.read(block + overlap))
            if found and found.start() < block:
                return True
        return False


def _check_ending(file: IO[bytes]) -> None:
    """Refuse half a file, which PDFium would repair into fewer or emptier pages."""
    file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES))
    _, marker, rest = file.read().rpartition(b"%%EOF")
    if not marker or re.search(rb"\d\s+obj\b", rest):
        raise cut_off(Format.PDF)


def _open(file: IO[bytes]) -> pypdfium2.PdfDocument:
    try:
        pdf = pypdfium2.PdfDocument(file)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise RefusalError(
                Fault.LOCKED, "The PDF needs a password. Save a copy without one."
            ) from error
        raise
    with contextlib.ExitStack() as on_failure:
        on_failure.callback(pdf.close)
        check_page_count(len(pdf))
        pdf.init_forms()
        on_failure.pop_all()
    return pdf


def _sole_picture(page: pypdfium2.PdfPage) -> pypdfium2.PdfImage | None:
    """The upright picture that fills the page, if nothing else shows. OCR text is invisible."""
    pictures, others = [], pdfium.FPDFPage_GetAnnotCount(page)
    for index in range(pdfium.FPDFPage_CountObjects(page)):
        item = pdfium.FPDFPage_GetObject(page, index)
        if pdfium.FPDFPageObj_GetType(item) == pdfium.FPDF_PAGEOBJ_IMAGE:
            pictures.append(pypdfium2.PdfObject(item, page=page))
            check_pixel_count(*pictures[-1].get_px_size())
        elif not others:
            mode = pdfium.FPDFTextObj_GetTextRenderMode(item)
            others = mode != pdfium.FPDF_TEXTRENDERMODE_INVISIBLE
    if others or len(pictures) != 1:
        return None
    picture = pictures[0]
    matrix = picture.get_matrix()
    is_plain = (
        matrix.b == matrix.c == 0
        and min(matrix.a, matrix.d) > 0
        and math.dist(picture.get_bounds(), page.get_bbox()) < 1.5
        and not pdfium.FPDFPageObj_HasTransparency(picture)
        and pdfium.FPDFPageObj_CountMarks(picture) == 0
        and pdfium.FPDFClipPath_CountPaths(pdfium.FPDFPageObj_GetClipPath(picture)) <= 0
    )
    return picture if is_plain else None


def _open_picture(picture: pypdfium2.PdfImage, bitmaps: contextlib.ExitStack) -> Image.Image:
    if picture.get_filters() == ["DCTDecode"] and (
        picture.get_metadata().colorspace in _PLAIN_COLORS
    ):
        jpeg = JpegImagePlugin.JpegImageFile(io.BytesIO(picture.get_data()))
        if jpeg.mode != "CMYK" and jpeg.size == picture.get_px_size():
            return jpeg
    bitmap = picture.get_bitmap()
    bitmap.warn_on_close = False  # It is copied first, and must be freed under the lock.
    return bitmaps.enter_context(contextlib.closing(bitmap)).to_pil()


def _render(page: pypdfium2.PdfPage, pixels: int) -> NDArray[np.uint8]:
    width, height = page.get_size()
    scale = math.sqrt(_RENDER_MARGIN * pixels / (width * height))
    scale = min(scale, _LONGEST_SIDE / max(width, height))
    with contextlib.closing(page.render(scale=scale, rev_byteorder=True)) as bitmap:
        rgb = bitmap.to_numpy()
        is_gray = all(np.array_equal(rgb[..., 0], rgb[..., channel]) for channel in (1, 2))
        return np.array(rgb[..., 0] if is_gray else rgb, order="C")
