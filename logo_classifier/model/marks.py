"""What has been taught: a model, its senders and their marks. None of them ever changes."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import cv2
import numpy as np

from logo_classifier.engines import Engine
from logo_classifier.errors import UsageError
from logo_classifier.networks.decision import Thresholds
from logo_classifier.networks.grbf import Network
from logo_classifier.networks.wrbf import Layer
from logo_classifier.vision import distortions, light, poses, windows
from logo_classifier.vision.likeness import SecondLook, Usual
from logo_classifier.vision.template import Template

AS_PRINTED = 0
"""The `level` of a mark as it was taught. Any other is the threshold of a black-and-white scan."""

_HOME, _EXACT_HOME = (15.0, 0.25), (7.0, 0.025)  # in mm, and in log size
DRIFT_MM = (10, 22)
"""How far from its usual place a mark is looked for, as its examples moved less or more."""


@dataclass(frozen=True)
class Settings:
    """How a sender's neurons are made."""

    engine: Engine = Engine.WRBF
    order: float = 2.0
    neurons: int = 2  # for each view of each mark
    epochs: int = 3
    rho: float = 1.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "engine", Engine(self.engine))
        if not (0.5 <= self.order <= 4 and 1 <= self.neurons <= 16):
            raise UsageError("The order must be 0.5 to 4, and the neurons 1 to 16.")
        if not (0 <= self.epochs <= 1000 and 0 <= self.rho <= 10):
            raise UsageError("The epochs must be 0 to 1000, and rho 0 to 10.")


class Miniature(NamedTuple):
    """What `slide` needs to find a mark near its usual corner, at a pixel to the millimeter."""

    ink: np.ndarray
    x: int
    y: int
    reach: int
    deepest: float


@dataclass(frozen=True, eq=False)
class Specimens:
    """One mark as it was cut from each of the examples that show it, all aligned."""

    crops: np.ndarray  # (specimens, height, width, 3) uint8, upright and on white paper
    box: np.ndarray  # where the mark lies in each crop
    parts: np.ndarray  # (parts, 4): regions that give the mark away, in its own unit square
    places: np.ndarray  # (specimens, 4): its box on the page in mm, or NaN for a logo file
    colored: np.ndarray  # (specimens,): whether that page showed color
    banded: np.ndarray  # (specimens,): whether it was white on a band
    contrasts: np.ndarray  # (specimens,): how dark that page's strongest print was
    typeset: bool  # mere type, which counts only at the head of a page
    _made: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_made": {}}

    def template(self, level: int = AS_PRINTED) -> Template:
        if level not in self._made:
            self._made[level] = Template([light.gray_of(c) for c in self.at(level)], self.box)
        return self._made[level]

    def second_look(self, level: int = AS_PRINTED) -> SecondLook:
        if ("look", level) not in self._made:
            self._made["look", level] = SecondLook(self.template(level).looks, typeset=self.typeset)
        return self._made["look", level]

    def at(self, level: int) -> list[np.ndarray]:
        if level == AS_PRINTED:
            return list(self.crops)
        return [distortions.thresholded(self.crops[0], level + off) for off in (0, -12, 12)]

    @property
    def home(self) -> np.ndarray:
        """Its usual box on the page, in mm, or NaN if it was only seen as a logo file."""
        return self._known_places.mean(axis=0) if len(self._known_places) else self.places[0]

    @property
    def haunt(self) -> list[float]:
        """The box around all places where it was seen."""
        lefts, tops, rights, bottoms = self._known_places.T.tolist()
        return [min(lefts), min(tops), max(rights), max(bottoms)]

    @cached_property
    def _known_places(self) -> np.ndarray:
        return self.places[~np.isnan(self.places[:, 0])]

    @property
    def ink(self) -> float:
        """Its summed darkness, at a pixel to the millimeter."""
        left, top, right, bottom = self._known_places[0].tolist()
        x, y, end_x, end_y = map(round, self.box.tolist())
        darkness = 256 - sum(cv2.mean(self.crops[0, y:end_y, x:end_x])) / 3
        return darkness * (right - left) * (bottom - top)

    @cached_property
    def miniature(self) -> Miniature:
        left, top, right, bottom = self.box.round().astype(int)
        size = np.maximum(self.home[2:] - self.home[:2], 2).round().astype(int).tolist()
        gray = light.gray_of(self.crops[0])[top:bottom, left:right]
        ink = -cv2.resize(gray, size, interpolation=cv2.INTER_AREA).astype(np.float32)
        deepest = 1.1 * (255 + float(ink.max()))
        ink -= ink.mean()
        x, y = self.home[:2].round().astype(int).tolist()
        reach = int(np.clip(np.ptp(self._known_places[:, :2], axis=0).max(), *DRIFT_MM))
        return Miniature(ink / (np.linalg.norm(ink) + np.float32(1e-3)), x, y, reach, deepest)

    def resized(self, area: float) -> float:
        """The log of the scale between `area`, in square mm, and the nearest specimen's."""
        return min((abs(math.log(own / area)) / 2 for own in self._areas), default=0.0)

    def is_home(self, place: np.ndarray, *, exactly: bool = False) -> bool:
        """Whether a box, in mm, is about where a specimen lay, and of its size."""
        box, area = place.tolist(), float(poses.areas(place))
        moved, resized = _EXACT_HOME if exactly else _HOME
        return any(
            all(abs(a - b) < moved for a, b in zip(own, box, strict=True))
            and abs(math.log((own[2] - own[0]) * (own[3] - own[1]) / area)) < 2 * resized
            for own in self.places.tolist()
        )

    @cached_property
    def _areas(self) -> list[float]:
        """Empty if a logo file leaves its size open."""
        return [] if np.isnan(self.places).any() else poses.areas(self.places).tolist()

    @cached_property
    def vivid(self) -> bool:
        """Whether the mark itself has color, not just its page."""
        return light.is_vivid(self.color_levels.reshape(1, -1, 3))

    def in_crop(self, views: np.ndarray) -> np.ndarray:
        """Boxes in the mark's unit square, as boxes in its crops."""
        return np.tile(self.box[:2], 2) + views * np.tile(self.box[2:] - self.box[:2], 2)

    def only(self, kept: list[int]) -> "Specimens":
        return replace(
            self,
            crops=self.crops[kept],
            places=self.places[kept],
            colored=self.colored[kept],
            banded=self.banded[kept],
            contrasts=self.contrasts[kept],
        )

    @cached_property
    def color_levels(self) -> np.ndarray:
        """The 384 levels of each specimen whose page showed color."""
        boxes = self.box[np.newaxis]
        crops = self.crops[self.colored]
        return np.array([windows.sample(windows.integral_of(c), boxes)[0, 0] for c in crops])


@dataclass(frozen=True, eq=False)
class Mark:
    """A logo or letterhead, and the neurons that answer to it."""

    specimens: Specimens
    neurons: Layer
    views: np.ndarray  # (neurons, 4): the box that each neuron looks at, in the mark's unit square
    levels: np.ndarray  # (neurons,): `AS_PRINTED`, or the threshold that each neuron expects
    usual: Usual = field(default_factory=Usual)
    examples: tuple[str, ...] = ()  # ids of all examples that show it; those of the crops first
    drawn: bool = False  # the user said where it is
    curve: tuple[
        float, ...
    ] = ()  # the error after each epoch, or the fitness after each generation
    detector: Network | None = None  # a GRBF network, which then scores in place of the neurons

    def outputs(self, patterns: np.ndarray, level: int = AS_PRINTED) -> np.ndarray:
        """The network's output for each pattern (rows, 384), taken as the whole mark."""
        if self.detector is not None:
            return self.detector.probabilities(patterns)[:, 0]
        return self.neurons.outputs(patterns)[:, self._whole[level]].max(axis=1)

    @cached_property
    def _whole(self) -> dict[int, np.ndarray]:
        """By level, the neurons that look at the whole mark."""
        whole = (self.views == poses.UNIT_BOX).all(axis=1)
        return {at: np.flatnonzero(whole & (self.levels == at)) for at in set(self.levels.tolist())}

    @property
    def picture(self) -> np.ndarray:
        """An RGB picture of the mark, for showing."""
        return self.specimens.crops[0]


@dataclass(frozen=True)
class Example:
    id: str  # a digest of its pixels
    name: str  # the file's name without its folder, since people pass models around


@dataclass(frozen=True, eq=False)
class Sender:
    name: str
    marks: tuple[Mark, ...] = ()
    examples: tuple[Example, ...] = ()
    settings: Settings = Settings()
    repeats: bool = False  # its logo is also on the later pages of a document


@dataclass(frozen=True, eq=False)
class Model:
    senders: Mapping[str, Sender] = field(default_factory=dict)
    ignored: tuple[Mark, ...] = ()  # stamps and the like, which are never a sender
    thresholds: Thresholds = field(default_factory=Thresholds)
    engine: Engine = Engine.WRBF  # for senders that are yet to be taught
