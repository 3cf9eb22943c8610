"""What became of a file."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from logo_classifier.filing.journal import Step


class Action(StrEnum):
    COPIED = "copied"
    MOVED = "moved"
    DUPLICATE = "duplicate"
    WAITING = "waiting"
    LEFT = "left"
    RESTORED = "restored"
    REMOVED = "removed"
    KEPT = "kept"
    FAILED = "failed"


@dataclass(frozen=True, slots=True)
class Outcome:
    """`source` is the original's place, and `destinations` those of its copies, piece by piece."""

    action: Action
    source: Path
    destinations: tuple[Path, ...] = ()
    message: str = ""
    step: Step | None = None


def outcome_of(out: Path, step: Step, action: Action, message: str = "") -> Outcome:
    destinations = tuple(out / copy.path for copy in step.copies)
    return Outcome(action, out / step.source, destinations, message, step)
