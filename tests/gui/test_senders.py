from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from logo_classifier.engines import Engine
from logo_classifier.gui.senders.gallery import Gallery
from logo_classifier.model.lessons import Lesson
from logo_classifier.model.marks import Model
from tests.gui import using
from tests.gui.using import FIRST, SECOND, THIRD, click, letter


@pytest.fixture
def view(workbench, open_window, settle):
    window = open_window(workbench)
    shown = window.show_view("Senders")
    settle(workbench)
    yield shown  # noqa: PT022  (The window must outlive the test.)


def listed(gallery):
    items = map(gallery.item, range(gallery.count()))
    return [item.text() for item in items if not item.isHidden()]


def test_search_rename_merge_and_delete(qtbot, view, workbench, settle):
    qtbot.keyClicks(view.search, SECOND[2:].upper())
    assert (listed(view.gallery), view.detail.title.text()) == ([SECOND], SECOND)
    view.search.clear()
    using.choose(view.detail.menu, "Rename")
    using.answer(view, "Müller & <i>Co")
    settle(workbench)
    assert view.detail.title.text() == "Müller & <i>Co"
    view.search.setText("muller")
    assert listed(view.gallery) == ["Müller & <i>Co"]
    view.search.clear()

    using.choose(view.detail.menu, "Merge")
    using.answer(view, THIRD)
    settle(workbench)
    assert (view.detail.title.text(), view.detail.examples.count()) == (THIRD, 6)
    using.choose(view.detail.menu, "Delete")
    settle(workbench)
    assert len(workbench.file.load().senders) == view.gallery.count() == 18
    for _ in range(3):
        click(view.undo)
        settle(workbench)
    assert listed(view.gallery)[:3] == [FIRST, SECOND, THIRD]


def test_a_name_that_is_taken_is_refused(view, workbench, settle):
    using.choose(view.detail.menu, "Rename")
    using.answer(view, SECOND)
    settle(workbench)
    assert "already a sender" in view.window().notice.message.text()
    assert workbench.undo_title is None


@pytest.mark.parametrize("engine", Engine)
def test_retraining_one_sender_shows_its_result_and_leaves_the_others(
    view, workbench, settle, engine
):
    before, panel = workbench.own.senders, view.detail.advanced
    view.detail.tabs.setCurrentWidget(panel)
    panel.engine.setCurrentIndex(panel.engine.findData(engine.value))
    panel.epochs.setValue(7)
    panel.order.setValue(1.5)
    click(panel.retrain)
    settle(workbench)
    after = workbench.file.load().senders
    assert [n for n in before if using.weights(before[n]) != using.weights(after[n])] == [FIRST]
    assert after[FIRST].settings == replace(
        before[FIRST].settings, engine=engine, epochs=7, order=1.5
    )
    assert len(panel.curve.now) == len(after[FIRST].marks[0].curve)
    assert bool(len(panel.curve.before)) == (engine is Engine.WRBF)
    assert [figure.text() for figure in panel.figures["Own examples recognized"]] == ["3 of 3"] * 2


def test_retraining_reports_a_clash(view, workbench, settle):
    workbench.file.teach({"Twin": [Lesson(letter(FIRST))]}, confirmed=True)
    click(view.detail.retrain)
    settle(workbench)
    assert f"{FIRST} cannot be told from Twin" in view.window().notice.message.text()


def test_a_second_click_does_not_remove_another_mark(view, workbench, settle):
    using.choose(view.detail.menu, "Merge")
    using.answer(view, SECOND)
    settle(workbench)
    marks = view.detail.marks.count()
    view.detail.marks.setCurrentRow(0)
    click(view.detail.ignore_mark)
    click(view.detail.remove_mark)
    settle(workbench)
    assert (view.detail.marks.count(), len(workbench.own.ignored)) == (marks - 1, 1)


def test_a_removed_examples_copy_lasts_as_long_as_undo(
    empty_workbench, open_workbench, open_window, settle
):
    file = empty_workbench.file
    file.teach({FIRST: [Lesson(letter(FIRST, number)) for number in (1, 2)]})
    workbench = open_workbench(file.path)
    window = open_window(workbench)
    detail = window.show_view("Senders").detail
    settle(workbench)
    detail.examples.setCurrentRow(0)
    click(detail.remove_example)
    settle(workbench)
    assert listed(detail.examples) == ["letter-2.jpg"]
    assert len(list(file.album.folder.iterdir())) == 2
    window.close()
    assert len(list(file.album.folder.iterdir())) == 1


def test_sample_senders_cannot_be_edited(empty_workbench, open_window):
    window = open_window(empty_workbench)
    view = window.show_view("Senders")
    assert view.gallery.count() == 20
    assert not any(b.isEnabled() for b in (view.retrain_all, view.detail.add, view.detail.retrain))


@settings(
    derandomize=True,
    deadline=None,
    max_examples=25,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.lists(st.sets(st.text("abc", min_size=1, max_size=4), max_size=60), max_size=4))
def test_the_gallery_follows_any_run_of_models(qtbot, sample_recognizer, runs):
    gallery, sender = Gallery(), sample_recognizer.model.senders[FIRST]
    qtbot.addWidget(gallery)
    for names in runs:
        gallery.show_model(Model(dict.fromkeys(names, sender)))
    qtbot.waitUntil(lambda: listed(gallery) == sorted(runs[-1] if runs else ()))
