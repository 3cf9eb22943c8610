"""Running the program, within this process or as a user does."""

import contextlib
import io
import json
import subprocess
import sys
from typing import NamedTuple
from unittest import mock

import pytest

from logo_classifier.cli import main


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.splitlines()]


def run(*words):
    out, err = (io.TextIOWrapper(io.BytesIO(), "ascii", "backslashreplace") for _ in range(2))
    with (
        mock.patch("sys.argv", ["logo-classifier", *map(str, words)]),
        mock.patch("signal.signal"),
        mock.patch.dict("os.environ"),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
        pytest.raises(SystemExit) as ended,
    ):
        main()
    return Run(ended.value.code or 0, *(text.detach().getvalue().decode() for text in (out, err)))


def start(*words, python=(), **options):
    command = [sys.executable, *python, "-m", "logo_classifier", *map(str, words)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, encoding="utf-8", **pipes | options)
