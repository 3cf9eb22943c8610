"""The answer for one page, as the app, the commands and the Python interface all give it."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple


class Status(StrEnum):
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    ERROR = "error"


class Reason(StrEnum):
    """Why a page was rejected."""

    BLANK = "blank"
    UNKNOWN = "unknown"
    WEAK = "weak"
    AMBIGUOUS = "ambiguous"


class Box(NamedTuple):
    """An upright rectangle, measured from the top left corner of the page."""

    x: int
    y: int
    width: int
    height: int


class Candidate(NamedTuple):
    sender: str
    score: float


@dataclass(frozen=True, kw_only=True, slots=True)
class Result:
    """One page's outcome. Sizes are full-size pixels, or points in a PDF."""

    file: str | None = None
    page: int | None = None
    status: Status
    sender: str | None = None
    score: float | None = None
    reason: str | None = None
    message: str = ""
    width: int | None = None
    height: int | None = None
    box: Box | None = None
    candidates: tuple[Candidate, ...] = ()

    def as_row(self) -> dict[str, Any]:
        """The documented fields, in their documented order, ready for JSON."""
        return {
            "file": self.file,
            "page": self.page,
            "status": str(self.status),
            "sender": self.sender,
            "score": self.score,
            "reason": self.reason and str(self.reason),
            "message": self.message,
            "width": self.width,
            "height": self.height,
            "box": self.box and list(self.box),
            "candidates": [candidate._asdict() for candidate in self.candidates],
        }
