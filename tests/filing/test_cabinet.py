import os
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pathvalidate import is_valid_filename

from logo_classifier import disk, names
from logo_classifier.disk import Snapshot
from logo_classifier.errors import UsageError
from logo_classifier.filing.cabinet import Cabinet, Piece, check_apart
from logo_classifier.filing.journal import JournalError
from logo_classifier.filing.undo import list_runs, undo
from logo_classifier.sources.documents import read_pages
from tests.filing.inboxes import SORTED, actions, contents, fill, put, sort
from tests.sources.encoding import numbered, shade

ACME = [Piece("Acme")]


@pytest.fixture
def inbox(tmp_path):
    return tmp_path / "in"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def test_a_dry_run_is_the_plan_that_a_move_applies_and_undo_reverses(inbox, out):
    before = fill(inbox)
    plan = sort(inbox, out, dry_run=True)
    assert not out.exists()
    done = sort(inbox, out)
    assert [(o.action, o.destinations) for o in plan] == [(o.action, o.destinations) for o in done]
    assert actions(undo(out, dry_run=True)) == ["restored"] * 4
    assert (contents(inbox), list(contents(out))) == ({}, SORTED)
    assert actions(undo(out)) == ["restored"] * 4
    assert (contents(inbox), contents(out), list_runs(out)) == (before, {}, [])
    assert Cabinet(out).was_restored(Snapshot.take(inbox / "odd.jpg"))


def test_copying_leaves_the_inbox_and_is_not_repeated(inbox, out):
    before = fill(inbox)
    assert actions(sort(inbox, out, move=False)) == ["copied"] * 4
    assert sort(inbox, out, move=False) == []
    assert actions(undo(out)) == ["removed"] * 4
    assert (contents(inbox), contents(out)) == (before, {})


def test_a_twin_or_an_unreadable_file_is_reported_once_and_left(inbox, out):
    cabinet = Cabinet(out)
    cabinet.file(put(inbox / "a.jpg", b"same"), ACME, move=True)
    twin, bad = put(inbox / "a.jpg", b"same"), put(inbox / "bad.jpg", b"")
    assert not cabinet.has_handled(twin)
    assert cabinet.file(twin, ACME, move=True).action == "duplicate"
    cabinet.mark_reported(bad)
    restarted = Cabinet(out)
    assert twin.path.exists()
    assert restarted.has_handled(twin)
    assert restarted.has_handled(bad)
    assert not restarted.has_handled(put(inbox / "bad.jpg", b"grown"))


def test_a_growing_file_is_never_taken(inbox, out, monkeypatch):
    cabinet, stale = Cabinet(out, settle=600), put(inbox / "a.jpg", b"half")
    stale.path.write_bytes(b"half and more")
    assert cabinet.file(stale, ACME).action == "waiting"
    assert cabinet.file(Snapshot.take(stale.path), ACME, move=True).action == "waiting"
    assert contents(out) == {}

    publish = disk.publish
    source = put(inbox / "a.jpg", b"1111")
    monkeypatch.setattr(disk, "publish", lambda *a: (publish(*a), put(source.path, b"2222")))
    assert cabinet.file(source, ACME, move=True).action == "copied"
    assert source.path.read_bytes() == b"2222"


@pytest.mark.parametrize("has_links", [True, False])
def test_a_name_taken_at_the_last_moment_is_not_overwritten(has_links, inbox, out, monkeypatch):
    source, publish = put(inbox / "a.jpg", b"ours"), disk.publish
    if not has_links:
        link = os.link
        monkeypatch.setattr(os, "link", lambda staged, target: link(staged, ""))
    with monkeypatch.context() as patch:
        patch.setattr(disk, "publish", lambda a, b: (put(b, b"theirs"), publish(a, b)))
        assert Cabinet(out).file(source, ACME, move=True).action == "failed"
    assert Cabinet(out).file(source, ACME, move=True).action == "moved"
    assert [data for data, _ in contents(out).values()] == [b"ours", b"theirs"]


def test_senders_keep_folders_of_their_own(inbox, out):
    senders = ["A/B", "A_B", "ACME", "acme", "_review", "..", "../up", "CON", "é", "e\u0301"]
    folders = [
        Cabinet(out)
        .file(put(inbox / "a.jpg", b"%d" % index), [Piece(sender)])
        .destinations[0]
        .parent
        for index, sender in enumerate(senders * 2)
    ]
    assert folders[:10] == folders[10:]
    assert {folder.parent for folder in folders} == {out}
    assert [folder.name for folder in folders[:10]] == [
        *["A_B", "A_B (2)", "ACME", "acme (2)", "review", "sender", "up", "CON_", "é", "é (2)"]
    ]


@settings(derandomize=True)
@given(st.text(max_size=300) | st.text("._ /\\:CONnul1", max_size=8))
def test_any_sender_has_a_safe_folder_name(sender):
    name = names.folder_name(sender, lambda _: False)
    assert is_valid_filename(name, platform="universal")
    assert name[0] not in "._"


def test_the_longest_name_still_gets_a_suffix(inbox, out):
    for content in (b"1", b"2"):
        outcome = Cabinet(out).file(put(inbox / ("é" * 125 + ".jpeg"), content), ACME)
    assert outcome.destinations[0].name == "é" * 123 + " (2).jpeg"


@pytest.mark.parametrize("kind", ["PDF", "TIFF"])
def test_every_page_of_a_stack_comes_out_once(kind, inbox, out):
    source = put(inbox / "stack", numbered(kind, [10, 20, 30]))
    for wrong in ([[1], [3]], [[1, 2], [2, 3]], [[1, 2, 3], None]):
        with pytest.raises(UsageError, match="once"):
            Cabinet(out).file(source, [Piece("Acme", pages) for pages in wrong])
    outcome = Cabinet(out).file(source, [Piece("Acme", [1]), Piece(None, [2, 3])])
    pieces = [[shade(page) for page in read_pages(path, 100)] for path in outcome.destinations]
    assert pieces == [[10], [20, 30]]


def test_undo_keeps_changed_files_and_only_copies(inbox, out):
    fill(inbox)
    sort(inbox, out, move=False)
    (out / "_review/odd.jpg").write_bytes(b"annotated")
    (inbox / "a/scan.jpg").unlink()
    assert actions(undo(out)) == ["removed", "kept", "removed", "kept"]
    assert list(contents(out)) == ["Acme/scan.jpg", "_review/odd.jpg"]


def test_undo_takes_a_chosen_run_and_overwrites_nothing(inbox, out):
    for content in (b"first", b"second"):
        Cabinet(out).file(put(inbox / "scan.jpg", content), ACME, move=True)
    assert [(run.number, run.files) for run in list_runs(out)] == [(1, 1), (2, 1)]
    assert [outcome.source.name for outcome in undo(out, run=1)] == ["scan.jpg"]
    assert [outcome.source.name for outcome in undo(out)] == ["scan (2).jpg"]
    assert [data for data, _ in contents(inbox).values()] == [b"second", b"first"]
    with pytest.raises(UsageError, match="no run 1"):
        undo(out, run=1)


def test_a_correction_is_undone_before_its_run_even_after_the_folder_moved(inbox, out, tmp_path):
    source = put(inbox / "a.jpg", b"letter")
    Cabinet(out).file(source, [Piece(None, note={"reason": "weak"})], move=True)
    out = out.rename(tmp_path / "archive")
    assert [(c.path, c.note) for c in Cabinet(out).filed()] == [
        ("_review/a.jpg", {"reason": "weak"})
    ]
    Cabinet(out).refile(out / "_review/a.jpg", ACME)
    assert [copy.path for copy in Cabinet(out).filed()] == ["Acme/a.jpg"]
    assert actions(undo(out, run=1)) == ["kept"]
    for dry_run in (True, False):
        assert actions(undo(out, everything=True, dry_run=dry_run)) == ["restored"] * 2
    assert (source.is_current(), contents(out)) == (True, {})


def test_a_vanished_or_damaged_journal_stops_the_filing(inbox, out):
    cabinet = Cabinet(out)
    cabinet.file(put(inbox / "a.jpg", b"1"), ACME)
    shutil.rmtree(out)
    with pytest.raises(JournalError, match="has gone"):
        cabinet.file(put(inbox / "b.jpg", b"2"), ACME)
    assert not out.exists()
    put(out / ".logo-classifier/journal.jsonl", b"garbage\n")
    with pytest.raises(JournalError, match="damaged"):
        Cabinet(out)


def test_out_may_not_lie_in_the_inbox(inbox, out, tmp_path):
    inbox.mkdir()
    (tmp_path / "alias").symlink_to(inbox)
    check_apart(inbox, out)
    for inside in (inbox, inbox / "new/out", tmp_path / "alias/out"):
        with pytest.raises(UsageError, match="inside"):
            check_apart(inbox, inside)
