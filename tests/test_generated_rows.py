"""A small seeded version of each generated row of the accuracy benchmark, with invented logos."""

import pytest

from tools.benchmark import pages
from tools.benchmark.accuracy import GENERATED, STRANGERS
from tools.benchmark.trial import run_trial
from tools.generate.rows import ROWS
from tools.generate.sets import LabeledSet

SEED, PAGES = 1, 10
SENDERS = {"thousand": 20, "one-example": 10, "look-alikes": 6}


@pytest.mark.parametrize("row", [*GENERATED, *STRANGERS])
def test_no_wrong_accept_and_few_rejections(row, tmp_path):
    senders = SENDERS.get(row, min(ROWS[row].senders, 3))
    known = 0 if row in STRANGERS else PAGES
    labeled = LabeledSet(row, None, SEED, senders, known, 2 * PAGES - known)
    examples = pages.write_examples(labeled, tmp_path)
    tests = pages.passing_tests(labeled, range(len(labeled)), tmp_path)
    score = run_trial(examples, tests, tmp_path, out=tmp_path / "failures").product

    assert not score.wrong, f"See {tmp_path / 'failures'}"
    target = GENERATED.get(row)
    assert score.to_reject == (PAGES if target else 2 * PAGES)
    # One miss in so few pages fits any target but 100%; two do not.
    assert len(score.missed) <= (target != 100), score.missed
