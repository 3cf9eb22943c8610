"""How closely a page has to show a mark: the second look's limits.

A crest or a name is proved by a rough likeness. A ring or a single letter is also part of many
other logos, so it has to be nearly exact, and more so wherever the match was given some freedom.
"""

import math
from typing import NamedTuple

import numpy as np

from logo_classifier.vision.likeness import Likeness, Usual

FOUND = 0.5
"""The score above which a mark is on the page, whatever thresholds the user has chosen."""
SIMPLE = 14
"""The corners under which a mark, as a letter or a few dots, is also part of many other logos."""

# By a mark's intricacy: how far agreement may fall short of 1, and the largest flaw ever allowed.
_INTRICACIES = (2.0, 8.0, 25.0, 50.0, 80.0)
_SHORTFALLS = (0.07, 0.09, 0.22, 0.38, 0.46)
_MOST_FLAWS = (0.35, 0.9, 3.0, 12.0, 12.0)
_MOST_SHORTFALL = 0.38  # unless the mark is a drawing that is intricate enough for more
_CLEAN_SHORTFALL = 0.16
_LEAST_FLAW = 0.3
_LEAST_FLAW_COVERED = 0.9


class Circumstances(NamedTuple):
    """What makes a match more or less to be expected, apart from its likeness."""

    resized: float  # log of its size against the nearest example's
    strained: float  # its log stretch or its shear
    turned: bool  # against the page's print
    thresholded: bool  # compared as a black-and-white scan would show it
    uneven: bool  # on a sheet that may be curled or crumpled
    typeset: bool
    in_place: bool  # at the very size and place of an example

    @property
    def leeway(self) -> float:
        leeway = 0.8 if self.thresholded else 1.0
        if self.uneven:
            return leeway * 1.45 * _falling(self.resized, 0.5, 1.2)
        leeway *= 0.7 if self.turned else 1.0
        return leeway * _falling(self.resized, 0.15, 0.7) * _falling(self.strained, 0.08, 0.35)


def margin(
    likeness: Likeness,
    intricacy: float,
    usual: Usual,
    circumstances: Circumstances,
    covered: float = 0.0,
) -> float:
    """How far a likeness is within the limits, as the logit of a confidence."""
    if not likeness.agreement > 0:
        return -math.inf
    # What lay under other ink agrees by construction, so the rest has to agree all the better.
    leeway = min(circumstances.leeway, 1) * (0.8 - covered) if covered else circumstances.leeway
    # Where most of a print is clean, a part that disagrees is missing or different, not worn.
    worn = max(_CLEAN_SHORTFALL, 10 * likeness.noise)
    earned = float(np.interp(intricacy, _INTRICACIES, _SHORTFALLS))
    most = _MOST_SHORTFALL if circumstances.typeset else max(earned, _MOST_SHORTFALL)
    shortfall = min(leeway * max(min(earned, worn / leeway), 2.5 * usual.shortfall), most)
    # One bad spot on a clean print is a different logo. On a rough one, it is more of the same.
    flaw = max(min(60 * likeness.noise, 0.9), 30 * likeness.noise)
    flaw = max(flaw, _LEAST_FLAW_COVERED if covered else _LEAST_FLAW)
    flaw = min(flaw, circumstances.leeway * float(np.interp(intricacy, _INTRICACIES, _MOST_FLAWS)))
    flaw = max(flaw, 8 * usual.flaw)
    return min(
        math.log(shortfall / (1.001 - likeness.agreement)) / 0.13,
        math.log(flaw / (likeness.flaw + 1e-6)) / 0.2,
    )


def confidence(margin: float) -> float:
    return 0.5 + 0.5 * math.tanh(margin / 2)


def _falling(value: float, start: float, end: float) -> float:
    """1 up to `start`, then down to 0.3 at `end`."""
    return 1 - 0.7 * min(max((value - start) / (end - start), 0), 1)
