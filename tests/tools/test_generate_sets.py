import csv
import os
import subprocess
import sys
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from tools.generate import camera, handwork, rows, typeset
from tools.generate.chance import add_noise, stream
from tools.generate.letters import letter
from tools.generate.lookalikes import look_alikes
from tools.generate.paper import PER_MM, Paper, blend
from tools.generate.rows import ROWS
from tools.generate.samples import sample_cast
from tools.generate.scanner import Scanner
from tools.generate.sets import LabeledSet, logo_source
from tools.generate.stationery import print_letterhead

seeds = given(st.integers(0, 2**32))
quick = settings(derandomize=True, deadline=None, max_examples=8)
CAST = sample_cast()


def rows_of(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


@pytest.mark.parametrize("row", ROWS)
def test_every_row_labels_its_pages(row):
    labeled = LabeledSet(row, senders=2, pages=1, strangers=1)
    known, stranger = labeled.tests()
    must_reject = row in ("show-through", "two-logos", "shared-gray")
    assert known.sender == ("" if must_reject else next(labeled.examples()).sender)
    assert stranger.sender == ""
    assert known.page.pixels.std() > 0


def test_a_page_depends_on_its_seed_and_not_on_the_counts():
    def stranger(seed, pages):
        return list(LabeledSet("scans", None, seed, 2, pages, 1).tests())[-1].page.pixels

    assert np.array_equal(stranger(1, 0), stranger(1, 2))
    assert not np.array_equal(stranger(1, 0), stranger(2, 0))


def test_the_command_writes_a_set_and_refuses_to_write_over_it(tmp_path):
    command = [sys.executable, "-m", "tools.generate", "set", "black-and-white", tmp_path]
    command += ["--senders", "1", "--pages", "2", "--strangers", "1"]
    root = Path(__file__).parents[2]
    subprocess.run(command, check=True, cwd=root)
    (sender,) = (tmp_path / "train").iterdir()
    truth = rows_of(tmp_path / "truth.csv")
    assert [row["sender"] for row in truth] == [sender.name, sender.name, ""]
    boxed = {tmp_path / "train" / row["file"] for row in rows_of(tmp_path / "boxes.csv")}
    assert boxed == set(sender.iterdir())
    with Image.open(tmp_path / "test" / truth[0]["file"]) as image:
        assert (image.info["compression"], image.info["dpi"]) == ("group4", (200, 200))
    again = subprocess.run(command, capture_output=True, text=True, cwd=root)
    assert again.returncode == 2
    assert "not empty" in again.stderr


@quick
@seeds
def test_the_box_follows_the_logo_through_every_device(seed):
    paper, (x, y, w, h) = Paper(), (200, 180, 300, 160)
    paper.box = x, y, w, h
    paper.pixels[y : y + h, x : x + w] = (255, 0, 255)
    for device in (Scanner(dpi=100, turns=(0, 1, 2, 3)), camera.photograph):
        page = device(paper, stream(seed, "test"))
        red, green, blue = cv2.split(page.pixels.astype(float))
        found = cv2.boundingRect((np.minimum(red, blue) > 2 * green + 30).astype(np.uint8))
        assert np.abs(np.subtract(found, page.box)).max() <= 5


@pytest.mark.parametrize("mark", [handwork.stamp_logo, handwork.stroke_logo])
@quick
@seeds
def test_stamps_and_strokes_touch_the_logo(mark, seed):
    rng = stream(seed, "test")
    paper = letter(CAST.taught[seed % 20], rng)
    x, y, w, h = paper.box
    logo = paper.pixels[y : y + h, x : x + w]
    before = logo.copy()
    mark(paper, rng)
    assert (logo != before).any(2)[before.min(2) < 225].any()


def test_logos_are_printed_at_the_area_of_a_16_to_30_mm_square():
    for own in LabeledSet("scans", strangers=0).cast.taught:
        paper = Paper(own.size)
        print_letterhead(paper, own)
        assert 15.9 < (paper.box[2] * paper.box[3]) ** 0.5 / PER_MM < 30.1


def test_look_alikes_differ_and_some_only_slightly():
    family = [logo.pixels for logo in look_alikes(4, 12, stream(1, "test"))]
    changed = [(a != b).any(2).mean() for i, a in enumerate(family) for b in family[:i]]
    assert 0 < min(changed) < 0.03


def test_a_folder_gives_one_logo_for_each_brand_and_picture(tmp_path):
    a, b, c, d = (Image.fromarray(logo.pixels) for logo in islice(logo_source(None, 1), 4))
    files = {"acme": a, "acme-wide": b, "getacme": c, "twin": d, "copy": d.resize((200, 200))}
    files["white"] = Image.new("RGBA", (50, 50), "white")
    files["clear"] = Image.new("RGBA", (50, 50), (0, 0, 0, 0))
    for name, image in files.items():
        image.save(tmp_path / f"{name}.png")
    for seed in range(4):
        names = {logo.name for logo in logo_source(tmp_path, seed)}
        assert len(names) == 2
        assert len(names & {"acme", "getacme"}) == len(names & {"twin", "copy"}) == 1
    with pytest.raises(ValueError, match="only 2 are usable"):
        LabeledSet("scans", tmp_path)


def test_invented_strangers_make_up_for_a_folder_that_runs_out(tmp_path):
    for number, logo in enumerate(islice(logo_source(None, 9), 4)):
        Image.fromarray(logo.pixels).save(tmp_path / f"file{number}.png")
    labeled = LabeledSet("scans", tmp_path, senders=2, pages=0, strangers=4)
    names = [page.logo for page in labeled.tests()]
    assert [name.startswith("file") for name in names] == [True, False, False, False]
    assert len({*names, *(own.logo.name for own in labeled.cast.taught)}) == 6


def test_two_logos_are_both_taught_or_both_unknown(monkeypatch):
    printed = []

    def noting(paper, own):
        printed.append(own.logo.name)
        return print_letterhead(paper, own)

    monkeypatch.setattr(rows, "print_letterhead", noting)
    labeled = LabeledSet("two-logos", senders=2, pages=1, strangers=1)
    list(labeled.tests())
    taught = {own.logo.name for own in labeled.cast.taught}
    assert [name in taught for name in printed] == [True, True, False, False]
    assert len(set(printed)) == 4


@pytest.mark.skipif("LOGO_CLASSIFIER_DATA" not in os.environ, reason="needs the real logos")
def test_the_real_logos_suffice_for_a_thousand_senders():
    cast = LabeledSet("thousand", Path(os.environ["LOGO_CLASSIFIER_DATA"], "logos")).cast
    assert len({own.logo.name for own in cast.taught + cast.strangers}) == 2000


@quick
@seeds
def test_blending_matches_numpy(seed):
    rng = stream(seed, "test")
    picture = rng.integers(0, 256, (20, 30, 3), np.uint8)
    mask = rng.integers(0, 256, (10, 12), np.uint8)
    expected, share = picture.astype(float), mask[..., None] / 255
    expected[5:15, 3:15] += share * ((200, 30, 90) - expected[5:15, 3:15])
    blend(picture[5:15, 3:15], mask, (200, 30, 90))
    assert np.abs(picture - expected).max() <= 1


def test_noise_has_the_asked_spread():
    pixels = np.full((600, 400, 3), 128, np.uint8)
    add_noise(pixels, 6, stream(1, "test"))
    assert (pixels.mean(), pixels.std()) == pytest.approx((128, 6), abs=0.1)


@given(st.lists(st.text("abcWM,.19", min_size=1, max_size=8), min_size=1, max_size=30))
@quick
def test_wrapping_keeps_every_word_within_the_width(words):
    face = typeset.Face("DejaVuSans", 28)
    lines = typeset.wrap(face, " ".join(words), 300)
    assert " ".join(lines).split() == words
    assert all(typeset.line(face, text).shape[1] <= 300 for text in lines)
