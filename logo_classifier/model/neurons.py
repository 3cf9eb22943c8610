"""From a mark's specimens to its network. Nothing here depends on any other mark."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from statistics import median

import cv2
import numpy as np

from logo_classifier.engines import Engine
from logo_classifier.model.marks import AS_PRINTED, Mark, Settings, Specimens
from logo_classifier.networks import wrbf
from logo_classifier.networks.grbf import Network
from logo_classifier.vision import distortions, light, poses, windows
from logo_classifier.vision.likeness import SecondLook, Usual

_SPREAD = wrbf.Spread.uniform(windows.INPUTS)
# A pattern this many standard deviations off its center in every input gets an output of 0.5.
_TOLERANCE = 1.0
_LEVELS = (100, 130, 160, 190, 215)
_SHIFTS = 3
_UNKNOWN = Usual(0.13, 5.0)  # pages from one folder get the benefit of the doubt


def train_mark(specimens: Specimens, settings: Settings) -> Mark:
    """The paper's initialization and learning rule for each view of the mark, or evolution."""
    layers, views, levels, curves = [], [], [], []
    taught = list(patterns_by_view(specimens))
    for level, view, own in taught:
        count = settings.neurons if level == AS_PRINTED else 1
        layer = wrbf.initialize(own, count, _SPREAD, order=settings.order, rho=settings.rho, gain=1)
        layer = wrbf.calibrate(layer, own, _SPREAD, margin=_TOLERANCE)
        others = background()[(background() @ own[0]) < 0.6 * windows.INPUTS]
        layer, curve = wrbf.train_group(layer, own, others, epochs=settings.epochs, step=0.1)
        layers.append(layer)
        curves.append(curve)
        views += [view] * layer.neurons
        levels += [level] * layer.neurons
    detector, curve = None, np.mean(curves, axis=0)
    if settings.engine is Engine.GRBF:
        detector, curve = _evolve([own for _, _, own in taught])
    return Mark(
        specimens,
        wrbf.Layer.stack(layers),
        np.array(views),
        np.array(levels),
        usual=_usual(specimens),
        curve=tuple(curve.tolist()),
        detector=detector,
    )


def draft_mark(specimens: Specimens) -> Mark:
    """An untrained mark with one neuron for each view: enough to ask whether it recurs."""
    views = np.vstack([poses.UNIT_BOX, specimens.parts])
    integral = windows.integral_of(specimens.crops[0])
    centers = windows.standardize(windows.sample(integral, specimens.in_crop(views))[:, 0])
    weights = np.full_like(centers, np.log(2) / (windows.INPUTS * _TOLERANCE**2))
    layer = wrbf.Layer(centers, weights, np.zeros(len(views), np.float32))
    return Mark(specimens, layer, views, np.full(len(views), AS_PRINTED), usual=_UNKNOWN)


def patterns_by_view(specimens: Specimens) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
    """Each view's level and box, and its patterns from the specimens and distorted copies."""
    rng = np.random.default_rng(0)
    crops = specimens.at(AS_PRINTED)
    copies = [*crops, distortions.blurred(crops[0])]
    copies += [light.gray_of(crop) for crop in specimens.crops[specimens.colored][:2]]
    whole = np.array(poses.UNIT_BOX)
    plans = [(AS_PRINTED, [whole, *specimens.parts], copies)]
    for level, inked in _black_and_white(specimens):
        same = poses.overlaps(inked, whole) > 0.85
        plans.append((level, [whole] if same else [whole, inked], specimens.at(level)))
    for level, views, pictures in plans:
        integrals = [windows.integral_of(picture) for picture in pictures]
        for view in views:
            box = specimens.in_crop(view)
            sampled = [windows.sample(i, distortions.shifted(box, _SHIFTS, rng)) for i in integrals]
            yield level, view, windows.standardize(np.concatenate(sampled)[:, 0])


@cache
def background() -> np.ndarray:
    """Patterns that are nobody's mark: words, lines and blocks of made-up print."""
    rng = np.random.default_rng(0)
    patterns = []
    for lines, letters in [(1, 4), (1, 9), (1, 25), (2, 12), (3, 16), (5, 22)] * 4:
        page = np.full((22 * lines, 14 * letters), 255, np.uint8)
        for line in range(lines):
            text = "".join(
                rng.choice(list("aeinorstdhlgpBMT  "), rng.integers(letters // 2, letters))
            )
            cv2.putText(page, "E" + text, (0, 22 * line + 16), cv2.FONT_HERSHEY_SIMPLEX, 0.6, 0, 2)
        x, y, width, height = cv2.boundingRect(255 - page)
        box = np.array([(x, y, x + width, y + height)])
        patterns.append(windows.sample(windows.integral_of(page), box)[0, 0])
    return windows.standardize(np.array(patterns))


def _evolve(views: Sequence[np.ndarray]) -> tuple[Network, np.ndarray]:
    """A GRBF network for the mark against "none of these", and its best fitness by generation."""
    from logo_classifier.networks.grbf.detector import DETECTOR, evolve_detector  # loads SciPy

    clean = np.concatenate(views)
    noise = np.random.default_rng(0).normal(size=(2, *clean.shape)).astype(np.float32)
    # Without patterns between the two classes, evolution would put the border anywhere.
    own = np.concatenate([clean, windows.standardize(clean + 0.8 * noise[0])])
    unlike = (background() @ clean.T).max(axis=1) < 0.6 * windows.INPUTS
    others = np.concatenate([background()[unlike], windows.standardize(clean + 3 * noise[1])])
    nodes = len(views), len(views) + 1, len(views) + 2
    return evolve_detector(own, others, replace(DETECTOR, nodes=nodes, generations=20))


def _black_and_white(specimens: Specimens) -> Iterator[tuple[int, np.ndarray]]:
    """Thresholds at which the mark looks different, each with the box of the ink that is left."""
    if specimens.typeset:
        return
    left, top, right, bottom = specimens.box.round().astype(int)
    gray = light.gray_of(specimens.crops[0])[top:bottom, left:right]
    known = [_edges(gray)]
    detail = np.abs(known[0]).sum()
    for level in _LEVELS:
        bilevel = cv2.threshold(gray, level, 255, cv2.THRESH_BINARY)[1]
        # Paper noise decides what becomes of a tint that lies right at the threshold.
        x, y, width, height = cv2.boundingRect(cv2.medianBlur(255 - bilevel, 3))
        edges = _edges(bilevel)
        if width * height < 0.1 * gray.size or np.abs(edges).sum() < 0.3 * detail:
            continue
        if all(edges @ old < 0.93 * np.linalg.norm(edges) * np.linalg.norm(old) for old in known):
            known.append(edges)
            yield level, np.array([x, y, x + width, y + height]) / np.tile(gray.shape[::-1], 2)


def _edges(gray: np.ndarray) -> np.ndarray:
    """The steps in brightness, scaled as if the darkest ink were black."""
    padded = cv2.copyMakeBorder(gray, 3, 3, 3, 3, cv2.BORDER_CONSTANT, value=255)
    smooth = cv2.GaussianBlur(padded.astype(np.float32), (5, 5), 1.2)
    return cv2.Laplacian(smooth, -1).ravel() / max(255 - int(gray.min()), 1)


def _usual(specimens: Specimens) -> Usual:
    """How the typical specimen compares with the rest."""
    looks = specimens.template().looks
    if len(looks) < 2:
        return Usual()
    # A few suffice, since only their median counts.
    found = [SecondLook(np.delete(looks, k, 0)).compare(looks[k]) for k in range(len(looks))[:3]]
    agreement, flaw = median(f.agreement for f in found), median(f.flaw for f in found)
    return Usual(1 - agreement, min(flaw, 2.0))
