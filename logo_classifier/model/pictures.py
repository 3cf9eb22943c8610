"""Checking a picture that a caller hands over in memory."""

import cv2
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from logo_classifier.errors import UsageError
from logo_classifier.sources.page import MAX_PIXELS
from logo_classifier.sources.raster import decode


def as_picture(picture: ArrayLike) -> np.ndarray:
    """A caller's picture in the form that `vision` takes. Raises `UsageError`."""
    if isinstance(picture, Image.Image):
        # As a bare array, a palette's indices would pass for gray and CMYK for RGBA.
        return decode(picture, picture.size, MAX_PIXELS)
    array = np.asarray(picture)
    shaped = array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (1, 3, 4))
    if array.dtype != np.uint8 or not shaped or not array.size:
        raise UsageError(
            "A picture is a uint8 array of shape (height, width, 3) in RGB order, or (height, "
            f"width) for gray; got {array.dtype} of shape {array.shape}."
        )
    if array.shape[0] * array.shape[1] > MAX_PIXELS:
        raise UsageError(f"The picture is over the limit of {MAX_PIXELS:,} pixels.")
    if array.shape[2:] == (4,):
        ink = cv2.multiply(~array[..., :3], array[..., [3, 3, 3]], scale=1 / 255)
        return cv2.bitwise_not(ink)
    # Numba would compile every kernel again for an array that is strided or read-only.
    return np.require(array[..., 0] if array.shape[2:] == (1,) else array, requirements=("C", "W"))
