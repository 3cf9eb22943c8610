"""The pages that a model is measured on. None is ever judged by a model that learned from it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from logo_classifier import locations
from logo_classifier.errors import UnreadableFileError, UsageError
from logo_classifier.experiments.copies import distorted_copy
from logo_classifier.model import editing
from logo_classifier.model.album import Album
from logo_classifier.model.lessons import Lesson, UnusableExampleError, lessons_by_folder, study
from logo_classifier.model.marks import Example, Model, Sender, Specimens
from logo_classifier.progress import Progress, unwatched
from logo_classifier.sources.documents import read_page
from logo_classifier.sources.folders import find_documents
from logo_classifier.vision.survey import Survey, survey

STRANGERS = "_unknown"
"""The folder for pages that are from none of the senders."""


class Origin(StrEnum):
    """What a page is to the model."""

    NEW = "new"
    LEFT_OUT = "left-out"  # an example, which is unlearned for the occasion
    COPY = "copy"  # a distorted copy of a mark


@dataclass(frozen=True, eq=False)
class Sheet:
    """A page that has been read."""

    picture: np.ndarray
    page: Survey
    origin: Origin
    example: str | None = None  # the id of the example to unlearn


@dataclass(frozen=True, eq=False)
class Case:
    """A page that is yet to be read. `read` gives None if it cannot be measured fairly."""

    label: str  # a sender's name, or the folder of a stranger's page
    name: str
    read: Callable[[], Sheet | None]


@dataclass
class Coverage:
    """What became of the cases so far."""

    bench: "Bench"
    origins: dict[Origin, int] = field(default_factory=lambda: dict.fromkeys(Origin, 0))
    only_examples: int = 0  # pages passed over because their sender has no other example
    unreadable: list[UnreadableFileError] = field(default_factory=list)

    @property
    def pages(self) -> int:
        return sum(self.origins.values())

    def copy(self) -> "Coverage":
        return replace(self, origins=dict(self.origins), unreadable=list(self.unreadable))

    def notes(self) -> list[str]:
        """What a reader must know about the pages behind the figures."""
        copies, left_out, notes = self.origins[Origin.COPY], self.origins[Origin.LEFT_OUT], []
        if copies:
            share = "They are only" if copies == self.pages else f"{copies:,} of them are"
            notes.append(
                f"{share} distorted copies of the taught logos, for want of spare examples: "
                "expect real mail to do worse."
            )
        if left_out:
            share = "They are" if left_out == self.pages else f"{left_out:,} of them are"
            notes.append(f"{share} taught examples, each unlearned before it is judged.")
        if self.only_examples:
            notes.append(f"Passed over, as their sender's only example: {self.only_examples:,}.")
        if self.unreadable:
            notes.append(f"Files that could not be read: {len(self.unreadable):,}.")
        if folders := [label for label in self.bench.untaught if label != STRANGERS]:
            more = f" and {len(folders) - 5:,} more" if len(folders) > 5 else ""
            notes.append(f"Not taught, so counted as strangers: {', '.join(folders[:5])}{more}.")
        if self.pages and self.bench.makes_strangers:
            notes.append("Strangers are the same pages, judged with their sender left out.")
        elif self.pages and not self.bench.untaught:
            notes.append(f"No stranger was tried. Put some in a labeled folder, in {STRANGERS}.")
        return notes


@dataclass(frozen=True, eq=False)
class Bench:
    """A model and its cases. Labels are spread evenly, so any first part is a fair sample."""

    model: Model
    cases: tuple[Case, ...]

    @classmethod
    def of_folder(cls, model: Model, labeled: Path) -> "Bench":
        """`labeled/<sender>/`, with strangers in `_unknown` or under a name that is not taught."""
        return cls(
            model,
            _interleaved(
                Case(label, str(file), partial(_read_labeled, model, file))
                for label, file in labeled_files(labeled)
            ),
        )

    @classmethod
    def of_examples(cls, model: Model, album: Album) -> "Bench":
        """The model's own examples, or distorted copies of the marks where those will not do."""
        return cls._of_examples(model, lambda _, example: album.path(example.id))

    @classmethod
    def of_samples(cls, model: Model) -> "Bench":
        """The same for the sample model, whose examples are bundled in place of an album."""
        folder = locations.SAMPLES / "examples"
        return cls._of_examples(model, lambda name, example: folder / name / example.name)

    @classmethod
    def _of_examples(cls, model: Model, locate: Callable[[str, Example], Path]) -> "Bench":
        senders = model.senders.values()
        return cls(model, _interleaved(case for s in senders for case in _cases_of(s, locate)))

    @cached_property
    def untaught(self) -> list[str]:
        """The labels of strangers' pages."""
        return sorted({case.label for case in self.cases} - self.model.senders.keys())

    @property
    def makes_strangers(self) -> bool:
        """Without its one sender a model is empty, and its refusals would prove nothing."""
        return not self.untaught and len(self.model.senders) > 1

    def only(self, sender: str) -> "Bench":
        return replace(self, cases=tuple(case for case in self.cases if case.label == sender))

    def sample(self, most_pages: int | None) -> "Bench":
        return replace(self, cases=self.cases[:most_pages])

    def sheets(
        self, coverage: Coverage, progress: Progress = unwatched
    ) -> Iterator[tuple[Case, Sheet]]:
        """Each case that can be measured, read when it is asked for and noted in `coverage`."""
        for done, case in enumerate(self.cases):
            progress(done, len(self.cases))
            try:
                sheet = case.read()
            except UnreadableFileError as error:
                coverage.unreadable.append(error)
                continue
            if sheet is None:
                coverage.only_examples += 1
                continue
            coverage.origins[sheet.origin] += 1
            yield case, sheet
        progress(len(self.cases), len(self.cases))


def labeled_files(labeled: Path) -> list[tuple[str, Path]]:
    """The documents that `train` would take from a folder, then those in its `_unknown`."""
    unknown = labeled / STRANGERS
    strangers = find_documents([unknown]).documents if unknown.is_dir() else ()
    try:
        folders = lessons_by_folder(labeled)
    except UsageError:
        if not strangers:
            raise
        folders = {}
    return [
        (editing.checked_name(name), Path(lesson.name))
        for name, lessons in folders.items()
        for lesson in lessons
    ] + [(STRANGERS, Path(file)) for file in strangers]


def read_letter(file: Path) -> Sheet:
    """A file's first page that is not blank, as teaching takes it."""
    try:
        read = study(Lesson(file))
    except UnusableExampleError:
        picture = read_page(file).pixels
        return Sheet(picture, survey(picture), Origin.NEW)
    page = survey(read.picture) if read.bare else read.page
    return Sheet(read.picture, page, Origin.NEW, read.example.id)


def unlearned(model: Model, example: str | None) -> Model:
    """The model without an example, whichever senders learned from it."""
    for sender in _taught_by(model, example):
        model = editing.remove_example(model, sender.name, str(example))
    return model


def _taught_by(model: Model, example: str | None) -> list[Sender]:
    senders = model.senders.values()
    return [sender for sender in senders if any(e.id == example for e in sender.examples)]


def _read_labeled(model: Model, file: Path) -> Sheet | None:
    sheet = read_letter(file)
    if not (pupils := _taught_by(model, sheet.example)):
        return replace(sheet, example=None)
    if any(len(sender.examples) == 1 for sender in pupils):
        return None
    return replace(sheet, origin=Origin.LEFT_OUT)


def _cases_of(sender: Sender, locate: Callable[[str, Example], Path]) -> Iterator[Case]:
    crops = {
        example: (mark.specimens, number)
        for mark in reversed(sender.marks)
        for number, example in enumerate(mark.examples[: len(mark.specimens.crops)])
    }
    for example in sender.examples:
        file, crop = locate(sender.name, example), crops.get(example.id)
        spare = example.id if len(sender.examples) > 1 else None
        logo_file = crop is not None and np.isnan(crop[0].places[crop[1]]).any()
        if spare and not logo_file and file.is_file():
            yield Case(sender.name, example.name, partial(_read_example, file, spare))
        elif crop is not None:
            yield Case(sender.name, example.name, partial(_make_copy, *crop, spare))


def _read_example(file: Path, example: str) -> Sheet:
    picture = read_page(file).pixels
    return Sheet(picture, survey(picture), Origin.LEFT_OUT, example)


def _make_copy(specimens: Specimens, number: int, example: str | None) -> Sheet:
    picture = distorted_copy(specimens, number)
    return Sheet(picture, survey(picture), Origin.COPY, example)


def _interleaved(cases: Iterable[Case]) -> tuple[Case, ...]:
    piles = defaultdict(list)
    for case in cases:
        piles[case.label].append(case)
    starts = np.random.default_rng(0).random(len(piles))
    spread = [
        ((start + number) / len(pile), case)
        for start, pile in zip(starts, piles.values(), strict=True)
        for number, case in enumerate(pile)
    ]
    return tuple(case for _, case in sorted(spread, key=lambda placed: placed[0]))
