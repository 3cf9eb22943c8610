"""One sender, while it is being taught."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from logo_classifier.errors import UnreadableFileError
from logo_classifier.model import editing
from logo_classifier.model.album import Album
from logo_classifier.model.discovery import Sighting, discover
from logo_classifier.model.lessons import Lesson, Study, UnusableExampleError, study
from logo_classifier.model.marks import Mark, Model, Sender
from logo_classifier.model.neurons import train_mark
from logo_classifier.model.reports import Report, Unused, Used
from logo_classifier.model.specimens import add_specimens
from logo_classifier.model.standing import head_up, standings
from logo_classifier.model.verdict import Judge, Verdict
from logo_classifier.networks.decision import Thresholds
from logo_classifier.vision import poses
from logo_classifier.vision.survey import Survey, survey

_BATCH = 24  # pages that are searched together, which bounds time and memory
# What is learned does not depend on the thresholds that the user has chosen for filing.
_CLEARLY = Thresholds()


class Pupil:
    """`judge` has the model as it was before, and tells whose a page is already."""

    def __init__(self, sender: Sender, judge: Judge, album: Album | None, confirmed: bool) -> None:
        self.sender, self.report = sender, Report(sender.name)
        self._judge, self._album, self._confirmed = judge, album, confirmed
        self._lessons: dict[str, Lesson] = {}  # by example

    def learn(self, lessons: Sequence[Lesson], step: Callable[[], None]) -> None:
        """`step` is called once for each lesson."""
        for start in range(0, len(lessons), _BATCH):
            self._learn_together(lessons[start : start + _BATCH], step)

    def doubtful_pages(self) -> Iterator[tuple[str, Mark, Survey]]:
        """A page, read again, of each new mark that is rare, or was learned against advice."""
        for mark in self.sender.marks:
            is_rare = 2 * len(mark.examples) <= len(self.sender.examples)
            if (is_rare or self._confirmed) and (page := self.page_of(mark.examples[0])):
                yield self.sender.name, mark, page

    def page_of(self, example: str) -> Survey | None:
        """An example from these lessons, read again."""
        with suppress(KeyError, UnreadableFileError, UnusableExampleError):
            return study(self._lessons[example]).page
        return None

    def _learn_together(self, lessons: Sequence[Lesson], step: Callable[[], None]) -> None:
        studies: list[Study] = []
        explained, copies = [], []
        for lesson in lessons:
            if item := self._study(lesson):
                known = [*self.sender.examples, *(other.example for other in studies)]
                if lesson.box is None and item.example.id in {example.id for example in known}:
                    copies.append((item.name, item.example.id))
                elif verdict := self._admit(item):
                    self._lessons[item.example.id] = lesson
                    studies.append(item)
                    explained.append(verdict.explained)
            step()
        found = self._absorb(studies, explained) if studies else {}
        for number, item in enumerate(studies):
            shown = number in found and not item.bare
            box = item.page.box_in_picture(found[number]) if shown else None
            self._note(Used(item.name, item.example.id, box))
            if self._album and number in found:
                self._album.keep(item.example.id, item.picture)
        for name, example in copies:
            self._note(Used(name, example, None))

    def _study(self, lesson: Lesson) -> Study | None:
        try:
            return study(lesson)
        except UnreadableFileError as error:
            self.report.unused.append(Unused(lesson.name, error.message, unreadable=True))
        except UnusableExampleError as error:
            self.report.unused.append(Unused(lesson.name, str(error)))
        return None

    def _admit(self, item: Study) -> Verdict | None:
        """The verdict on a page, unless it shows that the page should not be learned."""
        verdict = self._judge.verdict(item.page)
        owners = [name for name, score in verdict.candidates if score > _CLEARLY.upper]
        if owners and self.sender.name not in owners and not self._confirmed:
            self.report.unused.append(Unused.misfiled(item.name, owners[0]))
            return None
        if item.pose is not None:
            box = poses.bounds(item.pose)
            if any(poses.overlaps(ignored, box) > 0.7 for ignored in verdict.explained):
                message = "That mark is ignored as never a sender. Stop ignoring it first."
                self.report.unused.append(Unused(item.name, message))
                return None
        return verdict

    def _note(self, page: Used) -> None:
        if any(example.id == page.example for example in self.sender.examples):
            self.report.used.append(page)
        else:
            message = "No logo or letterhead was found on it. Draw a box around the logo."
            self.report.unused.append(Unused(page.name, message))

    def _absorb(
        self, new: Sequence[Study], explained: Sequence[Sequence[np.ndarray]]
    ) -> dict[int, np.ndarray]:
        """Learn from these pages, and return the mark's pose on each that has one, by number."""
        for item in new:
            if item.pose is not None:
                self.sender = editing.without_example(self.sender, item.example.id)
        studies = list(new)
        marks, unsure = self._set_aside_guesses(studies)
        again = [self._judge.verdict(item.page).explained for item in studies[len(new) :]]
        found: dict[int, np.ndarray] = {}
        marks = self._extend(marks, studies, found)
        marks += self._find(studies, [*explained, *again], found, first=not marks)
        marks += [mark for number, mark in unsure.items() if number not in found]
        if learned := [item.example for number, item in enumerate(new) if number in found]:
            examples = {example.id: example for example in (*self.sender.examples, *learned)}
            self.sender = replace(
                self.sender, marks=tuple(marks), examples=tuple(examples.values())
            )
        return found

    def _set_aside_guesses(self, studies: list[Study]) -> tuple[list[Mark], dict[int, Mark]]:
        """The settled marks, and those guessed from one page, whose page joins `studies`.

        What recurs shows only now that there is more than one page to compare.
        """
        settled: list[Mark] = []
        unsure: dict[int, Mark] = {}
        examples = {example.id: example for example in self.sender.examples}
        for mark in self.sender.marks:
            guessed = len(mark.examples) == 1 and not mark.drawn and len(unsure) < _BATCH
            picture = self._album.recall(mark.examples[0]) if guessed and self._album else None
            if picture is None:
                settled.append(mark)
                continue
            unsure[len(studies)] = mark
            example = examples[mark.examples[0]]
            page = head_up(survey(picture))
            studies.append(Study(example.name, example, picture, page, None, bare=False))
        return settled, unsure

    def _extend(
        self, marks: list[Mark], studies: Sequence[Study], found: dict[int, np.ndarray]
    ) -> list[Mark]:
        """The marks, having also learned from the pages that show them."""
        if not marks:
            return []
        judge = Judge(Model({self.sender.name: replace(self.sender, marks=tuple(marks))}))
        showing: dict[int, list[int]] = {}
        for number, item in enumerate(studies):
            verdict = judge.verdict(item.page)
            if item.pose is None and verdict.match and verdict.rejection(_CLEARLY) is None:
                found[number] = verdict.match.pose
                showing.setdefault(verdict.match.mark, []).append(number)
        marks = list(marks)
        for which, numbers in showing.items():
            mark = marks[which]
            specimens = add_specimens(
                mark.specimens, [(studies[n].page, found[n]) for n in numbers]
            )
            cut, ids = len(mark.specimens.crops), [studies[n].example.id for n in numbers]
            marks[which] = replace(
                editing.refitted(mark, specimens, self.sender.settings),
                examples=(*mark.examples[:cut], *ids, *mark.examples[cut:]),
            )
        return marks

    def _find(
        self,
        studies: Sequence[Study],
        explained: Sequence[Sequence[np.ndarray]],
        found: dict[int, np.ndarray],
        *,
        first: bool,
    ) -> list[Mark]:
        """New marks: those that the user pointed out, then those that the other pages show."""
        pages = [item.page for item in studies]
        sightings = []
        for number, item in enumerate(studies):
            if item.pose is not None and number not in found:
                sighting = Sighting({number: item.pose}, typeset=False)
                others = [n for n, other in enumerate(studies) if n not in found and not other.bare]
                sighting.follow(pages, set(others) - {number})
                for other, pose in list(sighting.poses.items()):
                    drawn = studies[other].pose
                    if (
                        drawn is not None
                        and poses.overlaps(*map(poses.bounds, (drawn, pose))) < 0.5
                    ):
                        del sighting.poses[other]
                found |= sighting.poses
                sightings.append(sighting)
        rest = [number for number in range(len(studies)) if number not in found]
        ranks = {n: standings(pages[n], explained=explained[n]) for n in rest}
        sightings += discover(pages, ranks, first=first and not sightings)
        marks = []
        for sighting in sightings:
            found |= sighting.poses
            marks.append(self._mark(sighting, studies))
        for look in (look for item in studies for look in item.other_looks):
            assert look.pose is not None
            marks.append(self._mark(Sighting({0: look.pose}, typeset=False), [look]))
        return marks

    def _mark(self, sighting: Sighting, studies: Sequence[Study]) -> Mark:
        shown = [studies[number] for number in sighting.poses]
        specimens = sighting.specimens([item.page for item in studies])
        if shown[0].bare:
            specimens.places[0] = np.nan
        return replace(
            train_mark(specimens, self.sender.settings),
            examples=tuple(item.example.id for item in shown),
            drawn=shown[0].pose is not None,
        )
