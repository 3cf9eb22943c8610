"""What a Python user would write instead: OpenCV keypoints, a FLANN index and RANSAC.

Generous on purpose: a peer is told where each example's logo is, or else that it is at the top.
"""

from collections import Counter
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
import pypdfium2

from tools.benchmark.pages import Case

_CAMERA_FRAME = (1080, 1920)
_SCAN_SCALE = 200 / 72  # pixels of a scan for each point of a PDF
_NEIGHBORS = 8
_EXAMPLES_TRIED = 8


class Method(StrEnum):
    ORB = "orb"
    SIFT = "sift"


class _Tuning(NamedTuple):
    pixels: float
    flann: dict[str, Any]
    power: float  # FLANN squares Euclidean distances
    close: float
    far: float


_HASHING = {"algorithm": 6, "table_number": 8, "key_size": 20, "multi_probe_level": 0}
_TUNINGS = {
    Method.ORB: _Tuning(1.1e6, _HASHING, 1, 50, 128),
    Method.SIFT: _Tuning(1.9e6, {"algorithm": 1, "trees": 4}, 0.5, 300, 1000),
}


class Guess(NamedTuple):
    """A peer's best sender. Whether to accept it is a matter of a threshold on the inliers."""

    sender: str = ""
    inliers: int = 0


class Peer:
    def __init__(self, method: Method, examples: Iterable[Case]) -> None:
        self._tuning = _TUNINGS[method]
        self._finder: Any = (
            cv2.ORB.create(4000, edgeThreshold=15) if method is Method.ORB else cv2.SIFT.create()
        )
        self._senders: list[str] = []
        points, features, owners = [], [], []
        for example in examples:
            gray, scale = self._read(example.path)
            box = example.box or _letterhead(gray.shape[1] / scale, gray.shape[0] / scale)
            x, y, width, height = (int(length * scale) for length in box)
            mask = np.zeros_like(gray)
            mask[max(y - 4, 0) : y + height + 4, max(x - 4, 0) : x + width + 4] = 255
            found, described = self._finder.detectAndCompute(gray, mask)
            if found:
                points += [keypoint.pt for keypoint in found]
                features.append(described)
                owners += [len(self._senders)] * len(found)
                self._senders.append(example.sender)
        self._points, self._owners = np.array(points, np.float32), np.array(owners)
        self._sender_of = np.unique(self._senders, return_inverse=True)[1][self._owners]
        self._features = np.vstack(features)
        cv2.setRNGSeed(0)  # Both kinds of index are built at random.
        self._index: Any = cv2.flann.Index(self._features, self._tuning.flann)

    def guess_file(self, path: Path) -> Guess:
        return self.guess(self._read(path)[0])

    def guess(self, gray: np.ndarray) -> Guess:
        found, described = self._finder.detectAndCompute(gray, None)
        best = Guess()
        if len(found) < _NEIGHBORS:
            return best
        query, match = self._matches(described)
        seen = np.asarray(cv2.KeyPoint.convert(found))[query]
        for example, votes in Counter(self._owners[match]).most_common(_EXAMPLES_TRIED):
            if votes < 4:
                break
            own = self._owners[match] == example
            inliers = _count_inliers(self._points[match[own]], seen[own])
            if inliers > best.inliers:
                best = Guess(self._senders[example], inliers)
        return best

    def _matches(self, described: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Pairs that pass Lowe's ratio test against the nearest feature of another sender."""
        near, distance = self._index.knnSearch(described, _NEIGHBORS, params={"checks": 32})
        distance = distance.astype(float) ** self._tuning.power
        distance[near < 0] = self._tuning.far
        other = self._sender_of[near] != self._sender_of[near[:, :1]]
        rival = np.where(other, distance, distance[:, -1:]).min(1, keepdims=True)
        kept = (distance < 0.8 * rival) & (distance < self._tuning.close) & (near >= 0)
        query, rank = np.nonzero(kept)
        return query, near[query, rank]

    def _read(self, path: Path) -> tuple[np.ndarray, float]:
        """The first page in gray, shrunk to the pixel budget, and the factor that shrank it."""
        if path.suffix == ".pdf":
            with pypdfium2.PdfDocument(path) as document:
                page = document[0]
                scale = min(_SCAN_SCALE, (self._tuning.pixels / np.prod(page.get_size())) ** 0.5)
                drawn = page.render(scale, grayscale=True).to_numpy().squeeze().copy()
            return drawn, scale / _SCAN_SCALE
        gray = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
        if gray is None:
            raise ValueError(f"OpenCV cannot read {path}.")
        whole = gray.shape == _CAMERA_FRAME
        scale = 1.0 if whole else min(1.0, (self._tuning.pixels / gray.size) ** 0.5)
        return cv2.resize(gray, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), scale


def _letterhead(width: float, height: float) -> tuple[float, ...]:
    """Where a letterhead is, given the size at about 200 dpi of a sheet or a till slip."""
    return 0, 0, width, 0.16 * height if width > 1000 else 0.6 * width


def _count_inliers(taught: np.ndarray, seen: np.ndarray) -> int:
    move, inside = cv2.estimateAffinePartial2D(taught, seen, ransacReprojThreshold=4)
    if move is None or not 0.25 < np.hypot(*move[0, :2]) < 3:
        return 0
    return len(np.unique(taught[inside.ravel() > 0].round(), axis=0))
