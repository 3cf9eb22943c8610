import csv
from pathlib import Path

import cv2
import numpy as np
import pypdfium2
import pytest
from PIL import Image, ImageSequence

from tools.generate.samples import sample_cast
from tools.generate.stack import write_stack
from tools.generate.video import write_video

SAMPLES = Path(__file__).parents[2] / "samples"
CAST = sample_cast()


def truth_in(folder):
    return list(csv.DictReader((folder / "truth.csv").read_text(encoding="utf-8").splitlines()))


@pytest.mark.parametrize("tiff", [False, True])
def test_a_stack_agrees_with_its_truth(tmp_path, tiff):
    path = write_stack(tmp_path, CAST, 12, tiff)
    if tiff:
        with Image.open(path) as image:
            pages = [np.asarray(page.convert("L")) for page in ImageSequence.Iterator(image)]
    else:
        with pypdfium2.PdfDocument(path) as pdf:
            pages = [np.array(page.render(1).to_pil().convert("L")) for page in pdf]
    truth, document = truth_in(tmp_path), 0
    assert {"logo", "continuation", "blank"} <= {row["kind"] for row in truth}
    for page, row in zip(pages, truth, strict=True):
        document += int(row["starts"])
        assert int(row["document"]) == document
        assert (page.min() > 150) == (row["kind"] == "blank")


def test_a_video_shows_each_sheet_still_at_its_true_times(tmp_path):
    capture = cv2.VideoCapture(str(write_video(tmp_path, CAST, 5, (480, 270), 10)))
    assert capture.get(cv2.CAP_PROP_FPS) == 10
    frames = []
    while (frame := capture.read()[1]) is not None:
        frames.append(frame)

    def change(a, b):
        return (cv2.absdiff(frames[a], frames[b]).max(2) > 30).mean()

    truth = truth_in(tmp_path)
    assert len(truth) == 5
    assert {row["on_top"] for row in truth} == {"0", "1"}
    for row in truth:
        start, end = (round(10 * float(row[time])) for time in ("start", "end"))
        assert change(start, start + 10) < 0.001 < change(start, start - 4)
        assert change(start, 0) > 0.01
        disturbed = max(change(start, index) for index in range(start, end)) > 0.01
        assert disturbed == ("1" in (row["hand"], row["nudge"]))
    assert change(0, -1) < 0.001


def test_the_samples_are_those_of_the_sample_senders_and_are_small():
    senders = {own.logo.name for own in CAST.taught}
    truth = truth_in(SAMPLES)
    assert {folder.name for folder in (SAMPLES / "examples").iterdir()} == senders
    assert {row["sender"] for row in truth} == senders | {""}
    assert {row["file"] for row in truth} == {path.name for path in (SAMPLES / "inbox").iterdir()}
    assert sum(path.stat().st_size for path in SAMPLES.rglob("*")) < 8e6
