"""One sender: its marks and examples, and the changes that can be made to it."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QCheckBox, QFrame, QMenu, QSizePolicy, QTabWidget

from logo_classifier.errors import UsageError
from logo_classifier.gui import prompts
from logo_classifier.gui.controls import button, card, column, label, menu_button, row
from logo_classifier.gui.pictures import shrunk, to_tile
from logo_classifier.gui.senders.retraining import RetrainingPanel, retrain
from logo_classifier.gui.tasks import Task
from logo_classifier.gui.tiles import MARK_SIZE, Tiles
from logo_classifier.gui.workbench import Workbench
from logo_classifier.model import editing
from logo_classifier.model.marks import Model, Sender
from logo_classifier.plurals import counted
from logo_classifier.progress import Progress
from logo_classifier.vision.page import find_page, straighten

_PAGE_SIZE = QSize(90, 120)
_STRAIGHTENED_PIXELS = 200_000
_EDGE_GRAY = 190


class SenderDetail(QFrame):
    became = Signal(str)
    """The sender lives on under this name, after a renaming or a merge."""

    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._workbench = workbench
        self._sender = Sender("")
        self._loading: Task | None = None
        self.title, self._counts = label(role="title", wrap=True), label(role="muted", wrap=True)
        self.title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.marks = Tiles("Marks", MARK_SIZE, strip=True)
        self.examples = Tiles("Examples", _PAGE_SIZE)
        self.advanced = RetrainingPanel(workbench)
        self.add = button("Add examples…", self._add_examples)
        self.retrain = button("Retrain", self._retrain)
        self.remove_mark = button("Remove", self._remove_mark, "quiet")
        self.ignore_mark = button("Never a sender", self._ignore_mark, "quiet")
        self.ignore_mark.setToolTip("For a stamp or a payment logo: ignore it on every page")
        self.remove_example = button("Remove", self._remove_example, "quiet")
        self.repeats = QCheckBox("Its logo is also on the later pages of a letter")
        self.repeats.setToolTip("Splitting a stack then starts no new document at such a page")
        self.repeats.clicked.connect(self._set_repeats)
        self.menu = QMenu(self)
        self.addAction(self.menu.addAction("&Rename…", "F2", self._ask_to_rename))
        self._merge = self.menu.addAction("&Merge into another sender…", self._ask_to_merge)
        self.menu.addAction("&Delete", self.delete)
        self._more = menu_button("More", self.menu)
        self.marks.itemSelectionChanged.connect(self._enable)
        self.examples.itemSelectionChanged.connect(self._enable)

        learned = column(
            row(label("Marks", "heading"), None, self.ignore_mark, self.remove_mark),
            self.marks,
            row(label("Examples", "heading"), None, self.remove_example),
            self.examples,
            self.repeats,
            spacing=5,
        )
        learned.setContentsMargins(0, 6, 0, 0)
        self.tabs = QTabWidget()
        self.tabs.addTab(card(learned, ""), "Marks and examples")
        self.tabs.addTab(self.advanced, "Advanced")
        head = column(self.title, self._counts, spacing=2)
        actions = row(self.add, self.retrain, self._more, None)
        self.setLayout(column(head, actions, self.tabs, margin=16))

    def show_sender(self, sender: Sender) -> None:
        if sender is self._sender:
            return
        self._sender = sender
        self.title.setText(sender.name)
        counts = f"{counted(len(sender.marks), 'mark')}, {counted(len(sender.examples), 'example')}"
        sample = ". A sample, which cannot be changed." * self._workbench.uses_samples
        self._counts.setText(counts + sample)
        self.repeats.setChecked(sender.repeats)
        self.marks.show_marks(sender.marks)
        self._load_examples(sender)
        self.advanced.show_sender(sender.name)
        self._enable()

    def delete(self) -> None:
        if not self._workbench.uses_samples:
            self._change("Delete {}", editing.remove)

    def _load_examples(self, sender: Sender) -> None:
        album = self._workbench.file.album

        def load(progress: Progress) -> list[tuple[str, QImage]]:
            tiles = []
            for done, example in enumerate(sender.examples):
                progress(done, len(sender.examples))
                copy = album.recall(example.id)
                picture = _crop_of(sender, example.id) if copy is None else _as_sheet(copy)
                tiles.append((example.name, to_tile(picture, _PAGE_SIZE)))
            return tiles

        def show(tiles: list[tuple[str, QImage]]) -> None:
            if sender is self._sender:
                self.examples.fill(tiles)

        self.examples.clear()
        if self._loading:
            self._loading.cancel()
        self._loading = self._workbench.tasks.run("", load, show)

    def _enable(self) -> None:
        own = not self._workbench.uses_samples
        for control in self.add, self.retrain, self._more, self.repeats:
            control.setEnabled(own)
        for action in self.menu.actions():
            action.setEnabled(own)
        self._merge.setEnabled(len(self._workbench.own.senders) > 1)
        for control in self.remove_mark, self.ignore_mark:
            control.setEnabled(own and bool(self.marks.selectedItems()))
        self.remove_example.setEnabled(own and bool(self.examples.selectedItems()))

    def _change(self, title: str, change: Callable[[Model, str], Model]) -> Task:
        name = self._sender.name
        return self._workbench.apply(title.format(name), lambda model, _: change(model, name))

    def _change_mark(self, title: str, change: Callable[[Model, str, int], Model]) -> None:
        number = self.marks.currentRow()
        picture = self._sender.marks[number].picture

        def change_if_same(model: Model, name: str) -> Model:
            # A second click, or another program, may have moved a different mark to this number.
            marks = editing.sender_named(model, name).marks[number : number + 1]
            if not any(np.array_equal(mark.picture, picture) for mark in marks):
                raise UsageError(f"The marks of {name} have just changed. Choose the mark again.")
            return change(model, name, number)

        self._change(title, change_if_same)

    def _add_examples(self) -> None:
        self._workbench.teaching_wanted.emit([], self._sender.name)

    def _retrain(self) -> None:
        self.advanced.note_before()
        retrain(self._workbench, self._sender.name)

    def _remove_mark(self) -> None:
        self._change_mark("Remove a mark of {}", editing.remove_mark)

    def _ignore_mark(self) -> None:
        self._change_mark("Ignore a mark of {}", editing.ignore_mark)

    def _remove_example(self) -> None:
        example = self._sender.examples[self.examples.currentRow()].id
        self._change(
            "Remove an example of {}",
            lambda model, name: editing.remove_example(model, name, example),
        )

    def _set_repeats(self) -> None:
        repeats = self.repeats.isChecked()
        self._change("Change {}", lambda model, name: editing.set_repeats(model, name, repeats))

    def _ask_to_rename(self) -> None:
        name = self._sender.name
        rename = partial(self._become, f"Rename {name}", editing.rename, name)
        prompts.ask_text(self, "Rename", "The sender's new name", rename, name)

    def _ask_to_merge(self) -> None:
        name = self._sender.name
        merge = partial(self._become, f"Merge {name}", editing.merge, name)
        others = [other for other in self._workbench.recognizer.senders if other != name]
        question = "The sender that takes over its marks and examples"
        prompts.ask_text(self, f"Merge {name}", question, merge, among=others)

    def _become(
        self, title: str, change: Callable[[Model, str, str], Model], old: str, new: str
    ) -> None:
        self._workbench.apply(
            title,
            lambda model, _: change(model, old, new),
            lambda: self.became.emit(editing.checked_name(new)),
        )


def _as_sheet(picture: np.ndarray) -> np.ndarray:
    """Straightened, and with an edge, without which white paper is lost on its tile."""
    if (outline := find_page(picture)) is not None:
        picture = straighten(picture, outline, _STRAIGHTENED_PIXELS)
    small = shrunk(picture, 2 * _PAGE_SIZE.width() - 4, 2 * _PAGE_SIZE.height() - 4)
    return np.pad(np.atleast_3d(small), ((2, 2), (2, 2), (0, 0)), constant_values=_EDGE_GRAY)


def _crop_of(sender: Sender, example: str) -> np.ndarray:
    """What stands for an example whose copy is gone: the mark that it showed."""
    mark = next((mark for mark in sender.marks if example in mark.examples), sender.marks[0])
    return dict(zip(mark.examples, mark.specimens.crops, strict=False)).get(example, mark.picture)
