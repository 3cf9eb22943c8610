import csv
from pathlib import Path

import numpy as np
import pytest

from logo_classifier.live.loop import LiveLoop, Request
from logo_classifier.live.session import CaptureSession
from logo_classifier.model.lessons import Lesson
from logo_classifier.model.marks import Model
from logo_classifier.model.teaching import teach
from logo_classifier.recognizer import Recognizer
from logo_classifier.sources.camera import open_feed
from logo_classifier.sources.camera_demo import DemoFeed
from logo_classifier.sources.camera_feed import FeedState
from logo_classifier.sources.documents import read_page
from tools.generate.samples import sample_cast
from tools.generate.video import write_video

EXAMPLES = Path(__file__).parents[2] / "samples" / "examples"
FIRST, SECOND = sorted(folder.name for folder in EXAMPLES.iterdir())[:2]


def taught(*senders):
    lessons = {name: [Lesson(f) for f in sorted((EXAMPLES / name).iterdir())] for name in senders}
    return Recognizer(teach(Model(), lessons)[0])


@pytest.fixture(scope="module")
def recognizer():
    return taught(FIRST, SECOND)


def demo(*senders, turns=0):
    pages = [read_page(EXAMPLES / sender / "letter-1.jpg").pixels for sender in senders]
    return DemoFeed([np.rot90(page, turns) for page in pages], paced=False, repeat=False)


def test_a_video_gives_one_record_for_each_sheet(tmp_path):
    video = write_video(tmp_path, sample_cast(), sheets=4, fps=10)
    with (tmp_path / "truth.csv").open(encoding="utf-8") as table:
        truth = list(csv.DictReader(table))
    recognizer = taught(*{row["sender"] for row in truth} - {""})
    loop = LiveLoop(open_feed(str(video)), recognizer, preview=False)
    rows = [capture.result for update in loop.run() for capture in update.captures]
    assert [(row.file, row.page, row.sender or "") for row in rows] == [
        (str(video), int(row["sheet"]), row["sender"]) for row in truth
    ]


def test_a_capture_is_upright_and_on_disk_when_it_is_announced(recognizer, tmp_path):
    loop = LiveLoop(demo(FIRST, turns=1), recognizer, CaptureSession(tmp_path), preview=False)
    capture = next(capture for update in loop.run() for capture in update.captures)
    assert CaptureSession(tmp_path).documents == (capture.document,)
    assert capture.document.path.parent == tmp_path / FIRST
    saved = read_page(capture.document.path)
    sheet = read_page(EXAMPLES / FIRST / "letter-1.jpg")
    assert saved.height / saved.width == pytest.approx(sheet.height / sheet.width, rel=0.02)
    again = recognizer.inspect_page(saved)
    assert (again.result.sender, again.turns) == (FIRST, 0)


def test_the_answer_comes_and_goes_with_each_sheet_and_rest_costs_no_recognition(recognizer):
    answers, inspections, frames = [None], set(), 0
    for update in LiveLoop(demo(FIRST, SECOND), recognizer).run():
        sender = update.answer and update.answer.sender
        answers += [sender] * (sender != answers[-1])
        inspections.add(update.inspection)
        frames += 1
    assert answers[:4] == [None, FIRST, None, SECOND]
    assert set(answers[4:]) <= {None}
    assert len(inspections) < frames / 3
    assert update.status.state is FeedState.ENDED


def test_a_new_model_is_used_at_once_on_a_still_sheet(recognizer):
    loop = LiveLoop(demo(FIRST), taught(SECOND))
    updates = loop.run()
    assert next(update for update in updates if update.captures).captures[0].result.sender is None
    loop.recognizer = recognizer
    assert next(updates).inspection.result.sender == FIRST


def test_capture_by_hand_retake_and_stop(recognizer, tmp_path):
    session = CaptureSession(tmp_path)
    loop = LiveLoop(demo(FIRST, SECOND), recognizer, session, preview=False)
    numbers = []
    for frame, update in enumerate(loop.run()):
        numbers += [capture.result.page for capture in update.captures]
        if frame in (29, 60):
            loop.request(Request.CAPTURE if frame == 29 else Request.RETAKE)
        if frame == 90:
            loop.stop()
    assert (frame, numbers) == (90, [1, 1])
    assert [document.result.sender for document in session.documents] == [FIRST]


def test_nothing_is_recorded_while_hands_free_is_off(recognizer):
    loop = LiveLoop(demo(FIRST), recognizer, preview=False)
    loop.hands_free = False
    assert not any(update.captures for update in loop.run())
