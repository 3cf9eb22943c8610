"""Redraw plots 1 to 6 of the WRBF paper on generated letters, with their figures as CSV.

python -m tools.papers.plots OUT
"""

import argparse
import io
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image

from logo_classifier.experiments.charts import Chart, Curve, Row, save_rows
from logo_classifier.experiments.drawing import as_png
from logo_classifier.experiments.outcomes import Tally
from logo_classifier.experiments.patterns import WINDOW
from logo_classifier.experiments.thresholds import STEPS
from logo_classifier.networks import wrbf
from logo_classifier.networks.decision import REJECTED, Thresholds, accept_rows
from tools.papers.logo_patterns import Scale, Split, add_data_options, fixed_windows, make_split

_KINDS = wrbf.Kind.WRBF2, wrbf.Kind.WRBF1, wrbf.Kind.RBF, wrbf.Kind.MLP
_GOAL = 0.0005
_MOST_EPOCHS, _MOST_MLP_EPOCHS = 100, 2000
_PAPER = Thresholds(upper=0.5, lower=0.2)
_NOISE = (0, 2, 4, 6, 8, 10, 12, 15, 20, 25, 30, 35, 40)
_NOISE_FOR_THRESHOLDS = 10
_BRIGHTNESS = (70, 80, 85, 90, 95, 98, 100, 102, 105, 110, 115, 120, 130)
_NOISE_AXIS = "Noise on the inputs (standard deviation, gray levels of 255)"
_BRIGHTNESS_AXIS = "Brightness (% of the original)"


@dataclass(frozen=True)
class Setup:
    name: str
    inputs: int = WINDOW
    hidden: tuple[int, ...] = ()
    trained: bool = True
    centered: bool = False  # each pattern's mean is subtracted

    def view(self, levels: np.ndarray) -> np.ndarray:
        seen = levels[:, : self.inputs]
        return seen - seen.mean(axis=1, keepdims=True) if self.centered else seen


class Contest:
    """The paper's networks in one setup, fitted to the same patterns."""

    def __init__(self, setup: Setup, split: Split, seed: int) -> None:
        self._setup, self._split = setup, split
        self._noise = np.random.default_rng(seed).normal(size=split.test.shape) / 255
        self._networks: dict[str, wrbf.Network] = {}
        self.training: list[Row] = []
        for kind in _KINDS if setup.trained else _KINDS[:-1]:
            epochs = _MOST_MLP_EPOCHS if kind is wrbf.Kind.MLP else _MOST_EPOCHS
            design = wrbf.Design(kind, setup.hidden, epochs=epochs * setup.trained, goal=_GOAL)
            patterns, name = setup.view(split.train), kind.upper()
            wrbf.fit(patterns, split.train_labels, replace(design, epochs=1))  # compiles
            start = time.process_time()
            self._networks[name], curve = wrbf.fit(patterns, split.train_labels, design, seed=seed)
            seconds = time.process_time() - start
            tally = self._tally(name, split.test, _PAPER)
            self.training.append(
                {
                    "setup": setup.name,
                    "network": name,
                    "epochs": len(curve),
                    "reached_goal": bool(len(curve) and curve[-1] < _GOAL),
                    "cpu_seconds": round(seconds, 3),
                    "rejected": tally.rejected,
                    "wrong": tally.wrong,
                }
            )

    def against_noise(self) -> tuple[Curve, ...]:
        return self._curves({x: (self._noisy(x), _PAPER) for x in _NOISE})

    def against_brightness(self) -> tuple[Curve, ...]:
        lit = {x: np.minimum(self._split.test * x / 100, 1) for x in _BRIGHTNESS}
        return self._curves({x: (levels, _PAPER) for x, levels in lit.items()})

    def against(
        self, values: Iterable[float], thresholds: Callable[[float], Thresholds]
    ) -> tuple[Curve, ...]:
        return self._curves(
            {x: (self._noisy(_NOISE_FOR_THRESHOLDS), thresholds(x)) for x in values}
        )

    def _noisy(self, deviation: float) -> np.ndarray:
        return self._split.test + deviation * self._noise

    def _curves(self, points: Mapping[float, tuple[np.ndarray, Thresholds]]) -> tuple[Curve, ...]:
        return tuple(
            Curve(name, {x: self._tally(name, *conditions) for x, conditions in points.items()})
            for name in self._networks
        )

    def _tally(self, name: str, levels: np.ndarray, thresholds: Thresholds) -> Tally:
        answers = accept_rows(self._networks[name].outputs(self._setup.view(levels)), thresholds)
        right = answers == self._split.test_labels
        return Tally.of(answers != REJECTED, right, np.zeros_like(right))


def measure(split: Split, seed: int) -> tuple[list[list[Chart]], list[Row]]:
    """The charts of each of the six plots, and a row on the training of each network."""
    contests = untrained, single, centered, deep = [
        Contest(setup, split, seed)
        for setup in (
            Setup("one layer, initialized only", trained=False),
            Setup("one layer"),
            Setup("one layer, mean subtracted", centered=True),
            Setup("three layers", 4 * WINDOW, (12, 6)),
        )
    ]
    uppers = single.against(
        (x for x in STEPS if x >= _PAPER.lower), lambda x: replace(_PAPER, upper=x)
    )
    lowers = single.against(
        (x for x in STEPS if x <= _PAPER.upper), lambda x: replace(_PAPER, lower=x)
    )
    plots = [
        [("1. Noise, initialized only", _NOISE_AXIS, untrained.against_noise())],
        [("2. Noise, trained", _NOISE_AXIS, single.against_noise())],
        [
            ("3. Upper threshold", f"Upper threshold, with the lower at {_PAPER.lower}", uppers),
            ("3. Lower threshold", f"Lower threshold, with the upper at {_PAPER.upper}", lowers),
        ],
        [("4. Brightness, raw inputs", _BRIGHTNESS_AXIS, single.against_brightness())],
        [("5. Brightness, mean subtracted", _BRIGHTNESS_AXIS, centered.against_brightness())],
        [("6. Noise, three layers", _NOISE_AXIS, deep.against_noise())],
    ]
    charts = [[Chart(name, name, axis, curves) for name, axis, curves in plot] for plot in plots]
    return charts, [row for contest in contests for row in contest.training]


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="gets plot-1.png to plot-6.png and CSV files")
    add_data_options(parser)
    options = parser.parse_args(arguments)
    options.out.mkdir(parents=True, exist_ok=True)
    split = make_split(fixed_windows, Scale(*options.scale), options.seed, options.logos)
    plots, training = measure(split, options.seed)
    for number, charts in enumerate(plots, 1):
        # A palette makes the file a third of the size, for keeping with the docs.
        picture = Image.open(io.BytesIO(as_png(charts, dpi=100))).convert("RGB")
        picture.quantize(64, Image.Quantize.FASTOCTREE).save(options.out / f"plot-{number}.png")
        save_rows((r for c in charts for r in c.rows()), options.out / f"plot-{number}.csv")
    save_rows(training, options.out / "training.csv")
    print((options.out / "training.csv").read_text(encoding="utf-8-sig"), end="")


if __name__ == "__main__":
    main()
