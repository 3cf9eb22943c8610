"""Names for folders and files that are safe on every system and never clash."""

import itertools
import os
import unicodedata
from collections.abc import Callable, Iterator
from pathlib import Path

from pathvalidate import sanitize_filename

REVIEW = "_review"
UNKNOWN = "_unknown"
ORIGINALS = "_originals"

_FOLDER_BYTES = 100  # Leaves room for a file name in Windows' 260 characters
_NAME_BYTES = 255


def folder_name(sender: str, is_taken: Callable[[str], bool]) -> str:
    """A folder name as close to the sender's as is safe.

    It never starts with `_` or `.`, which are kept for our own folders and which teaching skips.
    """
    name = _shorten(unicodedata.normalize("NFC", sender), _FOLDER_BYTES)
    name = sanitize_filename(name, replacement_text="_", platform="universal")
    # Trimming can uncover a name that Windows reserves, hence the second pass.
    name = sanitize_filename(name.lstrip("._ ").rstrip(". "), platform="universal") or "sender"
    numbered = (f"{name} ({number})" for number in itertools.count(2))
    return next(free for free in itertools.chain([name], numbered) if not is_taken(free))


def folded(name: str) -> str:
    """Equal for names that Windows or macOS would take for the same."""
    return unicodedata.normalize("NFKD", name.upper().casefold())


def alternatives(path: Path, label: str = "") -> Iterator[Path]:
    """scan.pdf, scan (2).pdf, scan (3).pdf and so on, with `label` after the stem."""
    for number in itertools.count(1):
        ending = label + (f" ({number})" if number > 1 else "") + path.suffix
        yield path.with_name(_shorten(path.stem, _NAME_BYTES - len(os.fsencode(ending))) + ending)


def _shorten(text: str, size: int) -> str:
    text = text[:size]
    while text and len(text.encode(errors="replace")) > size:
        text = text[:-1]
    return text
