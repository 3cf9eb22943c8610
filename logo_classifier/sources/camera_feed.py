"""What every source of moving pictures offers."""

import time
from abc import ABC, abstractmethod
from enum import StrEnum
from typing import NamedTuple, Self

import numpy as np


class Frame(NamedTuple):
    picture: np.ndarray  # RGB. Nobody writes to it again, so it may be kept and shared.
    seconds: float  # On the feed's own clock, which never runs backward.


class FeedState(StrEnum):
    CONNECTING = "connecting"
    LIVE = "live"
    STALLED = "stalled"
    UNAVAILABLE = "unavailable"
    ENDED = "ended"


class FeedStatus(NamedTuple):
    state: FeedState
    message: str  # For people. While live, the size, rate and format that really arrive.


class Feed(ABC):
    """Frames for one reading thread. Close it, or use it in a `with` block."""

    name: str
    """For rows and messages. It never holds a password."""

    in_real_time = True
    """Whether frames pass by when nobody reads them."""

    @property
    @abstractmethod
    def status(self) -> FeedStatus: ...

    @abstractmethod
    def read(self) -> Frame | None:
        """The next frame, or None within a moment if there is none; `status` says why."""

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class Pacer:
    """Holds a recording to the speed of the wall clock. After a delay it does not rush."""

    def __init__(self) -> None:
        self._origin = -np.inf

    def wait_until(self, seconds: float) -> None:
        early = self._origin + seconds - time.monotonic()
        if not -0.2 < early < 1:
            self._origin = time.monotonic() - seconds
        elif early > 0:
            time.sleep(early)
