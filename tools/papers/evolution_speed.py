"""Time the evolution of 1,000 networks against the same algorithm in plain NumPy.

python -m tools.papers.evolution_speed FOLDER
"""

import argparse
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.preprocessing import minmax_scale

from logo_classifier.networks.grbf import Settings, evolve
from logo_classifier.networks.grbf.evolution import run_generations
from logo_classifier.networks.grbf.population import Population
from tools.papers.plain_evolution import PlainPopulation
from tools.papers.uci import BENCHMARKS

LEAST_SPEEDUP = 10


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="as for tools.papers.table2")
    parser.add_argument("--generations", type=int, default=50)
    options = parser.parse_args(arguments)

    evolve([[0], [1]], [0, 1], Settings(population=10))  # so that compiling is not timed
    print("| Data | Kernels | NumPy | Ratio | Best fitness, kernels | NumPy |")
    print("| --- " * 6 + "|")
    speedups = []
    for benchmark in BENCHMARKS:
        x, y = benchmark.read(options.folder)
        settings = Settings(benchmark.nodes, options.generations, patience=options.generations)
        patterns = minmax_scale(x, settings.unit.input_range)
        seconds, fitness = [], []
        for version in Population, PlainPopulation:
            start = time.process_time()
            run = run_generations(version(patterns, y, settings, np.random.default_rng(0)))
            seconds.append(time.process_time() - start)
            fitness.append(run.curve[-1])
        speedups.append(seconds[1] / seconds[0])
        print(
            f"| {benchmark.name} | {seconds[0]:.2f} s | {seconds[1]:.2f} s | {speedups[-1]:.0f} "
            f"| {fitness[0]:.3f} | {fitness[1]:.3f} |"
        )
    return 0 if min(speedups) >= LEAST_SPEEDUP else 1


if __name__ == "__main__":
    sys.exit(main())
