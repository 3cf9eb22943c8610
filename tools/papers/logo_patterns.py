"""Patterns at the scale of the WRBF paper, from generated letters."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from logo_classifier.experiments.patterns import FixedWindows, Search
from tools.generate.chance import stream
from tools.generate.letters import letter
from tools.generate.paper import PER_MM, Paper
from tools.generate.rows import distinct_cast
from tools.generate.scanner import Scanner
from tools.generate.sets import logo_source

Sampler = Callable[[Paper, Generator], np.ndarray | None]

_AREA_MM = (40, 24)
# The paper's sheets lie against a guide, under a steady lamp.
_READER = Scanner(skew=(0, 0.3), shift=1, brightness=0.02)


class Scale(NamedTuple):
    classes: int = 20
    training: int = 364
    test: int = 727


class Split(NamedTuple):
    """Levels from 0 to 1, and classes from 0."""

    train: np.ndarray
    train_labels: np.ndarray
    test: np.ndarray
    test_labels: np.ndarray


def fixed_windows(paper: Paper, rng: Generator) -> np.ndarray:
    """As in the paper: an area of one size, at the place where the logo is meant to be."""
    x, y, width, height = paper.box or (0, 0, 0, 0)
    center, reach = np.array([x + width / 2, y + height / 2]), np.multiply(_AREA_MM, PER_MM / 2)
    size = paper.pixels.shape[1::-1]
    area = np.concatenate([(center - reach) / size, (center + reach) / size]).clip(0, 1)
    return FixedWindows(*area)(_READER(paper, rng).pixels)


def searched(paper: Paper, rng: Generator) -> np.ndarray | None:
    """An office scan, and the region that the search takes for its letterhead, right or wrong."""
    return Search()(Scanner()(paper, rng).pixels)


def make_split(sampler: Sampler, scale: Scale, seed: int, logos: Path | None = None) -> Split:
    """Every pattern comes from a letter of its own."""
    senders = distinct_cast(logo_source(logos, seed), scale.classes, 0, seed).taught
    parts = []
    for purpose, count in ("training", scale.training), ("test", scale.test):
        labels, levels = np.arange(count) % scale.classes, []
        for index, label in enumerate(labels):
            rng = stream(seed, purpose, index)
            levels.append(sampler(letter(senders[label], rng), rng))
        parts += [np.array(levels, np.float32) / 255, labels]
    return Split(*parts)


def add_data_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=1, help="of the letters and the networks")
    parser.add_argument("--logos", type=Path, help="a folder of logos to use for invented ones")
    names = tuple(name.upper() for name in Scale._fields)
    parser.add_argument("--scale", type=int, nargs=3, default=Scale(), metavar=names)
