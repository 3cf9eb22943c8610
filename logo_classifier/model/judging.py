"""The network's second score and the second look, for a mark that has been aligned."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from logo_classifier.model import limits
from logo_classifier.model.index import Guess
from logo_classifier.model.marks import AS_PRINTED, Mark, Specimens
from logo_classifier.vision import poses, windows
from logo_classifier.vision.hues import color_difference
from logo_classifier.vision.likeness import Likeness, Silhouette, silhouette_of
from logo_classifier.vision.mending import Mender
from logo_classifier.vision.survey import Survey
from logo_classifier.vision.template import Found

_CLEAR = 3.0  # a margin past which more work would change nothing
_HOPELESS = 0.35  # an agreement that bending cannot mend
_MOST_COVERED = 0.6
_UNSPOILED = 0.85
_MOST_COLOR = 0.2
_FAINT = 0.5


@dataclass(frozen=True, eq=False)
class Match:
    """A mark that was aligned with something on the page. It need not be a good match."""

    mark: int
    level: int
    pose: np.ndarray
    box: np.ndarray
    place: np.ndarray  # the box in mm, on the page turned so that the mark is upright
    levels: np.ndarray  # the 384 inputs there, before they are standardized
    output: float  # the network's
    likeness: Likeness
    covered: float  # the share that was left out because ink from outside lies on it
    confidence: float  # the second look's, 0 to 1
    corners: float  # the intricacy of what was compared
    flattened: bool  # its tones or colors were lost to black and white
    silhouette: Silhouette | None  # if all that is left is a shape that many logos would give

    @property
    def score(self) -> float:
        """Both the network and the second look have to agree."""
        return min(self.output, self.confidence)


class _Look(NamedTuple):
    margin: float
    likeness: Likeness
    level: int
    covered: float = 0.0


def judge(mark: Mark, page: Survey, guess: Guess, found: Found) -> Match:
    specimens, (pose, seen) = mark.specimens, found
    levels, place, on_band = page.levels_at(pose), page.place_of(pose), page.is_on_band(pose)
    if page.photographed:
        # A narrow shadow is bridged like a logo, and has to be divided out here.
        gain = 255 / max(float(seen.max()), 128)
        levels, seen = np.minimum(gain * levels, 255), gain * seen
    recolored = page.colored and bool(page.photographed or on_band or specimens.banded.any())
    output = _output(mark, guess.level, levels, recolored=recolored)
    # A rule or a stroke along its edge may spoil the inputs of the mark, yet not of the region.
    unspoiled = max(output, guess.output if guess.output > _UNSPOILED else 0)

    circumstances = limits.Circumstances(
        resized=specimens.resized(poses.area(pose) / page.per_mm**2),
        strained=specimens.template().strain(pose),
        turned=guess.turns != 0 and not page.photographed,
        thresholded=guess.level != AS_PRINTED,
        uneven=page.uneven,
        typeset=specimens.typeset,
        in_place=specimens.is_home(place, exactly=True),
    )
    look = _look(mark, guess.level, seen, circumstances, unspoiled)
    hopeful = look.likeness.agreement > _HOPELESS or output > _UNSPOILED
    if (page.bilevel or on_band) and look.margin < _CLEAR and hopeful:
        level = _threshold_of(specimens, seen)
        if level not in (None, guess.level):
            other = _look(mark, level, seen, circumstances._replace(thresholded=True), output)
            look = max(look, other)

    margin = look.margin
    # A band's color says nothing of the logo's own.
    comparable = specimens.banded[specimens.colored] == on_band
    if margin > -_CLEAR and page.colored and comparable.any():
        color = color_difference(levels, specimens.color_levels[comparable], look.covered)
        margin = min(margin, (_MOST_COLOR + page.cast - color) / 0.02)
    if margin > -_CLEAR and look.likeness.contrast < _FAINT * (1 - page.cast):
        # Faint print that is also its own mirror image may be showing through from the back.
        second = specimens.second_look(guess.level)
        mirrored = max(second.compare_bent(image).agreement for image in _mirror_images(seen))
        margin = min(margin, (look.likeness.agreement - mirrored - 0.2) / 0.04)

    flattened = look.level != AS_PRINTED or (page.bilevel and specimens.vivid)
    return Match(
        mark=guess.mark,
        level=guess.level,
        pose=pose,
        box=poses.bounds(pose),
        place=place,
        levels=levels,
        output=unspoiled if look.covered else output,
        likeness=look.likeness,
        covered=look.covered,
        confidence=limits.confidence(margin),
        corners=min(specimens.second_look(at).intricacy for at in (AS_PRINTED, look.level)),
        flattened=flattened,
        silhouette=silhouette_of(seen) if flattened and margin > -_CLEAR else None,
    )


def _output(mark: Mark, level: int, levels: np.ndarray, *, recolored: bool) -> float:
    """Where light or a band may have changed the hues, the inputs are also tried in gray."""
    inputs = [levels, np.repeat(levels.reshape(-1, 3).mean(axis=1), 3)] if recolored else [levels]
    return float(mark.outputs(windows.standardize(np.array(inputs)), level).max())


def _look(
    mark: Mark, level: int, seen: np.ndarray, circumstances: limits.Circumstances, output: float
) -> _Look:
    """The patch as it lies; then, while in doubt, bent to fit, and rid of stamps and strokes."""
    second = mark.specimens.second_look(level)

    def weigh(likeness: Likeness, covered: float = 0.0) -> _Look:
        margin = limits.margin(likeness, second.intricacy, mark.usual, circumstances, covered)
        return _Look(margin, likeness, level, covered)

    look = weigh(second.compare(seen))
    if look.margin < _CLEAR and look.likeness.agreement > _HOPELESS:
        look = weigh(second.compare_bent(seen))
    if look.margin < _CLEAR and output > 0.5 and circumstances.resized < 0.4:
        mender = Mender(second, thresholded=level != AS_PRINTED, in_place=circumstances.in_place)
        for patch, covered in mender.attempts(seen, look.likeness.agreement):
            if covered < _MOST_COVERED:
                look = max(look, weigh(second.compare_bent(patch), covered))
    return look


def _mirror_images(seen: np.ndarray) -> list[np.ndarray]:
    """About each axis that a quarter turn of the page could bring upright."""
    images = seen[:, ::-1], seen[::-1], seen.T, seen[::-1, ::-1].T
    return [cv2.resize(np.ascontiguousarray(image), seen.shape[::-1]) for image in images]


def _threshold_of(specimens: Specimens, seen: np.ndarray) -> int | None:
    """The threshold that would leave as much ink of the mark as a black-and-white patch has."""
    taught = specimens.template().looks[0]
    level = int(round(float(np.quantile(taught, np.mean(seen < (255 + seen.min()) / 2))), -1))
    return level if 80 <= level <= 240 else None
