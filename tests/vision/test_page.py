import os
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from logo_classifier.vision.page import find_page, straighten, straightening
from tools.benchmark.desks import GOOD_OVERLAP, measure, overlap

WOOD, PALE, BLACK, NAVY = (110, 74, 48), (222, 220, 214), (6, 6, 6), (20, 40, 110)
SKEWED = [(520, 40), (990, 90), (940, 690), (430, 640)]


def letter(band=None, size=(840, 1188)):
    page = np.full((size[1], size[0], 3), 246, np.uint8)
    if band:
        page[:170] = band
    cv2.putText(page, "ACME", (80, 115), 0, 2.4, (255, 255, 255) if band else NAVY, 9)
    for y in range(300, size[1] - 200, 34):
        cv2.putText(
            page, "Please find our invoice enclosed, with thanks", (80, y), 0, 0.8, BLACK, 1
        )
    return page


def photo(page, corners, desk=WOOD, size=(1280, 720)):
    height, width = page.shape[:2]
    flat = np.float32([(0, 0), (width, 0), (width, height), (0, height)]) - 0.5
    move = cv2.getPerspectiveTransform(flat, np.float32(corners))
    scene = cv2.warpPerspective(cv2.blur(page, (2, 2)), move, size, borderValue=desk)
    noise = np.random.default_rng(1).integers(-4, 5, scene.shape, np.int16)
    return np.clip(scene + noise, 0, 255).astype(np.uint8)


@pytest.mark.parametrize("desk", [WOOD, PALE, BLACK])
@pytest.mark.parametrize("band", [None, NAVY, WOOD])
def test_corners_run_clockwise_from_the_top_left(desk, band):
    corners = np.float32([(500, 40), (940, 70), (900, 690), (455, 660)])
    found = find_page(photo(letter(band), corners, desk))
    assert found.dtype == np.float32
    assert np.abs(found - corners).max() < (12 if band == desk else 3)


@pytest.mark.parametrize("degrees", range(0, 360, 25))
def test_a_gray_sheet_at_any_turn(degrees):
    corners = cv2.boxPoints(((640, 360), (380, 540), degrees))
    gray = cv2.cvtColor(photo(letter(), corners), cv2.COLOR_RGB2GRAY)
    assert overlap(find_page(gray), corners) > 0.98


def test_a_hand_over_a_corner():
    picture = photo(letter(), SKEWED)
    cv2.line(picture, (900, 640), (1200, 800), (205, 150, 120), 150)
    assert overlap(find_page(picture), SKEWED) > 0.98


def test_a_shadow_across_the_sheet_is_not_its_edge():
    picture = photo(letter(), SKEWED)
    picture[:250] //= 2
    assert overlap(find_page(picture), SKEWED) > 0.98


def test_a_corner_out_of_view():
    corners = [(520, -60), (990, 90), (840, 690), (350, 540)]
    assert overlap(find_page(photo(letter(), corners)), corners) > 0.98


def test_a_side_out_of_view_is_replaced_by_the_border():
    found = find_page(photo(letter(), [(400, 100), (900, 100), (900, 807), (400, 807)]))
    assert overlap(found, [(400, 100), (900, 100), (900, 720), (400, 720)]) > 0.98


@pytest.mark.parametrize(
    "corners",
    [
        [(0, 0), (420, 0), (420, 594), (0, 594)],
        [(60, 20), (830, 60), (780, 1170), (10, 1130)],
        [(300, 200), (520, 220), (450, 1000), (230, 980)],
    ],
    ids=["small in a corner", "skewed", "till slip"],
)
def test_a_sheet_on_a_scanners_black_background(corners):
    assert overlap(find_page(photo(letter(), corners, BLACK, (840, 1188))), corners) > 0.97


@pytest.mark.parametrize("falloff", [0, 0.2])
@pytest.mark.parametrize(
    "fills",
    [
        [],
        [np.s_[:170], np.s_[-120:]],
        [np.s_[:170], np.s_[:, :150]],
        [np.s_[:170], np.s_[-90:], np.s_[:, :60]],
        [np.s_[:170], np.s_[-40:], np.s_[:, :40], np.s_[:, -40:]],
        [np.s_[400:800, 100:740]],
        [
            np.s_[250:270, 50:790],
            np.s_[900:920, 50:790],
            np.s_[250:920, 50:70],
            np.s_[250:920, 770:790],
        ],
    ],
    ids=["plain", "two bands", "band and bar", "three bands", "border", "panel", "frame"],
)
def test_nothing_printed_on_a_scan_is_taken_for_the_page(fills, falloff):
    page = letter()
    for fill in fills:
        page[fill] = NAVY
    cv2.putText(page, "ACME", (300, 115), 0, 2.4, (255, 200, 40), 9)
    light = np.linspace(1, 1 - falloff, len(page))[:, None, None]
    assert find_page((page * light).astype(np.uint8)) is None


def test_a_bare_logo_is_not_a_page():
    logo = np.full((300, 300, 3), 255, np.uint8)
    logo[30:270, 30:270] = NAVY
    logo[90:210, 90:210] = 255
    assert find_page(logo) is None


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(1, 500), st.integers(1, 500), st.integers(1, 12), st.booleans())
def test_any_picture_gives_none_or_a_clockwise_convex_outline(height, width, blocks, color):
    coarse = np.random.default_rng(height).integers(0, 256, (blocks, blocks, 3), np.uint8)
    picture = cv2.resize(coarse if color else coarse[..., 0], (width, height), interpolation=0)
    found = find_page(picture)
    assert found is None or (cv2.isContourConvex(found) and cv2.contourArea(found, True) > 0)


@pytest.mark.parametrize("tilt", [(0, 0, 0), (0.5, 0, 0), (0, 0.5, 0.1), (0.45, 0.4, 0.2)])
def test_straightening_recovers_the_true_proportions(tilt):
    sheet = np.float32([(-105, -148.5, 0), (105, -148.5, 0), (105, 148.5, 0), (-105, 148.5, 0)])
    lens = np.float32([(1400, 0, 960), (0, 1400, 540), (0, 0, 1)])
    corners, _ = cv2.projectPoints(sheet, np.float32(tilt), np.float32([0, 0, 480]), lens, None)
    _, (width, height) = straightening(corners.reshape(4, 2), 10**7)
    assert height / width == pytest.approx(297 / 210, rel=0.025)


@pytest.mark.parametrize("pixels", [20_000, 100_000, 10**7])
def test_straighten_gives_back_the_page_within_the_budget(pixels):
    page = letter(NAVY)
    flat = straighten(photo(page, SKEWED), np.float32(SKEWED), pixels)
    expected = min(pixels, cv2.contourArea(np.float32(SKEWED)))
    assert 0.98 * expected < flat.shape[0] * flat.shape[1] <= min(pixels, 1.01 * expected)
    small, true = (cv2.resize(p, (42, 60), interpolation=cv2.INTER_AREA) for p in (flat, page))
    assert cv2.absdiff(small, true).mean() < 3


@pytest.mark.skipif("LOGO_CLASSIFIER_DATA" not in os.environ, reason="needs the real photos")
def test_real_desks():
    trials = measure(Path(os.environ["LOGO_CLASSIFIER_DATA"]) / "desks")
    assert np.mean([trial.overlap >= GOOD_OVERLAP for trial in trials]) >= 0.9
