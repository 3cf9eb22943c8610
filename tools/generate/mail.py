"""The order in which letters come out of a day's mail."""

from collections.abc import Iterator
from dataclasses import dataclass

from numpy.random import Generator

from tools.generate.chance import pick
from tools.generate.rows import Cast
from tools.generate.stationery import Stationery


@dataclass(frozen=True)
class Arrival:
    stationery: Stationery
    sender: str  # empty for a stranger

    @property
    def kind(self) -> str:
        return "logo" if self.sender else "stranger"


def arrivals(cast: Cast, rng: Generator) -> Iterator[Arrival]:
    """Endless runs of one to three letters from a sender, with a stranger after every third run."""
    while True:
        for length in rng.permutation([1, 1, pick(rng, (2, 3))]):
            own = pick(rng, cast.taught)
            yield from [Arrival(own, own.logo.name)] * int(length)
        yield Arrival(pick(rng, cast.strangers), "")
