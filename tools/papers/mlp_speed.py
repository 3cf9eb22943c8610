"""How long WRBF2 trains to be as accurate as scikit-learn's MLP, on generated logo patterns.

python -m tools.papers.mlp_speed --csv runs.csv
"""

import argparse
import sys
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from logo_classifier.experiments.charts import save_rows
from logo_classifier.experiments.patterns import standardize
from logo_classifier.networks import WRBFClassifier
from tools.papers.logo_patterns import (
    Scale,
    Split,
    add_data_options,
    fixed_windows,
    make_split,
    searched,
)

WANTED_SPEEDUP = 10
_EPOCHS = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100)
_TIMINGS = 7


class Run(NamedTuple):
    classifier: str
    epochs: int
    right: int  # of the test patterns
    cpu_seconds: float


def race(split: Split, seed: int) -> Iterator[Run]:
    """The default MLP, then each rival at the fewest epochs that get as many patterns right.

    A rival that never does is given at its best.
    """
    train, test = standardize(255 * split.train), standardize(255 * split.test)

    def right(classifier: Any) -> int:
        classifier.fit(train, split.train_labels)
        return int((classifier.predict(test) == split.test_labels).sum())

    def timed(name: str, classifier: Any) -> Run:
        score, seconds = right(classifier), []
        for _ in range(_TIMINGS):
            start = time.process_time()
            classifier.fit(train, split.train_labels)
            seconds.append(time.process_time() - start)
        return Run(name, len(classifier.loss_curve_), score, min(seconds))

    goal = timed("MLP, defaults", MLPClassifier(random_state=seed))
    yield goal
    rivals: dict[str, Callable[[int], Any]] = {
        "MLP, stopped early": lambda n: MLPClassifier(max_iter=n, random_state=seed),
        "WRBF2, 1 neuron a class": lambda n: WRBFClassifier(hidden=(), epochs=n, random_state=seed),
        "WRBF2, 4 neurons a class": lambda n: WRBFClassifier(epochs=n, random_state=seed),
    }
    for name, make in rivals.items():
        scores = [min(right(make(epochs)), goal.right) for epochs in _EPOCHS]
        yield timed(name, make(_EPOCHS[scores.index(max(scores))]))


def speedup(runs: Sequence[Run]) -> float:
    """Of the quickest WRBF2 that is as accurate as the default MLP, or 0 if none is."""
    goal = runs[0]
    equals = [run for run in runs if run.classifier.startswith("WRBF2") and run.right >= goal.right]
    return max((goal.cpu_seconds / run.cpu_seconds for run in equals), default=0)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--csv", type=Path, required=True, help="gets one row for each classifier")
    add_data_options(parser)
    options = parser.parse_args(arguments)
    warnings.simplefilter("ignore", ConvergenceWarning)  # stopping early is the point
    scale, rows, speedups = Scale(*options.scale), [], []
    for sampler in fixed_windows, searched:
        runs = list(race(make_split(sampler, scale, options.seed, options.logos), options.seed))
        rows += [{"patterns": sampler.__name__} | run._asdict() for run in runs]
        speedups.append(speedup(runs))
        for name, epochs, right, seconds in runs:
            print(f"{name}: {epochs} epochs, {right} of {scale.test} right, {1e3 * seconds:.1f} ms")
        verdict = f"{speedups[-1]:.1f} times as fast" if speedups[-1] else "never as accurate"
        print(f"On {sampler.__name__} patterns, WRBF2 is {verdict}; the aim is {WANTED_SPEEDUP}.\n")
    save_rows(rows, options.csv)
    return 0 if min(speedups) >= WANTED_SPEEDUP else 1


if __name__ == "__main__":
    sys.exit(main())
