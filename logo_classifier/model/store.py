"""The model's HDF5 file. Readers see a whole model, writers take turns, and none is ever lost."""

import io
import json
import os
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
from filelock import FileLock

from logo_classifier.engines import Engine
from logo_classifier.errors import ModelError
from logo_classifier.model import format, teaching
from logo_classifier.model.album import Album
from logo_classifier.model.lessons import Lesson
from logo_classifier.model.marks import Model
from logo_classifier.progress import Progress, unwatched

FORMAT, VERSION = "logo-classifier model", 1
_CHUNK = 1 << 18


@dataclass(frozen=True)
class ModelFile:
    path: Path

    @property
    def album(self) -> Album:
        return Album(self._beside(".examples"))

    @property
    def previous(self) -> Path:
        """The model as it was before the last save."""
        return self._beside(".previous")

    def load(self) -> Model:
        try:
            with self.path.open("rb") as file:
                return self._parse(file)
        except FileNotFoundError:
            raise ModelError(f"There is no model at {self.path}. Teach a sender first.") from None
        except OSError as error:
            raise ModelError(f"Cannot read the model {self.path}: {error.strerror}.") from error

    def load_or_empty(self) -> Model:
        return self.load() if self.path.exists() else Model()

    def update(self, change: Callable[[Model], Model]) -> Model:
        """Apply a change to what the file holds now, and save it. Other writers wait meanwhile."""
        with self._turn():
            before = self.load_or_empty()
            after = change(before)
            if after is not before:
                self._save(after)
            return after

    def teach(
        self,
        lessons: Mapping[str, Sequence[Lesson]],
        *,
        engine: Engine | None = None,
        confirmed: bool = False,
        progress: Progress = unwatched,
    ) -> tuple[Model, list[teaching.Report]]:
        """`teaching.teach`, saved."""
        reports = []

        def change(model: Model) -> Model:
            taught, found = teaching.teach(
                model,
                lessons,
                album=self.album,
                engine=engine,
                confirmed=confirmed,
                progress=progress,
            )
            reports.extend(found)
            return model if taught.senders == model.senders else taught

        return self.update(change), reports

    def tidy(self) -> None:
        """Delete the copies of examples that no sender has any longer."""
        with self._turn():
            senders = self.load().senders.values()
            self.album.keep_only({example.id for sender in senders for example in sender.examples})

    def _beside(self, suffix: str) -> Path:
        real = self.path.resolve()
        return real.with_name(real.name + suffix)

    @contextmanager
    def _turn(self) -> Iterator[None]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self._beside(".lock")):
                yield
        except OSError as error:
            cause = error.strerror or error
            raise ModelError(f"Cannot save the model {self.path}: {cause}.") from error

    def _save(self, model: Model) -> None:
        catalog, arrays = format.flatten(model)
        arrays["catalog"] = np.frombuffer(json.dumps(catalog).encode(), np.uint8)
        # HDF5 copes badly with a full disk, so it writes to memory.
        image = io.BytesIO()
        with h5py.File(image, "w", libver=("v110", "v110")) as file:
            file.attrs.update(format=np.bytes_(FORMAT), version=VERSION)
            for name, array in arrays.items():
                chunked = {"chunks": (min(len(array), _CHUNK),), "fletcher32": True}
                file.create_dataset(name, data=array, **(chunked if len(array) else {}))
        target, draft = self._beside(""), self._beside(".draft")
        try:
            if target.exists():
                shutil.copy(target, draft)
                draft.replace(self.previous)
            with draft.open("wb") as output:
                output.write(image.getbuffer())
                output.flush()
                os.fsync(output.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)

    def _parse(self, opened: io.BufferedReader) -> Model:
        foreign = ModelError(f"{self.path} is not a logo-classifier model.")
        is_hdf5 = opened.read(8) == b"\x89HDF\r\n\x1a\n"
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
                arrays = {name: file[name][()] for name in file}
            return format.restore(json.loads(arrays["catalog"].tobytes()), arrays)
        except (OSError, KeyError, TypeError, ValueError, RuntimeError, OverflowError) as error:
            remedy = f" The one before it is {self.previous}." if self.previous.exists() else ""
            raise ModelError(f"The model {self.path} is damaged.{remedy}") from error
