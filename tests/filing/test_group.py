from collections import Counter
from pathlib import Path

import pytest

from logo_classifier.filing.group import file_groups, find_groups
from logo_classifier.filing.undo import undo
from tests.filing.inboxes import contents
from tests.filing.mail import BANK, FREIGHT, deliver, example, scan, stack
from tools.generate.page import save
from tools.generate.sets import LabeledSet


def test_groups_come_largest_first_and_never_mix_with_an_earlier_grouping(tmp_path, pool):
    files = {f"f{n}_jpg": example(FREIGHT, n) for n in (1, 2, 3)}
    files |= {f"b{n}_jpg": example(BANK, n) for n in (1, 2, 3)}
    files |= {f"{kind}_jpg": scan(kind) for kind in ("stranger", "plain", "blank")}
    paths = deliver(tmp_path / "in", **files, b4_pdf=stack("PDF", "blank", "bank"), bad_jpg=b"x")
    out = tmp_path / "out"
    (out / "group-001").mkdir(parents=True)
    records = list(file_groups(find_groups(paths, pool), out, dry_run=False))
    assert list(contents(out)) == [
        *(f"_unknown/{kind}.jpg" for kind in ("blank", "plain", "stranger")),
        *(f"group-002/{name}" for name in ("b1.jpg", "b2.jpg", "b3.jpg", "b4.pdf")),
        *(f"group-003/f{n}.jpg" for n in (1, 2, 3)),
    ]
    assert Counter(record.action for record in records) == {"copied": 10, "left": 1}
    list(undo(out))
    assert contents(out) == {}


@pytest.mark.parametrize("row", ["one-mailroom", "footer-logo", "lone-sender"])
def test_what_senders_have_in_common_does_not_merge_them(row, tmp_path, pool):
    senders = 1 if row == "lone-sender" else 2
    labeled = LabeledSet(row, seed=5, senders=senders, pages=4 * senders, strangers=5)
    paths = []
    for number, test in enumerate(labeled.tests()):
        paths.append(str(tmp_path / f"{test.sender or number}={number}.jpg"))
        save([test.page], Path(paths[-1]))
    groups = find_groups(paths, pool).groups
    owners = [Counter(Path(file).name.split("=")[0] for file in group.files) for group in groups]
    assert [list(counts.values()) for counts in owners] == [[4]] * senders
