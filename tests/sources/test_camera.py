import threading
import time
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from logo_classifier.errors import Fault, UnreadableFileError, UsageError
from logo_classifier.sources import camera
from logo_classifier.sources.camera import CameraFeed, list_cameras, open_feed, without_secrets
from logo_classifier.sources.camera_feed import FeedState
from tests.sources.mjpeg import serve


def red_frame(level):
    return np.full((120, 160, 3), (0, 0, level), np.uint8)


def write_video(path, frames=40, rate=10):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), rate, (160, 120))
    for number in range(frames):
        writer.write(red_frame(5 * number + 40))
    writer.release()
    return path


def wait_for(feed, state):
    deadline = time.monotonic() + 20
    while feed.status.state is not state:
        assert time.monotonic() < deadline, feed.status
        feed.read()


def next_frame(feed):
    return next(frame for _ in range(100) if (frame := feed.read()))


@pytest.fixture
def stream(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with serve(red_frame(50)) as state:
        yield state


def test_a_video_gives_every_frame_in_rgb_by_its_own_clock(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_video(tmp_path / "desk.avi").rename("büro.avi")
    with open_feed("büro.avi") as feed:
        assert feed.status.message == "160 x 120, 10 frames a second, MJPG"
        frames = list(iter(feed.read, None))
        assert feed.status.state is FeedState.ENDED
    assert [frame.seconds for frame in frames] == pytest.approx(np.arange(40) / 10)
    assert [frame.picture[9, 9, 0] for frame in frames] == pytest.approx(range(40, 240, 5), abs=4)


def test_half_a_video_is_an_error_after_its_frames(tmp_path):
    path = write_video(tmp_path / "desk.avi")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with open_feed(str(path)) as feed:
        assert feed.read()
        with pytest.raises(UnreadableFileError, match="breaks off") as caught:
            list(iter(feed.read, None))
    assert caught.value.reason is Fault.DAMAGED


def test_a_file_that_is_no_video(tmp_path):
    (tmp_path / "notes.mp4").write_text("not a video")
    with pytest.raises(UnreadableFileError, match="not a playable video"):
        open_feed(str(tmp_path / "notes.mp4"))


def test_a_stream_recovers_from_a_cut_and_keeps_its_password(stream, capfd):
    with open_feed(f"http://clerk:hunter2@{stream.host}/video") as feed:
        assert next_frame(feed).picture[9, 9, 0] == pytest.approx(50, abs=4)
        stream.mode = "cut"
        wait_for(feed, FeedState.UNAVAILABLE)
        time.sleep(0.7)  # Long enough for an attempt to reconnect to fail.
        trouble = feed.status.message
        stream.picture, stream.mode = red_frame(200), "on"
        wait_for(feed, FeedState.LIVE)
        assert next_frame(feed).picture[9, 9, 0] == pytest.approx(200, abs=4)
    assert trouble.startswith(f"http://{stream.host}/video gives no picture")
    assert capfd.readouterr() == ("", "")
    assert "feed" not in [thread.name for thread in threading.enumerate()]


def test_a_stall_is_reported_and_a_slow_reader_gets_the_newest_frame(stream):
    with open_feed(f"http://{stream.host}/?action=stream") as feed:
        assert feed.name == f"http://{stream.host}/?action=stream"
        next_frame(feed)
        stream.mode = "stalled"
        wait_for(feed, FeedState.STALLED)
        stream.mode = "on"
        time.sleep(0.2)
        stream.picture = red_frame(200)
        time.sleep(0.5)
        assert next_frame(feed).picture[9, 9, 0] == pytest.approx(200, abs=4)


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("rtsp://admin:p@ss/w#rd@cam.test:554/main", "rtsp://cam.test:554/main"),
        ("http://cam.test/video.cgi?user=admin&pwd=secret", "http://cam.test/video.cgi"),
        ("http://cam.test/video.cgi?user=admin&pwd=se@cret", "http://..."),
        ("rtsp://cam.test/user=admin_password=secret_channel=1", "rtsp://cam.test/"),
        ("rtsp://cam.test/live?channel=1&subtype=0", "rtsp://cam.test/live?channel=1&subtype=0"),
        ("admin:secret@cam.test/main", "cam.test/main"),
    ],
)
def test_addresses_are_shown_without_secrets(address, shown):
    assert without_secrets(address) == shown


@settings(derandomize=True)
@given(st.text("@:/?#&=;% x"), st.sampled_from(["rtsp://a:{}@cam.test/1", "http://cam.test?p={}"]))
def test_no_punctuation_lets_a_password_through(punctuation, form):
    assert "SECRET" not in without_secrets(form.format(f"SECRET{punctuation}SECRET"))


def test_twin_cameras_get_names_of_their_own(monkeypatch):
    twins = [SimpleNamespace(index=n, name="Desk Cam", path=f"camera{n}") for n in (2, 0)]
    monkeypatch.setattr(camera, "enumerate_cameras", lambda backend: twins)
    assert [found[:2] for found in list_cameras()] == [(0, "Desk Cam"), (2, "Desk Cam (2)")]


def test_without_a_camera_the_message_says_so(monkeypatch):
    monkeypatch.setattr(camera, "enumerate_cameras", lambda backend: [])
    with pytest.raises(UsageError, match="No camera was found"):
        open_feed()
    with pytest.raises(UsageError, match=r"no camera or video file called cam\.test"):
        open_feed("admin:secret@cam.test")
    with CameraFeed("Desk Cam") as feed:
        wait_for(feed, FeedState.UNAVAILABLE)
        assert feed.status.message == "Desk Cam is not plugged in. Trying again."
