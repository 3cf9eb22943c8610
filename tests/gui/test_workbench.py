import gc
import threading
import weakref
from functools import partial

import numpy as np
import pytest

from logo_classifier import locations
from logo_classifier.errors import UsageError
from logo_classifier.model import editing
from logo_classifier.model.store import ModelFile


def removal(name):
    return lambda model, _: editing.remove(model, name)


def test_undo_leaves_what_another_program_saved_meanwhile(qtbot, workbench, settle):
    first, second = workbench.recognizer.senders[:2]
    weights = workbench.own.senders[first].marks[0].neurons.centers
    workbench.apply("Delete", removal(first))
    settle(workbench)
    assert first not in workbench.file.load().senders

    with qtbot.waitSignal(workbench.changed, timeout=30_000):
        ModelFile(workbench.file.path).update(lambda model: editing.rename(model, second, "New"))
    assert "New" in workbench.recognizer.senders
    workbench.undo()
    settle(workbench)

    saved = workbench.file.load().senders
    assert np.array_equal(saved[first].marks[0].neurons.centers, weights)
    assert "New" in saved
    workbench.redo()
    settle(workbench)
    assert first not in workbench.file.load().senders


def test_undo_does_not_overwrite_a_sender_that_another_program_changed(qtbot, workbench, settle):
    name = workbench.recognizer.senders[0]
    workbench.apply("Rename", lambda model, _: editing.rename(model, name, "New"))
    settle(workbench)
    workbench.file.update(
        lambda model: editing.merge(model, workbench.recognizer.senders[0], "New")
    )
    marks = len(workbench.file.load().senders["New"].marks)

    with qtbot.waitSignal(workbench.warned, timeout=30_000) as warning:
        workbench.undo()
    assert "Another program has changed New" in warning.args[0]
    assert len(workbench.file.load().senders["New"].marks) == marks


@pytest.mark.parametrize(
    "change",
    [
        lambda model, name: editing.ignore_mark(model, name, 0),
        lambda model, name: editing.with_thresholds(model, 0.8, 0.1),
        lambda model, name: editing.merge(model, name, sorted(model.senders)[1]),
        lambda model, name: editing.refit(model, name),
    ],
)
def test_undo_brings_back_the_model_as_it_was(workbench, settle, change):
    def summary(model):
        marks = {
            n: [m.neurons.centers.tobytes() for m in s.marks] for n, s in model.senders.items()
        }
        return marks, len(model.ignored), model.thresholds

    before = summary(workbench.own)
    workbench.apply("Change", lambda model, _: change(model, min(model.senders)))
    settle(workbench)
    assert workbench.undo_title == "Change"
    workbench.undo()
    settle(workbench)
    assert workbench.redo_title == "Change"
    assert summary(workbench.file.load()) == before


def test_a_step_to_undo_does_not_keep_the_whole_model_in_memory(workbench, settle):
    loaded = []

    def change(model, _):
        crops = model.senders[min(model.senders)].marks[0].specimens.crops
        loaded.append(weakref.ref(crops if crops.base is None else crops.base))
        return editing.remove(model, min(model.senders))

    for _ in range(2):
        workbench.apply("Delete", change)
        settle(workbench)
    gc.collect()
    assert loaded[0]() is None


def test_a_cancelled_change_saves_nothing(qtbot, workbench):
    cancelled = threading.Event()
    before = workbench.file.path.read_bytes()

    def change(model, progress):
        cancelled.wait(30)
        progress(1, 2)
        return editing.remove(model, min(model.senders))

    task = workbench.apply("Delete", change)
    with qtbot.waitSignal(task.cancelled, timeout=30_000):
        task.cancel()
        cancelled.set()
    assert workbench.file.path.read_bytes() == before
    assert workbench.undo_title is None


def test_thousands_of_quick_tasks_each_end_once(workbench, settle):
    results, failures = [], []
    workbench.warned.connect(failures.append)

    def work(number, progress):
        progress(1, 1)
        if number % 2:
            raise UsageError(str(number))
        return number

    for number in range(3000):
        workbench.tasks.run("", partial(work, number), results.append)
    settle(workbench)
    assert sorted([*results, *map(int, failures)]) == list(range(3000))


def test_the_sample_model_is_never_changed(qtbot, open_workbench, sample_model, monkeypatch):
    monkeypatch.setattr(locations, "SAMPLE_MODEL", sample_model)
    before = sample_model.read_bytes()
    workbench = open_workbench(sample_model)
    with qtbot.waitSignal(workbench.warned, timeout=30_000):
        workbench.apply("Delete", removal(workbench.recognizer.senders[0]))
    assert sample_model.read_bytes() == before


def test_a_damaged_model_is_reported_and_left_alone(qtbot, open_workbench, tmp_path):
    (path := tmp_path / "notes.h5").write_text("not a model")
    workbench = open_workbench(path)
    assert "not a logo-classifier model" in workbench.trouble
    with qtbot.waitSignal(workbench.warned, timeout=30_000):
        workbench.apply("Set", lambda model, _: editing.with_thresholds(model, 0.9, 0.1))
    assert path.read_text() == "not a model"


def test_a_model_that_disappears_stays_in_use_and_can_be_saved_again(qtbot, workbench, settle):
    path, senders = workbench.file.path, workbench.recognizer.senders
    with qtbot.waitSignal(workbench.warned, timeout=30_000) as warning:
        path.unlink()
    assert "is gone" in warning.args[0]
    workbench.apply("Set", lambda model, _: editing.with_thresholds(model, 0.9, 0.1))
    settle(workbench)
    assert not path.exists()
    workbench.save_as(path)
    settle(workbench)
    assert (sorted(workbench.file.load().senders), workbench.trouble) == (senders, None)
