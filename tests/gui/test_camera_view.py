import csv
import itertools
from types import SimpleNamespace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLabel

from logo_classifier import locations
from logo_classifier.gui import preferences
from logo_classifier.gui.teaching.dialog import TeachingDialog
from logo_classifier.live.session import CaptureSession
from logo_classifier.networks.decision import Thresholds
from logo_classifier.results import Result, Status
from logo_classifier.sources import camera as cameras
from logo_classifier.sources.documents import read_page, read_pages
from tests.gui import using
from tests.gui.using import FIRST, PATIENCE, SECOND, THIRD, click, letter
from tests.sources.mjpeg import serve

NAME = "<b>Smith</b> & Sons"


@pytest.fixture(autouse=True)
def plugged_in(monkeypatch):
    """No test may open a real camera of the machine that runs it."""
    found = []
    monkeypatch.setattr(cameras, "enumerate_cameras", lambda backend: found)
    return found


@pytest.fixture(scope="module")
def still_video(tmp_path_factory):
    path = tmp_path_factory.mktemp("video") / "still.mp4"
    return using.write_video(path, [using.lying_still(letter(FIRST))] * 120, 3)


@pytest.fixture
def until(qtbot):
    return lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)


def test_teach_recognize_retrain_undo_and_reopen(
    qtbot, until, settle, empty_workbench, open_workbench, open_window, still_video
):
    samples = locations.SAMPLE_MODEL.read_bytes()
    window = open_window(empty_workbench)
    camera = window.show_view("Camera")
    assert window.welcome.isVisible()
    camera.chooser.choose_named(still_video)
    until(lambda: camera.answer.headline.text() == FIRST)
    assert camera.answer.scores.candidates[0].sender == FIRST
    assert camera.answer.inputs.pattern.shape == (384,)

    qtbot.keyClick(camera.canvas, Qt.Key.Key_T)
    dialog = using.opened(window, TeachingDialog)
    until(dialog.marks.count)
    qtbot.keyClicks(dialog.name, NAME)
    qtbot.keyClick(dialog.name, Qt.Key.Key_Return)
    until(lambda: camera.answer.headline.text() == NAME)
    assert not window.welcome.isVisible()
    assert locations.SAMPLE_MODEL.read_bytes() == samples
    taught = using.weights(empty_workbench.own.senders[NAME])

    senders = window.show_view("Senders")
    showing = [label for label in window.findChildren(QLabel) if NAME in label.text()]
    assert {label.textFormat() for label in showing} == {Qt.TextFormat.PlainText}
    senders.detail.tabs.setCurrentIndex(1)
    senders.detail.advanced.neurons.setValue(3)
    click(senders.detail.advanced.retrain)
    settle(empty_workbench)
    assert using.weights(empty_workbench.file.load().senders[NAME]) != taught
    assert camera.runner.recognizer is empty_workbench.recognizer
    assert window.menus.undo.text() == "&Undo: Retrain <b>Smith</b> && Sons"
    click(senders.undo)
    settle(empty_workbench)
    window.close()

    reopened = open_workbench(locations.own_model())
    assert using.weights(reopened.own.senders[NAME]) == taught
    camera = open_window(reopened).show_view("Camera")
    camera.chooser.choose_named(still_video)
    until(lambda: camera.answer.headline.text() == NAME)


def test_each_sheet_is_on_disk_at_its_sound_and_the_answer_leaves_with_it(
    until, settle, workbench, open_window, tmp_path, monkeypatch
):
    on_disk = []
    count = lambda: on_disk.append(len(list(tmp_path.glob("captures/*/*.pdf"))))  # noqa: E731
    monkeypatch.setattr(QApplication, "beep", count)
    frames = using.frames_of(letter(FIRST, 1), letter(FIRST, 2), letter(SECOND))
    video = using.write_video(tmp_path / "desk.mp4", itertools.islice(frames, 0, None, 6), 10)
    window = open_window(workbench)
    camera = window.show_view("Camera")
    camera.chooser.choose_named(video)
    until(camera.placard.again.isVisible)
    assert len(on_disk) == 3
    assert all(count >= number for number, count in enumerate(on_disk, 1))
    assert camera.answer.headline.text() == "No sheet"

    using.choose(camera.captures.menu, "Export")
    using.pick(window, tmp_path / "list")
    settle(workbench)
    with (tmp_path / "list.csv").open(encoding="utf-8-sig") as table:
        assert [row["sender"] for row in csv.DictReader(table)] == [FIRST, FIRST, SECOND]


def test_keys_capture_retake_add_and_discard(
    qtbot, until, workbench, open_window, still_video, tmp_path
):
    camera = open_window(workbench).show_view("Camera")
    camera.hands_free.setChecked(False)
    camera.chooser.choose_named(still_video)
    until(lambda: camera.answer.headline.text() == FIRST)

    def press(key):
        with qtbot.waitSignal(camera.captures.changed, timeout=PATIENCE):
            qtbot.keyClick(camera.canvas, key)
        assert camera.captures.list.topLevelItemCount() == len(camera.captures.documents)
        return [len(list(read_pages(document.path))) for document in camera.captures.documents]

    assert press("c") == [1]
    assert press(" ") == [1, 1]
    assert press("r") == [1, 1]
    assert press("a") == [2]
    assert press("d") == []
    assert len(list(tmp_path.glob("captures/_discarded/*.pdf"))) == 2


def test_adding_another_senders_sheet_is_asked_about_and_takes_the_sheet_that_was_meant(
    qtbot, settle, workbench, open_window, tmp_path
):
    camera, session = open_window(workbench).show_view("Camera"), CaptureSession(tmp_path / "c")

    def capture(sender):
        session.add(read_page(letter(sender)).pixels, Result(status=Status.ACCEPTED, sender=sender))
        camera.captures.show_session(session)

    def listed(session):
        settle(workbench)
        return [(document.result.sender, len(document.pages)) for document in session.documents]

    capture(FIRST)
    capture(SECOND)
    qtbot.keyClick(camera.canvas, Qt.Key.Key_A)
    assert listed(session) == [(FIRST, 1), (SECOND, 1)]
    capture(THIRD)
    using.agree(camera)
    assert listed(session) == listed(CaptureSession(session.folder)) == [(FIRST, 2), (THIRD, 1)]


def test_the_app_recovers_from_a_cut_stream_and_keeps_its_password(
    until, workbench, open_window, tmp_path, monkeypatch
):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    window = open_window(workbench)
    camera = window.show_view("Camera")
    with serve(using.lying_still(letter(FIRST)), pause=0.08) as stream:
        using.choose(camera.chooser.menu(), "Network stream")
        using.answer(window, f"http://clerk:hunter2@{stream.host}/video")
        until(lambda: camera.captures.documents)
        stream.mode = "cut"
        until(lambda: "gives no picture" in camera.placard.message.text())
        assert camera.placard.isVisible()
        assert camera.answer.headline.text() == "No sheet"
        shown = [camera.chooser.text(), camera.placard.message.text()]

        stream.picture, stream.mode = using.lying_still(letter(SECOND)), "on"
        until(lambda: len(camera.captures.documents) == 2)
        assert not camera.placard.isVisible()
        window.close()
    assert [document.result.sender for document in camera.captures.documents] == [FIRST, SECOND]
    stored = [*tmp_path.glob("captures/.captures/*.json"), locations.data_folder() / "app.ini"]
    assert "hunter2" not in "".join(shown + [path.read_text() for path in stored])


@pytest.mark.parametrize(
    "name", ["Acme", "Beteiligungsgesellschaft", "Lüdenscheidt & Partner " * 4]
)
def test_a_long_name_shows_whole(workbench, open_window, name):
    panel = open_window(workbench).show_view("Camera").answer
    panel.show_answer(Result(status=Status.ACCEPTED, sender=name), Thresholds(), None)
    room, metrics = panel.headline.parentWidget().size(), panel.headline.fontMetrics()
    assert panel.headline.heightForWidth(room.width()) <= room.height()
    assert max(map(metrics.horizontalAdvance, name.split())) <= room.width()
    assert (panel.headline.property("role") == "answer") == (name == "Acme")


def test_a_remembered_camera_is_waited_for(until, workbench, open_window):
    preferences.remember("camera/name", "Desk & Cam")
    camera = open_window(workbench).show_view("Camera")
    camera.chooser.resume()
    until(lambda: "Desk & Cam is not plugged in" in camera.placard.message.text())
    assert camera.chooser.text() == "Desk && Cam"


def test_the_first_camera_is_taken_and_remembered(
    until, workbench, open_window, plugged_in, tmp_path
):
    plugged_in.append(SimpleNamespace(index=4321, name="Desk Cam", path=str(tmp_path)))
    camera = open_window(workbench).show_view("Camera")
    until(lambda: "Desk Cam gives no picture" in camera.placard.message.text())
    assert preferences.recall("camera/name") == "Desk Cam"

    using.choose(camera.chooser.menu(), "Turn off")
    camera = open_window(workbench).show_view("Camera")
    camera.chooser.resume()
    until(lambda: not workbench.tasks.running)
    assert camera.chooser.source is None


def test_the_demo_leaves_nothing_among_the_captures(until, empty_workbench, open_window, tmp_path):
    window = open_window(empty_workbench)
    camera = window.show_view("Camera")
    click(camera.placard.demo)
    until(lambda: camera.captures.documents)
    window.close()
    assert camera.captures.documents[0].result.sender in empty_workbench.model.senders
    assert not camera.captures.documents[0].path.exists()
    assert not (tmp_path / "captures").exists()


def test_a_folder_that_cannot_take_captures_stops_the_camera(
    until, workbench, open_window, still_video, tmp_path
):
    (tmp_path / "captures").write_text("in the way")
    window = open_window(workbench)
    camera = window.show_view("Camera")
    camera.chooser.choose_named(still_video)
    until(camera.placard.again.isVisible)
    assert "Captures cannot be saved" in camera.placard.message.text()
