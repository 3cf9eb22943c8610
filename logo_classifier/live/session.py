"""The documents captured into a folder, kept as PDFs under their senders.

    FOLDER/<sender>/<name>.pdf, or FOLDER/_review/<name>.pdf
    FOLDER/_discarded/<name>.pdf       whatever was discarded or replaced
    FOLDER/.captures/<name>.json       a listed document
    FOLDER/.captures/<name>.jpg        one page
    FOLDER/.captures/folders           each sender's folder, in JSON

Every change writes its new files before it touches the old ones, so a crash may leave a spare
copy but never loses a page.
"""

import bisect
import contextlib
import io
import json
import threading
import time
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from logo_classifier import disk
from logo_classifier.errors import LogoClassifierError, UsageError
from logo_classifier.names import REVIEW, alternatives, folded, folder_name
from logo_classifier.results import Box, Candidate, Result, Status

DISCARDED = "_discarded"

_JPEG_QUALITY = 92
_PAGE_INCHES = 11.69  # A camera cannot tell a sheet's size, so its longer side is taken for A4's.


@dataclass(frozen=True)
class CapturedDocument:
    """The first page's result speaks for the whole document."""

    name: str
    captured: datetime
    result: Result
    path: Path
    pages: tuple[Path, ...]

    def as_row(self) -> dict[str, Any]:
        return self.result.as_row() | {
            "captured": self.captured.isoformat(timespec="seconds"),
            "pages": len(self.pages),
            "destination": str(self.path),
        }


class CaptureSession:
    """Safe to use from several threads. A method returns once its change is on the disk.

    Opening a folder again brings back its list, less the documents whose PDFs were taken away.
    """

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder).absolute()
        self._store = self.folder / ".captures"
        self._lock = threading.Lock()
        self._documents: list[CapturedDocument] = []
        with self._changing():
            disk.make_folder(self._store)
            for record in self._store.glob("*.json"):
                # A damaged record costs a line of the list; the PDF is still there.
                with contextlib.suppress(ValueError, KeyError, TypeError):
                    self._documents.append(self._load(record))
            # A join that was cut short leaves its last part behind, with the same time.
            self._documents.sort(key=lambda document: (document.captured, len(document.pages)))
            for document in self.documents:
                if not document.path.exists():
                    self._unlist(document)

    @property
    def documents(self) -> tuple[CapturedDocument, ...]:
        """Oldest first."""
        return tuple(self._documents)

    def add(self, page: np.ndarray, result: Result) -> CapturedDocument:
        """Save a straightened page as a new document."""
        with self._changing():
            return self._create(result, (self._save_page(page),))

    def retake(self, page: np.ndarray, result: Result) -> CapturedDocument:
        """Replace the last page that was captured, or add this one if there is none."""
        with self._changing():
            last = self._documents[-1] if self._documents else None
            kept = last.pages[:-1] if last else ()
            speaking = last.result if last and kept else result
            document = self._create(speaking, (*kept, self._save_page(page)))
            if last:
                self._set_aside(last)
            return document

    def add_to_previous(self, document: CapturedDocument | None = None) -> CapturedDocument:
        """Make a listed document, by default the last, part of the one before it."""
        with self._changing():
            if len(self._documents) < 2 or document not in (None, *self._documents[1:]):
                raise UsageError("There is no earlier document to add this sheet to.")
            place = self._documents.index(document or self._documents[-1])
            previous, last = self._documents[place - 1 : place + 1]
            # In their place, so that a sheet which was captured since then stays the last.
            joined = self._create(previous.result, previous.pages + last.pages, last.captured)
            for part in previous, last:
                part.path.unlink(missing_ok=True)
                self._unlist(part)
            return joined

    def discard(self, document: CapturedDocument | None = None) -> None:
        """Move a listed document, by default the last, to `_discarded`."""
        with self._changing():
            if not self._documents or document not in (None, *self._documents):
                raise UsageError("There is no such document to discard.")
            self._set_aside(document or self._documents[-1])

    def clear_list(self) -> None:
        """Start a new list. The PDFs stay where they are."""
        with self._changing():
            for document in self.documents:
                self._unlist(document)

    @contextlib.contextmanager
    def _changing(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except OSError as error:
            message = f"Captures cannot be saved in {self.folder}: {error.strerror or error}."
            raise LogoClassifierError(message) from error

    def _now(self) -> datetime:
        """The list keeps its order even when the clock is set back."""
        after = [last.captured + datetime.resolution for last in self._documents[-1:]]
        return max([datetime.now().astimezone(), *after])

    def _create(
        self, result: Result, pages: tuple[Path, ...], captured: datetime | None = None
    ) -> CapturedDocument:
        captured = captured or self._now()
        wanted = self._folder_of(result.sender) / f"{captured:%Y-%m-%d %H%M%S}.pdf"
        path = _publish(self._stage(_pdf(pages)), wanted)
        document = CapturedDocument(uuid.uuid4().hex, captured, result, path, pages)
        record = {
            "captured": captured.isoformat(),
            "result": result.as_row(),
            "path": [path.parent.name, path.name],
            "pages": [page.stem for page in pages],
        }
        _publish(self._stage(json.dumps(record).encode()), self._record_of(document))
        bisect.insort(self._documents, document, key=lambda listed: listed.captured)
        return document

    def _load(self, file: Path) -> CapturedDocument:
        record = json.loads(file.read_bytes())
        row = record["result"]
        row["status"], row["box"] = Status(row["status"]), row["box"] and Box(*row["box"])
        row["candidates"] = tuple(Candidate(**candidate) for candidate in row["candidates"])
        # These files get moved and deleted, so a record must not be able to name any others.
        path = self.folder.joinpath(*record["path"])
        if path.suffix != ".pdf" or ".." in path.parts[-2:] or path.parent.parent != self.folder:
            raise ValueError(path)
        pages = tuple(self._store / f"{uuid.UUID(page).hex}.jpg" for page in record["pages"])
        captured = datetime.fromisoformat(record["captured"]).astimezone()
        return CapturedDocument(file.stem, captured, Result(**row), path, pages)

    def _record_of(self, document: CapturedDocument) -> Path:
        return self._store / f"{document.name}.json"

    def _folder_of(self, sender: str | None) -> Path:
        if sender is None:
            return self.folder / REVIEW
        # "A/B" and "A_B" must not come to share a folder, even after the list is cleared.
        folders = {d.result.sender: d.path.parent.name for d in self._documents}
        claims = self._store / "folders"
        claimed = _read_claims(claims)
        if sender not in claimed:
            taken = {folded(name) for name in (folders | claimed).values()}
            free = folder_name(sender, lambda name: folded(name) in taken)
            claimed[sender] = folders.get(sender, free)
            self._stage(json.dumps(claimed).encode()).replace(claims)
        return self.folder / claimed[sender]

    def _save_page(self, page: np.ndarray) -> Path:
        jpeg = io.BytesIO()
        Image.fromarray(page).save(jpeg, "JPEG", quality=_JPEG_QUALITY)
        return self._stage(jpeg.getvalue(), ".jpg")

    def _stage(self, content: bytes, suffix: str = ".part") -> Path:
        path = self._store / f"{uuid.uuid4().hex}{suffix}"
        disk.write_synced(io.BytesIO(content), path, time.time_ns())
        return path

    def _set_aside(self, document: CapturedDocument) -> None:
        if document.path.exists():
            _publish(document.path, self.folder / DISCARDED / document.path.name)
        self._unlist(document)

    def _unlist(self, document: CapturedDocument) -> None:
        self._record_of(document).unlink(missing_ok=True)
        self._documents.remove(document)
        in_use = {page for listed in self._documents for page in listed.pages}
        for page in set(document.pages) - in_use:
            page.unlink(missing_ok=True)


def _read_claims(file: Path) -> dict[str, str]:
    """Whatever a damaged file says, it names only plain folders."""
    with contextlib.suppress(FileNotFoundError, ValueError, AttributeError, TypeError):
        claims = json.loads(file.read_bytes()).items()
        return {sender: folder_name(name, lambda _: False) for sender, name in claims}
    return {}


def _publish(finished: Path, wanted: Path) -> Path:
    """Move a file to the wanted name, or to the first like it that is free."""
    disk.make_folder(wanted.parent)  # Outside the loop: a file in its way is no name clash.
    names = alternatives(wanted)
    while True:
        with contextlib.suppress(FileExistsError):
            disk.publish(finished, name := next(names))
            finished.unlink(missing_ok=True)
            return name


def _pdf(pages: tuple[Path, ...]) -> bytes:
    with contextlib.ExitStack() as stack:
        first, *rest = (stack.enter_context(Image.open(page)) for page in pages)
        pdf = io.BytesIO()
        resolution = max(first.size) / _PAGE_INCHES
        first.save(
            pdf,
            "PDF",
            save_all=True,
            append_images=rest,
            resolution=resolution,
            quality=_JPEG_QUALITY,
        )
    return pdf.getvalue()
