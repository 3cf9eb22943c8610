import json
import os

import numpy as np
import pytest

from logo_classifier.errors import LogoClassifierError, UsageError
from logo_classifier.live.session import CaptureSession
from logo_classifier.results import Box, Candidate, Result, Status
from logo_classifier.sources.documents import read_pages


def page(level):
    return np.full((140, 100, 3), level, np.uint8)


def by(sender):
    if sender is None:
        return Result(status=Status.REJECTED, reason="unknown")
    candidates = (Candidate(sender, 0.9),)
    return Result(status=Status.ACCEPTED, sender=sender, box=Box(1, 2, 3, 4), candidates=candidates)


def contents(folder):
    """The folder and the pages' gray levels of every PDF."""
    return sorted(
        (path.parent.name, [round(p.pixels.mean(), -1) for p in read_pages(path, 5000)])
        for path in folder.glob("*/*.pdf")
    )


@pytest.fixture
def session(tmp_path):
    session = CaptureSession(tmp_path)
    session.add(page(10), by("Acme"))
    session.add(page(20), by(None))
    return session


def test_documents_are_pdfs_under_their_sender(session, tmp_path):
    session.add(page(30), by("Acme"))
    assert contents(tmp_path) == [("Acme", [10]), ("Acme", [30]), ("_review", [20])]
    assert session.documents[0].as_row()["destination"] == str(session.documents[0].path)


def test_odd_names_stay_inside_and_apart(tmp_path):
    session = CaptureSession(tmp_path)
    senders = ["../A", "A/B", "A:B", "a_b", "_review", None]
    folders = {session.add(page(10), by(sender)).path.parent for sender in senders}
    assert len({folder.name.lower() for folder in folders}) == len(senders)
    assert {folder.parent for folder in folders} == {tmp_path}


def test_the_list_survives_a_restart(session, tmp_path):
    reopened = CaptureSession(tmp_path)
    assert reopened.documents == session.documents
    reopened.add_to_previous()
    assert contents(tmp_path) == [("Acme", [10, 20])]


def test_a_retake_may_change_the_sender_and_keeps_the_old_picture(session, tmp_path):
    session.retake(page(30), by("Bolt"))
    assert contents(tmp_path) == [("Acme", [10]), ("Bolt", [30]), ("_discarded", [20])]
    assert [document.result.sender for document in session.documents] == ["Acme", "Bolt"]


def test_a_retake_replaces_only_the_last_page(session, tmp_path):
    session.add_to_previous()
    session.retake(page(30), by(None))
    assert contents(tmp_path) == [("Acme", [10, 30]), ("_discarded", [10, 20])]


def test_discarding_deletes_nothing(session, tmp_path):
    session.discard(session.documents[0])
    with pytest.raises(UsageError, match="no earlier document"):
        session.add_to_previous()
    session.discard()
    with pytest.raises(UsageError, match="no such document"):
        session.discard()
    assert contents(tmp_path) == [("_discarded", [10]), ("_discarded", [20])]


def test_no_hidden_copy_outlasts_its_place_in_the_list(session, tmp_path):
    session.documents[0].path.unlink()
    reopened = CaptureSession(tmp_path)
    assert reopened.documents == session.documents[1:]
    reopened.clear_list()
    assert [path.name for path in (tmp_path / ".captures").iterdir()] == ["folders"]
    assert contents(tmp_path) == [("_review", [20])]


def test_damaged_records_are_passed_over(session, tmp_path):
    first, second = (tmp_path / ".captures").glob("*.json")
    first.write_text("{")
    second.write_text(json.dumps(json.loads(second.read_text()) | {"path": ["..", "other.pdf"]}))
    assert CaptureSession(tmp_path).documents == ()
    assert len(contents(tmp_path)) == 2


@pytest.mark.parametrize("failing", range(4))
def test_a_full_disk_at_any_step_loses_no_page(session, tmp_path, monkeypatch, failing):
    steps = iter(range(99))

    def sync(descriptor):
        if next(steps) == failing:
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", sync)
    with pytest.raises(LogoClassifierError, match="No space left"):
        session.add_to_previous()
    assert {level for _, levels in contents(tmp_path) for level in levels} == {10, 20}
    assert CaptureSession(tmp_path).documents[:2] == session.documents


def test_senders_with_like_names_keep_their_own_folders_after_a_new_list(tmp_path):
    folders = []
    for sender in "A/B", "A_B", "A/B":
        session = CaptureSession(tmp_path)
        document = session.add(page(250), by(sender))
        folders.append(document.path.parent.name)
        session.clear_list()
    assert folders == ["A_B", "A_B (2)", "A_B"]
