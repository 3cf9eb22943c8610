"""A small inbox, and the sorting of it that the tests interrupt."""

import os

from logo_classifier.disk import Snapshot
from logo_classifier.filing.cabinet import Cabinet, Piece
from tests.sources.encoding import numbered

PIECES = {
    "a/scan.jpg": [Piece("Acme")],
    "b/scan.jpg": [Piece("Acme")],
    "odd.jpg": [Piece(None)],
    "stack.tif": [Piece("Acme", [1, 2]), Piece(None, [3])],
}
SORTED = [
    "Acme/scan (2).jpg",
    "Acme/scan.jpg",
    "Acme/stack p1-2.tif",
    "_originals/stack.tif",
    "_review/odd.jpg",
    "_review/stack p3.tif",
]


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    os.utime(path, (1e9, 1e9))
    return Snapshot.take(path)


def fill(inbox):
    for name in PIECES:
        put(inbox / name, numbered("TIFF", [1, 2, 3]) if "stack" in name else name.encode() * 30)
    return contents(inbox)


def contents(folder):
    """Every file outside the journal's folder, with its bytes and its date."""
    return {
        path.relative_to(folder).as_posix(): (path.read_bytes(), path.stat().st_mtime_ns)
        for path in sorted(folder.rglob("*"))
        if path.is_file() and ".logo-classifier" not in path.parts
    }


def sort(inbox, out, move=True, **options):
    cabinet = Cabinet(out, **options)
    outcomes = []
    for name, pieces in PIECES.items():
        try:
            source = Snapshot.take(inbox / name)
        except FileNotFoundError:
            continue
        if not cabinet.has_handled(source):
            outcomes.append(cabinet.file(source, pieces, move))
    return outcomes


def actions(outcomes):
    return [str(outcome.action) for outcome in outcomes]
