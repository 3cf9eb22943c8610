"""Decides when a new sheet has come to rest under the camera."""

import math
from collections import deque

import cv2
import numpy as np

from logo_classifier.live.advice import Advice, advise
from logo_classifier.live.sheet import Sheet
from logo_classifier.sources.camera_feed import Frame

_SETTLE_SECONDS = 0.25
_RECHECK_SECONDS = 1.0  # A still scene is looked at again: focus and fine print move no thumbnail.
_REFOCUS_SECONDS = 0.2
_HAND_SECONDS = 2.0  # How long to wait for a hand to leave. It may be a colored band, and stay.
_HAND_SHARE = 0.01
_HIDDEN_SHARE = 0.3
_PILE_DEPTH = 4
_THUMBNAIL = (128, 72)


class SheetTracker:
    """Reports each sheet once, when it lies still and sharp.

    Moving pictures are only compared as thumbnails. A still one is compared with the last few
    sheets reported since the desk was empty, so a nudge, a passing hand or lifting the top of a
    pile reports nothing. An exact copy laid on its twin cannot be told from a nudge.
    """

    def __init__(self) -> None:
        self.moving = True
        """Whether the last frame differed from those before it."""
        self.resting: Sheet | None = None
        """The printed sheet that lies still in view."""
        self.advice: Advice | None = None
        self._anchor: np.ndarray | None = None
        self._empty_desk: np.ndarray | None = None
        self._still_since = self._next_look = math.inf
        self._pile: deque[Sheet] = deque(maxlen=_PILE_DEPTH)
        self._held: Sheet | None = None  # New, but perhaps under a hand.

    def update(self, frame: Frame) -> list[Sheet]:
        """The sheets to record now: nearly always none, sometimes one."""
        thumbnail = _thumbnail(frame.picture)
        self.moving = self._anchor is None or _differ(thumbnail, self._anchor)
        if self.moving:
            self._anchor, self._still_since = thumbnail, frame.seconds
            self._next_look = frame.seconds + _SETTLE_SECONDS
            self.resting = self.advice = None
            if self._empty_desk is not None and not _differ(thumbnail, self._empty_desk):
                return self._clear_desk()
            return []
        if frame.seconds < self._next_look:
            return []

        sheet = Sheet(frame.picture)
        self._next_look = frame.seconds + _RECHECK_SECONDS
        self.advice = advise(sheet)
        self.resting = sheet if sheet.is_printed else None
        if (self.resting or sheet.outline is not None) and sheet.imprint.is_blurred:
            self._next_look = frame.seconds + _REFOCUS_SECONDS
            return []
        if self.resting:
            return self._consider(sheet, frame.seconds - self._still_since)
        # Darkness, or an arm across the whole sheet, is no proof that it has gone.
        if self.advice is Advice.TOO_DARK or (self._pile and sheet.imprint.covered > _HIDDEN_SHARE):
            return []
        if sheet.outline is None:
            self._empty_desk = thumbnail
        return self._clear_desk()

    def remember(self, sheet: Sheet) -> None:
        """Note a sheet that was captured by hand, so that it is not reported as well."""
        self._held = None
        self._pile.appendleft(sheet)

    def finish(self) -> list[Sheet]:
        """The sheet, if any, that was waiting for a hand to leave. Call it when the feed ends."""
        held, self._held = self._held, None
        if held:
            self._pile.appendleft(held)
        return [held] if held else []

    def _clear_desk(self) -> list[Sheet]:
        due = self.finish()
        self._pile.clear()
        return due

    def _consider(self, sheet: Sheet, still_for: float) -> list[Sheet]:
        if self._held and (sheet.is_seen_in(self._held) or self._held.is_seen_in(sheet)):
            self._held = None
        for depth, known in enumerate(self._pile):
            if known.is_seen_in(sheet, search=depth == 0):
                del self._pile[depth]
                self._pile.appendleft(known)
                if self._held and self._held.imprint.covered > _HIDDEN_SHARE:
                    self._held = None  # That was this sheet, too hidden to recognize.
                return self.finish()
        due = self.finish()
        self._held = sheet
        if sheet.imprint.covered < _HAND_SHARE or still_for > _HAND_SECONDS:
            due += self.finish()
        return due


def _thumbnail(picture: np.ndarray) -> np.ndarray:
    sampled = cv2.resize(picture, (3 * _THUMBNAIL[0], 3 * _THUMBNAIL[1]))
    gray = cv2.cvtColor(sampled, cv2.COLOR_RGB2GRAY)
    return cv2.blur(cv2.resize(gray, _THUMBNAIL, interpolation=cv2.INTER_AREA), (2, 2))


def _differ(thumbnail: np.ndarray, other: np.ndarray) -> bool:
    """Whether more has changed than noise, flickering lamps and automatic exposure explain."""
    gain = (cv2.mean(other)[0] + 1) / (cv2.mean(thumbnail)[0] + 1)
    change = cv2.absdiff(cv2.convertScaleAbs(thumbnail, alpha=min(max(gain, 0.8), 1.25)), other)
    return bool(np.count_nonzero(change > 14) > 0.003 * change.size)
