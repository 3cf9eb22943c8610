"""From a picture in any of Pillow's modes to a reduced 8-bit array."""

import contextlib
import math

import cv2
import numpy as np
import simplejpeg
from numpy.typing import NDArray
from PIL import ExifTags, Image, JpegImagePlugin, TiffImagePlugin

Size = tuple[int, int]
"""Width and height."""


def square_size(stored: Size, pixel_aspect: float) -> Size:
    """The size once the coarser axis is stretched. `pixel_aspect` is a pixel's height by width."""
    width, height = stored
    return round(width / min(pixel_aspect, 1)), round(height * max(pixel_aspect, 1))


def reduction(size: Size, pixels: int) -> int:
    """The largest whole factor that leaves at least `pixels`."""
    return max(1, min(math.isqrt(size[0] * size[1] // pixels), *size))


def decode(image: Image.Image, size: Size, pixels: int) -> NDArray[np.uint8]:
    """Decode an opened picture to a whole fraction of `size`, its size with square pixels."""
    factor = reduction(size, pixels)
    width, height = (math.ceil(side / factor) for side in size)
    # JPEG decodes straight to a half, a quarter or an eighth. Other formats ignore this.
    image.draft(None, (size[0] // factor, size[1] // factor))
    if image.size == (width, height) and (decoded := _decode_jpeg(image)) is not None:
        return decoded
    image.load()
    image = _gray_or_rgb(image)
    # Sizes were rounded up on the way, so a ratio of 1.999 is a factor of 2.
    across, down = (max(1, int(r + 0.02)) for r in (image.width / width, image.height / height))
    if across > 1 or down > 1:
        # Called through the class, as JPEG 2000 pictures shadow the method with a number.
        image = Image.Image.reduce(image, (across, down))
    if image.size == (width, height):
        return np.array(image)
    # What remains is under a factor of two, where interpolation skips no pixel.
    return np.asarray(cv2.resize(np.asarray(image), (width, height)), np.uint8)


def _decode_jpeg(image: Image.Image) -> NDArray[np.uint8] | None:
    """A sound RGB JPEG straight into an array, which saves Pillow's two copies.

    None for anything else. Pillow forgives what viewers forgive, and names the other faults.
    """
    if not isinstance(image, JpegImagePlugin.JpegImageFile) or image.mode != "RGB" or not image.fp:
        return None
    image.fp.seek(0)
    with contextlib.suppress(ValueError):
        decoded = simplejpeg.decode_jpeg(
            image.fp.read(), min_width=image.width, min_height=image.height
        )
        if decoded.shape[1::-1] == image.size:
            return decoded
    return None


def _gray_or_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        return _eight_bit(image)
    mode = "L" if _is_gray(image) else "RGB"
    if image.has_transparency_data:
        ink = image.convert("RGBA")
        image = Image.new("RGB", image.size, "white")
        image.paste(ink, mask=ink)
    return image if image.mode == mode else image.convert(mode)


def _is_gray(image: Image.Image) -> bool:
    if image.mode in ("P", "PA"):
        palette = image.getpalette() or []
        return palette[0::3] == palette[1::3] == palette[2::3]
    return image.mode in ("1", "L", "LA")


def _eight_bit(image: Image.Image) -> Image.Image:
    """Scale deep gray. Pillow's own conversion clips it, which turns nearly every page white."""
    levels = np.asarray(image)
    tags = image.tag_v2 if isinstance(image, TiffImagePlugin.TiffImageFile) else None
    if image.mode.startswith("I;16"):
        bits = tags[ExifTags.Base.BitsPerSample][0] if tags else 16
        gray = (levels >> (bits - 8)).astype(np.uint8)
    else:
        # 32-bit and floating-point samples have no agreed white.
        finite = np.nan_to_num(levels, posinf=0).clip(0)
        gray = (finite * (255 / (float(finite.max()) or 1))).round().astype(np.uint8)
    if tags and tags.get(ExifTags.Base.PhotometricInterpretation) == 0:
        gray = ~gray
    if "transparency" in image.info:
        gray[levels == image.info["transparency"]] = 255
    return Image.fromarray(gray)
