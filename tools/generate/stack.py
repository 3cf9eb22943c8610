"""Many letters scanned into one file, with the true cuts."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import pypdfium2
import tifftools
from numpy.random import Generator

from tools.generate.chance import pick, stream
from tools.generate.letters import continuation, letter
from tools.generate.mail import arrivals
from tools.generate.page import save
from tools.generate.paper import Paper
from tools.generate.rows import Cast
from tools.generate.scanner import Scanner
from tools.generate.sets import make_empty_folder
from tools.generate.tables import write_table


def _sides(cast: Cast, rng: Generator) -> Iterator[tuple[Paper, int, str, str, bool]]:
    """Each scanned side, with its document's number, its sender, its kind and if it is upturned."""
    for document, arrival in enumerate(arrivals(cast, rng), 1):
        own, both_sides = arrival.stationery, rng.random() < 0.4
        for number in range(1, pick(rng, (1, 1, 1, 2, 2, 3)) + 1):
            upside_down = rng.random() < 0.15
            if number == 1:
                front = letter(own, rng)
                yield front, document, arrival.sender, arrival.kind, upside_down
            else:
                front = continuation(own, number, rng)
                yield front, document, "", "continuation", upside_down
            if both_sides:
                back = Paper(own.size)
                back.show_through(front, rng.uniform(0, 0.07))
                yield back, document, "", "blank", upside_down


def _join_pdfs(parts: list[Path], path: Path) -> None:
    with pypdfium2.PdfDocument.new() as whole:
        for part in parts:
            with pypdfium2.PdfDocument(part) as page:
                whole.import_pages(page)
        whole.save(path)


def write_stack(out: Path, cast: Cast, pages: int = 100, tiff: bool = False, seed: int = 1) -> Path:
    """Write a color PDF or a Group 4 TIFF, and truth.csv. Return the stack's path."""
    make_empty_folder(out)
    rng, path = stream(seed, "stack"), out / ("stack.tif" if tiff else "stack.pdf")
    truth, parts = [], []
    # Pages wait on disk, compressed: a hundred of them would take a gigabyte of memory.
    with TemporaryDirectory() as waiting:
        for number, side in enumerate(islice(_sides(cast, rng), pages), 1):
            paper, document, sender, kind, upside_down = side
            scanner = Scanner(turns=(2 * upside_down,), mode="bilevel" if tiff else "color")
            parts.append(Path(waiting, f"{number}{path.suffix}"))
            save([scanner(paper, rng)], parts[-1])
            starts = kind in ("logo", "stranger")
            truth.append((path.name, number, sender, kind, document, int(starts), int(upside_down)))
        (tifftools.tiff_concat if tiff else _join_pdfs)(parts, path)
    header = ("file", "page", "sender", "kind", "document", "starts", "upside_down")
    write_table(out / "truth.csv", header, truth)
    return path
