import numpy as np
import pytest
from PySide6.QtCore import QRectF, Qt

from logo_classifier import locations
from logo_classifier.gui.teaching.dialog import TeachingDialog
from logo_classifier.model.lessons import Lesson
from logo_classifier.sources.documents import read_page
from tests.gui import using
from tests.gui.using import EXAMPLES, FIRST, PATIENCE, SECOND, click, letter


@pytest.fixture
def preview(qtbot, settle):
    def wait(window):
        dialog = using.opened(window, TeachingDialog)
        settle(window.workbench)
        qtbot.waitUntil(lambda: dialog.proposal is not None, timeout=PATIENCE)
        settle(window.workbench)
        return dialog

    return wait


def drag(qtbot, editor, box):
    area = editor.on_screen(QRectF(*box)).toRect()
    qtbot.mousePress(editor, Qt.MouseButton.LeftButton, pos=area.topLeft())
    qtbot.mouseRelease(editor, Qt.MouseButton.LeftButton, pos=area.bottomRight())


def stamped(sender):
    """A letter with a made-up stamp in its lower half, and a loose box around that."""
    page = np.dstack([read_page(letter(sender)).pixels]).copy()
    top = int(0.72 * len(page))
    page[top - 30 : top + 120, 270:480] = 255
    cells = np.random.default_rng(1).integers(0, 2, (6, 10), np.uint8) * 220
    page[top : top + 90, 300:450] = cells.repeat(15, 0).repeat(15, 1)[..., np.newaxis]
    return page, (285, top - 15, 180, 120)


def test_dropped_folders_are_senders(empty_workbench, open_window, preview, settle):
    window = open_window(empty_workbench)
    using.drop(window, EXAMPLES / FIRST, EXAMPLES / SECOND)
    click(preview(window).keep)
    settle(empty_workbench)
    saved = empty_workbench.file.load().senders
    assert {name: len(sender.examples) for name, sender in saved.items()} == {FIRST: 3, SECOND: 3}
    assert len(list(empty_workbench.file.album.folder.iterdir())) == 6


def test_a_folder_joins_the_sender_that_waits_for_it(empty_workbench, open_window, preview):
    window = open_window(empty_workbench)
    using.drop(window.teach([], "Acme"), EXAMPLES / FIRST)
    assert list(preview(window).proposal.edit.senders) == ["Acme"]


def test_a_cancelled_preview_leaves_nothing_behind(empty_workbench, open_window, preview):
    window = open_window(empty_workbench)
    click(window.first_sender)
    using.opened(window, TeachingDialog).ask_for_files()
    using.pick(window, letter(FIRST))
    dialog = preview(window)
    assert dialog.marks.count() == 1
    assert dialog.editor.box is not None
    assert not dialog.keep.isEnabled()  # It has no name yet.
    dialog.reject()
    window.close()
    assert not list(locations.data_folder().glob("model*"))


def test_a_drawn_box_replaces_what_was_found(qtbot, empty_workbench, open_window, preview, settle):
    page, box = stamped(FIRST)
    window = open_window(empty_workbench)
    window.teach([Lesson(page)], "Acme")
    drag(qtbot, preview(window).editor, box)
    click(preview(window).keep)
    settle(empty_workbench)
    (mark,) = empty_workbench.own.senders["Acme"].marks
    assert mark.drawn
    found = empty_workbench.recognizer.classify(page).box
    assert found == pytest.approx((300, box[1] + 15, 150, 90), abs=6)


def test_the_keyboard_moves_the_box(qtbot, empty_workbench, open_window, preview):
    window = open_window(empty_workbench)
    window.teach([Lesson(letter(FIRST))], "Acme")
    dialog = preview(window)
    found = QRectF(dialog.editor.box)
    qtbot.keyClick(dialog.editor, Qt.Key.Key_Left)
    qtbot.keyClick(dialog.editor, Qt.Key.Key_Right, Qt.KeyboardModifier.ShiftModifier)
    assert preview(window).proposal.marks["Acme"][0].drawn
    assert dialog.editor.box.left() < found.left()
    assert dialog.editor.box.right() == pytest.approx(found.right(), abs=1)


def test_another_senders_page_needs_confirming(qtbot, workbench, open_window, preview):
    window = open_window(workbench)
    dialog = window.teach([Lesson(letter(FIRST))], "Acme")
    qtbot.keyClick(dialog.name, Qt.Key.Key_Return)
    assert preview(window).finding.text() == f"It carries the logo of {FIRST}."
    assert not dialog.keep.isEnabled()
    dialog.confirm.click()
    assert preview(window).keep.isEnabled()
    assert f"Acme cannot be told from {FIRST}" in dialog.notice.message.text()
    assert "Acme" not in workbench.file.load().senders


def test_a_bad_file_is_named_and_can_be_left_out(empty_workbench, open_window, preview, tmp_path):
    (tmp_path / "empty.jpg").touch()
    window = open_window(empty_workbench)
    using.drop(window, tmp_path / "empty.jpg", letter(FIRST))
    dialog = preview(window)
    dialog.offers.setCurrentItem(dialog.offers.topLevelItem(0).child(0))
    assert dialog.finding.text() == "The file is empty."
    click(dialog.leave_out)
    assert preview(window).proposal.is_plain
    assert dialog.marks.count() == 1


def test_a_stamp_is_never_a_sender_only_once_it_is_boxed(
    qtbot, workbench, open_window, preview, settle
):
    page, box = stamped(FIRST)
    window = open_window(workbench)
    view = window.show_view("Senders")
    view.tabs.setCurrentIndex(1)
    click(view.ignored.add)
    using.opened(window, TeachingDialog).add("", [Lesson(page)])
    assert not preview(window).keep.isEnabled()
    drag(qtbot, preview(window).editor, box)
    click(preview(window).keep)
    settle(workbench)
    assert (len(workbench.own.senders), view.ignored.marks.count()) == (20, 1)
    assert workbench.recognizer.classify(page).sender == FIRST

    view.ignored.marks.setCurrentRow(0)
    click(view.ignored.stop)
    settle(workbench)
    assert workbench.file.load().ignored == ()


def test_enter_keeps_nothing_that_was_not_shown(qtbot, empty_workbench, open_window, preview):
    window = open_window(empty_workbench)
    dialog = window.teach([Lesson(letter(FIRST))], "Acme")
    qtbot.keyClick(dialog.name, Qt.Key.Key_Return)
    assert preview(window).keep.isEnabled()
    assert not empty_workbench.own.senders


def test_an_example_that_was_not_used_is_brought_up(
    empty_workbench, open_window, preview, tmp_path
):
    (tmp_path / "empty.jpg").touch()
    window = open_window(empty_workbench)
    window.teach([Lesson(letter(FIRST)), Lesson(tmp_path / "empty.jpg")], "Acme")
    assert preview(window).finding.text() == "The file is empty."


def test_a_page_is_turned_upright(empty_workbench, open_window, preview):
    page, window = read_page(letter(FIRST)).pixels, open_window(empty_workbench)
    window.teach([Lesson(np.rot90(page).copy())], "Acme")
    click(preview(window).turn)
    dialog = preview(window)
    assert np.array_equal(dialog.editor.picture, page)
    assert dialog.editor.box.bottom() < len(page) / 4
