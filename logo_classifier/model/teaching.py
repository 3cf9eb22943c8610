"""Teaching senders from examples. Every other sender's weights stay as they were."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count

from logo_classifier.engines import Engine
from logo_classifier.model import editing
from logo_classifier.model.album import Album
from logo_classifier.model.clashes import Clash, find_clashes, is_stray
from logo_classifier.model.lessons import Lesson
from logo_classifier.model.marks import Model, Sender, Settings
from logo_classifier.model.pupil import Pupil
from logo_classifier.model.reports import Report, Unused
from logo_classifier.model.reports import Used as Used
from logo_classifier.model.verdict import Judge
from logo_classifier.progress import Progress, unwatched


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
    senders, reports, pupils = dict(model.senders), {}, []
    for name, own in by_name.items():
        sender = senders.get(name, Sender(name, settings=Settings(model.engine)))
        pupil = Pupil(sender, judge, album, confirmed)
        pupil.learn(own, lambda: progress(next(done), total))
        reports[name] = pupil.report
        pupils.append(pupil)
        if pupil.sender.marks:
            senders[name] = pupil.sender
    taught = replace(model, senders=senders)
    # A stray whose owner is taught in the same run could not be told while it was being learned.
    doubted = pupils if len(pupils) > 1 or confirmed else []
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
