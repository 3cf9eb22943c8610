"""The open model, shared by every view: what it holds now, how it is changed, and undo."""

import contextlib
import copy
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from logo_classifier import locations
from logo_classifier.errors import ModelError, UsageError
from logo_classifier.gui.edits import Edit
from logo_classifier.gui.examples import copy_examples
from logo_classifier.gui.tasks import Task, Tasks
from logo_classifier.model.marks import Model
from logo_classifier.model.store import ModelFile
from logo_classifier.names import alternatives
from logo_classifier.networks.decision import Thresholds
from logo_classifier.progress import Progress
from logo_classifier.recognizer import Recognizer

Change = Callable[[Model, Progress], Model]

_WATCH_MS = 1000
_UNDO_STEPS = 50
_GONE = (
    "The model {} is gone. Its senders stay in use, but cannot be changed until it is back "
    "or you save it again from the File menu."
)


@dataclass(frozen=True)
class _Step:
    title: str
    edit: Edit


@dataclass(frozen=True)
class _State:
    file: ModelFile
    own: Model
    recognizer: Recognizer
    stamp: tuple[int, ...] | None  # of the file, to notice when another program saves it
    trouble: str | None = None


class Workbench(QObject):
    """Use it on the interface thread. `model` and `recognizer` are snapshots that never change,
    so take them there and hand them to any task.
    """

    changed = Signal()
    """The model is another one: taught, edited, undone, opened, or saved by another program."""
    told = Signal(str)
    """A passing message for the status bar."""
    warned = Signal(str)
    """A message that stays until it is dismissed. Failed tasks come here too."""
    teaching_wanted = Signal(list, str)
    """Emit `Lesson`s and a sender's name, or "", to open the teaching dialog with them."""

    def __init__(
        self, file: ModelFile, upper: float | None = None, lower: float | None = None
    ) -> None:
        """Thresholds that are given here hold, unsaved, until the user sets others."""
        super().__init__()
        self.camera_picture: np.ndarray | None = None
        """What the camera shows now."""
        self._overrides = upper, lower
        self._changed_files: set[ModelFile] = set()
        self.tasks = Tasks(self)
        self.tasks.failed.connect(self.warned)
        self._undoable: list[_Step] = []
        self._redoable: list[_Step] = []
        # The saving thread has a state of its own, since the interface hears of changes later.
        self._state = self._latest = self._read(file, Model())
        self._watch = QTimer(self, interval=_WATCH_MS, singleShot=True)
        self._watch.timeout.connect(self._look_for_changes)
        self._watch.start()

    @property
    def file(self) -> ModelFile:
        """Where changes are saved. It need not exist yet."""
        return self._state.file

    @property
    def own(self) -> Model:
        """What `file` holds. Changes apply to this, never to the sample model."""
        return self._state.own

    @property
    def uses_samples(self) -> bool:
        """Whether the sample model stands in. No document may be filed by it."""
        return not self.own.senders

    @property
    def is_sample_file(self) -> bool:
        """Whether `file` is the bundled model itself, which nothing may change."""
        return _is_sample_file(self.file)

    @property
    def model(self) -> Model:
        """The model that recognizes: `own`, or the samples while that has no senders."""
        return self.recognizer.model

    @property
    def recognizer(self) -> Recognizer:
        return self._state.recognizer

    @property
    def trouble(self) -> str | None:
        """Why the file could not be read when it was last tried."""
        return self._state.trouble

    @property
    def can_restore(self) -> bool:
        return bool(self.trouble) and self.file.previous.exists()

    @property
    def undo_title(self) -> str | None:
        return self._undoable[-1].title if self._undoable else None

    @property
    def redo_title(self) -> str | None:
        return self._redoable[-1].title if self._redoable else None

    def apply(self, title: str, change: Change, then: Callable[[], object] | None = None) -> Task:
        """Run `change(own, progress)` in the background, save it, and make it a step to undo.

        The title is an order, such as "Rename Acme". `then` is called after `changed`.
        """

        def record(edit: Edit) -> None:
            if edit:
                self._undoable = [*self._undoable, _Step(title, edit)][-_UNDO_STEPS:]
                self._redoable.clear()
                self._changed_files.add(self.file)
                self.told.emit(f"Saved: {title}")

        task = self._save(title, change, record)
        if then:
            task.succeeded.connect(lambda _: then())
        return task

    def set_thresholds(self, thresholds: Thresholds) -> Task:
        self._overrides = None, None
        return self.apply("Set thresholds", lambda model, _: replace(model, thresholds=thresholds))

    def undo(self) -> None:
        self._step_back("Undo", self._undoable, self._redoable)

    def redo(self) -> None:
        self._step_back("Redo", self._redoable, self._undoable)

    def open(self, path: Path) -> Task:
        """Switch to another model file. A damaged one is refused."""
        return self._switch(f"Open {path.name}", path, lambda *_: None)

    def save_as(self, path: Path, *, empty: bool = False) -> Task:
        """Switch to a copy of the model and its examples, or to a new model without senders."""

        def write(file: ModelFile, progress: Progress) -> None:
            _refuse_samples(file)
            model = Model() if empty else self._latest.recognizer.model
            copy_examples(model.senders.values(), self._latest.file.album, file.album, progress)
            file.update(lambda _: model)

        return self._switch(f"Save {path.name}", path, write)

    def restore(self) -> Task:
        """Go back to the last save but one. The file that cannot be read is kept beside it."""

        def put_back(file: ModelFile, _: Progress) -> None:
            model, unreadable = ModelFile(file.previous).load(), file.path.resolve()
            if unreadable.exists():
                names = alternatives(unreadable, ".damaged")
                unreadable.rename(next(name for name in names if not name.exists()))
            file.update(lambda _: model)

        return self._switch(f"Restore {self.file.path.name}", self.file.path, put_back)

    def refresh(self) -> Task:
        """Take in at once what was saved to the file other than by `apply`."""

        return self.tasks.run("", lambda _: self._catch_up(), self._show, in_order=True)

    def shut_down(self) -> None:
        self._watch.stop()
        self.tasks.shut_down()
        # Nothing can be undone from here on, so the copies of removed examples can go.
        while self._changed_files:
            with contextlib.suppress(ModelError):
                self._changed_files.pop().tidy()

    def _switch(
        self, title: str, path: Path, prepare: Callable[[ModelFile, Progress], None]
    ) -> Task:
        def load(progress: Progress) -> _State:
            prepare(file := ModelFile(path.absolute()), progress)
            state = self._read(file, Model())
            if state.trouble:
                raise ModelError(state.trouble)
            self._latest = state
            return state

        def switch(state: _State) -> None:
            self._undoable.clear()
            self._redoable.clear()
            self._show(state)

        return self.tasks.run(title, load, switch, in_order=True)

    def _step_back(self, verb: str, source: list[_Step], target: list[_Step]) -> None:
        if not source:
            return
        step = source.pop()
        back = step.edit.reversed()

        def record(_: Edit) -> None:
            target.append(_Step(step.title, back))
            self.told.emit(f"{verb}ne: {step.title}")

        def put_back() -> None:
            # A step that can never be taken must not block those before it.
            if not back.conflicts(self.own):
                source.append(step)
            self.changed.emit()

        task = self._save(f"{verb}: {step.title}", lambda model, _: back.apply(model), record)
        task.failed.connect(put_back)

    def _save(self, title: str, change: Change, record: Callable[[Edit], None]) -> Task:
        def save(progress: Progress) -> tuple[_State, Edit]:
            file, edits = self._latest.file, []
            _refuse_samples(file)
            # A new file in place of one that is gone would hold nothing but this change.
            if _stamp(file) is None and (trouble := self._catch_up().trouble):
                raise ModelError(trouble)

            def noted(before: Model) -> Model:
                after = change(before, progress)
                edits.append(Edit.between(before, after))
                return after if edits[0] else before

            own = file.update(noted)
            self._latest = self._state_of(file, own, _stamp(file))
            # A loaded sender's arrays are slices of everyone's, which each step would keep alive.
            return self._latest, copy.deepcopy(edits[0])

        def saved(outcome: tuple[_State, Edit]) -> None:
            record(outcome[1])
            self._show(outcome[0])

        return self.tasks.run(title, save, saved, in_order=True)

    def _catch_up(self) -> _State:
        if _stamp(self._latest.file) != self._latest.stamp:
            self._latest = self._read(self._latest.file, self._latest.own)
        return self._latest

    def _look_for_changes(self) -> None:
        self.refresh().ended.connect(self._watch.start)

    def _show(self, state: _State) -> None:
        if state is not self._state:
            self._state = state
            self.changed.emit()
            if state.trouble:
                self.warned.emit(state.trouble)

    def _read(self, file: ModelFile, otherwise: Model) -> _State:
        stamp, trouble = _stamp(file), None
        try:
            own = file.load_or_empty()
        except ModelError as error:
            own, trouble = otherwise, str(error)
        if stamp is None and otherwise.senders and not own.senders:
            own, trouble = otherwise, _GONE.format(file.path)
        return replace(self._state_of(file, own, stamp), trouble=trouble)

    def _state_of(self, file: ModelFile, own: Model, stamp: tuple[int, ...] | None) -> _State:
        model = own if own.senders else replace(own, senders=_samples().senders)
        upper, lower = self._overrides
        return _State(file, own, Recognizer(model, upper=upper, lower=lower), stamp)


def _is_sample_file(file: ModelFile) -> bool:
    return file.path.resolve() == locations.SAMPLE_MODEL.resolve()


def _refuse_samples(file: ModelFile) -> None:
    if _is_sample_file(file):
        raise UsageError("The sample model cannot be changed. Save it under another name first.")


def _stamp(file: ModelFile) -> tuple[int, ...] | None:
    with contextlib.suppress(OSError):
        status = file.path.stat()
        return status.st_ino, status.st_mtime_ns, status.st_size
    return None


@cache
def _samples() -> Model:
    return ModelFile(locations.SAMPLE_MODEL).load()
