"""A correction saves the model, so that must survive what a move survives."""

import errno
import os
import random
from pathlib import Path

import pytest

from logo_classifier.errors import ModelError
from logo_classifier.model import editing, store
from tests.filing.accidents import in_child, kill_at, traced
from tests.filing.mail import BANK, FREIGHT

resource = pytest.importorskip("resource")


@pytest.fixture
def file(sample_model):
    file = store.ModelFile(sample_model)
    file.update(lambda model: type(model)({name: model.senders[name] for name in (BANK, FREIGHT)}))
    return file


def remove_bank(file):
    file.update(lambda model: editing.remove(model, BANK))


def test_a_save_killed_anywhere_leaves_the_old_model_or_the_new(file):
    before, outcomes = file.path.read_bytes(), set()
    count = traced(lambda: remove_bank(file), within=store.__file__)
    # The last lines are those that touch the disk.
    for line in {*random.Random(1).sample(range(count), 10), *range(count - 22, count)}:
        file.path.write_bytes(before)
        kill_at(line, lambda: remove_bank(file), within=store.__file__)
        outcomes.add(len(file.load().senders))
        file.update(lambda model: editing.set_repeats(model, FREIGHT, True))
        assert file.load().senders[FREIGHT].repeats
    assert outcomes == {1, 2}


def test_a_full_disk_or_an_open_file_leaves_the_old_model(file, monkeypatch):
    def fill_up():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))
        with pytest.raises(ModelError):
            remove_bank(file)

    def refuse(*_):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))

    before = file.path.read_bytes()
    assert in_child(fill_up) == 0
    monkeypatch.setattr(Path, "replace", refuse)
    with pytest.raises(ModelError):
        remove_bank(file)
    assert file.path.read_bytes() == before
