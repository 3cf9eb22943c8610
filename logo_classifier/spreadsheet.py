"""CSV in which no user's text can become a formula."""

import csv
from collections.abc import Iterable, Mapping
from typing import Any, TextIO

_FORMULA_STARTS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")


def write_csv(rows: Iterable[Mapping[str, Any]], file: TextIO) -> None:
    """Write rows that share their keys, under a header, each as it comes.

    Open a file for it with `newline=""`, and as "utf-8-sig" so that Excel reads it as Unicode.
    """
    writer = csv.writer(file)
    for number, row in enumerate(rows):
        if number == 0:
            writer.writerow(map(cell, row))
        writer.writerow(map(cell, row.values()))
        file.flush()


def cell(value: Any) -> Any:
    """A value as one cell. Text that a spreadsheet would run gets a leading apostrophe."""
    if isinstance(value, list):
        items = (" ".join(map(str, v.values())) if isinstance(v, dict) else str(v) for v in value)
        # Where a spreadsheet splits at semicolons, each item starts a cell.
        value = ("; " if value and isinstance(value[0], dict) else ",").join(map(cell, items))
    if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS):
        return "'" + value
    return value
