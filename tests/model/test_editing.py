import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from logo_classifier import UsageError
from logo_classifier.model import editing
from logo_classifier.networks.decision import Thresholds
from tests.model.pages import BANK, FREIGHT, answers, letter, weights

BOTH = letter(BANK), letter(FREIGHT)


@pytest.mark.parametrize("name", ["Müller & Söhne 請求書", "=1+1", "<b>", "../x", FREIGHT.upper()])
def test_rename(pair, name):
    assert answers(editing.rename(pair, BANK, name), *BOTH) == [name, FREIGHT]
    assert list(pair.senders) == [BANK, FREIGHT]


def test_merge_keeps_all_that_either_had(pair):
    model = editing.merge(editing.set_repeats(pair, BANK, True), BANK, FREIGHT)
    (sender,) = model.senders.values()
    assert (len(sender.examples), sender.repeats) == (6, True)
    assert answers(model, *BOTH) == [FREIGHT, FREIGHT]


def test_remove(pair):
    model = editing.remove(pair, BANK)
    assert answers(model, *BOTH) == [None, FREIGHT]
    assert weights(model.senders[FREIGHT]) == weights(pair.senders[FREIGHT])


def test_a_mark_takes_its_examples_along_and_the_last_its_sender(pair):
    model = editing.remove_mark(editing.merge(pair, BANK, FREIGHT), FREIGHT, 0)
    assert model.senders[FREIGHT].examples == pair.senders[BANK].examples
    assert answers(model, *BOTH) == [FREIGHT, None]
    assert not editing.remove_mark(model, FREIGHT, 0).senders


def test_an_example_takes_its_crop_along_and_the_last_its_sender(pair):
    model = pair
    for left, example in zip((3, 2, 1), pair.senders[BANK].examples, strict=True):
        assert len(model.senders[BANK].marks[0].specimens.crops) == left
        assert answers(model, letter(BANK)) == [BANK]
        model = editing.remove_example(model, BANK, example.id)
    assert list(model.senders) == [FREIGHT]


def test_the_lower_threshold_makes_way_unless_it_is_given(pair):
    assert editing.with_thresholds(pair, 0.1, None).thresholds == Thresholds(0.1, 0.1)
    assert editing.with_thresholds(pair, None, 0.3).thresholds.upper == pair.thresholds.upper


@pytest.mark.parametrize(
    ("edit", "arguments", "complaint"),
    [
        (editing.rename, (BANK, FREIGHT), "already a sender"),
        (editing.rename, (BANK, " "), "1 to 200"),
        (editing.rename, (BANK, "x" * 201), "1 to 200"),
        (editing.rename, (BANK, "two\nlines"), "not text"),
        (editing.rename, (BANK, "caf\udce9"), "not text"),
        (editing.merge, (BANK, BANK), "into itself"),
        (editing.remove, (BANK.lower(),), f"Did you mean '{BANK}'"),
        (editing.remove_mark, (BANK, -1), "no mark -1"),
        (editing.ignore_mark, (BANK, 1), "no mark 1"),
        (editing.stop_ignoring, (0,), "no mark 0"),
        (editing.with_thresholds, (0.3, 0.4), "must not exceed"),
        (editing.with_thresholds, (float("nan"), None), "between 0 and 1"),
    ],
)
def test_an_impossible_edit_says_why(pair, edit, arguments, complaint):
    with pytest.raises(UsageError, match=complaint):
        edit(pair, *arguments)


@settings(derandomize=True, deadline=None, database=None)
@given(st.text(st.characters(categories=("L", "M", "N", "P", "S", "Zs")), max_size=20))
def test_a_stored_name_names_itself(text):
    name = editing.checked_name(text + "x")
    assert editing.checked_name(name) == name
