"""Known changes to a real sample page are undone, and its logo is found again."""

import cv2
import numpy as np
import pytest

from logo_classifier.model.specimens import cut_specimens
from logo_classifier.vision import light, poses
from logo_classifier.vision.survey import _only_trims, survey
from tests.model.pages import BANK, FREIGHT, INBOX, letter, pixels


@pytest.fixture(scope="module")
def page():
    return pixels(letter(BANK))


@pytest.fixture(scope="module")
def logo(sample_recognizer, page):
    """Its pose in the picture."""
    top_left, top_right, _, bottom_left = sample_recognizer.inspect(page).logo
    sides = np.column_stack([top_right - top_left, bottom_left - top_left, top_left])
    return np.vstack([sides, (0, 0, 1)])


@pytest.fixture(scope="module")
def specimens(page, logo):
    surveyed = survey(page)
    return cut_specimens([(surveyed, np.linalg.inv(surveyed.to_picture) @ logo)], typeset=False)


def turned(page, degrees):
    """The page turned on a white sheet, and the matrix that takes its points there."""
    middle = np.divide(page.shape[1::-1], 2)
    matrix = np.vstack([cv2.getRotationMatrix2D(middle, degrees, 0.9), (0, 0, 1)])
    return poses.warp(page, np.linalg.inv(matrix), page.shape[:2], outside=np.median(page)), matrix


@pytest.mark.parametrize("turns", range(4))
def test_a_page_is_turned_upright(page, turns):
    assert (survey(np.rot90(page, turns).copy()).turns + turns) % 4 == 0


@pytest.mark.parametrize("degrees", [-7, 2.5, 6])
def test_a_skewed_logo_is_proposed_level_and_located(page, logo, specimens, degrees):
    picture, matrix = turned(page, degrees)
    surveyed = survey(picture)
    true = np.linalg.inv(surveyed.to_picture) @ matrix @ logo
    assert abs(np.degrees(np.arctan2(true[1, 0], true[0, 0]))) < 1
    overlaps = poses.overlaps(surveyed.regions.boxes, poses.bounds(true))
    assert overlaps.max() > 0.8
    found = specimens.template().locate(
        surveyed, poses.of_box(np.add(poses.bounds(true), (2, 1, 3, 2)))
    )
    assert poses.corners(found.pose) == pytest.approx(poses.corners(true), abs=0.6)


def test_a_shadow_and_a_color_cast_are_divided_out(page):
    light_map = np.linspace(0.5, 1, len(page))[:, None, None] * np.array([1, 0.9, 0.75])
    shaded = np.uint8(page * light_map)
    restored, plain = (light.normalize(p, light.paper_of(p, 4.7)) for p in (shaded, page))
    assert cv2.absdiff(restored, plain).mean() < 5 < cv2.absdiff(shaded, plain).mean() / 10


def test_the_paper_is_bridged_under_a_solid_logo():
    sheet = np.uint8(np.linspace(170, 250, 594)[:, None] * np.ones(420))
    sheet[100:180, 100:180] = 60
    assert light.normalize(sheet, light.paper_of(sheet, 2.0))[100:180, 100:180].max() < 90


def test_the_second_look_tells_a_blurred_logo_from_an_altered_one(specimens):
    look, own = specimens.second_look(), specimens.template().looks[0]
    altered, third = own.copy(), own.shape[1] // 3
    altered[:, -third:] = own[::-1, :third]
    blurred = look.compare(0.7 * cv2.GaussianBlur(own, (0, 0), 0.8) + 60)
    assert blurred.agreement > 0.9 > 0.5 > look.compare(altered).agreement
    assert look.compare(altered).flaw > 5 * blurred.flaw


def test_what_kind_of_page_it_is():
    files = letter(FREIGHT), INBOX / "photo-01.jpg", INBOX / "fax.tif", INBOX / "blank.jpg"
    scan, photo, fax, blank = (survey(pixels(file)) for file in files)
    assert (scan.colored, scan.photographed, scan.bilevel, scan.blank) == (1, 0, 0, 0)
    assert (photo.photographed, fax.bilevel, fax.colored, blank.blank) == (1, 1, 0, 1)


@pytest.mark.parametrize("top", [200, 415, 700])
def test_an_outline_that_cuts_the_head_off_a_scan_is_not_the_page(top):
    outline = np.float32([(13, top), (826, top + 1), (826, 1154), (13, 1153)])
    assert _only_trims(outline, (1170, 827, 3))
    assert not _only_trims(outline * np.float32((0.8, 1)), (1170, 827, 3))
