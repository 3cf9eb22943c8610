"""All neurons of a model side by side, and the guesses that they make about a page."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np
from numba import njit

from logo_classifier.model.marks import AS_PRINTED, DRIFT_MM, Mark
from logo_classifier.networks.wrbf import Layer
from logo_classifier.vision import light, poses, windows
from logo_classifier.vision.sliding import slide
from logo_classifier.vision.survey import Survey

_MOST_ASKED = 1600  # pairs of a pattern and a neuron that are scored in full
_LEAST_ALIKE, _FAINTLY_ALIKE = 0.35, 0.15  # the correlation of their sketches
_SHAPE_TOLERANCE = 0.3  # in log aspect ratio
_SIZE_TOLERANCE = 0.9  # in log size
_MOST_GUESSES = 60
_MOST_SLID = 80
_LEAST_SLID = 0.48
_LEAST_INK = 0.3  # at a mark's place, as a share of its own
_ROUGH_CELLS = 14


class Guess(NamedTuple):
    mark: int
    level: int
    output: float
    neuron: int
    box: list[float]
    turns: int


class Index:
    def __init__(self, marks: Sequence[Mark]) -> None:
        self.marks = tuple(marks)
        counts = [mark.neurons.neurons for mark in marks]
        self._mark_of = np.repeat(np.arange(len(marks)), counts)
        self._evolved = {number for number, mark in enumerate(marks) if mark.detector}
        self._views = np.concatenate([mark.views for mark in marks])
        self._levels = np.concatenate([mark.levels for mark in marks])
        # Senders may differ in order, and only neurons of one form can share a layer.
        forms = list(dict.fromkeys(mark.neurons.form for mark in marks))
        self._layers = [
            Layer.stack([m.neurons for m in marks if m.neurons.form == f]) for f in forms
        ]
        self._layer_of = np.repeat([forms.index(mark.neurons.form) for mark in marks], counts)
        self._slot = np.empty(len(self._mark_of), np.intp)
        sketches = np.empty((len(self._mark_of), windows.SKETCH), np.float32)
        for number, layer in enumerate(self._layers):
            self._slot[self._layer_of == number] = np.arange(layer.neurons)
            sketches[self._layer_of == number] = windows.sketch(layer.centers)

        boxes = np.array([mark.specimens.box for mark in marks])
        self._sides = boxes[:, 2:] - boxes[:, :2]
        places = np.array([mark.specimens.home for mark in marks])
        shares = self._views[:, 2:] - self._views[:, :2]
        shapes = np.log(shares * self._sides[self._mark_of])
        corner, extent = places[self._mark_of, :2], (places[:, 2:] - places[:, :2])[self._mark_of]
        sizes = np.log(shares * extent)
        self._view_places = np.tile(corner, 2) + self._views * np.tile(extent, 2)
        as_printed = self._levels == AS_PRINTED
        self._whole = np.flatnonzero(as_printed & (self._views == poses.UNIT_BOX).all(axis=1))
        self._whole_shapes = shapes[self._whole, 0] - shapes[self._whole, 1]
        self._homed = np.flatnonzero(~np.isnan(places[:, 0]))
        self._by_shape = np.argsort(shapes[:, 0] - shapes[:, 1], kind="stable")
        self._shapes = (shapes[:, 0] - shapes[:, 1])[self._by_shape]
        self._sizes = sizes.mean(axis=1)[self._by_shape]
        self._least_size = np.nan_to_num(self._sizes).min()
        self._never = np.zeros(len(self._sizes), bool)
        self._sketches = np.ascontiguousarray(sketches[self._by_shape].T)
        self._bilevel = (self._levels != AS_PRINTED)[self._by_shape]

    def guesses(self, page: Survey, among: np.ndarray | None = None) -> list[Guess]:
        """Which regions the network takes for marks, the likeliest first.

        `among` picks a few regions, for which even a faint likeness counts.
        """
        boxes = page.regions.boxes if among is None else page.regions.boxes[among]
        cells, turns = boxes[:, 2:] - boxes[:, :2], np.array(page.possible_turns)
        sides = np.log(cells / page.per_mm)
        shapes = np.outer(sides[:, 0] - sides[:, 1], (-1.0) ** turns)
        # A sheet that curls away is foreshortened, and a line's height is known only roughly.
        slack = _SHAPE_TOLERANCE * (1.7 if page.photographed else 1)
        slack = slack + 2 / cells.min(axis=1, keepdims=True)
        firsts, lasts = np.searchsorted(self._shapes, (shapes - slack, shapes + slack))
        sizes = (sides[:, 0] + sides[:, 1]) / 2
        asked = (lasts > firsts).any(axis=1) & (sizes > self._least_size - _SIZE_TOLERANCE)
        boxes = boxes[asked]
        patterns = page.patterns_of(boxes)
        rows, ranks = _shortlist(
            windows.sketch(patterns),
            firsts[asked].ravel(),
            lasts[asked].ravel(),
            np.repeat(sizes[asked], len(turns)),
            self._sketches,
            self._sizes,
            self._never if page.bilevel or page.detail.bands else self._bilevel,
            _FAINTLY_ALIKE if page.uneven or among is not None else _LEAST_ALIKE,
        )
        regions, turned = np.divmod(rows, len(turns))
        neurons = self._by_shape[ranks]
        return self._ranked(page, patterns, rows, neurons, boxes[regions], turns[turned])

    def guesses_at_home(self, page: Survey) -> list[Guess]:
        """Guesses near where marks were taught, for one that is joined to other ink.

        Those go first whose place has about as much ink as they have themselves.
        """
        size = np.maximum(page.size_mm.round().astype(int), 1)
        size[1] = min(size[1], self._homes[:, 3].max(initial=0) + DRIFT_MM[1] + 1)
        head = page.colors[: max(1, round(size[1] * page.per_mm))]
        ink = cv2.bitwise_not(cv2.resize(light.gray_of(head), size.tolist()))
        left, top, right, bottom = np.minimum(self._homes, (*size, *size)).T
        sums = cv2.integral(ink)
        total = sums[bottom, right] - sums[bottom, left] - sums[top, right] + sums[top, left]
        shares = total / self._inks
        inked = np.flatnonzero(shares > _LEAST_INK)
        likeliest = inked[np.abs(np.log(shares[inked])).argsort(kind="stable")[:_MOST_SLID]]
        found = []
        for mark in self._homed[likeliest].tolist():
            miniature = self.marks[mark].specimens.miniature
            x, y, correlation = slide(ink, *miniature)
            if correlation > _LEAST_SLID:
                found.append((mark, x, y, x + miniature.ink.shape[1], y + len(miniature.ink)))
        if not found:
            return []
        slid, boxes = np.array(found)[:, :1], np.array(found)[:, 1:] * page.per_mm
        patterns = windows.standardize(windows.sample(page.integral, boxes)[:, 0])
        rows, which = np.nonzero(slid == self._mark_of[self._whole])
        return self._ranked(page, patterns, rows, self._whole[which], boxes[rows], rows * 0)

    @cached_property
    def _homes(self) -> np.ndarray:
        """For each mark that has a place, the box around all of its examples."""
        haunts = [self.marks[mark].specimens.haunt for mark in self._homed.tolist()]
        return np.array(haunts).reshape(-1, 4).round().astype(int).clip(0)

    @cached_property
    def _inks(self) -> np.ndarray:
        return np.array([self.marks[mark].specimens.ink for mark in self._homed.tolist()])

    def rivals(self, page: Survey, pose: np.ndarray, levels: np.ndarray) -> list[Guess]:
        """Every mark of the right shape, scored on the `levels` that lie at an aligned pose."""
        width, height = poses.size(pose).tolist()
        neurons = self._whole[np.abs(self._whole_shapes - math.log(width / height)) < 0.15]
        rows = np.zeros_like(neurons)
        boxes = poses.bounds(pose)[np.newaxis][rows]
        pattern = windows.standardize(levels[np.newaxis])
        return self._ranked(page, pattern, rows, neurons, boxes, rows + poses.turns_of(pose))

    def pose(self, guess: Guess) -> np.ndarray:
        """The whole mark's pose, if the guess is right."""
        left, top, right, bottom = self._views[guess.neuron].tolist()
        width, height = self._sides[guess.mark].tolist()
        width, height = width * (right - left), height * (bottom - top)
        box = guess.box
        seen = [box[2] - box[0], box[3] - box[1]][:: -1 if guess.turns % 2 else 1]
        across, down = seen[0] / (right - left), seen[1] / (bottom - top)
        if min(seen) < _ROUGH_CELLS or (right - left) * (bottom - top) < 1:
            # A short side is measured roughly, so both take the scale that they give together.
            scale = (seen[0] * width + seen[1] * height) / (width**2 + height**2)
            across, down = scale * width / (right - left), scale * height / (bottom - top)
        # As complex numbers, the mark's two sides turn by a product.
        first, second = across * 1j**guess.turns, down * 1j ** (guess.turns + 1)
        center = complex(box[0] + box[2], box[1] + box[3]) / 2
        corner = center - (first * (left + right) + second * (top + bottom)) / 2
        entries = first.real, second.real, corner.real, first.imag, second.imag, corner.imag
        return np.array((*entries, 0.0, 0.0, 1.0)).reshape(3, 3)

    def _ranked(
        self,
        page: Survey,
        patterns: np.ndarray,
        rows: np.ndarray,
        neurons: np.ndarray,
        boxes: np.ndarray,
        turns: np.ndarray,
    ) -> list[Guess]:
        """Score `patterns[rows[k]]`, from `boxes[k]` in `turns[k]`, with `neurons[k]`."""
        outputs, layers = np.empty(len(rows), np.float32), self._layer_of[neurons]
        for number, layer in enumerate(self._layers):
            own = layers == number if len(self._layers) > 1 else slice(None)
            sums = layer.pair_sums(patterns, rows[own], self._slot[neurons[own]])
            outputs[own] = layer.activate(sums)
        marks = self._mark_of[neurons]
        for number in self._evolved and self._evolved.intersection(marks.tolist()):
            own = marks == number
            # The neurons of such a mark only break ties between its views.
            outputs[own] *= 0.01
            outputs[own] += 0.99 * self.marks[number].outputs(patterns[rows[own]])
        doubts = _doubts(outputs, boxes / page.per_mm, turns, neurons, self._view_places)
        best = doubts.argsort()[:_MOST_GUESSES]
        columns = marks, self._levels[neurons], outputs, neurons, boxes, turns
        rows_of_guesses = zip(*(column[best].tolist() for column in columns), strict=True)
        return list(map(Guess._make, rows_of_guesses))


@njit(nogil=True, cache=True)
def _doubts(
    outputs: np.ndarray,
    boxes: np.ndarray,
    turns: np.ndarray,
    neurons: np.ndarray,
    homes: np.ndarray,
) -> np.ndarray:
    """Low for a high output, more so if the box is upright and where the neuron's view was."""
    doubts = np.empty(len(outputs))
    for k in range(len(outputs)):
        moved = 0.0
        for side in range(4):
            apart = abs(boxes[k, side] - homes[neurons[k], side])
            moved = max(moved, apart if apart < 60 else 60.0)  # NaN, from a logo file, is far
        doubts[k] = -outputs[k] - (turns[k] == 0) * (0.08 + 0.2 * np.exp(-moved / 20))
    return doubts


@njit(nogil=True, cache=True, fastmath={"reassoc", "contract"})
def _shortlist(
    sketches: np.ndarray,
    firsts: np.ndarray,
    lasts: np.ndarray,
    sizes: np.ndarray,
    columns: np.ndarray,
    neuron_sizes: np.ndarray,
    excluded: np.ndarray,
    bar: float,
) -> tuple[np.ndarray, np.ndarray]:
    """The pairs of a pattern and a neuron of like shape and size whose sketches are most alike."""
    rows, neurons = np.empty(_MOST_ASKED, np.int64), np.empty(_MOST_ASKED, np.int64)
    alike = np.empty(_MOST_ASKED, np.float32)
    totals, count = np.empty(columns.shape[1], np.float32), 0
    for row in range(len(sketches)):
        own, first, many = (
            sketches[row],
            np.uint64(firsts[row]),
            np.uint64(lasts[row] - firsts[row]),
        )
        for at in range(many):
            totals[at] = 0
        # With a column for each neuron, SIMD takes many neurons at once.
        for i in range(0, len(own), 4):
            a, b, c, d = own[i], own[i + 1], own[i + 2], own[i + 3]
            for at in range(many):
                totals[at] += a * columns[i, first + at] + b * columns[i + 1, first + at]
                totals[at] += c * columns[i + 2, first + at] + d * columns[i + 3, first + at]
        for at in range(many):
            neuron, total = first + at, totals[at]
            if total <= bar or excluded[neuron]:
                continue
            # A NaN size, from a logo file, suits any region.
            if abs(neuron_sizes[neuron] - sizes[row]) > _SIZE_TOLERANCE:
                continue
            rows[count], neurons[count], alike[count] = row, neuron, total
            count += 1
            while count == len(rows):
                bar += 0.01
                count = 0
                for k in range(len(rows)):
                    rows[count], neurons[count], alike[count] = rows[k], neurons[k], alike[k]
                    count += alike[k] > bar
    return rows[:count], neurons[:count]
