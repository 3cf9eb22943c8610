"""Teaching senders from examples. Every other sender's weights stay as they were."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count, product

from logo_classifier.engines import Engine
from logo_classifier.model import editing
from logo_classifier.model.album import Album
from logo_classifier.model.clashes import Clash, find_clashes, is_stray
from logo_classifier.model.furniture import find_furniture
from logo_classifier.model.lessons import Lesson
from logo_classifier.model.marks import Model, Sender, Settings
from logo_classifier.model.pupil import Pupil
from logo_classifier.model.reports import Report, Unused
from logo_classifier.model.reports import Used as Used
from logo_classifier.model.verdict import Judge
from logo_classifier.progress import Progress, unwatched
from logo_classifier.vision.survey import Survey, survey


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
    by_name: dict[str, list[Lesson]] = {}
    for given, own in lessons.items():
        by_name.setdefault(editing.checked_name(given), []).extend(own)
    if engine is not None:
        model = _with_engine(model, by_name, Engine(engine))
    judge = Judge(model)
    total, done = sum(map(len, by_name.values())), count(1)

    def learn(name: str, judge: Judge, step: Callable[[], None]) -> Pupil:
        sender = model.senders.get(name, Sender(name, settings=Settings(model.engine)))
        pupil = Pupil(sender, judge, album, confirmed)
        pupil.learn(by_name[name], step)
        return pupil

    pupils = {name: learn(name, judge, lambda: progress(next(done), total)) for name in by_name}
    taught = _with_pupils(model, pupils)
    learners = [name for name, pupil in pupils.items() if pupil.report.used]
    furniture = find_furniture(taught, learners, _examples(taught, pupils, album))
    for name, marks in furniture.items():
        ignoring = Judge(replace(model, ignored=(*model.ignored, *marks)))
        pupils[name] = learn(name, ignoring, lambda: None)
    taught = _with_pupils(model, pupils)
    reports = {name: pupil.report for name, pupil in pupils.items()}
    # A stray whose owner is taught in the same run could not be told while it was being learned.
    doubted = pupils.values() if len(pupils) > 1 or confirmed else []
    clashes = find_clashes(
        taught, reports, (p for pupil in doubted for p in pupil.doubtful_pages())
    )
    for clash in clashes:
        if not confirmed and is_stray(clash, model, taught):
            taught = _withhold(taught, clash, reports[clash.sender])
    return taught, _completed(reports, taught, clashes)


def retrain(
    model: Model,
    names: Sequence[str],
    settings: Settings | None = None,
    progress: Progress = unwatched,
) -> tuple[Model, list[Report]]:
    """Make these senders' neurons anew from the crops in the model, with new settings if given."""
    taught, names = model, [editing.checked_name(name) for name in names]
    for done, name in enumerate(names, 1):
        taught = editing.refit(taught, name, settings)
        progress(done, len(names))
    reports = {name: Report(name) for name in names}
    return taught, _completed(reports, taught, find_clashes(taught, names))


def _with_engine(model: Model, names: Iterable[str], engine: Engine) -> Model:
    for name in names:
        if name in model.senders and (old := model.senders[name].settings).engine != engine:
            model = editing.refit(model, name, replace(old, engine=engine))
    return replace(model, engine=engine)


def _with_pupils(model: Model, pupils: Mapping[str, Pupil]) -> Model:
    learned = {name: pupil.sender for name, pupil in pupils.items() if pupil.sender.marks}
    return replace(model, senders={**model.senders, **learned})


def _examples(
    model: Model, pupils: Mapping[str, Pupil], album: Album | None
) -> Iterator[tuple[str, Survey]]:
    """Two pages of each of a few senders, in turns, as far as they can still be read."""
    senders = list(model.senders.values())[:3] if len(model.senders) > 1 else []
    for number, sender in product(range(2), senders):
        for example in sender.examples[number : number + 1]:
            page = pupils[sender.name].page_of(example.id) if sender.name in pupils else None
            if page is None and album and (picture := album.recall(example.id)) is not None:
                page = survey(picture)
            if page is not None:
                yield sender.name, page


def _withhold(model: Model, clash: Clash, report: Report) -> Model:
    strays = set(clash.mark.examples)
    report.unused += [
        Unused.misfiled(used.name, clash.rival) for used in report.used if used.example in strays
    ]
    report.used = [used for used in report.used if used.example not in strays]
    return editing.remove_mark(
        model, clash.sender, model.senders[clash.sender].marks.index(clash.mark)
    )


def _completed(
    reports: Mapping[str, Report], model: Model, clashes: Iterable[Clash]
) -> list[Report]:
    """The reports, with the marks and the twins that each sender has in the end."""
    for name, report in reports.items():
        report.marks = len(model.senders[name].marks) if name in model.senders else 0
    for clash in clashes:
        if clash.stands_in(model):
            report = reports[clash.sender]
            report.twins = sorted({*report.twins, clash.rival})
    return list(reports.values())
