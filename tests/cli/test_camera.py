import csv
import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from logo_classifier.cli import app
from logo_classifier.errors import ModelError, UnreadableFileError
from logo_classifier.sources import camera
from tests.gui.using import FIRST, letter, lying_still
from tests.sources.mjpeg import serve
from tools.generate.samples import sample_cast
from tools.generate.video import write_video


def run(*arguments):
    return CliRunner().invoke(app, ["camera", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("video"), sample_cast(), sheets=3, fps=8)


def test_a_video_gives_one_row_and_one_pdf_for_each_sheet(video, sample_model, tmp_path):
    done = run("--source", video, "--model", sample_model, "--save", tmp_path, "--format", "jsonl")
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    with video.with_name("truth.csv").open(encoding="utf-8") as table:
        truth = list(csv.DictReader(table))
    assert done.exit_code == 0
    assert [(row["page"], row["sender"] or "") for row in rows] == [
        (int(sheet["sheet"]), sheet["sender"]) for sheet in truth
    ]
    for row, sheet in zip(rows, truth, strict=True):
        assert float(sheet["start"]) <= row["seconds"] <= float(sheet["end"])
        assert Path(row["destination"]).parent == tmp_path / (row["sender"] or "_review")
    assert sorted(tmp_path.glob("*/*.pdf")) == sorted(Path(row["destination"]) for row in rows)


def test_the_sample_model_files_nothing(video, tmp_path):
    with pytest.raises(ModelError, match="Teach a sender first"):
        run("--source", video, "--save", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_file_that_is_no_video(tmp_path):
    (tmp_path / "notes.mp4").write_text("not a video")
    with pytest.raises(UnreadableFileError, match="not a playable video"):
        run("--source", tmp_path / "notes.mp4")


def test_cameras_are_listed_by_name(monkeypatch):
    found = [SimpleNamespace(index=2, name="Desk Cam", path="camera2")]
    monkeypatch.setattr(camera, "enumerate_cameras", lambda backend: found)
    assert run("--list", "--format", "csv").stdout.split("\n")[1] == "2,Desk Cam,camera2"
    found.clear()
    assert run("--list").stderr == "No camera was found.\n"


@pytest.mark.skipif(sys.platform == "win32", reason="It sends a signal.")
def test_a_stream_runs_until_ctrl_c_and_shows_no_password():
    with serve(lying_still(letter(FIRST)), pause=0.08) as stream:
        source = f"http://clerk:hunter2@{stream.host}/video"
        with subprocess.Popen(
            [
                sys.executable,
                "-m",
                "logo_classifier",
                "camera",
                "--source",
                source,
                "--format=jsonl",
            ],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ | {"no_proxy": "127.0.0.1"},
        ) as process:
            row = process.stdout.readline()
            process.send_signal(signal.SIGINT)
            rest, messages = process.communicate(timeout=60)
    assert (json.loads(row)["sender"], rest, process.returncode) == (FIRST, "", 0)
    assert "sample model" in messages
    assert "hunter2" not in row + messages
