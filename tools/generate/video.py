"""A clerk's sheets under a fixed camera, with the true record of each."""

from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from tools.generate import camera
from tools.generate.chance import add_noise, pick, stream
from tools.generate.letters import letter
from tools.generate.mail import arrivals
from tools.generate.page import Color
from tools.generate.paper import Paper, blend
from tools.generate.rows import Cast
from tools.generate.sets import make_empty_folder
from tools.generate.tables import write_table

_SKINS: tuple[Color, ...] = ((232, 186, 158), (198, 142, 104), (124, 82, 58))
# Strokes from one point to another with a thickness, in frame heights from the middle fingertip.
_HAND = (
    ((0.01, 0.22), (0.02, 0.29), 0.19),
    ((0.02, 0.3), (0.2, 1.4), 0.15),
    ((-0.07, 0.04), (-0.05, 0.2), 0.045),
    ((-0.01, 0.0), (-0.005, 0.2), 0.046),
    ((0.05, 0.02), (0.04, 0.2), 0.044),
    ((0.11, 0.07), (0.08, 0.22), 0.038),
    ((-0.17, 0.17), (-0.06, 0.3), 0.052),
)


def _jog(quad: np.ndarray, reach: float, degrees: float, rng: Generator) -> np.ndarray:
    """Move a sheet by `reach` pixels in any direction, and turn it by up to `degrees`."""
    turn = cv2.getRotationMatrix2D(quad.mean(0).tolist(), rng.uniform(-degrees, degrees), 1)
    angle = rng.uniform(0, 2 * np.pi)
    turn[:, 2] += reach * np.cos(angle), reach * np.sin(angle)
    return cv2.transform(quad[None], turn)[0]


class _Desk:
    """What the camera sees. Each action changes it and yields its frames."""

    def __init__(self, size: tuple[int, int], fps: int, seed: int) -> None:
        self._size, self._fps, self._seed = size, fps, seed
        self._rng = rng = stream(seed, "desk")
        self._bare = camera.desk(pick(rng, camera.DESKS), size)
        self._light, self._skin = camera.lighting(size, rng), pick(rng, _SKINS)
        self._away = np.array([0.15 * size[0], 1.15 * size[1]], np.float32)
        self._below = self._bare  # everything under the top sheet
        self._top: tuple[Paper, np.ndarray] | None = None
        self._turn = 0

    def _scene(self) -> np.ndarray:
        scene = self._below.copy()
        if self._top:
            camera.lay(scene, *self._top)
        return scene

    def _progress(self, seconds: float) -> np.ndarray:
        """From just after 0 to 1, a value for each frame, slow at both ends."""
        steps = max(round(seconds * self._fps), 2)
        return (1 - np.cos(np.linspace(0, np.pi, steps + 1)[1:])) / 2

    def _with_hand(self, scene: np.ndarray, tip: np.ndarray, blur: float) -> np.ndarray:
        height = self._size[1]
        mask = np.zeros(scene.shape[:2], np.uint8)
        for start, end, thickness in _HAND:
            ends = np.rint(tip + height * np.array([start, end])).astype(int).tolist()
            cv2.line(mask, ends[0], ends[1], 255, round(thickness * height))
        shadow = cv2.blur(np.roll(mask, height // 30, axis=1), (height // 20, height // 20))
        blend(scene, shadow // 3, (0, 0, 0))
        blend(scene, cv2.blur(mask, (height // 100, 3)), self._skin)
        return camera.expose(scene, self._light, blur, self._rng)

    def _reach(self, start: np.ndarray, end: np.ndarray, seconds: float) -> Iterator[np.ndarray]:
        scene = self._scene()
        for done in self._progress(seconds):
            yield self._with_hand(scene.copy(), start + done * (end - start), 0.6)

    def _grip(self) -> np.ndarray:
        assert self._top
        quad = self._top[1]
        return (quad.mean(0) + quad[np.argsort(quad[:, 1])[2:]].sum(0)) / 3

    def _slide(self, end: np.ndarray, seconds: float) -> Iterator[np.ndarray]:
        assert self._top
        paper, start = self._top
        for done in self._progress(seconds):
            self._top = paper, (start + done * (end - start)).astype(np.float32)
            yield self._with_hand(self._scene(), self._grip(), 1.8)

    def rest(self, seconds: float) -> Iterator[np.ndarray]:
        still = camera.develop(self._scene(), self._light, 0.6)
        for _ in self._progress(seconds):
            frame = still.copy()
            add_noise(frame, camera.NOISE, self._rng)
            yield frame

    def put_down(self, paper: Paper) -> Iterator[np.ndarray]:
        """Slide a sheet in, squarely onto the one that lies there, if any."""
        if not self._top:
            self._turn = pick(self._rng, (0, 0, 0, 90, 180)) + int(self._rng.integers(-5, 6))
        quad = camera.place(paper, self._turn, self._size, stream(self._seed, "tripod"))
        quad = _jog(quad + 0.06 * (quad.mean(0) - quad), 0.005 * self._size[1], 1, self._rng)
        self._below = self._scene()
        self._top = paper, quad + self._away
        yield from self._slide(quad, 0.5)
        yield from self._reach(self._grip(), self._grip() + self._away / 2, 0.25)

    def pass_hand(self) -> Iterator[np.ndarray]:
        width, height = self._size
        y = self._rng.uniform(0.02, 0.4) * height
        ends = self._rng.permutation([[-0.2 * width, y], [1.15 * width, y]])
        yield from self._reach(ends[0], ends[1], self._rng.uniform(0.7, 1.2))

    def nudge(self) -> Iterator[np.ndarray]:
        assert self._top
        yield from self._reach(self._grip() + self._away / 2, self._grip(), 0.2)
        reach = self._rng.uniform(0.008, 0.025) * self._size[1]
        yield from self._slide(_jog(self._top[1], reach, 2.5, self._rng), 0.25)
        yield from self._reach(self._grip(), self._grip() + self._away / 2, 0.2)

    def clear(self) -> Iterator[np.ndarray]:
        """Pull away the whole pile, which is drawn as its top sheet."""
        assert self._top
        self._below = self._bare
        yield from self._slide(self._top[1] + self._away, 0.4)
        self._top = None


def write_video(
    out: Path,
    cast: Cast,
    sheets: int = 50,
    size: tuple[int, int] = camera.FULL_HD,
    fps: int = 15,
    seed: int = 1,
) -> Path:
    """Write video.mp4 and truth.csv, a row for each sheet. Return the video's path."""
    if size[0] % 2 or size[1] % 2:
        raise ValueError("A video's width and height must be even.")
    make_empty_folder(out)
    rng, desk, path = stream(seed, "video"), _Desk(size, fps, seed), out / "video.mp4"
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), fps, size)
    if not writer.isOpened():
        raise OSError(f"OpenCV cannot write {path}.")
    written = 0

    def film(frames: Iterator[np.ndarray]) -> float:
        """Record frames, and return the time after them."""
        nonlocal written
        for frame in frames:
            writer.write(cv2.cvtColor(frame, cv2.COLOR_RGB2BGR))
            written += 1
        return round(written / fps, 3)

    truth, on_top, repeats = [], False, 0
    film(desk.rest(0.6))
    for number, (arrival, following) in enumerate(islice(pairwise(arrivals(cast, rng)), sheets), 1):
        start = film(desk.put_down(letter(arrival.stationery, rng)))
        end = film(desk.rest(rng.uniform(1.2, 1.6)))
        hand, nudge = rng.random(2) < 0.3
        for happens, action in ((hand, desk.pass_hand), (nudge, desk.nudge)):
            if happens:
                film(action())
                end = film(desk.rest(1.2))
        truth.append(
            (number, arrival.sender, arrival.kind, start, end, int(on_top), int(hand), int(nudge))
        )
        # Runs from one sender alternate between the two ways of changing sheets.
        repeat = following.stationery is arrival.stationery
        repeats += repeat
        on_top = number < sheets and (repeats % 2 == 1 if repeat else rng.random() < 0.4)
        if not on_top:
            film(desk.clear())
            film(desk.rest(0.6))
    writer.release()
    header = ("sheet", "sender", "kind", "start", "end", "on_top", "hand", "nudge")
    write_table(out / "truth.csv", header, truth)
    return path
