"""The generator's commands."""

from pathlib import Path
from typing import Annotated

import typer

from tools.generate.rows import ROWS
from tools.generate.sets import LabeledSet

app = typer.Typer(help="Make documents whose senders are known.", add_completion=False)

Logos = Annotated[
    Path | None,
    typer.Option(
        exists=True, file_okay=False, help="A folder of logos, in place of invented ones."
    ),
]
Seed = Annotated[int, typer.Option(min=0)]


@app.command("set")
def labeled_set(
    row: Annotated[str, typer.Argument(help=f"One of: {', '.join(ROWS)}.")],
    out: Path,
    logos: Logos = None,
    seed: Seed = 1,
    senders: Annotated[int | None, typer.Option(min=1, help="Taught senders.")] = None,
    pages: Annotated[int | None, typer.Option(min=0, help="Test pages from them, in all.")] = None,
    strangers: Annotated[int | None, typer.Option(min=0, help="Test pages from others.")] = None,
) -> None:
    """Write a labeled set: train/<sender>/, test/, truth.csv and boxes.csv."""
    LabeledSet(row, logos, seed, senders, pages, strangers).write(out)


@app.callback()
def _m() -> None: ...


if __name__ == "__main__":
    try:
        app()
    except (ValueError, OSError) as error:
        typer.echo(error, err=True)
        raise SystemExit(2) from error
