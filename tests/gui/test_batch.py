import csv
from dataclasses import replace

import pytest
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication

from logo_classifier.filing import watch
from logo_classifier.gui.batch.view import BatchView
from logo_classifier.live.session import CaptureSession
from logo_classifier.model import editing
from logo_classifier.model.store import ModelFile
from logo_classifier.results import Candidate, Reason
from logo_classifier.sources.documents import read_page
from tests.filing.inboxes import contents
from tests.filing.mail import BANK, FREIGHT, deliver, example, scan, stack
from tests.gui import using


@pytest.fixture
def workbench(open_workbench, sample_model):
    """The bank is a stranger to it."""
    ModelFile(sample_model).update(lambda model: editing.remove(model, BANK))
    return open_workbench(sample_model)


@pytest.fixture
def view(open_window, workbench, settle, tmp_path):
    window = open_window(workbench)
    view = window.show_view("Batch")
    view.out.choose(tmp_path / "out")
    view.sort.inbox.choose(tmp_path / "in")
    settle(workbench)
    yield view
    assert not window.notice.isVisible(), window.notice.message.text()


@pytest.fixture
def rest(qtbot, settle, view):
    def wait():
        settle(view.office.workbench)
        view.office.changed.emit()

    return wait


@pytest.fixture
def sorted_view(view, rest, tmp_path):
    letters = {f"bank{n}_jpg": example(BANK, n) for n in (1, 2, 3)}
    deliver(tmp_path / "in", **letters, freight_jpg=scan("freight"), zero_jpg=b"")
    view.sort.moving.setChecked(True)
    view.sort.sort.click()
    rest()
    return view


def cells(view, column):
    model = view.sort.results.model
    return [model.index(row, column).data() for row in range(model.rowCount())]


def test_a_preview_changes_nothing(view, rest, tmp_path):
    deliver(tmp_path / "in", a_jpg=scan("freight"))
    view.sort.preview.click()
    rest()
    assert cells(view, 4) == ["To be filed"]
    assert not (tmp_path / "out").exists()


def test_results_are_filtered_exported_and_undone(sorted_view, rest, qtbot, tmp_path):
    results = sorted_view.sort.results
    assert cells(sorted_view, 4) == ["For review"] * 3 + ["Filed", "Unreadable"]
    results.search.setText("birch")
    results.export(tmp_path / "rows.csv")
    rest()
    with (tmp_path / "rows.csv").open(encoding="utf-8-sig") as file:
        assert [row["sender"] for row in csv.DictReader(file)] == [FREIGHT]
    sorted_view.sort.undo.click()
    rest()
    qtbot.keyClick(sorted_view.sort.runs, Qt.Key.Key_Down)
    qtbot.keyClick(sorted_view.sort.runs, Qt.Key.Key_Return)
    rest()
    assert (len(contents(tmp_path / "in")), contents(tmp_path / "out")) == (5, {})


def test_review_by_keyboard_teaches_rechecks_and_undoes(sorted_view, rest, qtbot, workbench):
    workbench._watch.stop()  # A quick clerk cannot wait until the saved model is noticed.
    review, out = sorted_view.review, sorted_view.office.out
    sorted_view.tabs.setCurrentWidget(review)
    field, before = review.chooser.name, contents(out)
    assert field.hasFocus()
    qtbot.keyClick(field, Qt.Key.Key_Return)
    rest()
    assert contents(out) == before, "a poor guess is not confirmed by a reflex"

    qtbot.keyClicks(field, "3 <b>Bank")
    qtbot.keyClick(field, Qt.Key.Key_Return)
    rest()
    assert [record.destination.name for record in sorted_view.office.waiting] == ["bank2.jpg"]
    assert len(workbench.file.load().senders["3 <b>Bank"].examples) == 1
    review.teach.setChecked(False)
    qtbot.waitUntil(review.file.isEnabled)
    qtbot.keyClick(field, Qt.Key.Key_Return)
    rest()
    assert [r.result.sender for r in sorted_view.office.records].count("3 <b>Bank") == 3
    assert len(workbench.file.load().senders["3 <b>Bank"].examples) == 1

    sorted_view.office.undo_correction()
    rest()
    qtbot.keyClick(field, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    rest()
    assert contents(out) == before
    assert "3 <b>Bank" not in workbench.file.load().senders


def test_the_queue_is_there_after_a_restart(sorted_view, workbench, rest, qtbot):
    qtbot.addWidget(again := BatchView(workbench))
    rest()
    assert again.tabs.tabText(1) == "&Review (3)"


def test_a_filed_document_is_corrected_from_the_table(sorted_view, rest, qtbot):
    table, review = sorted_view.sort.results.table, sorted_view.review
    table.selectRow(3)
    qtbot.keyClick(table, Qt.Key.Key_Return)
    review.teach.setChecked(False)
    qtbot.keyClicks(review.chooser.name, "tealv")
    qtbot.keyClick(review.chooser.name, Qt.Key.Key_Return)
    rest()
    assert "Tealvane Motors/freight.jpg" in contents(sorted_view.office.out)
    assert review.record.destination.name == "bank1.jpg"


@pytest.mark.parametrize("from_review", [False, True])
def test_cuts_are_edited_before_filing(from_review, view, rest, qtbot, tmp_path):
    pages = stack("PDF", "freight", "plain", "stranger", "blank")
    deliver(tmp_path / "in", s_pdf=pages)
    if from_review:
        view.sort.sort.click()
        rest()
        view.review.split_wanted.emit(view.review.record.destination)
    else:
        view.split.open(tmp_path / "in/s.pdf")
    rest()
    assert [letter.pages.start for letter in view.split.letters] == [1, 3]
    view.split.grid.setCurrentIndex(view.split.grid.model().index(1))
    qtbot.keyClick(view.split.grid, Qt.Key.Key_Space)
    view.split.file.click()
    rest()
    pieces = {f"{FREIGHT}/s p1.pdf", "_review/s p2.pdf", "_review/s p3-4.pdf"}
    assert contents(tmp_path / "out").keys() - {"_originals/s.pdf"} == pieces
    assert len(view.office.waiting) == 2
    assert (tmp_path / "in/s.pdf").read_bytes() == pages


def test_watching_files_what_arrives(view, rest, qtbot, tmp_path, monkeypatch):
    monkeypatch.setattr(watch, "SHORT_QUIET", 0.1)
    (tmp_path / "in").mkdir()
    view.sort.watch.setFocus()
    view.sort.watch.click()
    assert view.sort.results.table.hasFocus()
    deliver(tmp_path / "in", a_jpg=scan("freight"))
    qtbot.waitUntil(lambda: cells(view, 1) == [FREIGHT], timeout=120_000)
    view.sort.stop.click()
    rest()
    assert view.sort.watch.isEnabled()


def test_naming_a_group_teaches_its_sender(view, rest, qtbot, workbench, tmp_path):
    deliver(tmp_path / "in", **{f"{n}_jpg": example(BANK, n) for n in (1, 2, 3)})
    view.group.pile.choose(tmp_path / "in")
    view.group.search.click()
    rest()
    qtbot.keyClicks(view.group.names[0], "My bank")
    view.group.teach.click()
    rest()
    assert len(workbench.own.senders["My bank"].examples) == 3


def test_a_long_table_reads_only_the_pages_on_screen(sorted_view, rest):
    office = sorted_view.office
    record = office.waiting[0]
    for number in range(5000):
        office.filed.emit(replace(record, destination=office.out / f"{number}.jpg"))
    rest()
    sorted_view.grab()
    rest()
    assert sorted_view.sort.results.model.rowCount() == 5005
    assert 0 < len(office.thumbnails._icons) < 40


def test_nothing_is_filed_by_the_sample_model(open_window, empty_workbench, settle, tmp_path):
    window = open_window(empty_workbench)
    view = window.show_view("Batch")
    deliver(tmp_path / "in", a_jpg=scan("freight"))
    view.out.choose(tmp_path / "out")
    view.sort.inbox.choose(tmp_path / "in")
    view.sort.sort.click()
    settle(empty_workbench)
    assert "Teach a sender first" in window.notice.message.text()
    assert not (tmp_path / "out").exists()


@pytest.fixture
def review(sorted_view, rest):
    """Three documents wait, each with a likely sender, and corrections teach nothing."""
    for record in sorted_view.office.waiting:
        weak = replace(record.result, reason=Reason.WEAK, candidates=(Candidate(FREIGHT, 0.4),))
        sorted_view.office.filed.emit(replace(record, result=weak))
    sorted_view.tabs.setCurrentWidget(sorted_view.review)
    sorted_view.review.teach.setChecked(False)
    rest()
    return sorted_view.review


def test_a_second_enter_files_no_page_unseen(review, sorted_view, rest, qtbot):
    for _ in range(2):
        qtbot.keyClick(review.chooser.name, Qt.Key.Key_Return)
    rest()
    assert len(sorted_view.office.waiting) == 2
    qtbot.waitUntil(review.file.isEnabled)


def test_a_double_click_files_one_document(review, sorted_view, rest, qtbot):
    left, middle = Qt.MouseButton.LeftButton, QPointF(review.file.rect().center())
    using.click(review.file)
    qtbot.waitUntil(review.file.isEnabled)
    for kind in QEvent.Type.MouseButtonDblClick, QEvent.Type.MouseButtonRelease:
        event = QMouseEvent(kind, middle, middle, left, left, Qt.KeyboardModifier.NoModifier)
        QApplication.sendEvent(review.file, event)
    rest()
    assert len(sorted_view.office.waiting) == 2


def test_undoing_every_run_is_asked_about(sorted_view, rest, tmp_path):
    sorted_view.sort.undo.click()
    rest()
    sorted_view.sort.runs.hide()
    using.choose(sorted_view.sort.runs, "Every run")
    rest()
    assert len(contents(tmp_path / "out")) == 4
    using.agree(sorted_view)
    rest()
    assert contents(tmp_path / "out") == {}


@pytest.mark.parametrize("typed", ["", "sorted"])
def test_documents_go_only_to_the_folder_that_is_shown(
    typed, view, rest, qtbot, tmp_path, monkeypatch
):
    for variable in "HOME", "USERPROFILE":
        monkeypatch.setenv(variable, str(tmp_path))
    view.out.text.setText(typed)
    qtbot.keyClick(view.out.text, Qt.Key.Key_Return)
    rest()
    assert view.office.out == (tmp_path / typed if typed else None)
    assert view.out.text.text() == str(view.office.out or "")


def test_watching_stops_with_the_last_sender(view, workbench, qtbot, tmp_path):
    (tmp_path / "in").mkdir()
    view.sort.watch.click()
    workbench.save_as(tmp_path / "new.h5", empty=True)
    qtbot.waitUntil(view.sort.watch.isEnabled, timeout=using.PATIENCE)
    assert view.sort.status.text().startswith("Stopped")


def test_a_rejected_capture_is_reviewed_in_its_folder(view, workbench, rest, qtbot, tmp_path):
    page = read_page(using.letter(BANK)).pixels
    captured = CaptureSession(tmp_path / "captures").add(page, workbench.recognizer.classify(page))
    view.out.choose(tmp_path / "captures")
    view.tabs.setCurrentWidget(view.review)
    rest()
    qtbot.keyClicks(view.review.chooser.name, "My bank")
    qtbot.keyClick(view.review.chooser.name, Qt.Key.Key_Return)
    rest()
    filed = tmp_path / "captures" / "My bank" / captured.path.name
    assert list(tmp_path.glob("captures/*/*.pdf")) == [filed]
