"""A feed for people without a camera: pictures laid on a desk, one after another."""

import itertools
from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from logo_classifier.sources.camera_feed import Feed, FeedState, FeedStatus, Frame, Pacer

_WIDTH, _HEIGHT = 1920, 1080
_RATE = 30
_SLIDE_FRAMES, _REST_FRAMES, _EMPTY_FRAMES = 14, 66, 14
_TILTS = (-4, 3, -1.5, 5, 1)


class DemoFeed(Feed):
    """Each picture slides in, lies still for two seconds and slides out."""

    name = "Demo"
    in_real_time = False

    def __init__(
        self, pictures: Sequence[np.ndarray], *, paced: bool = True, repeat: bool = True
    ) -> None:
        self._frames = enumerate(_scenes(pictures, repeat))
        self._pacer = Pacer() if paced else None
        self._status = FeedStatus(FeedState.LIVE, "Sample documents on a drawn desk")

    @property
    def status(self) -> FeedStatus:
        return self._status

    def read(self) -> Frame | None:
        for number, picture in self._frames:
            if self._pacer:
                self._pacer.wait_until(number / _RATE)
            return Frame(picture, number / _RATE)
        self.close()
        return None

    def close(self) -> None:
        self._frames = enumerate(())
        self._status = FeedStatus(FeedState.ENDED, "The demo has ended.")


def _scenes(pictures: Sequence[np.ndarray], repeat: bool) -> Iterator[np.ndarray]:
    desk = _desk()
    travel = np.linspace(1, 0, _SLIDE_FRAMES, endpoint=False) ** 2
    sheets = itertools.cycle(pictures) if repeat else pictures
    for picture, tilt in zip(sheets, itertools.cycle(_TILTS)):
        sheet = _fit(picture)
        yield from itertools.repeat(desk, _EMPTY_FRAMES)
        yield from (_lay(desk, sheet, tilt + 12 * away, away) for away in travel)
        yield from itertools.repeat(_lay(desk, sheet, tilt, 0), _REST_FRAMES)
        yield from (_lay(desk, sheet, tilt - 8 * away, -away) for away in travel[::-1])


def _desk() -> np.ndarray:
    """Dark wood."""
    noise = np.random.default_rng(0).normal(1, 0.05, (160, 5, 1))
    grain = cv2.convertScaleAbs(noise * (96, 68, 48))
    return cv2.resize(grain, (_WIDTH, _HEIGHT), interpolation=cv2.INTER_CUBIC)


def _fit(picture: np.ndarray) -> np.ndarray:
    scale = min(0.9 * _HEIGHT / picture.shape[0], 0.7 * _WIDTH / picture.shape[1])
    sheet = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return cv2.cvtColor(sheet, cv2.COLOR_GRAY2RGB) if sheet.ndim == 2 else sheet


def _lay(desk: np.ndarray, sheet: np.ndarray, degrees: float, away: float) -> np.ndarray:
    """The desk with the sheet on it: in the middle when `away` is 0, out of view at 1 and -1."""
    height, width = sheet.shape[:2]
    move = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    move[:, 2] += (_WIDTH - width + away * (_WIDTH + width)) / 2, (_HEIGHT - height) / 2
    size = _WIDTH, _HEIGHT
    return cv2.warpAffine(sheet, move, size, desk.copy(), borderMode=cv2.BORDER_TRANSPARENT)
