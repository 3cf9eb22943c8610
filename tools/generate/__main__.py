"""The generator's commands."""

from pathlib import Path
from typing import Annotated

import typer

from tools.generate.rows import ROWS
from tools.generate.samples import sample_cast, write_samples
from tools.generate.sets import LabeledSet
from tools.generate.stack import write_stack
from tools.generate.video import write_video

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


@app.command()
def samples(out: Annotated[Path, typer.Argument()] = Path("samples")) -> None:
    """Write the sample examples, inbox and truth.csv again."""
    write_samples(out)


@app.command()
def video(
    out: Path,
    sheets: Annotated[int, typer.Option(min=1)] = 50,
    width: Annotated[int, typer.Option(min=320, max=4096)] = 1920,
    height: Annotated[int, typer.Option(min=240, max=4096)] = 1080,
    fps: Annotated[int, typer.Option(min=5, max=60)] = 15,
    seed: Seed = 1,
) -> None:
    """Write video.mp4, of the sample senders' sheets under a camera, and truth.csv."""
    write_video(out, sample_cast(), sheets, (width, height), fps, seed)


@app.command()
def stack(
    out: Path,
    pages: Annotated[int, typer.Option(min=1)] = 100,
    tiff: Annotated[bool, typer.Option(help="Group 4 TIFF, in place of a color PDF.")] = False,
    seed: Seed = 1,
) -> None:
    """Write stack.pdf, of the sample senders' letters scanned in one go, and truth.csv."""
    write_stack(out, sample_cast(), pages, tiff, seed)


if __name__ == "__main__":
    try:
        app()
    except (ValueError, OSError) as error:
        typer.echo(error, err=True)
        raise SystemExit(2) from error
