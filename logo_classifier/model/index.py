"""All neurons of a model side by side, and the guesses that they make about a page."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit

from logo_classifier.model.marks import AS_PRINTED, Mark
from logo_classifier.networks.wrbf import Layer
from logo_classifier.vision import poses, windows
from logo_classifier.vision.survey import Survey

_ASKED = 400  # pairs of a pattern and a neuron that are scored in full
_SHAPE_TOLERANCE = 0.33  # in log aspect ratio
_SIZE_TOLERANCE = 0.9  # in log size
_MOST_GUESSES = 120


class Guess(NamedTuple):
    mark: int
    level: int
    output: float
    neuron: int
    pattern: int  # four times the region, plus the quarter turns


Guesses = Sequence[Guess]


class Index:
    def __init__(self, marks: Sequence[Mark]) -> None:
        self.marks = tuple(marks)
        counts = [mark.neurons.neurons for mark in marks]
        self._mark_of = np.repeat(np.arange(len(marks)), counts)
        self._evolved = np.array([mark.detector is not None for mark in marks])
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
        self.places = np.array([np.median(mark.specimens.places, axis=0) for mark in marks])
        shares = self._views[:, 2:] - self._views[:, :2]
        shapes = np.log(shares * self._sides[self._mark_of])
        sizes = np.log(shares * (self.places[:, 2:] - self.places[:, :2])[self._mark_of])
        self._by_shape = np.argsort(shapes[:, 0] - shapes[:, 1], kind="stable")
        self._shapes = (shapes[:, 0] - shapes[:, 1])[self._by_shape]
        self._sizes = sizes.mean(axis=1)[self._by_shape]
        self._sketches = sketches[self._by_shape]
        self._bilevel = (self._levels != AS_PRINTED)[self._by_shape]

    def guesses(self, page: Survey) -> Guesses:
        """Where the network thinks that marks lie, the likeliest first."""
        boxes = page.regions.boxes
        sides = np.log((boxes[:, 2:] - boxes[:, :2]) / page.per_mm)
        shapes = np.outer(sides[:, 0] - sides[:, 1], (1, -1, 1, -1)).ravel()
        rows, ranks = _shortlist(
            windows.sketch(page.patterns),
            np.searchsorted(self._shapes, shapes - _SHAPE_TOLERANCE),
            np.searchsorted(self._shapes, shapes + _SHAPE_TOLERANCE),
            np.repeat(sides.mean(axis=1), 4),
            self._sketches,
            self._sizes,
            self._bilevel & (not page.bilevel),
        )
        neurons = self._by_shape[ranks]
        outputs = np.empty(len(rows), np.float32)
        for number, layer in enumerate(self._layers):
            own = self._layer_of[neurons] == number
            sums = layer.pair_sums(page.patterns, rows[own], self._slot[neurons[own]])
            outputs[own] = layer.activate(sums)

        marks, turns = self._mark_of[neurons], rows % 4
        for number in np.unique(marks[self._evolved[marks]]):
            own = marks == number
            # The neurons of such a mark only break ties between its views.
            outputs[own] *= 0.01
            outputs[own] += 0.99 * self.marks[number].outputs(page.patterns[rows[own]])
        found = boxes[rows // 4] / page.per_mm
        taught = self.places[marks]
        taught = np.tile(taught[:, :2], 2) + self._views[neurons] * np.tile(
            taught[:, 2:] - taught[:, :2], 2
        )
        distance = np.nan_to_num(np.abs(found - taught).max(axis=1), nan=30)
        promise = outputs + (turns == 0) * (0.08 + 0.2 * np.exp(-distance / 20))
        best = np.argsort(-promise, kind="stable")[:_MOST_GUESSES]
        columns = marks, self._levels[neurons], outputs, neurons, rows
        return list(map(Guess, *(column[best].tolist() for column in columns)))

    def pose(self, page: Survey, guess: Guess) -> np.ndarray:
        """The whole mark's pose, if the guess is right."""
        region, turns, neuron = (
            page.regions.boxes[guess.pattern // 4],
            guess.pattern % 4,
            guess.neuron,
        )
        left, top, right, bottom = self._views[neuron].tolist()
        width, height = self._sides[self._mark_of[neuron]].tolist()
        width, height = width * (right - left), height * (bottom - top)
        seen = (region[2:] - region[:2]).tolist()[:: -1 if turns % 2 else 1]
        # A short side is measured roughly, so both take the scale that they give together.
        scale = (seen[0] * width + seen[1] * height) / (width**2 + height**2)
        across, down = (
            scale * width / seen[0] / (right - left),
            scale * height / seen[1] / (bottom - top),
        )
        within = np.array(
            [
                (across, 0, 0.5 - across * (left + right) / 2),
                (0, down, 0.5 - down * (top + bottom) / 2),
                (0, 0, 1),
            ]
        )
        return poses.of_box(region) @ poses.TURNS[turns] @ within


@njit(nogil=True, cache=True, fastmath={"reassoc", "contract"})
def _shortlist(
    sketches: np.ndarray,
    firsts: np.ndarray,
    lasts: np.ndarray,
    sizes: np.ndarray,
    neuron_sketches: np.ndarray,
    neuron_sizes: np.ndarray,
    excluded: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The pairs of a pattern and a neuron of like shape and size whose sketches are most alike."""
    rows, neurons = np.empty(8 * _ASKED, np.int64), np.empty(8 * _ASKED, np.int64)
    alike = np.empty(8 * _ASKED, np.float32)
    count, bar = 0, 0.15
    for row in range(len(sketches)):
        for neuron in range(firsts[row], lasts[row]):
            # A NaN size, from a logo file, suits any region.
            if excluded[neuron] or abs(neuron_sizes[neuron] - sizes[row]) > _SIZE_TOLERANCE:
                continue
            total = np.float32(0)
            for i in range(32):
                total += sketches[row, i] * neuron_sketches[neuron, i]
            if total <= bar:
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
