"""The live loop behind both the `camera` command and the window."""

import math
import queue
import threading
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from logo_classifier.live.advice import Advice
from logo_classifier.live.session import CapturedDocument, CaptureSession
from logo_classifier.live.sheet import Sheet
from logo_classifier.live.steady import SteadyAnswer
from logo_classifier.live.tracker import SheetTracker
from logo_classifier.recognizer import Inspection, Recognizer
from logo_classifier.results import Result
from logo_classifier.sources.camera_feed import Feed, FeedState, FeedStatus, Frame
from logo_classifier.vision.page import straighten

_SAVED_PIXELS = 9_000_000  # A4 at 300 dpi; a smaller picture is not enlarged.
_IDLE_AFTER_SECONDS = 0.6
_IDLE_PAUSE_SECONDS = 0.07


class Request(Enum):
    CAPTURE = auto()
    RETAKE = auto()


@dataclass(frozen=True)
class Capture:
    """One recorded sheet. With a session, it is on the disk before anyone hears of it."""

    result: Result  # `file` names the feed and `page` counts the sheets, from 1.
    seconds: float
    page: np.ndarray  # Straightened and upright.
    document: CapturedDocument | None
    request: Request = Request.CAPTURE


@dataclass(frozen=True)
class Update:
    """What there is to show. Without a frame, it is only the status."""

    status: FeedStatus
    frame: Frame | None = None
    inspection: Inspection | None = None  # Of this frame, or of an earlier one just like it.
    answer: Result | None = None  # Steadied; None when there is no sheet.
    advice: Advice | None = None
    captures: tuple[Capture, ...] = ()


class LiveLoop:
    """Reads a feed, recognizes what it shows and records each sheet once.

    One thread iterates over `run`. Any thread may call the other methods, or set `recognizer`
    and `hands_free`. Without `preview`, only the recorded sheets are recognized.
    """

    def __init__(
        self,
        feed: Feed,
        recognizer: Recognizer,
        session: CaptureSession | None = None,
        *,
        preview: bool = True,
    ) -> None:
        self.recognizer = recognizer
        self.hands_free = True
        self._feed, self._session, self._preview = feed, session, preview
        self._tracker = SheetTracker()
        self._requests: queue.SimpleQueue[Request] = queue.SimpleQueue()
        self._stopping = threading.Event()
        self._sheets = 0
        self._inspected: tuple[Recognizer, Sheet | None, Inspection] | None = None

    def request(self, request: Request) -> None:
        """Capture the next frame, whatever it shows. Ignored while there is no picture."""
        if self._feed.status.state is FeedState.LIVE:
            self._requests.put(request)

    def stop(self) -> None:
        self._stopping.set()

    def run(self) -> Iterator[Update]:
        """An update for each frame, and a few a second without frames. Closes the feed at the end.

        A broken video or a capture that cannot be saved ends it with a `LogoClassifierError`.
        """
        steady = SteadyAnswer()
        seconds, last_motion = 0.0, -math.inf
        with self._feed as feed:
            while not self._stopping.is_set() and feed.status.state is not FeedState.ENDED:
                frame = feed.read()
                if frame is None:
                    yield Update(feed.status)
                    continue
                seconds = frame.seconds
                captures = self._take_requests(frame)
                captures += self._record(self._tracker.update(frame), seconds)
                inspection = self._inspect(frame) if self._preview else None
                answer = steady.update(self._about_a_sheet(inspection), seconds)
                yield Update(feed.status, frame, inspection, answer, self._tracker.advice, captures)
                if self._tracker.moving:
                    last_motion = seconds
                elif feed.in_real_time and seconds - last_motion > _IDLE_AFTER_SECONDS:
                    # Decoding is most of the work on a still scene, so let frames pass unread.
                    self._stopping.wait(_IDLE_PAUSE_SECONDS)
            if captures := self._record(self._tracker.finish(), seconds):
                yield Update(feed.status, captures=captures)

    def _inspect(self, frame: Frame) -> Inspection:
        """Recognize a frame, unless the last answer still stands."""
        recognizer, resting = self.recognizer, self._tracker.resting
        if self._inspected and not self._tracker.moving:
            last_recognizer, last_resting, inspection = self._inspected
            if last_recognizer is recognizer and last_resting is resting:
                return inspection
        inspection = recognizer.inspect(frame.picture)
        self._inspected = recognizer, resting, inspection
        return inspection

    def _about_a_sheet(self, inspection: Inspection | None) -> Result | None:
        """An empty desk is rejected too, but that is no answer to show."""
        if inspection and (
            inspection.outline is not None or inspection.result.sender or self._tracker.resting
        ):
            return inspection.result
        return None

    def _take_requests(self, frame: Frame) -> tuple[Capture, ...]:
        if self._requests.empty():
            return ()
        sheet = Sheet(frame.picture)
        self._tracker.remember(sheet)
        return (self._capture(sheet, frame.seconds, self._requests.get()),)

    def _record(self, sheets: list[Sheet], seconds: float) -> tuple[Capture, ...]:
        wanted = sheets if self.hands_free else []
        return tuple(self._capture(sheet, seconds, Request.CAPTURE) for sheet in wanted)

    def _capture(self, sheet: Sheet, seconds: float, request: Request) -> Capture:
        inspection = self.recognizer.inspect(sheet.picture)
        page = sheet.picture
        if inspection.outline is not None:
            page = straighten(page, inspection.outline, _SAVED_PIXELS)
        page = np.ascontiguousarray(np.rot90(page, inspection.turns))
        if request is Request.CAPTURE or not self._sheets:
            self._sheets += 1
        result = replace(inspection.result, file=self._feed.name, page=self._sheets)
        document = None
        if self._session:
            save = self._session.retake if request is Request.RETAKE else self._session.add
            document = save(page, result)
        return Capture(result, seconds, page, document, request)
