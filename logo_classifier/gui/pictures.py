"""Arrays as Qt pictures."""

import cv2
import numpy as np
from PySide6.QtCore import QSize
from PySide6.QtGui import QIcon, QImage, QPixmap


def to_image(picture: np.ndarray) -> QImage:
    """A copy of an RGB or gray uint8 picture, in the form that Qt paints fastest. Any thread."""
    code = cv2.COLOR_GRAY2BGRA if picture.ndim == 2 else cv2.COLOR_RGB2BGRA
    height, width = picture.shape[:2]
    image = QImage(width, height, QImage.Format.Format_RGB32)
    cv2.cvtColor(picture, code, np.frombuffer(image.bits(), np.uint8).reshape(height, width, 4))
    return image


def shrunk(picture: np.ndarray, width: int, height: int) -> np.ndarray:
    """The picture, made to fit a size if it is larger."""
    scale = min(width / picture.shape[1], height / picture.shape[0])
    if scale >= 1:
        return picture
    size = max(round(picture.shape[1] * scale), 1), max(round(picture.shape[0] * scale), 1)
    # Averaging is quick only by whole factors, and interpolation is clean only down to a half.
    while picture.shape[1] >= 2 * size[0] and picture.shape[0] >= 2 * size[1]:
        picture = cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.resize(picture, size)


def to_tile(picture: np.ndarray, size: QSize) -> QImage:
    """The picture in the middle of a white tile, fine enough for a high-DPI screen. Any thread."""
    width, height = 2 * size.width(), 2 * size.height()
    scale = min(width / picture.shape[1], height / picture.shape[0])
    if scale > 1:
        picture = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)
    picture = shrunk(picture, width, height)
    tile = np.full((height, width, 3), 255, np.uint8)
    top, left = (height - picture.shape[0]) // 2, (width - picture.shape[1]) // 2
    tile[top : top + picture.shape[0], left : left + picture.shape[1]] = np.atleast_3d(picture)
    return to_image(tile)


def to_icon(tile: QImage) -> QIcon:
    """An icon that keeps its true colors when its item is selected."""
    pixmap = QPixmap.fromImage(tile)
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon
