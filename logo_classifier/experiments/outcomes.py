"""Verdicts beside the truth, which can be counted at any thresholds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from logo_classifier.model.verdict import Verdict
from logo_classifier.networks.decision import REJECTED, Thresholds, accept_rows
from logo_classifier.results import Candidate


@dataclass(frozen=True)
class Tally:
    """Taught senders' pages are accepted, rejected or wrong. A stranger's must be rejected."""

    accepted: int = 0
    rejected: int = 0
    wrong: int = 0
    strangers_rejected: int = 0
    strangers_accepted: int = 0

    @classmethod
    def of(cls, answered: np.ndarray, right: np.ndarray, stranger: np.ndarray) -> "Tally":
        """From three truth values for each page."""
        taught = ~stranger
        kinds = taught & answered & right, taught & ~answered, taught & answered & ~right
        return cls(*(int(k.sum()) for k in (*kinds, stranger & ~answered, stranger & answered)))

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(**{name: count + getattr(other, name) for name, count in vars(self).items()})

    @property
    def pages(self) -> int:
        """Of taught senders."""
        return self.accepted + self.rejected + self.wrong

    @property
    def strangers(self) -> int:
        return self.strangers_rejected + self.strangers_accepted

    @property
    def errors(self) -> int:
        return self.wrong + self.strangers_accepted

    @property
    def rejected_percent(self) -> float:
        """Of taught senders' pages; NaN when there are none."""
        return 100 * self.rejected / self.pages if self.pages else np.nan

    @property
    def error_percent(self) -> float:
        """Of all pages, strangers' included."""
        everything = self.pages + self.strangers
        return 100 * self.errors / everything if everything else np.nan


class Outcome(NamedTuple):
    label: str
    name: str
    stranger: bool  # the model that judged it does not know this label
    candidates: tuple[Candidate, ...]
    located: bool  # the first candidate's mark was found, without which nothing is accepted

    @classmethod
    def of(cls, label: str, name: str, stranger: bool, verdict: Verdict) -> "Outcome":
        return cls(label, name, stranger, verdict.candidates, verdict.match is not None)

    @property
    def best(self) -> Candidate:
        return self.candidates[0] if self.candidates else Candidate("", 0.0)

    @property
    def own_score(self) -> float:
        return dict(self.candidates).get(self.label, 0.0)

    @property
    def rival(self) -> Candidate:
        """The best candidate that is wrong."""
        return next((c for c in self.candidates if c.sender != self.label), Candidate("", 0.0))


class Scores:
    """Outcomes as arrays, to try many thresholds on."""

    def __init__(self, outcomes: Sequence[Outcome]) -> None:
        widest = max((len(outcome.candidates) for outcome in outcomes), default=0)
        self._scores = np.full((len(outcomes), widest), -np.inf)
        for row, outcome in zip(self._scores, outcomes, strict=True):
            if outcome.located:
                row[: len(outcome.candidates)] = [score for _, score in outcome.candidates]
        self._right = np.array([o.best.sender == o.label for o in outcomes], bool)
        self._stranger = np.array([o.stranger for o in outcomes], bool)

    def answered(self, thresholds: Thresholds) -> np.ndarray:
        return accept_rows(self._scores, thresholds) != REJECTED

    def tally(self, thresholds: Thresholds) -> Tally:
        return Tally.of(self.answered(thresholds), self._right, self._stranger)
