"""A lopsided test page, and the files that scanners make of it."""

import io

import cv2
import numpy as np
from PIL import Image, ImageDraw


def letter(size=(1654, 2339)):
    """No flip or turn of it looks like itself."""
    page = Image.new("RGB", (400, 566), "white")
    draw = ImageDraw.Draw(page)
    draw.ellipse((30, 30, 150, 130), fill=(170, 20, 30))
    for line in range(12):
        draw.rectangle((40, 200 + 24 * line, 360 - 22 * line, 208 + 24 * line), fill=(20, 20, 90))
    return page.resize(size, Image.Resampling.NEAREST)


def encode(image, kind, *more, **options):
    buffer = io.BytesIO()
    several = {"save_all": True, "append_images": list(more)} if more else {}
    image.save(buffer, kind, **several, **options)
    return buffer.getvalue()


def numbered(kind, shades):
    """A small file whose pages are told apart by their gray."""
    first, *more = (Image.new("L", (40, 56), shade) for shade in shades)
    options = {"compression": "tiff_lzw"} if kind == "TIFF" else {}
    return encode(first, kind, *more, **options)


def shade(page):
    return int(np.median(page.pixels))


def difference(pixels, expected):
    """The mean difference in gray levels, at a size where resampling does not matter."""
    gray = np.asarray(Image.fromarray(pixels).convert("L")), np.asarray(expected.convert("L"))
    ours, theirs = (cv2.resize(a, (100, 140), interpolation=cv2.INTER_AREA) for a in gray)
    return cv2.absdiff(ours, theirs).mean()
