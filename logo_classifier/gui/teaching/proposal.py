"""What teaching would do to a model, worked out without saving anything."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PySide6.QtCore import QTemporaryDir

from logo_classifier.errors import UsageError
from logo_classifier.gui.edits import Edit
from logo_classifier.gui.examples import copy_examples
from logo_classifier.model import editing
from logo_classifier.model.album import Album
from logo_classifier.model.lessons import Lesson, lessons_by_folder
from logo_classifier.model.marks import Mark, Model
from logo_classifier.model.teaching import Report, Unused, Used, teach
from logo_classifier.progress import Progress
from logo_classifier.sources.folders import find_documents

UNNAMED = "\N{HORIZONTAL ELLIPSIS}"
"""Stands for a sender until the user has typed its name."""


@dataclass(eq=False)
class Offer:
    """One example, and the user's correction of it."""

    lesson: Lesson
    drawn: Lesson | None = None


@dataclass(eq=False)
class Group:
    """The examples of one sender."""

    name: str
    offers: list[Offer] = field(default_factory=list)


def lessons_in(paths: Sequence[Path]) -> list[tuple[str, list[Lesson]]]:
    """Loose files have no sender's name. A folder is a sender, unless it holds only folders."""
    found = []
    for path in paths:
        lessons = [Lesson(Path(file)) for file in find_documents([path]).documents]
        if not lessons:
            raise UsageError(f"There are no documents in {path}.")
        if not path.is_dir():
            found.append(("", lessons))
        elif any(Path(lesson.name).parent == path for lesson in lessons):
            found.append((path.name, lessons))
        else:
            found += [(name, own) for name, own in lessons_by_folder(path).items() if own]
    return found


@dataclass(frozen=True)
class _Staging(Album):
    """Keeps new copies aside, so that a cancelled preview leaves no page beside the model."""

    album: Album

    def recall(self, example: str) -> np.ndarray | None:
        picture = super().recall(example)
        return self.album.recall(example) if picture is None else picture


class Proposal:
    """Slow to make: do that in a task. With `ignoring`, drawn marks become "never a sender"."""

    def __init__(
        self,
        model: Model,
        album: Album,
        lessons: Sequence[tuple[str, Lesson]],
        *,
        confirmed: bool,
        ignoring: bool,
        progress: Progress,
    ) -> None:
        by_sender = defaultdict(list)
        for name, lesson in lessons:
            by_sender[name].append(lesson)
        self._folder = QTemporaryDir()
        self._staging = _Staging(Path(self._folder.path()), album)
        taught, reports = teach(
            model,
            by_sender,
            album=self._staging,
            confirmed=confirmed or ignoring,
            progress=progress,
        )
        self.reports: dict[str, Report] = {report.sender: report for report in reports}
        self.marks: dict[str, Sequence[Mark]] = {
            name: taught.senders[name].marks for name in self.reports if name in taught.senders
        }
        if ignoring and self.marks:
            self.marks[UNNAMED] = [mark for mark in self.marks[UNNAMED] if mark.drawn]
            for mark in self.marks[UNNAMED]:
                number = taught.senders[UNNAMED].marks.index(mark)
                taught = editing.ignore_mark(taught, UNNAMED, number)
            taught = editing.remove(taught, UNNAMED) if UNNAMED in taught.senders else taught
        self.edit = Edit.between(model, taught)
        self._outcomes: dict[tuple[str, str], Used | Unused] = {
            (report.sender, outcome.name): outcome
            for report in reports
            for outcomes in (report.used, report.unused)
            for outcome in outcomes
        }

    @property
    def is_plain(self) -> bool:
        """Whether there is nothing in it to warn of."""
        return not any(report.unused or report.twins for report in self.reports.values())

    def outcome(self, sender: str, lesson: Lesson) -> Used | Unused | None:
        return self._outcomes.get((sender, lesson.name))

    def keep(self, model: Model, progress: Progress) -> Model:
        """The change for `Workbench.apply`."""
        kept, album = self.edit.apply(model), self._staging.album
        taught = [sender for _, sender in self.edit.senders.values() if sender]
        copy_examples(taught, self._staging, album)
        return kept
