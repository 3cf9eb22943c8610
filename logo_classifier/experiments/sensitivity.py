"""Rejections and errors against noise and brightness, and from one engine to the next."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from logo_classifier.engines import Engine
from logo_classifier.errors import UsageError
from logo_classifier.experiments.bench import Bench, Case, Coverage, Sheet
from logo_classifier.experiments.charts import Chart, Curve
from logo_classifier.experiments.copies import degraded, white_noise
from logo_classifier.experiments.outcomes import Outcome, Scores, Tally
from logo_classifier.experiments.trials import Court, Trial
from logo_classifier.model import editing
from logo_classifier.model.marks import Model
from logo_classifier.progress import Progress, unwatched
from logo_classifier.vision import windows
from logo_classifier.vision.survey import survey


class Experiment(StrEnum):
    INPUT_NOISE = "input-noise"
    PICTURE_NOISE = "picture-noise"
    BRIGHTNESS = "brightness"
    ENGINES = "engines"


@dataclass(frozen=True)
class Settings:
    values: Sequence[float] | None = None  # along the axis; by default, the experiment's own
    seed: int = 0
    draws: int = 3  # of the noise on the inputs, for each page

    def __post_init__(self) -> None:
        if self.seed < 0 or self.draws < 1 or not all(v >= 0 for v in self.values or ()):
            raise UsageError("The seed and the values must be 0 or more, and the draws 1 or more.")


class Sweep(NamedTuple):
    chart: Chart
    coverage: Coverage

    def summary(self) -> str:
        return f"Pages measured: {self.coverage.pages:,}."


USUAL_PAGES = 40
"""A sample of this many pages draws a curve in seconds."""

_Points = Iterator[tuple[float, list[Outcome]]]
_Measure = Callable[[Trial, Sheet, Settings, np.random.Generator], _Points]


def _input_noise(
    trial: Trial, sheet: Sheet, settings: Settings, rng: np.random.Generator
) -> _Points:
    # One draw serves every deviation, so that a curve's shape is not the luck of the draw.
    draws = rng.standard_normal((settings.draws, windows.INPUTS), np.float32)
    for deviation in settings.values or (0, 10, 20, 30, 40, 50, 60, 80, 100, 120, 150):
        yield (
            deviation,
            [o for noise in draws for o in trial.outcomes(sheet.page, deviation * noise)],
        )


def _picture_noise(
    trial: Trial, sheet: Sheet, settings: Settings, rng: np.random.Generator
) -> _Points:
    noise = white_noise(sheet.picture, rng)
    for deviation in settings.values or (0, 10, 20, 30, 45, 60):
        page = survey(degraded(sheet.picture, 1, noise, deviation)) if deviation else sheet.page
        yield deviation, trial.outcomes(page)


def _brightness(*, normalize: bool) -> _Measure:
    def measure(trial: Trial, sheet: Sheet, settings: Settings, _: np.random.Generator) -> _Points:
        for percent in settings.values or (10, 25, 50, 75, 100, 125, 150, 200):
            picture = cv2.convertScaleAbs(sheet.picture, alpha=percent / 100)
            yield percent, trial.outcomes(survey(picture, normalize=normalize))

    return measure


class _Series(NamedTuple):
    label: str
    measure: _Measure
    engine: tuple[Engine, float] | None = None  # and the neurons' order, to retrain with


_INPUT_AXIS = "Noise on the 384 inputs (standard deviation, gray levels of 255)"
_PLANS = {
    Experiment.INPUT_NOISE: (
        "Noise on the inputs",
        _INPUT_AXIS,
        "Gaussian noise on what the network sees of each logo, as in the paper. "
        "The search and the second look see the clean page.",
        [_Series("This model", _input_noise)],
    ),
    Experiment.PICTURE_NOISE: (
        "Noise on the picture",
        "Noise on each pixel (standard deviation, gray levels of 255)",
        "Gaussian noise on the page as it is read, near 100 dpi. Every step sees it.",
        [_Series("This model", _picture_noise)],
    ),
    Experiment.BRIGHTNESS: (
        "Brightness",
        "Brightness (% of the original)",
        "Normalization divides the page by its paper's color. With or without it, "
        "each pattern's own mean and contrast are removed.",
        [
            _Series("With normalization", _brightness(normalize=True)),
            _Series("Without normalization", _brightness(normalize=False)),
        ],
    ),
    Experiment.ENGINES: (
        "Engines",
        _INPUT_AXIS,
        "Every sender is retrained with each engine, on the same logos. The model is not changed.",
        [
            _Series("WRBF, order 2", _input_noise, (Engine.WRBF, 2)),
            _Series("WRBF, order 1", _input_noise, (Engine.WRBF, 1)),
            _Series("GRBF", _input_noise, (Engine.GRBF, 2)),
        ],
    ),
}


def blank_chart(experiment: Experiment) -> Chart:
    title, axis, caption, _ = _PLANS[experiment]
    return Chart(str(experiment), title, axis, (), caption)


def sweep(
    bench: Bench,
    experiment: Experiment,
    settings: Settings | None = None,
    progress: Progress = unwatched,
    show: Callable[[Sweep], object] | None = None,
) -> Sweep:
    """Run an experiment page by page. After each, `show` gets whole curves for the pages so far."""
    settings, plan, coverage = settings or Settings(), _PLANS[experiment][-1], Coverage(bench)
    courts = [Court(bench, _retrained(bench.model, series.engine, progress)) for series in plan]
    tallies: list[dict[float, Tally]] = [defaultdict(Tally) for _ in plan]

    def so_far() -> Sweep:
        curves = (Curve(s.label, dict(points)) for s, points in zip(plan, tallies, strict=True))
        return Sweep(replace(blank_chart(experiment), curves=tuple(curves)), coverage.copy())

    for case, sheet in bench.sheets(coverage, progress):
        for series, court, points in zip(plan, courts, tallies, strict=True):
            trial, rng = court.trial(case, sheet), _chance(case, settings.seed)
            for value, outcomes in series.measure(trial, sheet, settings, rng):
                points[value] += Scores(outcomes).tally(bench.model.thresholds)
        if show:
            show(so_far())
    return so_far()


def _chance(case: Case, seed: int) -> np.random.Generator:
    """The same for a page whichever others are measured, and wherever its folder is."""
    name = f"{case.label}/{Path(case.name).name}".encode(errors="replace")
    return np.random.default_rng([seed, zlib.crc32(name)])


def _retrained(model: Model, engine: tuple[Engine, float] | None, progress: Progress) -> Model:
    if engine is None:
        return model
    for name, sender in model.senders.items():
        settings = replace(sender.settings, engine=engine[0], order=engine[1])
        if settings != sender.settings:
            model = editing.refit(model, name, settings)
        progress(0, 1)  # a chance to cancel
    return model
