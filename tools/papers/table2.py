"""Reproduce Table 2 of the GRBF paper, and measure the default classifiers on the same splits.

python -m tools.papers.table2 FOLDER --csv runs.csv
"""

import argparse
import csv
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean, pstdev
from typing import Any, NamedTuple

from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from logo_classifier.networks import GRBFClassifier, WRBFClassifier
from tools.papers.uci import BENCHMARKS, UNITS, Benchmark

METHODS = (*UNITS, "grbf-default", "wrbf-default", "svc")
LEAST_MEAN = {"grbf": 83.5, "grbf-default": 86.2}
LONGEST_DEFAULT_FIT = 3.0


class Run(NamedTuple):
    method: str
    data: str
    split: int
    train_percent: float
    test_percent: float
    cpu_seconds: float


def make_classifier(method: str, benchmark: Benchmark, seed: int) -> Any:
    if method == "svc":
        return make_pipeline(StandardScaler(), SVC())
    if method == "wrbf-default":
        return WRBFClassifier(random_state=seed)
    if method == "grbf-default":
        return GRBFClassifier(random_state=seed)
    return GRBFClassifier(
        method,
        benchmark.nodes,
        generations=benchmark.generations,
        population=1000,
        members=1,
        polishing=0,
        random_state=seed,
    )


def measure(
    method: str, benchmark: Benchmark, folder: Path, splits: int, seed: int
) -> Iterator[Run]:
    x, y = benchmark.read(folder)
    holdout = StratifiedShuffleSplit(splits, test_size=0.25, random_state=seed)
    for split, (train, test) in enumerate(holdout.split(x, y)):
        start = time.process_time()
        classifier = make_classifier(method, benchmark, split).fit(x[train], y[train])
        seconds = time.process_time() - start
        percents = [100 * classifier.score(x[rows], y[rows]) for rows in (train, test)]
        yield Run(method, benchmark.name, split, percents[0], percents[1], seconds)


def table(runs: Sequence[Run]) -> str:
    """Markdown: test accuracy as mean ± deviation, with the paper's mean in brackets."""
    rows = [["Method", *(benchmark.name for benchmark in BENCHMARKS), "Mean", "Longest fit"]]
    rows.append(["---"] * len(rows[0]))
    for method in dict.fromkeys(run.method for run in runs):
        own = [run for run in runs if run.method == method]
        scores = [[run.test_percent for run in own if run.data == b.name] for b in BENCHMARKS]
        cells = [f"{fmean(score):.1f} ± {pstdev(score):.1f}" for score in scores]
        cells.append(f"{fmean(map(fmean, scores)):.2f}")
        if method in UNITS:
            paper = [benchmark.published[method] for benchmark in BENCHMARKS]
            beside = zip(cells, [*paper, fmean(paper)], strict=True)
            cells = [f"{cell} ({figure:.1f})" for cell, figure in beside]
        rows.append([method, *cells, f"{max(run.cpu_seconds for run in own):.2f} s"])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def missed_targets(runs: Sequence[Run]) -> Iterator[str]:
    for method, least in LEAST_MEAN.items():
        scores = [run.test_percent for run in runs if run.method == method]
        if scores and fmean(scores) < least:
            yield f"{method} averages {fmean(scores):.2f}%, under its target of {least}%."
    longest = max((run.cpu_seconds for run in runs if run.method == "grbf-default"), default=0)
    if longest >= LONGEST_DEFAULT_FIT:
        yield f"A grbf-default fit took {longest:.1f} s; the limit is {LONGEST_DEFAULT_FIT} s."


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds card.csv, german.csv and the rest")
    parser.add_argument("--csv", type=Path, required=True, help="gets one row for each run")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--splits", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0, help="of the splits")
    options = parser.parse_args(arguments)

    for warming_up in GRBFClassifier(members=1), WRBFClassifier():
        warming_up.fit([[0], [1]], [0, 1])  # so that no fit is charged for compiling
    runs: list[Run] = []
    with options.csv.open("w", newline="", buffering=1) as file:
        writer = csv.writer(file)
        writer.writerow(Run._fields)
        for method in options.methods:
            for benchmark in BENCHMARKS:
                print(method, benchmark.name, file=sys.stderr)
                for run in measure(method, benchmark, options.folder, options.splits, options.seed):
                    writer.writerow(run)
                    runs.append(run)
    missed = list(missed_targets(runs))
    print(table(runs), *missed, sep="\n")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
