import os
import shutil
import sys

import pytest

from logo_classifier import ModelFile, Recognizer, locations
from tests.cli.commands import run
from tests.model.pages import BANK, EXAMPLES, FREIGHT, INBOX, WATER, answers, contents, letter

JSONL = "--format", "jsonl"


@pytest.fixture
def folders(tmp_path):
    for sender in (BANK, FREIGHT):
        shutil.copytree(EXAMPLES / sender, tmp_path / "examples" / sender)
    return tmp_path / "examples"


def own_model():
    return ModelFile(locations.own_model()).load()


def test_train_adds_to_the_users_own_model(folders):
    for skipped in ("_review", ".trash"):
        shutil.copytree(EXAMPLES / WATER, folders / skipped)
    assert run("teach", WATER, EXAMPLES / WATER).status == 0
    done = run("train", folders, *JSONL)
    assert done.rows == [{"sender": s, "marks": 1, "used": 3, "unused": 0} for s in (FREIGHT, BANK)]
    assert (done.status, str(locations.own_model()) in done.err) == (0, True)
    assert [row["sender"] for row in run("senders", "list", *JSONL).rows] == [WATER, FREIGHT, BANK]
    classified = run("classify", letter(BANK), INBOX / "scan-01.jpg", *JSONL)
    assert [row["sender"] for row in classified.rows] == [BANK, None]


def test_train_keeps_its_engine_and_thresholds(folders):
    assert run("train", folders, "--engine", "grbf", "--upper", 0.6, "--lower", 0.1).status == 0
    model = own_model()
    assert (model.engine, model.thresholds.upper, model.thresholds.lower) == ("grbf", 0.6, 0.1)
    assert answers(model, letter(BANK)) == [BANK]


def test_a_forgotten_name_does_not_make_a_sender_of_the_first_file():
    done = run("teach", *(EXAMPLES / BANK).iterdir())
    assert (done.status, "Give the sender's name first" in done.err) == (2, True)
    assert not locations.own_model().exists()


def test_train_names_a_stray_page(folders):
    stray = shutil.copy(letter(FREIGHT), folders / BANK)
    done = run("train", folders)
    assert (done.status, f"{stray}: It carries the logo of {FREIGHT}" in done.err) == (0, True)
    assert answers(own_model(), letter(FREIGHT)) == [FREIGHT]


@pytest.mark.parametrize(
    ("path", "complaint"),
    [(f"{BANK}/empty.jpg", "The file is empty"), ("Idle/.keep", "Nothing was learned for Idle")],
)
def test_train_carries_on_past_trouble_and_ends_with_status_1(folders, path, complaint):
    (folders / path).parent.mkdir(exist_ok=True)
    (folders / path).touch()
    done = run("train", folders)
    assert (done.status, complaint in done.err) == (1, True)
    assert set(own_model().senders) == {BANK, FREIGHT}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_train_with_names_that_are_not_text(folders):
    latin = os.fsdecode(b"caf\xe9")
    shutil.copytree(EXAMPLES / WATER, folders / latin)
    (folders / BANK / "letter-1.jpg").rename(folders / BANK / f"{latin}.jpg")
    done = run("train", folders)
    assert (done.status, "was left out" in done.err) == (1, True)
    assert own_model().senders[BANK].examples[0].name == "caf?.jpg"


def test_teach_takes_the_box_that_classify_printed():
    file = INBOX / "two-pages.pdf"
    row = run("classify", file, *JSONL).rows[0]
    assert run("teach", "Boxed", file, "--box", row["box"], "--page", row["page"]).status == 0
    assert answers(own_model(), EXAMPLES / row["sender"] / "letter-1.jpg") == ["Boxed"]


def test_teach_needs_yes_for_another_senders_page(sample_model):
    words, before = (
        ("teach", "New", letter(BANK), "--model", sample_model),
        sample_model.read_bytes(),
    )
    refused = run(*words)
    assert (refused.status, "add --yes" in refused.err) == (1, True)
    assert sample_model.read_bytes() == before
    confirmed = run(*words, "--yes")
    assert (confirmed.status, f"New cannot be told from {BANK}" in confirmed.err) == (0, True)


@pytest.mark.parametrize(
    ("words", "status"),
    [
        (("teach", "A", INBOX / "blank.jpg", "--upper", 0.7), 1),
        (("teach", "", letter(BANK), "--upper", 0.7), 2),
        (("teach", "A", "missing.jpg"), 2),
        (("teach", "A", "."), 2),
        (("teach", "A", letter(BANK), "--page", 2), 2),
        (("teach", "A", letter(BANK), "--lower", 0.9), 2),
        (("teach", "A", letter(BANK), "--box", "1,2,3"), 2),
        (("teach", "A", letter(BANK), "--box", "1,2,0,4"), 2),
        (("teach", "A", letter(BANK), "--box", "1,2,inf,nan"), 2),
        (("train", "missing"), 2),
        (("train", "."), 2),
        (("senders", "list"), 2),
        (("senders", "rename", "A", "B"), 2),
        (("senders", "remove", "A"), 2),
    ],
)
def test_a_call_that_fails_creates_nothing(tmp_path, monkeypatch, words, status):
    monkeypatch.chdir(tmp_path)
    done = run(*words, "--model", "new/model.h5")
    assert (done.status, bool(done.err), contents(tmp_path)) == (status, True, {})


def test_senders_are_renamed_merged_and_removed(folders):
    file = ModelFile(locations.own_model())
    assert "No sender" in run("senders", "list").err
    run("train", folders)
    assert run("senders", "rename", BANK, "=1+1").status == 0
    assert "'=1+1,1,3" in run("senders", "list", "--format", "csv").out
    assert run("senders", "merge", FREIGHT, "=1+1").status == 0
    assert run("senders", "list", *JSONL).rows == [{"sender": "=1+1", "marks": 2, "examples": 6}]
    assert run("senders", "remove", "=1+1").status == 0
    assert (file.load().senders, file.album.examples()) == ({}, set())
    assert Recognizer.load(file.previous).senders == ["=1+1"]
