"""Teaching senders from examples. Every other sender's weights stay as they were."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import NamedTuple

import numpy as np

from logo_classifier.engines import Engine
from logo_classifier.errors import UnreadableFileError
from logo_classifier.model import editing
from logo_classifier.model.album import Album
from logo_classifier.model.clashes import Clash, find_clashes
from logo_classifier.model.discovery import Sighting, discover
from logo_classifier.model.lessons import Lesson, Study, UnusableExampleError, study
from logo_classifier.model.marks import Mark, Model, Sender, Settings
from logo_classifier.model.neurons import train_mark
from logo_classifier.model.specimens import add_specimens
from logo_classifier.model.standing import standings
from logo_classifier.model.verdict import Judge
from logo_classifier.networks.decision import Thresholds
from logo_classifier.progress import Progress, unwatched
from logo_classifier.results import Box
from logo_classifier.vision import poses

_BATCH = 24  # pages that are searched together, which bounds time and memory


class Unused(NamedTuple):
    """An example that was not learned."""

    name: str
    message: str
    belongs_to: str | None = None  # set where confirming would learn it all the same
    unreadable: bool = False


class Used(NamedTuple):
    name: str
    example: str  # its id
    box: Box | None  # where the mark was found, in the picture that the album keeps


@dataclass
class Report:
    """What teaching found for one sender."""

    sender: str
    marks: int = 0  # that the sender has now
    used: list[Used] = field(default_factory=list)
    unused: list[Unused] = field(default_factory=list)
    twins: list[str] = field(default_factory=list)  # senders that it cannot be told from


def teach(
    model: Model,
    lessons: Mapping[str, Sequence[Lesson]],
    *,
    album: Album | None = None,
    engine: Engine | None = None,
    confirmed: bool = False,
    progress: Progress = unwatched,
) -> tuple[Model, list[Report]]:
    """A new model that has also learned these examples of each named sender.

    A page that clearly belongs to another sender is left out unless that is `confirmed`. An
    `engine` applies to these senders and to those that are taught later.
    """
    if engine is not None:
        model = _with_engine(model, lessons, engine)
    judge = Judge(model)
    total, done = sum(map(len, lessons.values())), count(1)
    senders, reports = dict(model.senders), {}
    for given, own in lessons.items():
        name = editing.checked_name(given)
        pupil = _Pupil(
            senders.get(name, Sender(name, settings=Settings(model.engine))),
            judge,
            album,
            confirmed,
        )
        pupil.report = reports.setdefault(name, pupil.report)
        for start in range(0, len(own), _BATCH):
            pupil.learn(own[start : start + _BATCH], lambda: progress(next(done), total))
        if pupil.sender.marks:
            senders[name] = pupil.sender
    taught = replace(model, senders=senders)
    clashes = find_clashes(taught, reports)
    for clash in clashes:
        if not confirmed and _is_misfiled(clash, model, taught):
            taught = _withhold(taught, clash, reports[clash.sender])
    for name, report in reports.items():
        report.marks = len(taught.senders[name].marks) if name in taught.senders else 0
    for clash in clashes:
        if _holds(taught, clash.sender, clash.mark) and _holds(taught, clash.rival, clash.twin):
            report = reports[clash.sender]
            report.twins = sorted({*report.twins, clash.rival})
    return taught, list(reports.values())


def retrain(
    model: Model,
    names: Sequence[str],
    settings: Settings | None = None,
    progress: Progress = unwatched,
) -> tuple[Model, list[Report]]:
    """Make these senders' neurons anew from the crops in the model, with new settings if given."""
    taught = model
    for done, name in enumerate(names, 1):
        taught = editing.refit(taught, name, settings)
        progress(done, len(names))
    clashes = find_clashes(taught, names)
    return taught, [
        Report(
            name,
            len(editing.sender_named(taught, name).marks),
            twins=sorted({clash.rival for clash in clashes if clash.sender == name}),
        )
        for name in names
    ]


def _with_engine(model: Model, names: Iterable[str], engine: Engine) -> Model:
    for name in map(editing.checked_name, names):
        if name in model.senders and (old := model.senders[name].settings).engine != engine:
            model = editing.refit(model, name, replace(old, engine=engine))
    return replace(model, engine=engine)


class _Pupil:
    """One sender, while it is being taught."""

    def __init__(self, sender: Sender, judge: Judge, album: Album | None, confirmed: bool) -> None:
        self.sender, self.report = sender, Report(sender.name)
        self._judge, self._album, self._confirmed = judge, album, confirmed

    def learn(self, lessons: Sequence[Lesson], step: Callable[[], None]) -> None:
        studies, explained = [], []
        for lesson in lessons:
            if admitted := self._admit(lesson, studies):
                studies.append(admitted[0])
                explained.append(admitted[1])
            step()
        new = len(studies)
        if not new:
            return
        for item in studies:
            if item.pose is not None:
                self.sender = editing.without_example(self.sender, item.example.id)
        marks, unsure = self._set_aside_guesses(studies)
        explained += [self._judge.verdict(item.page).explained for item in studies[new:]]
        found: dict[int, np.ndarray] = {}
        marks = self._extend(marks, studies, found)
        marks += self._find(studies, explained, found, first=not marks)
        marks += [mark for number, mark in unsure.items() if number not in found]

        examples = {example.id: example for example in self.sender.examples}
        for number, item in enumerate(studies[:new]):
            if number not in found:
                message = "No logo or letterhead was found on it. Draw a box around the logo."
                self.report.unused.append(Unused(item.name, message))
                continue
            examples[item.example.id] = item.example
            box = None if item.bare else item.page.box_in_picture(found[number])
            self.report.used.append(Used(item.name, item.example.id, box))
            if self._album:
                self._album.keep(item.example.id, item.picture)
        self.sender = replace(self.sender, marks=tuple(marks), examples=tuple(examples.values()))

    def _admit(
        self, lesson: Lesson, admitted: Sequence[Study]
    ) -> tuple[Study, tuple[np.ndarray, ...]] | None:
        """The lesson's study and its ignored marks, if there is something new to learn from it."""
        try:
            item = study(lesson)
        except UnreadableFileError as error:
            self.report.unused.append(Unused(lesson.name, error.message, unreadable=True))
            return None
        except UnusableExampleError as error:
            self.report.unused.append(Unused(lesson.name, str(error)))
            return None
        known = {example for mark in self.sender.marks for example in mark.examples}
        repeated = any(other.example.id == item.example.id for other in admitted)
        if lesson.box is None and (repeated or item.example.id in known):
            self.report.used.append(Used(item.name, item.example.id, None))
            return None
        verdict = self._judge.verdict(item.page)
        if not self._confirmed and verdict.rejection(Thresholds()) is None:
            owner = verdict.candidates[0].sender
            if owner != self.sender.name:
                self.report.unused.append(_misfiled(item.name, owner))
                return None
        return item, verdict.explained

    def _set_aside_guesses(self, studies: list[Study]) -> tuple[list[Mark], dict[int, Mark]]:
        """The settled marks, and those guessed from one page, whose page joins `studies`.

        What recurs shows only now that there is more than one page to compare.
        """
        settled, unsure = [], {}
        examples = {example.id: example for example in self.sender.examples}
        for mark in self.sender.marks:
            guessed = len(mark.examples) == 1 and not mark.drawn and len(unsure) < _BATCH
            picture = self._album.recall(mark.examples[0]) if guessed and self._album else None
            if picture is None:
                settled.append(mark)
                continue
            unsure[len(studies)] = mark
            studies.append(replace(study(Lesson(picture)), example=examples[mark.examples[0]]))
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
            if item.pose is None and verdict.match and verdict.rejection(Thresholds()) is None:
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
            shown = [studies[number] for number in sighting.poses]
            specimens = sighting.specimens(pages)
            if shown[0].bare:
                specimens.places[0] = np.nan
            mark = train_mark(specimens, self.sender.settings)
            examples = tuple(item.example.id for item in shown)
            marks.append(replace(mark, examples=examples, drawn=shown[0].pose is not None))
        return marks


def _misfiled(name: str, owner: str) -> Unused:
    return Unused(name, f"It carries the logo of {owner}.", belongs_to=owner)


def _holds(model: Model, name: str, mark: Mark) -> bool:
    return name in model.senders and mark in model.senders[name].marks


def _is_misfiled(clash: Clash, before: Model, after: Model) -> bool:
    """Whether a new mark is a stray page of its rival, rather than a logo that both use."""
    if not (_holds(after, clash.sender, clash.mark) and _holds(after, clash.rival, clash.twin)):
        return False
    old = before.senders.get(clash.sender, Sender(clash.sender))
    if {example.id for example in old.examples} & set(clash.mark.examples):
        return False
    has_others = len(after.senders[clash.sender].marks) > 1
    own_pages = len(after.senders[clash.sender].examples)
    rival_pages = len(after.senders[clash.rival].examples)
    return (
        has_others and len(clash.mark.examples) / own_pages < len(clash.twin.examples) / rival_pages
    )


def _withhold(model: Model, clash: Clash, report: Report) -> Model:
    strays = set(clash.mark.examples)
    report.unused += [_misfiled(u.name, clash.rival) for u in report.used if u.example in strays]
    report.used = [used for used in report.used if used.example not in strays]
    return editing.remove_mark(
        model, clash.sender, model.senders[clash.sender].marks.index(clash.mark)
    )
