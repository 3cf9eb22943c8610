"""What a piece of work costs, in this process or as a whole command."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple


class Cost(NamedTuple):
    """Seconds. CPU time includes the processes that the work started and waited for."""

    cpu: float
    elapsed: float


def _now() -> Cost:
    times = os.times()
    children = times.children_user + times.children_system
    return Cost(time.process_time() + children, time.perf_counter())


def timed(work: Callable[..., object], *arguments: object) -> Cost:
    start = _now()
    work(*arguments)
    end = _now()
    return Cost(end.cpu - start.cpu, end.elapsed - start.elapsed)


def median(costs: Iterable[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def command(*arguments: object, variables: Mapping[str, str] | None = None) -> Cost:
    """Run `logo-classifier`, with these added to its environment."""

    def run() -> None:
        words = [sys.executable, "-m", "logo_classifier", *map(str, arguments)]
        environment = {**os.environ, **(variables or {})}
        done = subprocess.run(words, capture_output=True, text=True, env=environment)
        if done.returncode:
            raise RuntimeError(f"{arguments[0]} ended with status {done.returncode}: {done.stderr}")

    return timed(run)
