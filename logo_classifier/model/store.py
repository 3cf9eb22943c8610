"""The model's HDF5 file. Readers see a whole model, writers take turns, and none is ever lost."""

import io
import json
import os
import shutil
import stat
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
from filelock import BaseFileLock, FileLock

from logo_classifier.engines import Engine
from logo_classifier.errors import ModelError
from logo_classifier.model import editing, format, teaching
from logo_classifier.model.album import Album
from logo_classifier.model.lessons import Lesson
from logo_classifier.model.marks import Model
from logo_classifier.model.reports import Report
from logo_classifier.progress import Progress, unwatched

FORMAT, VERSION = "logo-classifier model", 1
_SIGNATURE = b"\x89HDF\r\n\x1a\n"
_CHUNK = 1 << 18
_PAUSES = (0.02, 0.05, 0.1, 0.2, 0.5, 1.0)  # seconds between tries to replace a file in use


@dataclass(frozen=True, init=False)
class ModelFile:
    """A model on disk, which need not exist yet. Every fault in it is a `ModelError`."""

    path: Path

    def __init__(self, path: str | os.PathLike[str]) -> None:
        object.__setattr__(self, "path", Path(path))

    @property
    def album(self) -> Album:
        return Album(self._beside(".examples"))

    @property
    def previous(self) -> Path:
        """The model as it was before the last save."""
        return self._beside(".previous")

    def load(self) -> Model:
        if (model := self._read()) is None:
            raise ModelError(f"There is no model at {self.path}. Teach a sender first.")
        return model

    def load_or_empty(self) -> Model:
        return self._read() or Model()

    def update(self, change: Callable[[Model], Model]) -> Model:
        """Apply a change to what the file holds now, and save it. Other writers wait meanwhile.

        The change runs a second time if another program creates the file while it runs.
        """
        with self._saving():
            # A lock file cannot safely be deleted, so none is made until there is a model to guard.
            if not self._beside(".lock").exists() and self._read() is None:
                with self._pruning() as kept:
                    if (first := change(empty := Model())) is empty:
                        return empty
                    with self._lock():
                        if not self.path.exists():
                            self._save(first)
                            kept |= _examples(first)
                            return first
            with self._lock(), self._pruning() as kept:
                before = self.load_or_empty()
                if (after := change(before)) is not before:
                    self._save(after)
                    kept |= _examples(after)
                return after

    def teach(
        self,
        lessons: Mapping[str, Sequence[Lesson]],
        *,
        engine: Engine | None = None,
        upper: float | None = None,
        lower: float | None = None,
        confirmed: bool = False,
        progress: Progress = unwatched,
    ) -> tuple[Model, list[Report]]:
        """`teaching.teach`, saved, with any new thresholds. Learning nothing saves nothing."""
        reports: list[Report] = []

        def change(model: Model) -> Model:
            taught, reports[:] = teaching.teach(
                editing.with_thresholds(model, upper, lower),
                lessons,
                album=self.album,
                engine=engine,
                confirmed=confirmed,
                progress=progress,
            )
            learned = any(report.used for report in reports)
            return taught if learned and vars(taught) != vars(model) else model

        return self.update(change), reports

    def tidy(self) -> None:
        """Delete the copies of examples that no sender has any longer."""
        with self._saving(), self._lock():
            self.album.discard(self.album.examples() - _examples(self.load()))

    def _beside(self, suffix: str) -> Path:
        return Path(os.path.realpath(self.path) + suffix)

    def _lock(self) -> BaseFileLock:
        return FileLock(self._beside(".lock"))

    @contextmanager
    def _saving(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            cause = error.strerror or error
            raise ModelError(f"Cannot save the model {self.path}: {cause}.") from error

    @contextmanager
    def _pruning(self) -> Iterator[set[str]]:
        """Afterwards, remove the new copies and folders that the saved model has no use for.

        Adding the saved model's examples to the set spares reading it back.
        """
        album = self.album
        new = [folder for folder in (album.folder, *album.folder.parents) if not folder.exists()]
        kept = album.examples()
        try:
            album.folder.parent.mkdir(parents=True, exist_ok=True)
            yield kept
        finally:
            if left := album.examples() - kept:
                album.discard(left - _examples(self.load_or_empty()))
            for folder in new:
                with suppress(OSError):
                    folder.rmdir()

    def _save(self, model: Model) -> None:
        target, draft, old = (self._beside(end) for end in ("", ".draft", ".previous.draft"))
        if (existed := target.exists()) and not os.access(target, os.W_OK):
            raise ModelError(f"Cannot save the model {self.path}: it is read-only.")
        try:
            _write(draft, _image(model), target if existed else None)
            if existed:
                _duplicate(target, old)
            _replace(draft, target)
            if existed:
                _replace(old, self.previous)
        finally:
            draft.unlink(missing_ok=True)
            old.unlink(missing_ok=True)

    def _read(self) -> Model | None:
        try:
            # Opening a pipe would wait for a writer forever.
            if not stat.S_ISREG(self.path.stat().st_mode):
                raise ModelError(f"The model has to be a file, and {self.path} is not one.")
            with self.path.open("rb") as file:
                return self._parse(file)
        except FileNotFoundError:
            return None
        except OSError as error:
            raise ModelError(f"Cannot read the model {self.path}: {error.strerror}.") from error

    def _parse(self, opened: io.BufferedReader) -> Model:
        foreign = ModelError(f"{self.path} is not a logo-classifier model.")
        is_hdf5 = opened.read(len(_SIGNATURE)) == _SIGNATURE
        if not is_hdf5 and not self.previous.exists():
            raise foreign
        try:
            with h5py.File(opened) as file:
                if file.attrs.get("format") != FORMAT.encode():
                    raise foreign
                if (version := int(file.attrs["version"])) > VERSION:
                    raise ModelError(
                        f"{self.path} has format version {version}, and this program reads up to "
                        f"{VERSION}. Upgrade logo-classifier to use it."
                    )
                if sum(file[name].nbytes for name in file) > os.fstat(opened.fileno()).st_size:
                    raise ValueError("The arrays claim more bytes than the file has.")
                arrays = {name: file[name][()] for name in file}
            return format.restore(json.loads(arrays["catalog"].tobytes()), arrays)
        except ModelError:
            raise
        # HDF5 and the catalog answer damage with almost any type of exception.
        except Exception as error:
            remedy = f" The one before it is {self.previous}." if self.previous.exists() else ""
            raise ModelError(f"The model {self.path} is damaged.{remedy}") from error


def _examples(model: Model) -> set[str]:
    return {example.id for sender in model.senders.values() for example in sender.examples}


def _image(model: Model) -> bytes:
    """The file's content. HDF5 copes badly with a full disk, so it writes to memory."""
    catalog, arrays = format.flatten(model)
    arrays["catalog"] = np.frombuffer(json.dumps(catalog).encode(), np.uint8)
    image = io.BytesIO()
    with h5py.File(image, "w", libver=("v110", "v110")) as file:
        file.attrs.update(format=np.bytes_(FORMAT), version=VERSION)
        for name, array in arrays.items():
            # Only chunks have checksums, and the last takes up its full size.
            chunk = len(array) // (len(array) // _CHUNK + 1) + 1
            chunked = {"chunks": (min(len(array), chunk),), "fletcher32": True}
            file.create_dataset(name, data=array, **(chunked if len(array) else {}))
    return image.getvalue()


def _write(path: Path, content: bytes, like: Path | None) -> None:
    """Write a new file through to the disk, with the permissions of `like`."""
    path.unlink(missing_ok=True)
    with path.open("xb") as file:
        if like:
            shutil.copymode(like, path)
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _duplicate(source: Path, copy: Path) -> None:
    """A model file never changes in place, so a link will do. Not every disk has links."""
    copy.unlink(missing_ok=True)
    try:
        copy.hardlink_to(source)
    except OSError:
        _write(copy, source.read_bytes(), source)


def _replace(source: Path, target: Path) -> None:
    # Windows refuses while a reader or a virus scanner has either file open.
    for pause in _PAUSES:
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(pause)
    source.replace(target)
