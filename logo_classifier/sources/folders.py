"""Finds the documents among named files and folders."""

import os
import re
import stat
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from logo_classifier.errors import UsageError
from logo_classifier.sources.formats import HEAD_BYTES, SUFFIXES, identify

_SYSTEM_NAMES = frozenset(
    {"thumbs.db", "ehthumbs.db", "desktop.ini", "$recycle.bin", "system volume information"}
    | {"__macosx", "icon\r", "@eadir", "#recycle", "lost+found"}
)
_UNFINISHED_SUFFIXES = frozenset({".tmp", ".temp", ".part", ".partial", ".filepart", ".crdownload"})

Paths = str | Path | Iterable[str | Path]


@dataclass(frozen=True, slots=True)
class Found:
    """`documents` are paths as given or found; `skipped` counts the files of other kinds.

    A folder that cannot be listed and a broken link named like a document are among the
    documents, so that reading them reports the fault where their pages would have been.
    """

    documents: tuple[str, ...]
    skipped: int


def as_paths(paths: Paths) -> list[str]:
    """One path or many. A lone text must not be taken letter by letter: the first is often /."""
    return list(map(str, [paths] if isinstance(paths, str | Path) else paths))


def find_documents(paths: Paths) -> Found:
    """The named files, and the documents at any depth in the named folders, in natural order."""
    documents: dict[str, None] = {}
    skipped = 0
    visited: set[str] = set()
    for path in as_paths(paths):
        try:
            is_folder = stat.S_ISDIR(os.stat(path).st_mode)  # noqa: PTH116  (Path("") is ".")
        except (FileNotFoundError, NotADirectoryError):
            raise UsageError(f"There is no file or folder {path}.") from None
        except OSError:
            is_folder = False
        for file, is_document in _walk(path, visited) if is_folder else [(path, True)]:
            if is_document:
                documents[file] = None
            else:
                skipped += 1
    return Found(tuple(documents), skipped)


def natural_key(name: str) -> tuple[list[str | int], str]:
    """Sorts scan2 before scan10, without regard to case."""
    parts = re.split(r"(\d+)", name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name


def _walk(top: str, visited: set[str]) -> Iterator[tuple[str, bool]]:
    """Each visible file, and whether it is a document. A folder is entered once, links or not."""
    pending = [(top, True)]
    while pending:
        path, is_folder = pending.pop()
        if not is_folder:
            yield path, _is_document(Path(path))
        elif (real := os.path.realpath(path)) not in visited:
            visited.add(real)
            try:
                with os.scandir(path) as listing:
                    entries = [entry for entry in listing if not _is_hidden(entry)]
            except OSError:
                yield path, True
                continue
            entries.sort(key=lambda entry: natural_key(entry.name), reverse=True)
            # Unlike the entry's own method, this does not raise on a loop of links.
            pending += [(entry.path, os.path.isdir(entry)) for entry in entries]  # noqa: PTH112


def _is_hidden(entry: os.DirEntry[str]) -> bool:
    if entry.name.startswith((".", "~$")) or entry.name.casefold() in _SYSTEM_NAMES:
        return True
    # Only Windows has these attributes, and there they come with the listing.
    status = entry.stat(follow_symlinks=False) if os.name == "nt" else None
    attributes = getattr(status, "st_file_attributes", 0)
    return bool(attributes & (stat.FILE_ATTRIBUTE_HIDDEN | stat.FILE_ATTRIBUTE_SYSTEM))


def _is_document(path: Path) -> bool:
    suffix = path.suffix.lower()
    try:
        if not stat.S_ISREG(path.stat().st_mode) or suffix in _UNFINISHED_SUFFIXES:
            return False
        if suffix in SUFFIXES:
            return True
        # Fax servers and some scanners name their files without a telling suffix.
        with path.open("rb") as file:
            head = file.read(HEAD_BYTES)
    except OSError:
        return suffix in SUFFIXES or not suffix
    # An archive or a mail may hold a PDF's first line near its start, so only the start counts.
    return identify(head[:18]) is not None
