"""The accept rule of Reyneri and Sgarbi: one output is high and all others are low."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from logo_classifier.errors import UsageError

REJECTED = -1


@dataclass(frozen=True)
class Thresholds:
    """The winner must exceed `upper`, and every other output must stay under `lower`."""

    upper: float = 0.5
    lower: float = 0.2

    def __post_init__(self) -> None:
        if not 0 <= self.lower <= self.upper <= 1:
            raise UsageError(
                "The thresholds must lie between 0 and 1, and the lower must not exceed the "
                f"upper; got upper {self.upper} and lower {self.lower}."
            )


def accept_rows(outputs: ArrayLike, thresholds: Thresholds) -> NDArray[np.intp]:
    """The accepted class of each row of `outputs` (patterns, classes), or `REJECTED`."""
    outputs = np.asarray(outputs)
    classes = outputs.shape[1]
    if classes == 0:
        return np.full(len(outputs), REJECTED, np.intp)
    # NaN is neither high nor low, so it rejects wherever it stands.
    high, low = outputs > thresholds.upper, outputs < thresholds.lower
    clear = high.any(axis=1) & (low.sum(axis=1) == classes - 1)
    return np.where(clear, high.argmax(axis=1), REJECTED)


def accept(outputs: ArrayLike, thresholds: Thresholds) -> int | None:
    """The index of the accepted class among one pattern's `outputs`, or None."""
    winner = int(accept_rows(np.asarray(outputs)[np.newaxis], thresholds)[0])
    return None if winner == REJECTED else winner
