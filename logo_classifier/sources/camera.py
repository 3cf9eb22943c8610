"""Cameras, network streams and video files, all through `cv2.VideoCapture`."""

import contextlib
import os
import re
import sys
import threading
import time
from abc import abstractmethod
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import cv2
from cv2_enumerate_cameras import enumerate_cameras

from logo_classifier.errors import Fault, UnreadableFileError, UsageError
from logo_classifier.sources.camera_feed import Feed, FeedState, FeedStatus, Frame, Pacer

# OpenCV and FFmpeg print a stream's address when it fails, password included. FFmpeg's level is
# read once, at its first use in the process, so it cannot wait until a feed is opened.
os.environ["OPENCV_FFMPEG_LOGLEVEL"] = "-8"
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)

_BACKEND = {"win32": cv2.CAP_MSMF, "darwin": cv2.CAP_AVFOUNDATION}.get(sys.platform, cv2.CAP_V4L2)
_WANTED_SIZE = (1920, 1080)  # About 90 dpi on A4; larger modes are mostly too slow to follow.
_USUAL_RATE = 30
_READ_WAIT = 0.2
_KEEPING_UP_SECONDS = 0.06
_STALL_SECONDS = 1.5
_TIMEOUT_SECONDS = 5
_RETRY_SECONDS = 0.5

_STREAM = re.compile(r"[a-z][a-z0-9+]+://", re.IGNORECASE)
# Cameras also take passwords as parameters of any name, in the query or in the path.
_PARAMETERS = re.compile(r"[?#;].*|(?<=/)[^/?]*=.*", re.DOTALL)
_HARMLESS = re.compile(r"\?(?:(?:action|channel|subtype|resolution|fps)=\w+(?:&|$))+")


class Camera(NamedTuple):
    number: int
    name: str  # Unique among the cameras that are plugged in.
    path: str


def list_cameras() -> list[Camera]:
    """The cameras that are plugged in. Their names outlast replugging; their numbers may not."""
    cameras = []
    seen: Counter[str] = Counter()
    for found in sorted(enumerate_cameras(_BACKEND), key=lambda found: found.index):
        seen[found.name] += 1
        name = found.name if seen[found.name] == 1 else f"{found.name} ({seen[found.name]})"
        cameras.append(Camera(found.index, name, found.path or ""))
    return cameras


def open_feed(source: str | None = None, *, paced: bool = False) -> Feed:
    """Open a stream's address, a video file, or a camera by name, number or device path.

    The default is the first camera. `paced` plays a video at its own speed.
    """
    if source and _STREAM.match(source):
        return StreamFeed(source)
    # Unlike Path.is_file, this is False for a name that is too long to be a file's.
    if source and os.path.isfile(source):  # noqa: PTH113
        return VideoFeed(source, paced=paced)
    for camera in list_cameras():
        if source in (None, camera.name, str(camera.number), camera.path):
            return CameraFeed(camera.name)
    if source is None:
        raise UsageError("No camera was found. Plug one in, or name a video file or a stream.")
    raise UsageError(f"There is no camera or video file called {without_secrets(source)}.")


def without_secrets(address: str) -> str:
    """A stream's address without the parts that may hold a password."""
    scheme = found[0] if (found := _STREAM.match(address)) else ""
    # Passwords are often typed unescaped, so all that comes before the last @ counts as one.
    login, _, rest = address.removeprefix(scheme).rpartition("@")
    if re.search(r"[/?].*=", login, re.DOTALL):
        return f"{scheme}..."  # The @ may be inside a parameter, and the rest of it a password.
    rest = _PARAMETERS.sub(lambda found: found[0] if _HARMLESS.fullmatch(found[0]) else "", rest)
    return scheme + rest


class VideoFeed(Feed):
    """Every frame of a file, timed by the file's own clock."""

    in_real_time = False

    def __init__(self, path: str | Path, *, paced: bool = False) -> None:
        self.name = os.fspath(path)
        # FFmpeg would take the start of a relative name such as "10:30.mp4" for a protocol.
        self._capture = cv2.VideoCapture(os.fspath(Path(path).absolute()), cv2.CAP_FFMPEG)
        if not self._capture.isOpened():
            raise UnreadableFileError(path, Fault.UNSUPPORTED, "This is not a playable video.")
        rate = self._capture.get(cv2.CAP_PROP_FPS)
        self._interval = 1 / (rate if rate > 0 else _USUAL_RATE)
        self._duration = self._capture.get(cv2.CAP_PROP_FRAME_COUNT) * self._interval
        self._seconds = -self._interval
        self._pacer = Pacer() if paced else None
        self._status = FeedStatus(FeedState.LIVE, _describe(self._capture))

    @property
    def status(self) -> FeedStatus:
        return self._status

    def read(self) -> Frame | None:
        """Raises `UnreadableFileError` if the video breaks off well before its stated end."""
        delivered, picture = self._capture.read()
        if not delivered:
            self._status = FeedStatus(FeedState.ENDED, "The video has ended.")
            if self._seconds < 0 or self._seconds < 0.95 * self._duration - 1:
                message = f"The video breaks off after {max(self._seconds, 0):.0f} seconds."
                raise UnreadableFileError(self.name, Fault.DAMAGED, message)
            return None
        stamp = self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
        self._seconds = stamp if stamp > self._seconds else self._seconds + self._interval
        if self._pacer:
            self._pacer.wait_until(self._seconds)
        return Frame(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB, picture), self._seconds)

    def close(self) -> None:
        self._capture.release()


class _ReconnectingFeed(Feed):
    """The newest frame of a source that may come and go.

    A thread takes every frame, so that none grows stale in a buffer, but decodes one only for a
    reader that is waiting, or that keeps up: its next frame is decoded while it works on the last.
    """

    def __init__(self, name: str) -> None:
        self.name = name
        self._status = FeedStatus(FeedState.CONNECTING, f"Connecting to {name}.")
        self._last_arrival = self._last_read = time.monotonic()
        self._frame: Frame | None = None
        self._wanted = False
        self._handover = threading.Condition()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._keep_connected, name="feed", daemon=True)
        self._thread.start()

    @abstractmethod
    def _connect(self) -> cv2.VideoCapture: ...

    @abstractmethod
    def _trouble(self) -> str:
        """Why there is no picture, and what to try."""

    @property
    def status(self) -> FeedStatus:
        status = self._status
        if (
            status.state is FeedState.LIVE
            and time.monotonic() > self._last_arrival + _STALL_SECONDS
        ):
            return FeedStatus(FeedState.STALLED, f"{self.name} has stopped sending pictures.")
        return status

    def read(self) -> Frame | None:
        keeping_up = time.monotonic() < self._last_read + _KEEPING_UP_SECONDS
        with self._handover:
            self._wanted = True
            self._handover.wait_for(lambda: self._frame is not None, _READ_WAIT)
            frame, self._frame = self._frame, None
            self._wanted = keeping_up or frame is None
        self._last_read = time.monotonic()
        return frame

    def close(self) -> None:
        """May wait some seconds for a source that hangs: OpenCV cannot be interrupted."""
        self._closing.set()
        self._thread.join(2 * _TIMEOUT_SECONDS + 1)

    def _keep_connected(self) -> None:
        while not self._closing.is_set():
            capture = self._connect()
            # Some drivers answer a torn frame or a pulled plug with an exception.
            with contextlib.suppress(cv2.error):
                self._relay(capture)
            capture.release()
            self._status = FeedStatus(FeedState.UNAVAILABLE, f"{self._trouble()} Trying again.")
            self._closing.wait(_RETRY_SECONDS)
        self._status = FeedStatus(FeedState.ENDED, f"{self.name} is closed.")

    def _relay(self, capture: cv2.VideoCapture) -> None:
        while not self._closing.is_set() and capture.grab():
            self._last_arrival = time.monotonic()
            if self._status.state is not FeedState.LIVE:
                self._status = FeedStatus(FeedState.LIVE, _describe(capture))
            with self._handover:
                if not self._wanted:
                    self._frame = None  # No longer the newest.
                    continue
            delivered, picture = capture.retrieve()
            if delivered:
                frame = Frame(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB, picture), self._last_arrival)
                with self._handover:
                    self._frame, self._wanted = frame, False
                    self._handover.notify()


class CameraFeed(_ReconnectingFeed):
    """A camera by its name. It need not be plugged in yet."""

    def _camera(self) -> Camera | None:
        return next((camera for camera in list_cameras() if camera.name == self.name), None)

    def _connect(self) -> cv2.VideoCapture:
        capture = cv2.VideoCapture()
        camera = self._camera()
        if camera and capture.open(camera.number, _BACKEND):
            # The format goes first: uncompressed, USB 2 carries about five such frames a second.
            capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
            capture.set(cv2.CAP_PROP_FRAME_WIDTH, _WANTED_SIZE[0])
            capture.set(cv2.CAP_PROP_FRAME_HEIGHT, _WANTED_SIZE[1])
            capture.set(cv2.CAP_PROP_FPS, _USUAL_RATE)
        return capture

    def _trouble(self) -> str:
        camera = self._camera()
        if camera is None:
            return f"{self.name} is not plugged in."
        if sys.platform == "linux" and not os.access(camera.path, os.R_OK | os.W_OK):
            return f'You are not permitted to use {self.name}. Ask to join the group "video".'
        return (
            f"{self.name} gives no picture. Close other programs that use it, and allow camera "
            "access in the system's privacy settings."
        )


class StreamFeed(_ReconnectingFeed):
    """A network stream, such as RTSP or MJPEG over HTTP."""

    def __init__(self, address: str) -> None:
        self._address = address
        super().__init__(without_secrets(address))

    def _connect(self) -> cv2.VideoCapture:
        limit = 1000 * _TIMEOUT_SECONDS
        options = [cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, limit, cv2.CAP_PROP_READ_TIMEOUT_MSEC, limit]
        # Each further decoding thread would hold back a frame.
        options += [cv2.CAP_PROP_N_THREADS, 1]
        return cv2.VideoCapture(self._address, cv2.CAP_FFMPEG, options)

    def _trouble(self) -> str:
        return f"{self.name} gives no picture. Check the address, the login and the network."


def _describe(capture: cv2.VideoCapture) -> str:
    width, height = capture.get(cv2.CAP_PROP_FRAME_WIDTH), capture.get(cv2.CAP_PROP_FRAME_HEIGHT)
    rate = capture.get(cv2.CAP_PROP_FPS)
    code = (int(capture.get(cv2.CAP_PROP_FOURCC)) & 0xFFFFFFFF).to_bytes(4, "little").strip()
    parts = [f"{width:.0f} x {height:.0f}"]
    if rate > 0:
        parts.append(f"{rate:.0f} frames a second")
    if code.isalnum():
        parts.append(code.decode())
    return ", ".join(parts)
