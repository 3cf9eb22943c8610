"""Image files, read with Pillow."""

import contextlib
import ctypes
import shutil
import warnings
from collections.abc import Sequence
from typing import IO, Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import (
    BmpImagePlugin,
    GifImagePlugin,
    Image,
    ImageFile,
    Jpeg2KImagePlugin,
    JpegImagePlugin,
    PngImagePlugin,
    TiffImagePlugin,
    WebPImagePlugin,
)
from PIL.ExifTags import Base as Tag

from logo_classifier.errors import Fault
from logo_classifier.sources import raster, tiff
from logo_classifier.sources.formats import Format, RefusalError, check_pixel_count
from logo_classifier.sources.page import MAX_PIXELS

# Pillow's own limit is below A3 at 1200 dpi, and its warnings are about metadata we do not use.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.")

# libtiff prints each bad line of a fax. Pillow's Windows build does not export this switch.
with contextlib.suppress(AttributeError, OSError):
    ctypes.CDLL(Image.core.__file__).TIFFSetErrorHandler(None)

# Naming the decoder keeps Pillow's other formats out, and an MPO's second view from being a page.
_DECODERS: dict[Format, type[ImageFile.ImageFile]] = {
    Format.JPEG: JpegImagePlugin.JpegImageFile,
    Format.PNG: PngImagePlugin.PngImageFile,
    Format.TIFF: TiffImagePlugin.TiffImageFile,
    Format.BMP: BmpImagePlugin.BmpImageFile,
    Format.WEBP: WebPImagePlugin.WebPImageFile,
    Format.JPEG_2000: Jpeg2KImagePlugin.Jpeg2KImageFile,
    Format.GIF: GifImagePlugin.GifImageFile,
}

# By EXIF orientation: those that swap the axes, and the `cv2.flip` code that follows.
_TRANSPOSED = (5, 6, 7, 8)
_FLIPS = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}


class ImageReader:
    """The pages of an image file. Only a TIFF has more than one."""

    def __init__(self, file: IO[bytes], kind: Format) -> None:
        self._file, self._kind = file, kind
        self._frames = tiff.page_directories(file) if kind is Format.TIFF else [0]
        self._image: ImageFile.ImageFile | None = None
        self._directories: list[Any] = []
        if kind is Format.PNG:
            # Decoding alone misses a bad checksum and a lost end.
            self._open(0).verify()

    def __len__(self) -> int:
        return len(self._frames)

    def close(self) -> None:
        self._image = None

    def read(self, index: int, pixels: int) -> tuple[raster.Size, NDArray[np.uint8]]:
        image = self._open(self._frames[index])
        size = raster.square_size(image.size, _pixel_aspect(image))
        if isinstance(image, Jpeg2KImagePlugin.Jpeg2KImageFile):
            image = self._load_coarse_level(image, raster.reduction(size, pixels))
        decoded = raster.decode(image, size, pixels)
        # Pillow has turned a TIFF already, and removed its tag.
        orientation = _orientation(image)
        if orientation in _TRANSPOSED:
            size, decoded = (size[1], size[0]), np.asarray(cv2.transpose(decoded), np.uint8)
        if orientation in _FLIPS:
            cv2.flip(decoded, _FLIPS[orientation], dst=decoded)
        return size, decoded

    def copy_pages(self, indices: Sequence[int], target: IO[bytes]) -> None:
        # Pillow would compress the pages anew. Only splitting pays for this import.
        import tifftools

        if self._kind is Format.TIFF:
            self._directories = self._directories or tifftools.read_tiff(self._file)["ifds"]
            pages = [self._directories[self._frames[index]] for index in indices]
            if any(page["tags"].get(Tag.Compression, {}).get("data") == [6] for page in pages):
                # Its tables lie at offsets of their own, with lengths that writers got wrong.
                raise RefusalError(Fault.UNSUPPORTED, "A TIFF in old-style JPEG cannot be split.")
            tifftools.write_tiff(pages, target)
        else:
            self._file.seek(0)
            shutil.copyfileobj(self._file, target)

    def _open(self, frame: int) -> ImageFile.ImageFile:
        # Decoding uses a frame up, but moving on from it saves walking a long TIFF again.
        if self._image is None or frame <= self._image.tell():
            self._file.seek(0)
            self._image = _DECODERS[self._kind](self._file)
        self._image.seek(frame)
        check_pixel_count(*self._image.size)
        return self._image

    def _load_coarse_level(
        self, image: Jpeg2KImagePlugin.Jpeg2KImageFile, factor: int
    ) -> ImageFile.ImageFile:
        """Skip the finest wavelet levels, unless the file was written with too few of them."""
        image.reduce = factor.bit_length() - 1
        with contextlib.suppress(OSError):
            image.load()
            return image
        return self._open(0)


def _orientation(image: Image.Image) -> object:
    try:
        return image.getexif().get(Tag.Orientation)
    except (SyntaxError, ValueError, OSError):
        return None  # Viewers show a picture with broken EXIF as it is stored.


def _pixel_aspect(image: Image.Image) -> float:
    """A pixel's height by its width: about 2 in a standard fax."""
    if isinstance(image, TiffImagePlugin.TiffImageFile):
        # `info` keeps an earlier page's resolution, and `size` is already turned.
        across, down = (image.tag_v2.get(tag, 0) for tag in (Tag.XResolution, Tag.YResolution))
        if image.tag_v2.get(Tag.Orientation) in _TRANSPOSED:
            across, down = down, across
    else:
        across, down = image.info.get("dpi", (0, 0))
    aspect = float(across) / float(down) if down else 1
    # No device goes beyond 408 by 98 dpi: more than that is a wrong tag.
    return aspect if 0.2 < aspect < 5 else 1
