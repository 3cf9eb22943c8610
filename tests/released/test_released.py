"""What a release wrote opens whole and works. The files of a release are never written again."""

import json
import os
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest

from logo_classifier import ModelFile
from logo_classifier.filing.review import Desk
from logo_classifier.model import format
from tests.cli.commands import run
from tests.filing.inboxes import contents
from tests.model.pages import STRANGERS, answers, examples, letter
from tests.released.write import BANK, FREIGHT, SCANNED, WATER

RELEASED = Path(__file__).parent / "0.1.0"
JSONL = "--format", "jsonl"


@pytest.fixture
def mailroom(tmp_path, monkeypatch):
    """A copy, as the current folder, with the place and the dates that git does not keep."""
    folder = shutil.copytree(RELEASED, tmp_path.resolve() / "mailroom")
    journal = folder / "filed" / ".logo-classifier" / "journal.jsonl"
    place = json.dumps(folder.as_posix()).strip('"')
    journal.write_bytes(journal.read_bytes().replace(b"/tmp/mailroom", place.encode()))
    for path in folder.rglob("*"):
        os.utime(path, (SCANNED, SCANNED))
    monkeypatch.chdir(folder)
    monkeypatch.setenv("LOGO_CLASSIFIER_MODEL", "model.h5")
    return folder


def test_a_model_opens_whole():
    model = ModelFile(RELEASED / "model.h5").load()
    assert [
        (name, sender.settings.engine, sender.repeats, sender.marks[0].drawn)
        for name, sender in model.senders.items()
    ] == [
        (FREIGHT, "grbf", False, False),
        (BANK, "wrbf", True, True),
        (WATER, "wrbf", False, False),
    ]
    assert (model.thresholds.upper, model.thresholds.lower, len(model.ignored)) == (0.55, 0.25, 1)
    catalog, arrays = format.flatten(model)
    with h5py.File(RELEASED / "model.h5") as file:
        assert json.loads(json.dumps(catalog)) == json.loads(file["catalog"][()].tobytes())
        for name in set(file) - {"catalog"}:
            np.testing.assert_array_equal(arrays[name], file[name], name, strict=True)


def test_a_model_recognizes_and_learns_on(mailroom):
    pages = [letter("Birchfield Freight"), *(examples(sender)[1] for sender in (BANK, WATER))]
    expected = [FREIGHT, BANK, WATER, None, None, None]
    file = ModelFile("model.h5")
    assert answers(file.load(), *pages, *STRANGERS) == expected
    assert run("teach", BANK, examples(BANK)[0]).status == 0
    assert run("teach", "Motors", *examples("Tealvane Motors")).status == 0
    assert len(file.load().senders[BANK].examples) == 2
    pages = [letter("Tealvane Motors"), *pages, *STRANGERS]
    assert answers(file.load(), *pages) == ["Motors", *expected]


def test_a_journal_opens_whole(mailroom):
    runs = run("undo", "filed", "--list", *JSONL).rows
    assert [(row["run"], row["files"]) for row in runs] == [(1, 1), (3, 2), (4, 1)]
    assert [
        (record.destination.name, record.action, record.result.sender or record.result.reason)
        for record in Desk("filed").records()
    ] == [
        ("bank.jpg", "copied", BANK),
        ("stack p1.pdf", "moved", FREIGHT),
        ("stack p2.pdf", "moved", "unconfirmed"),
        ("water.jpg", "moved", WATER),
    ]


def test_filing_goes_on_from_a_journal(mailroom):
    shutil.copy(letter("Birchfield Freight"), "inbox/new.jpg")
    rows = [run("sort", inbox, "filed", *JSONL).rows for inbox in ("filed/_review", "inbox")]
    assert [[Path(row["destination"]).parts[-2:] for row in own] for own in rows] == [
        [(WATER, "stack p2.pdf")],
        [("_review", "blank.jpg"), ("Birchfield _ Freight", "new.jpg")],
    ]


def test_all_in_a_journal_can_be_undone(mailroom):
    filed = contents(mailroom / "filed")
    restored = {
        "water.jpg": filed[f"{WATER}/water.jpg"],
        "stack.pdf": filed["_originals/stack.pdf"],
    }
    expected = contents(mailroom / "inbox") | restored
    assert run("undo", "filed", "--all").status == 0
    assert (contents(mailroom / "inbox"), contents(mailroom / "filed")) == (expected, {})
    assert list(ModelFile("model.h5").load().senders) == [FREIGHT, BANK]
