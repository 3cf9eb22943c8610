"""What only shows in a process of its own."""

import os
import re
import shutil
import signal
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from logo_classifier import first_run, locations
from logo_classifier.batch.processes import ProcessPool
from tests.cli.commands import run, start
from tests.model.pages import BANK, letter

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and terminals")


def imports_of(*words):
    with start(*words, python=("-X", "importtime")) as program:
        _, log = program.communicate()
    assert program.returncode == 0
    return set(re.findall(r"\| +([\w.]+)", log))


def test_help_loads_nothing_heavy():
    loaded = imports_of("classify", "--help")
    assert "typer" in loaded
    assert not loaded & {"numpy", "numba", "cv2", "h5py", "matplotlib", "PySide6", "sklearn"}


@pytest.mark.parametrize("command", [["classify"], ["teach", BANK]], ids=lambda words: words[0])
def test_a_command_loads_nothing_that_it_does_not_use(command):
    loaded = imports_of(*command, letter(BANK))
    assert "numba" in loaded
    unused = {"sklearn", "matplotlib", "PySide6", "rich", "pypdfium2", "scipy.linalg._basic"}
    assert not loaded & unused


def test_only_the_workers_of_a_large_batch_start_numba(tmp_path):
    for number in range(ProcessPool.few_pages + 1):
        shutil.copy(letter(BANK), tmp_path / f"{number}.jpg")
    assert "numba.np.arraymath" in imports_of("classify", tmp_path / "0.jpg")
    assert "numba.np.arraymath" not in imports_of("classify", tmp_path, "--jobs", 1)


def test_a_quick_start_leaves_scipy_and_garbage_collection_working():
    script = (
        "import gc; from logo_classifier import startup; startup.start_numba(); "
        "import scipy.linalg; print(scipy.linalg.det([[2, 0], [0, 3]]), gc.isenabled())"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "6.0 True\n"


@pytest.mark.parametrize("group", [[], ["senders"]])
def test_help_cuts_no_summary_short(group):
    commands = run(*group, "--help").out.partition("Commands:")[2]
    assert "sender" in commands
    assert "..." not in commands


def test_version():
    assert run("--version") == (0, f"logo-classifier {version('logo-classifier')}\n", "")


@posix
@pytest.mark.parametrize("ending", ["closed pipe", "SIGINT", "SIGTERM"])
def test_a_run_that_is_cut_short_ends_quietly(tmp_path, sample_model, ending):
    for number in range(2000):
        (tmp_path / f"{number}.jpg").symlink_to(letter(BANK))
    with start("classify", tmp_path, "--model", sample_model, "--jobs", 1) as program:
        assert program.stdout.readline().startswith("STATUS")
        if ending == "closed pipe":
            program.stdout.close()
        else:
            program.send_signal(signal.Signals[ending])
        # This returns only once the workers, which share the stream, have ended too.
        assert program.stderr.read().replace(first_run.NOTICE, "").strip() == ""
    assert program.returncode == (1 if ending == "closed pipe" else 130)


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_rows_that_cannot_be_written_are_explained():
    with (
        Path("/dev/full").open("w") as full,
        start("senders", "list", "--model", locations.SAMPLE_MODEL, stdout=full) as program,
    ):
        assert program.stderr.read() == "Error: Cannot write the rows: No space left on device.\n"
    assert program.returncode == 2


@posix
@pytest.mark.parametrize(
    "words", ["sort . @", "sort @ out", "watch @ out", "group @ out", "undo @", "evaluate @"]
)
def test_a_path_that_the_system_refuses_is_explained(words, sample_model, monkeypatch):
    monkeypatch.chdir(sample_model.parent)
    done = run(*words.replace("@", "x" * 300).split(), "--model", sample_model)
    assert (done.status, "File name too long" in done.err) == (2, True)


@posix
def test_a_terminal_gets_a_progress_bar(tmp_path):
    screen, terminal = os.openpty()
    words = "teach", BANK, locations.SAMPLES / "examples" / BANK, "--model", tmp_path / "model.h5"
    with start(*words, stderr=terminal, env=os.environ | {"TERM": "xterm"}) as program:
        shown = b""
        while b"The model is" not in shown and program.poll() is None:
            shown += os.read(screen, 1 << 16)
        assert program.stdout.read().startswith("SENDER")
    os.close(screen)
    os.close(terminal)
    assert re.search(rb"Teaching.*3/3", shown)


def test_only_a_run_that_compiles_says_so(tmp_path):
    script = (
        "import numpy; from logo_classifier import first_run; from logo_classifier.vision import "
        "windows; first_run.announce_compiling(); "
        "windows.sample(windows.integral_of(numpy.ones((9, 9), 'u1')), numpy.array([(0, 0, 9, 9)]))"
    )
    options = {"env": os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}, "capture_output": True}
    runs = [subprocess.run([sys.executable, "-c", script], text=True, **options) for _ in range(2)]
    assert [done.stderr for done in runs] == [first_run.NOTICE + "\n", ""]


def test_kernels_get_a_private_cache_only_where_nothing_else_is_writable(monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", "")
    first_run.provide_cache()
    assert not os.environ["NUMBA_CACHE_DIR"]
    with monkeypatch.context() as read_only:
        read_only.setattr(os, "access", lambda *_: False)
        first_run.provide_cache()
    assert os.access(os.environ["NUMBA_CACHE_DIR"], os.W_OK)
