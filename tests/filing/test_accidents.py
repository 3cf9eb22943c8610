"""Whatever interrupts a move, all bytes survive, a rerun finishes and undo restores the inbox."""

import contextlib
import errno
import itertools
import os
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from logo_classifier.filing.undo import undo
from tests.filing.accidents import in_child, kill_at, traced
from tests.filing.inboxes import SORTED, actions, contents, fill, sort

resource = pytest.importorskip("resource")


class Office:
    def __init__(self, folder):
        self.inbox, self.out = folder / "in", folder / "out"
        self.before = fill(self.inbox)

    def sort(self):
        return sort(self.inbox, self.out)

    def undo(self):
        return list(undo(self.out, everything=True))

    def check_survival(self):
        everywhere = {*contents(self.inbox).values(), *contents(self.out).values()}
        assert set(self.before.values()) <= everywhere

    def check_undo(self):
        self.check_survival()
        self.undo()
        assert (contents(self.inbox), contents(self.out)) == (self.before, {})

    def check_recovery(self):
        self.check_survival()
        self.sort()
        assert (contents(self.inbox), sorted(contents(self.out))) == ({}, SORTED)
        assert not any((self.out / ".logo-classifier/staging").iterdir())
        self.check_undo()


@pytest.fixture
def offices(tmp_path):
    return (Office(tmp_path / str(number)) for number in itertools.count())


def test_a_sort_killed_anywhere(offices):
    lines = range(traced(next(offices).sort))
    for number, line in enumerate(random.Random(1).sample(lines, 80)):
        office = next(offices)
        kill_at(line, office.sort)
        office.check_recovery() if number % 2 else office.check_undo()


def test_an_undo_killed_anywhere(offices):
    office = next(offices)
    office.sort()
    for line in random.Random(2).sample(range(traced(office.undo)), 40):
        office = next(offices)
        office.sort()
        kill_at(line, office.undo)
        office.check_undo()


@pytest.mark.parametrize("room", [0, 100, 350, 500, 800, 1200, 1800])
def test_a_disk_that_fills_tears_copies_and_journal_lines(room, offices):
    office = next(offices)

    def sort_until_full():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
        assert "failed" in actions(office.sort())

    assert in_child(sort_until_full) == 0
    office.check_recovery()


@pytest.mark.parametrize("lasting", [False, True])
@pytest.mark.parametrize(
    ("calls", "code"),
    [(["fsync"], errno.ENOSPC), (["link", "rename"], errno.EACCES), (["unlink"], errno.EACCES)],
    ids=["full at sync", "rename of an open file", "removal of an open file"],
)
def test_a_call_that_fails_at_any_point(calls, code, lasting, offices, monkeypatch):
    for first in itertools.count():
        office, failures = next(offices), []

        def failing(real, count, first=first, failures=failures):
            def call(*arguments, **options):
                number = next(count)
                # The rename is only tried after a link has failed.
                if number == first or (lasting and number > first) or real.__name__ == "rename":
                    failures.append(number)
                    raise OSError(code, os.strerror(code))
                return real(*arguments, **options)

            return call

        with monkeypatch.context() as patch:
            for name in calls:
                patch.setattr(os, name, failing(getattr(os, name), itertools.count()))
            office.sort()
        office.check_recovery()
        if not failures:
            break
    assert first > 3


def test_a_read_only_output_folder(offices, monkeypatch):
    office = next(offices)
    office.out.mkdir()
    mkdir = os.mkdir

    def refuse(path, *mode):
        # Permissions do not stop root, as whom containers run tests.
        if os.geteuid() == 0:
            raise OSError(errno.EROFS, os.strerror(errno.EROFS), path)
        mkdir(path, *mode)

    with monkeypatch.context() as patch, contextlib.ExitStack() as restore:
        patch.setattr(os, "mkdir", refuse)
        office.out.chmod(0o555)
        restore.callback(office.out.chmod, 0o755)
        assert actions(office.sort()) == ["failed"] * 4
    assert contents(office.inbox) == office.before
    office.check_recovery()


def test_sorts_at_once_file_everything_once(offices):
    for office in itertools.islice(offices, 5):
        with ThreadPoolExecutor(3) as threads:
            runs = [threads.submit(office.sort) for _ in range(3)]
        done = [action for run in runs for action in actions(run.result())]
        assert (done.count("moved"), done.count("failed")) == (4, 0)
        office.check_recovery()
