"""Answers, held against the truth."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from tools.benchmark.pages import Case
from tools.benchmark.peers import Guess

EITHER = "either"
"""The kind of a taught sender's page in a look that was not taught: it may be rejected."""


@dataclass
class Score:
    """A wrong accept is any accepted page whose sender is not the true one."""

    taught: Counter[str] = field(default_factory=Counter)  # taught senders' pages, by kind
    accepted: Counter[str] = field(default_factory=Counter)  # those given their sender
    to_reject: int = 0
    wrong: list[str] = field(default_factory=list)
    missed: list[str] = field(default_factory=list)

    def add(self, case: Case, sender: str | None, remark: str = "") -> None:
        if case.sender:
            self.taught[case.kind] += 1
            self.accepted[case.kind] += sender == case.sender
        else:
            self.to_reject += 1
        if is_wrong(case, sender):
            self.wrong.append(f"{describe(case)}: {remark}")
        elif is_missed(case, sender):
            self.missed.append(f"{describe(case)}: {remark}")

    def counts(self, kind: str | None = None) -> tuple[int, int]:
        """Pages accepted and pages in all: of one kind, or of every kind that should be."""
        kinds = [kind] if kind else self.taught.keys() - {EITHER}
        return sum(self.accepted[k] for k in kinds), sum(self.taught[k] for k in kinds)


def is_wrong(case: Case, sender: str | None) -> bool:
    return sender is not None and sender != case.sender


def is_missed(case: Case, sender: str | None) -> bool:
    return sender is None and bool(case.sender) and case.kind != EITHER


def describe(case: Case) -> str:
    """The page and its truth. A stranger's logo is named, as it may be a taught brand's twin."""
    truth = " ".join(filter(None, (case.kind, case.sender or case.logo)))
    return f"{'/'.join(case.path.parts[-3:])} ({truth})"


def with_hindsight(guesses: Sequence[tuple[Case, Guess]]) -> Score:
    """A peer's score at the lowest threshold that makes no wrong accept on these very pages."""
    errors = [guess.inliers for case, guess in guesses if guess.sender != case.sender]
    threshold, score = max(errors, default=0), Score()
    for case, guess in guesses:
        score.add(case, guess.sender if guess.inliers > threshold else None)
    return score
