"""A family of logos on one colored tile, each a single change away from another."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from tools.generate.chance import pick, stream
from tools.generate.invented import Easel, arc, rounded_square
from tools.generate.logos import Logo
from tools.generate.page import WHITE, Color

HUES: tuple[Color, ...] = (
    (24, 88, 190),
    (204, 40, 44),
    (22, 134, 66),
    (134, 48, 168),
    (222, 116, 12),
)
_SYMBOLS = "ACEHKLMSTUXZ247+%?"


@dataclass(frozen=True)
class _Member:
    drawing: int
    symbol: str
    color: Color


def _change(member: _Member, kind: int, rng: Generator) -> _Member:
    if kind % 4 == 1:
        return replace(member, symbol=pick(rng, _SYMBOLS))
    if kind % 4 == 3:
        return replace(member, color=pick(rng, HUES))
    return replace(member, drawing=int(rng.integers(2**31)))


def _draw(member: _Member, tile: np.ndarray) -> np.ndarray:
    rng, easel = stream(member.drawing, "drawing"), Easel()
    easel.fill(tile, member.color)
    grid = np.array(
        [complex(x, y) for x in np.linspace(-0.65, 0.35, 4) for y in np.linspace(-0.65, 0.35, 4)]
    )
    points = rng.choice(grid, 7, replace=False)
    easel.stroke(points[:6], WHITE, 0.05)
    easel.stroke(arc(rng.uniform(0.16, 0.26)) + 0.8 * points[6], WHITE, 0.05)
    easel.letter(member.symbol, "DejaVuSans-Bold", 0.6 + 0.62j, 0.42, WHITE)
    return easel.pixels


def look_alikes(taught: int, strangers: int, rng: Generator) -> list[Logo]:
    """The taught logos, then the strangers', each one change from a taught one.

    Half the changes are to the line drawing, a quarter to the small symbol, a quarter to the color.
    """
    tile = rounded_square(rng.uniform(5, 12))
    members = [_Member(int(rng.integers(2**31)), pick(rng, _SYMBOLS), pick(rng, HUES))]
    kind = 0
    while len(members) < taught + strangers:
        kind += 1
        parents = [m for m in members[:taught] if m.color == members[0].color]
        member = _change(pick(rng, parents), kind, rng)
        if member not in members:
            members.append(member)
    return [Logo(f"Division {i + 1}", _draw(member, tile)) for i, member in enumerate(members)]
