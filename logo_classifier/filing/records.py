"""What was decided about a document, and what became of it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from logo_classifier.filing.outcomes import Action
from logo_classifier.results import Box, Candidate, Result, Status


@dataclass(frozen=True, slots=True)
class Record:
    """One row of a filing command. `pages` are those of the file that the result names."""

    result: Result
    action: Action
    destination: Path | None = None
    pages: range | None = None
    remark: str = ""  # about the filing, where that did not simply succeed

    @classmethod
    def from_note(cls, note: Mapping[str, Any], action: Action, destination: Path) -> Self:
        fields = note["result"]
        typed = {
            "status": Status(fields["status"]),
            "box": fields["box"] and Box(*fields["box"]),
            "candidates": tuple(Candidate(**candidate) for candidate in fields["candidates"]),
        }
        return cls(Result(**fields | typed), action, destination, range(*note["pages"]))

    @property
    def is_filed(self) -> bool:
        return self.action in (Action.COPIED, Action.MOVED)

    @property
    def is_trouble(self) -> bool:
        return self.action in (Action.LEFT, Action.FAILED)

    @property
    def span(self) -> str | None:
        """The pages as people write them: 3, or 3-5."""
        if not self.pages:
            return None
        return f"{self.pages[0]}-{self.pages[-1]}" if self.pages[1:] else str(self.pages[0])

    @property
    def message(self) -> str:
        return self.remark or self.result.message

    def as_row(self) -> dict[str, Any]:
        destination = self.destination and str(self.destination)
        own = {"action": str(self.action), "destination": destination, "pages": self.span}
        return self.result.as_row() | {"message": self.message} | own


def note_of(result: Result, pages: range) -> dict[str, Any]:
    """What the journal keeps with a copy, so that its record outlives the program."""
    return {"result": result.as_row(), "pages": [pages.start, pages.stop]}


class Tally:
    """Counts records for a closing sentence."""

    def __init__(self, rest: str = "for review") -> None:
        self._labels = {
            Status.ACCEPTED: "filed",
            Status.REJECTED: rest,
            Action.DUPLICATE: "filed before",
            Action.WAITING: "still being written or gone",
            Action.LEFT: "unreadable",
            Action.FAILED: "could not be filed",
        }
        self._counts: Counter[str] = Counter()
        self.trouble = False

    def add(self, record: Record) -> None:
        self._counts[record.result.status if record.is_filed else record.action] += 1
        self.trouble |= record.is_trouble

    @property
    def filed(self) -> int:
        """The documents that went to a sender or a group."""
        return self._counts[Status.ACCEPTED]

    def summary(self, passed_over: int = 0, skipped: int = 0) -> str:
        counts = [(self._counts[kind], label) for kind, label in self._labels.items()]
        counts += [(passed_over, "handled in an earlier run"), (skipped, "not supported")]
        parts = [f"{count:,} {label}" for count, label in counts if count]
        return f"Documents: {', '.join(parts)}." if parts else "There was nothing to file."
