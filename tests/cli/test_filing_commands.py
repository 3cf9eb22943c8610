import json
import os
import random
import signal
import subprocess
import sys

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from logo_classifier.cli import app
from logo_classifier.errors import ModelError, UsageError
from tests.filing.inboxes import contents
from tests.filing.mail import BANK, FREIGHT, deliver, example, scan, stack
from tools.benchmark.filing import read_truth, score_cuts
from tools.generate.samples import sample_cast
from tools.generate.stack import write_stack


@pytest.fixture
def run(sample_model):
    def invoke(*arguments, status=0):
        words = [*map(str, arguments), "--model", str(sample_model)]
        words += ["--format", "jsonl"] * (arguments[0] != "senders")
        done = CliRunner().invoke(app, words, catch_exceptions=False)
        assert done.exit_code == status, done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    return invoke


@pytest.fixture
def start(sample_model):
    started = []

    def start_(*arguments):
        words = [*arguments, "--model", sample_model, "--format", "jsonl", "--jobs", 1]
        command = [sys.executable, "-m", "logo_classifier", *map(str, words)]
        started.append(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE))
        return started[-1]

    yield start_
    for process in started:
        process.kill()
        process.communicate()


def test_sort_and_undo(run, tmp_path):
    inbox, out = tmp_path / "in", tmp_path / "out"
    deliver(inbox, a_jpg=scan("bank"), b_jpg=scan("stranger"), c_jpg=b"not a scan")
    before = contents(inbox)
    rows = run("sort", inbox, out, "--move", status=1)
    assert [(row["status"], row["action"], row["destination"]) for row in rows] == [
        ("accepted", "moved", str(out / BANK / "a.jpg")),
        ("rejected", "moved", str(out / "_review" / "b.jpg")),
        ("error", "left", None),
    ]
    assert run("sort", inbox, out, "--move") == []
    assert [(row["run"], row["files"]) for row in run("undo", out, "--list")] == [(1, 2)]
    assert run("undo", out, "--dry-run") == run("undo", out, "--run", 1)
    assert (contents(inbox), contents(out)) == (before, {})


def test_the_review_folder_can_be_sorted_again_after_teaching(run, tmp_path):
    inbox, out = tmp_path / "in", tmp_path / "out"
    mixed = stack("PDF", "freight", "bank")
    deliver(inbox, a_jpg=scan("bank"), b_jpg=scan("stranger"), c_pdf=mixed)
    run("senders", "remove", BANK)
    run("sort", inbox, out, "--move")
    before = contents(out)
    assert run("sort", out / "_review", out) == []

    run("teach", BANK, *deliver(tmp_path, example_jpg=example(BANK, 1)))
    planned = run("sort", out / "_review", out, "--dry-run")
    assert contents(out) == before
    assert run("sort", out / "_review", out) == planned
    assert [(row["file"], row["action"]) for row in planned] == [(str(inbox / "a.jpg"), "moved")]
    run("split", out / "_review" / "c.pdf", out)
    assert set(contents(out)) == {
        f"{BANK}/a.jpg",
        f"{BANK}/c p2.pdf",
        f"{FREIGHT}/c p1.pdf",
        "_originals/c.pdf",
        "_review/b.jpg",
    }
    for number in 3, 2:
        run("undo", out, "--run", number)
    assert contents(out) == before


def test_every_command_that_takes_a_model_takes_its_thresholds(run, tmp_path):
    program = get_command(app)
    for command in (*program.commands.values(), *program.commands["senders"].commands.values()):
        taken = {option.name for option in command.params} & {"model", "upper", "lower"}
        assert len(taken) in (0, 3), command.name
    done = CliRunner().invoke(app, ["undo", str(tmp_path), "--upper", "0.7"])
    assert (done.exit_code, "--upper has no effect" in done.stderr) == (0, True)


def test_wrong_calls_touch_nothing(run, tmp_path):
    (inbox := tmp_path / "in").mkdir()
    assert run("sort", inbox, tmp_path / "out") == []
    for command in "sort", "watch", "group", "split":
        with pytest.raises(UsageError, match="inside"):
            run(command, inbox, inbox / "out")
        with pytest.raises(UsageError, match="There is no"):
            run(command, tmp_path / "missing", tmp_path / "out")
        with pytest.raises(UsageError, match=r"model\.h5 is not one"):
            run(command, inbox, tmp_path / "model.h5" / "out")
    with pytest.raises(ModelError, match="Teach"):
        CliRunner().invoke(app, ["sort", str(inbox), str(tmp_path / "out")], catch_exceptions=False)
    assert not (tmp_path / "out").exists()


def test_split_cuts_a_generated_stack(run, tmp_path):
    path = write_stack(tmp_path / "stack", sample_cast(), pages=30, seed=7)
    score = score_cuts(run("split", path, tmp_path / "out"), read_truth(path.parent))
    assert score["true"] > 10
    assert score["missed"] == score["extra"] == score["misfiled"] == 0
    assert path.exists()


def test_a_sender_can_be_said_to_repeat_its_logo(run, tmp_path):
    (path,) = deliver(tmp_path, stack_pdf=stack("PDF", "bank", "bank"))
    for flag, reasons in ("--yes", ["cut"]), ("--no", [None, None]):
        run("senders", "repeats", BANK, flag)
        rows = run("split", path, tmp_path / "out", "--dry-run")
        assert [row["reason"] for row in rows] == reasons


def test_group_makes_folders_to_train_from(run, tmp_path):
    deliver(tmp_path / "in", **{f"{n}_jpg": example(FREIGHT, n) for n in (1, 2, 3)})
    for action in "copied", "duplicate":
        rows = run("group", tmp_path / "in", tmp_path / "out")
        assert [(row["action"], row["sender"]) for row in rows] == [(action, "group-001")] * 3


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_a_stopped_or_killed_sort_carries_on(run, start, tmp_path):
    inbox, out = tmp_path / "in", tmp_path / "out"
    deliver(inbox, **{f"{n}_jpg": scan("bank") + bytes(n) for n in range(24)})
    before, rng = contents(inbox), random.Random(1)
    for stop in signal.SIGTERM, signal.SIGKILL:
        process = start("sort", inbox, out, "--move")
        for _ in range(rng.randint(1, 3)):
            assert process.stdout.readline()
        process.send_signal(stop)
        assert b"Traceback" not in process.communicate()[1]
        assert set(before.values()) <= {*contents(inbox).values(), *contents(out).values()}
    run("sort", inbox, out, "--move")
    assert (contents(inbox), len(contents(out))) == ({}, len(before))
    run("undo", out, "--all")
    assert contents(inbox) == before


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_watch_files_arrivals_until_it_is_stopped(start, tmp_path):
    (inbox := tmp_path / "in").mkdir()
    process = start("watch", inbox, tmp_path / "out", "--move", "--settle", 0.2)
    assert b"Watching" in process.stderr.readline()
    deliver(inbox, a_jpg=scan("bank"))
    assert json.loads(process.stdout.readline())["sender"] == BANK
    process.terminate()
    assert b"1 filed" in process.communicate()[1]
    assert process.returncode == 0
