"""Curves of rejections and errors as plain data, for the app, the report and CSV alike."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from logo_classifier.experiments.outcomes import Tally
from logo_classifier.spreadsheet import write_csv

Row = Mapping[str, Any]

REJECTED_AXIS = "Rejected (%)"
ERROR_AXIS = "Errors (%)"
LEAST_ERROR_SPAN = 2.0
"""The percent that an axis of errors shows even when there are none."""


@dataclass(frozen=True)
class Curve:
    label: str
    points: Mapping[float, Tally]

    @property
    def rejections(self) -> list[float]:
        return [tally.rejected_percent for tally in self.points.values()]

    @property
    def errors(self) -> list[float]:
        return [tally.error_percent for tally in self.points.values()]


@dataclass(frozen=True)
class Chart:
    name: str  # of its files
    title: str
    axis: str  # what varies
    curves: tuple[Curve, ...]
    caption: str = ""
    present: float | None = None  # the value to mark on the axis

    @property
    def error_span(self) -> float:
        """The top of its axis of errors."""
        return 1.1 * max([LEAST_ERROR_SPAN, *(e for c in self.curves for e in c.errors if e > 0)])

    def rows(self) -> list[Row]:
        return [
            {"plot": self.name, "curve": curve.label, "value": value}
            | asdict(tally)
            | {
                "rejected_percent": round(tally.rejected_percent, 2) if tally.pages else None,
                "error_percent": round(tally.error_percent, 2),
            }
            for curve in self.curves
            for value, tally in curve.points.items()
        ]


def heading(field: str) -> str:
    return field.replace("_", " ").capitalize()


def as_text(value: object) -> str:
    return f"{value:.2f}" if isinstance(value, float) else str(value)


def save_rows(rows: Iterable[Row], path: Path) -> None:
    with path.open("w", newline="", encoding="utf-8-sig", errors="backslashreplace") as file:
        write_csv(rows, file)
