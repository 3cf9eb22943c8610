"""What teaching tells the user."""

from dataclasses import dataclass, field
from typing import NamedTuple, Self

from logo_classifier.results import Box

_MOST_MARKS = 8  # four letterheads, each with its emblem


class Unused(NamedTuple):
    """An example that was not learned."""

    name: str
    message: str
    belongs_to: str | None = None  # set where confirming would learn it all the same
    unreadable: bool = False

    @classmethod
    def misfiled(cls, name: str, owner: str) -> Self:
        return cls(name, f"It carries the logo of {owner}.", belongs_to=owner)


class Used(NamedTuple):
    name: str
    example: str  # its id
    box: Box | None  # where the mark was found, in the pixels of `Study.picture`


@dataclass
class Report:
    """What teaching found for one sender."""

    sender: str
    marks: int = 0  # that the sender has now
    used: list[Used] = field(default_factory=list)
    unused: list[Unused] = field(default_factory=list)
    twins: list[str] = field(default_factory=list)  # senders that it cannot be told from

    @property
    def seems_mixed(self) -> bool:
        """Whether too many of its pages have a mark of their own to be from one sender."""
        return self.marks > max(_MOST_MARKS, len(self.used) / 4) and len(self.used) >= self.marks
