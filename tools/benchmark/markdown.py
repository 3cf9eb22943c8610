"""Markdown tables, a line at a time."""

from collections.abc import Iterable, Sequence


def line(cells: Iterable[object]) -> str:
    return "| " + " | ".join(str(cell).replace("|", r"\|") for cell in cells) + " |"


def heading(columns: Sequence[str]) -> str:
    return line(columns) + "\n" + line(["---"] * len(columns))
