import shutil

import numpy as np
import pytest
from PIL import Image

from logo_classifier import Box, Lesson, Reason, Recognizer, UsageError
from logo_classifier.engines import Engine
from logo_classifier.model import editing
from logo_classifier.model.album import Album
from logo_classifier.model.lessons import lessons_by_folder
from logo_classifier.model.marks import Model, Settings
from logo_classifier.model.teaching import retrain, teach
from tests.model.pages import (
    BANK,
    EXAMPLES,
    FREIGHT,
    INBOX,
    STRANGERS,
    TRUTH,
    WATER,
    answers,
    examples,
    lessons,
    letter,
    pixels,
    taught,
    weights,
)


def test_folders_of_pages_teach_every_sample_sender():
    steps = []
    model, reports = teach(
        Model(), lessons_by_folder(EXAMPLES), progress=lambda *step: steps.append(step)
    )
    assert [(len(r.used), r.unused, r.twins) for r in reports] == [(3, [], [])] * 20
    assert steps == [(done, 60) for done in range(1, 61)]
    first_pages = {INBOX / file: sender for file, page, sender in TRUTH if page == 1}
    assert answers(model, *first_pages) == list(first_pages.values())


@pytest.mark.parametrize("sender", [BANK, FREIGHT, WATER])
def test_one_page_of_one_sender_is_enough(sender):
    model, _ = teach(Model(), {sender: lessons(sender)[:1]})
    assert answers(model, letter(sender), *STRANGERS) == [sender, None, None, None]


@pytest.mark.parametrize("file", ["scan-03.jpg", "scan-07.jpg", "photo-02.jpg", "two-pages.pdf"])
def test_the_box_that_classifying_gives_teaches_the_same_logo(sample_recognizer, file):
    seen = sample_recognizer.classify_file(INBOX / file)[0]
    model, _ = teach(Model(), {"Boxed": [Lesson(INBOX / file, seen.box)]})
    assert [mark.drawn for mark in model.senders["Boxed"].marks] == [True]
    assert answers(model, examples(seen.sender)[0], STRANGERS[0]) == ["Boxed", None]
    again = Recognizer(model).classify_file(INBOX / file)[0]
    assert again.box == pytest.approx(seen.box, abs=0.015 * seen.width)


@pytest.mark.parametrize("turns", range(4))
def test_a_loose_box_on_a_turned_page(sample_recognizer, turns):
    page = np.rot90(pixels(letter(BANK)), turns)
    x, y, width, height = sample_recognizer.classify(page).box
    model, _ = teach(Model(), {BANK: [Lesson(page, Box(x - 5, y - 5, width + 10, height + 10))]})
    assert answers(model, *examples(BANK)) == [BANK] * 3


def test_a_box_replaces_what_the_search_found_on_that_page():
    page = examples(BANK)[0]
    model, (searched,) = teach(Model(), {BANK: [Lesson(page)]})
    model, (boxed,) = teach(model, {BANK: [Lesson(page, Box(100, 600, 400, 100))]})
    assert [mark.drawn for mark in model.senders[BANK].marks] == [True]
    assert searched.used[0].box.y < 300 < boxed.used[0].box.y


@pytest.mark.parametrize(
    ("box", "complaint"),
    [
        ((-50, -50, 10, 10), "off the page"),
        ((10**30, 0, 10, 10), "off the page"),
        ((5, 700, 20, 20), "no print"),
        ((0, 0, 10**12, 10**12), "too much of the page"),
    ],
)
def test_a_useless_box_is_refused(box, complaint):
    model, (report,) = teach(Model(), {BANK: [Lesson(letter(BANK), Box(*box))]})
    assert not model.senders
    assert complaint in report.unused[0].message


def test_a_blank_first_page_is_passed_over_unless_it_is_asked_for(tmp_path):
    first, second = Image.open(INBOX / "blank.jpg"), Image.open(letter(BANK))
    first.save(file := tmp_path / "duplex.tif", save_all=True, append_images=[second])
    assert answers(teach(Model(), {BANK: [Lesson(file)]})[0], examples(BANK)[0]) == [BANK]
    assert "blank" in teach(Model(), {BANK: [Lesson(file, page=1)]})[1][0].unused[0].message
    with pytest.raises(UsageError, match="no page 0"):
        teach(Model(), {BANK: [Lesson(file, page=0)]})


def test_a_sender_can_have_several_looks():
    model, (report,) = teach(Model(), {"Both": lessons(BANK) + lessons(FREIGHT)})
    assert (report.marks, len(report.used)) == (2, 6)
    assert answers(model, letter(BANK), letter(FREIGHT), letter(WATER)) == ["Both", "Both", None]


@pytest.mark.parametrize("with_album", [True, False])
def test_pages_added_one_at_a_time_join_their_looks(tmp_path, with_album):
    model, album = Model(), Album(tmp_path) if with_album else None
    for two in zip(lessons(BANK), lessons(FREIGHT), strict=True):
        for lesson in two:
            model, _ = teach(model, {"Both": [lesson]}, album=album)
    assert [len(mark.examples) for mark in model.senders["Both"].marks] == [3, 3]
    assert answers(model, letter(BANK), letter(FREIGHT)) == ["Both", "Both"]


def test_more_pages_than_are_searched_together_make_one_mark():
    page = pixels(examples(BANK)[0])
    shifted = [Lesson(np.roll(page, shift, axis=0)) for shift in range(26)]
    sender = teach(Model(), {BANK: shifted})[0].senders[BANK]
    assert (len(sender.marks), len(sender.examples)) == (1, 26)


def test_a_page_that_is_taught_again_changes_nothing(pair):
    model, (report,) = teach(pair, {BANK: lessons(BANK)})
    assert model.senders[BANK] is pair.senders[BANK]
    assert len(report.used) == 3


def test_unusable_examples_are_named_and_the_rest_is_learned(tmp_path):
    (cut := tmp_path / "cut.jpg").write_bytes(letter(BANK).read_bytes()[:5000])
    copy = shutil.copy(INBOX / "no-logo.jpg", tmp_path / "copy.jpg")
    bad = [cut, INBOX / "blank.jpg", INBOX / "no-logo.jpg", copy]
    model, (report,) = teach(Model(), {BANK: [*map(Lesson, bad), *lessons(BANK)]})
    assert [(u.name, u.unreadable) for u in report.unused] == [(str(p), p == cut) for p in bad]
    assert [used.name for used in report.used] == list(map(str, examples(BANK)))
    assert answers(model, letter(BANK), INBOX / "no-logo.jpg") == [BANK, None]


def test_senders_with_one_logo_are_reported_and_their_pages_rejected():
    model, reports = teach(Model(), {"East": lessons(BANK)[:2], "West": lessons(BANK)[2:]})
    assert [report.twins for report in reports] == [["West"], ["East"]]
    assert Recognizer(model).classify_file(letter(BANK))[0].reason == Reason.AMBIGUOUS
    assert teach(model, {"North": [Lesson(letter(BANK))]})[1][0].unused[0].belongs_to
    assert teach(model, {"West": [Lesson(letter(BANK))]})[1][0].used


@pytest.mark.parametrize("name", [FREIGHT, "New"])
def test_a_page_of_another_sender_needs_confirmation(pair, name):
    offered = {name: [Lesson(letter(BANK))]}
    model, (report,) = teach(pair, offered)
    assert model.senders == pair.senders
    assert [unused.belongs_to for unused in report.unused] == [BANK]
    _, (report,) = teach(pair, offered, confirmed=True)
    assert (len(report.used), report.twins) == (1, [BANK])


def test_strays_are_left_out_when_their_owners_are_taught_in_the_same_run():
    folders = {
        BANK: [Lesson(letter(FREIGHT)), *lessons(BANK)],
        FREIGHT: [*lessons(FREIGHT), Lesson(letter(BANK))],
    }
    model, reports = teach(Model(), folders)
    assert [[(u.name, u.belongs_to) for u in report.unused] for report in reports] == [
        [(str(letter(FREIGHT)), FREIGHT)],
        [(str(letter(BANK)), BANK)],
    ]
    assert [(report.marks, report.twins) for report in reports] == [(1, [])] * 2
    assert answers(model, letter(BANK), letter(FREIGHT)) == [BANK, FREIGHT]


def test_a_mark_that_is_part_of_an_older_senders_logo_is_reported(pair):
    x, y, width, height = Recognizer(pair).classify_file(letter(FREIGHT))[0].box
    upper_half = Lesson(letter(FREIGHT), Box(x - 3, y - 3, width + 6, height // 2 + 3))
    assert teach(pair, {"Half": [upper_half]}, confirmed=True)[1][0].twins == [FREIGHT]


def test_a_senders_weights_do_not_depend_on_any_other_sender(pair):
    model, _ = teach(pair, {WATER: lessons(WATER), FREIGHT: [Lesson(letter(FREIGHT))]})
    assert weights(model.senders[FREIGHT]) != weights(pair.senders[FREIGHT])
    assert weights(model.senders[BANK]) == weights(taught(BANK).senders[BANK])
    assert weights(model.senders[WATER]) == weights(taught(WATER).senders[WATER])


def test_retraining_needs_only_the_model(pair):
    assert weights(retrain(pair, [BANK])[0].senders[BANK]) == weights(pair.senders[BANK])
    model, (report,) = retrain(pair, [BANK], Settings(order=1, neurons=3))
    assert (report.marks, model.senders[BANK].marks[0].neurons.order) == (1, 1)
    assert model.senders[FREIGHT] is pair.senders[FREIGHT]
    assert answers(model, letter(BANK), letter(FREIGHT)) == [BANK, FREIGHT]


def test_an_engine_applies_to_the_named_senders_and_to_later_ones(pair):
    model, _ = teach(pair, {BANK: lessons(BANK)}, engine=Engine.GRBF)
    model, _ = teach(model, {WATER: lessons(WATER)})
    evolved = {name for name, sender in model.senders.items() if sender.marks[0].detector}
    assert evolved == {BANK, WATER}
    assert answers(model, *map(letter, model.senders), STRANGERS[0]) == [*model.senders, None]


def test_an_ignored_mark_is_never_a_sender(pair):
    box = Recognizer(pair).classify_file(letter(BANK))[0].box
    model = editing.ignore_mark(pair, BANK, 0)
    assert answers(model, letter(BANK), letter(FREIGHT)) == [None, FREIGHT]
    boxed = {"New": [Lesson(letter(BANK), box)]}
    assert "ignored" in teach(model, boxed)[1][0].unused[0].message
    assert answers(teach(editing.stop_ignoring(model, 0), boxed)[0], examples(BANK)[0]) == ["New"]


def test_both_spellings_of_an_accent_name_one_sender():
    spellings = {"Caf\u00e9": lessons(BANK)[:1], " Cafe\u0301": lessons(BANK)[1:]}
    model, (report,) = teach(Model(), spellings)
    assert (list(model.senders), len(report.used)) == (["Caf\u00e9"], 3)
