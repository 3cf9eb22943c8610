import contextlib
import json
import os
import signal
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
import pytest

from logo_classifier import Lesson, ModelError, ModelFile, Recognizer, UsageError
from logo_classifier.engines import Engine
from logo_classifier.errors import CancelledError
from logo_classifier.model import editing, store
from tests.model.pages import (
    BANK,
    EXAMPLES,
    FREIGHT,
    INBOX,
    WATER,
    contents,
    lessons,
    letter,
    taught,
    weights,
)

posix = pytest.mark.skipif(os.name != "posix", reason="needs fork, limits or user ids")


SAVING = "_save", "_write", "_duplicate", "_replace"


@pytest.fixture
def file(tmp_path, pair):
    saved = ModelFile(tmp_path / "model.h5")
    saved.update(lambda _: pair)
    return saved


def without_bank(model):
    return editing.remove(model, BANK)


def all_of(model):
    return [weights(sender) for sender in model.senders.values()]


def in_a_child(work):
    """Start `work` in a copy of this process. Returns a function that waits for its status."""
    if (child := os.fork()) == 0:
        status = 1
        try:
            work()
            status = 0
        finally:
            os._exit(status)
    return lambda: os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


@pytest.mark.parametrize("engine", Engine)
def test_a_model_comes_back_as_it_was_saved(tmp_path, engine):
    model = editing.ignore_mark(taught(BANK, FREIGHT, engine=engine), FREIGHT, 0)
    model = editing.rename(editing.set_repeats(model, BANK, True), BANK, "=請求書/<b>")
    model = editing.with_thresholds(model, 0.6, 0.1)
    ModelFile(str(tmp_path / "模型.h5")).update(lambda _: model)
    loaded = ModelFile(tmp_path / "模型.h5").load()
    assert all_of(loaded) == all_of(model)
    assert (loaded.engine, loaded.thresholds, len(loaded.ignored)) == (engine, model.thresholds, 1)
    before, after = (Recognizer(m).classify_file(letter(BANK)) for m in (model, loaded))
    assert (before, before[0].sender) == (after, "=請求書/<b>")


def test_the_previous_model_is_kept_until_the_next_real_change(file):
    before = file.path.read_bytes()
    file.update(without_bank)
    file.teach({FREIGHT: [*lessons(FREIGHT), Lesson(INBOX / "no-logo.jpg")]})
    assert file.previous.read_bytes() == before
    assert list(file.load().senders) == [FREIGHT]


def test_a_model_without_senders_can_be_saved_but_not_used(file):
    file.update(lambda model: editing.remove(without_bank(model), FREIGHT))
    assert not file.load().senders
    with pytest.raises(ModelError, match="no senders"):
        Recognizer.load(file.path)


@posix
def test_a_save_keeps_links_and_permissions(file, tmp_path):
    file.path.chmod(0o600)
    (link := tmp_path / "link.h5").symlink_to(file.path)
    ModelFile(link).update(without_bank)
    assert link.is_symlink()
    assert [path.stat().st_mode & 0o777 for path in (file.path, file.previous)] == [0o600] * 2


def test_the_file_holds_no_page_path_or_pickle(file):
    with h5py.File(file.path) as opened:
        assert {dataset.dtype.kind for dataset in opened.values()} <= set("biuf")
        catalog = json.loads(opened["catalog"][()].tobytes())
    assert catalog["senders"][0]["examples"][0]["name"] == "letter-1.jpg"
    assert EXAMPLES.parent.name.encode() not in file.path.read_bytes()
    marks = [mark for sender in file.load().senders.values() for mark in sender.marks]
    assert max(mark.picture[..., 0].size for mark in marks) < 30_000


def test_copies_are_kept_only_of_pages_that_a_sender_has(tmp_path):
    file = ModelFile(tmp_path / "model.h5")
    file.teach({BANK: [*lessons(BANK), Lesson(letter(FREIGHT))], FREIGHT: lessons(FREIGHT)})
    assert len(file.album.examples()) == 6
    (own := file.album.folder / "holiday.jpg").touch()
    (kept,) = file.update(without_bank).senders.values()
    file.tidy()
    assert file.album.examples() == {example.id for example in kept.examples}
    assert own.exists()


@pytest.mark.parametrize("place", ["model.h5", "new/folder/model.h5"])
def test_a_call_that_fails_leaves_nothing_behind(file, tmp_path, place):
    def cancel(done, total):
        if done == total:
            raise CancelledError

    before, target = contents(tmp_path), ModelFile(tmp_path / place)
    with pytest.raises(CancelledError):
        target.teach({WATER: lessons(WATER), BANK: lessons(BANK)}, progress=cancel)
    with pytest.raises(UsageError):
        target.update(lambda model: editing.remove(model, "Nobody"))
    target.teach({WATER: [Lesson(INBOX / "blank.jpg")]}, upper=0.9)
    assert contents(tmp_path) == before


@posix
def test_programs_that_write_at_once_lose_nothing_and_readers_see_whole_models(tmp_path, pair):
    file = ModelFile(tmp_path / "model.h5")

    def add(program):
        for number in range(6):
            sender = replace(pair.senders[BANK], name=f"{program} {number}")
            file.update(lambda m, new=sender: replace(m, senders={**m.senders, new.name: new}))

    waits = [in_a_child(lambda program=program: add(program)) for program in "abc"]
    with ThreadPoolExecutor(1) as waiter:
        statuses, counts = waiter.submit(lambda: [wait() for wait in waits]), []
        while not statuses.done():
            counts.append(len(file.load_or_empty().senders))
    assert (statuses.result(), len(file.load().senders)) == ([0, 0, 0], 18)
    assert counts == sorted(counts)


def test_two_teachers_can_both_be_the_first(tmp_path):
    file, both_started = ModelFile(tmp_path / "model.h5"), threading.Barrier(2, timeout=60)

    def run(sender):
        waits = [both_started.wait]
        file.teach({sender: lessons(sender)}, progress=lambda *_: waits and waits.pop()())

    with ThreadPoolExecutor(2) as threads:
        list(threads.map(run, [BANK, FREIGHT]))
    assert (set(file.load().senders), len(file.album.examples())) == ({BANK, FREIGHT}, 6)


@posix
def test_a_kill_at_any_point_of_a_save_leaves_a_whole_model(file, pair):
    def die_at(line):
        lines = iter(range(line, -1, -1))

        def trace(frame, event, _):
            if frame.f_code.co_filename != store.__file__:
                return None
            if frame.f_code.co_name in SAVING and not next(lines):
                os.kill(os.getpid(), signal.SIGKILL)
            return trace

        sys.settrace(trace)
        file.update(without_bank)

    left = []
    while status := in_a_child(lambda: die_at(2 * len(left)))():
        assert status == -signal.SIGKILL
        left.append(len(file.load().senders))
        assert not file.previous.exists() or ModelFile(file.previous).load().senders
        file.update(lambda _: pair)
    assert len(left) > 20
    assert (set(left), left) == ({1, 2}, sorted(left, reverse=True))
    assert not list(file.path.parent.glob("*.draft"))


@posix
@pytest.mark.parametrize("share", [0.01, 0.5, 1.1])
def test_a_full_disk_changes_nothing(file, tmp_path, share):
    import resource

    before, usual = contents(tmp_path), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(share * file.path.stat().st_size), usual[1]))
    try:
        with pytest.raises(ModelError, match="Cannot save"):
            file.teach({WATER: lessons(WATER)})
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert contents(tmp_path) == before


@contextlib.contextmanager
def unprivileged():
    """Permissions do not bind root."""
    if os.getuid():
        yield
        return
    os.setresuid(65534, 65534, 0)
    try:
        yield
    finally:
        os.setresuid(0, 0, 0)


@posix
@pytest.mark.parametrize(("folder_mode", "file_mode"), [(0o555, 0o666), (0o777, 0o444)])
def test_a_read_only_model_can_be_used_but_not_changed(file, folder_mode, file_mode):
    with tempfile.TemporaryDirectory() as folder:
        (copy := Path(folder, "model.h5")).write_bytes(file.path.read_bytes())
        copy.chmod(file_mode)
        copy.parent.chmod(folder_mode)
        with unprivileged():
            assert BANK in ModelFile(copy).load().senders
            with pytest.raises(ModelError, match="Cannot save"):
                ModelFile(copy).update(without_bank)
        assert copy.read_bytes() == file.path.read_bytes()


@pytest.mark.parametrize("refusals", [3, 100])
def test_a_file_in_use_as_on_windows_is_waited_for(file, tmp_path, monkeypatch, refusals):
    file.update(lambda model: editing.set_repeats(model, BANK, True))
    before, left, rename = contents(tmp_path), list(range(refusals)), Path.replace

    def refuse(source, target):
        if target.name == file.path.name and left:
            left.pop()
            raise PermissionError(13, "Access is denied")
        return rename(source, target)

    monkeypatch.setattr(Path, "replace", refuse)
    monkeypatch.setattr(store.time, "sleep", lambda _: None)
    if refusals == 3:
        file.update(without_bank)
        assert list(file.load().senders) == [FREIGHT]
    else:
        with pytest.raises(ModelError, match="Access is denied"):
            file.update(without_bank)
        assert contents(tmp_path) == before


def rewritten(change):
    def spoil(path):
        with h5py.File(path, "r+") as opened:
            change(opened)

    return spoil


SPOILED = {
    "empty": (lambda path: path.write_bytes(b""), "not a logo-classifier model"),
    "a picture": (lambda path: path.write_bytes(letter(BANK).read_bytes()), "not a logo-class"),
    "other HDF5": (lambda path: h5py.File(path, "w").close(), "not a logo-classifier model"),
    "cut off": (lambda path: path.write_bytes(path.read_bytes()[:-100]), "is damaged"),
    "newer": (rewritten(lambda f: f.attrs.modify("version", store.VERSION + 1)), "Upgrade"),
    "an array missing": (rewritten(lambda f: f.pop("weights")), "is damaged"),
    "not a number": (rewritten(lambda f: f["weights"].__setitem__(0, np.nan)), "is damaged"),
    "a box off its crop": (rewritten(lambda f: f["box"].__setitem__(2, 1e9)), "is damaged"),
    "a vast array": (rewritten(lambda f: f.create_dataset("x", (10**12,), "u1")), "is damaged"),
}


@pytest.mark.parametrize("kind", SPOILED)
def test_a_file_that_is_no_usable_model_is_explained_and_left_alone(file, tmp_path, kind):
    spoil, complaint = SPOILED[kind]
    (path := tmp_path / "other.h5").write_bytes(file.path.read_bytes())
    spoil(path)
    before = contents(tmp_path)
    with pytest.raises(ModelError, match=complaint):
        Recognizer.load(path)
    with pytest.raises(ModelError, match=complaint):
        ModelFile(path).teach({WATER: lessons(WATER)})
    assert contents(tmp_path) == before


def test_damage_points_to_the_previous_model(file):
    file.update(without_bank)
    file.path.write_bytes(b"")
    with pytest.raises(ModelError, match=r"damaged.*model\.h5\.previous"):
        file.load()


def test_a_folder_is_no_model(tmp_path):
    with pytest.raises(ModelError, match="has to be a file"):
        ModelFile(tmp_path).update(without_bank)


def test_a_flipped_bit_is_noticed_or_harmless(file, pair):
    whole, rng, noticed = file.path.read_bytes(), np.random.default_rng(0), 0
    # HDF5's own records are mostly at the start.
    for place in [*rng.integers(0, 4096, 150), *rng.integers(0, len(whole), 100)]:
        flipped = bytearray(whole)
        flipped[place] ^= 1 << rng.integers(8)
        file.path.write_bytes(flipped)
        try:
            assert all_of(file.load()) == all_of(pair)
        except ModelError:
            noticed += 1
    assert noticed > 100
