"""Each compiled loop against a few lines of NumPy, SciPy or OpenCV."""

import cv2
import numpy as np
import pytest
from scipy import ndimage
from scipy.sparse.csgraph import connected_components

from logo_classifier.vision import (
    hues,
    ink,
    layout,
    light,
    likeness,
    orientation,
    poses,
    reflow,
    regions,
    sliding,
    windows,
)
from logo_classifier.vision.align import Pyramid
from logo_classifier.vision.sheet import Sheet

seeds = pytest.mark.parametrize("seed", range(5))


def texture(seed, shape=(200, 240), grain=3):
    smooth = cv2.GaussianBlur(np.random.default_rng(seed).normal(size=shape), (0, 0), grain)
    return cv2.normalize(smooth, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)


@pytest.mark.parametrize("channels", [(), (3,)])
def test_the_inputs_are_four_windows_of_cell_means_in_every_turn(channels):
    picture = np.random.default_rng(0).integers(0, 256, (90, 120, *channels), np.uint8)
    found = windows.sample(windows.integral_of(picture), np.array([(7, 5, 87, 53)]), (0, 1, 2, 3))
    for turns in range(4):
        region = np.rot90(np.atleast_3d(picture)[5:53, 7:87] * np.ones(3), turns)
        quadrants = [q for half in np.vsplit(region, 2) for q in np.hsplit(half, 2)]
        cells = [q.reshape(4, len(q) // 4, 8, -1, 3).mean(axis=(1, 3)) for q in quadrants]
        assert found[0, turns] == pytest.approx(np.ravel(cells), abs=0.01)


def test_boxes_are_sampled_between_pixels_and_cut_off_at_the_edge():
    picture = texture(0)
    integral, double = map(windows.integral_of, (picture, picture.repeat(2, 0).repeat(2, 1)))
    boxes = np.array([(3.5, 4.5, 60.5, 31), (-20, -20, 500, 500)])
    expected = windows.sample(double, np.array([(7, 9, 121, 62), (0, 0, 480, 400)]))
    assert windows.sample(integral, boxes) == pytest.approx(expected, abs=0.01)


def test_standardizing_removes_brightness_and_contrast():
    levels = np.random.default_rng(0).uniform(0, 255, (3, windows.INPUTS)).astype(np.float32)
    expected = (levels - levels.mean(1, keepdims=True)) / levels.std(1, keepdims=True)
    assert windows.standardize(0.4 * levels + 90) == pytest.approx(expected, abs=1e-3)
    assert windows.standardize(0 * levels + 200) == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize("density", [0, 0.05, 0.4, 0.6, 1])
def test_blots_are_the_connected_components(density):
    mask = (np.random.default_rng(0).random((60, 70)) < density).astype(np.uint8)
    darkness = texture(0, mask.shape)
    count, labels, stats, _ = cv2.connectedComponentsWithStats(mask)
    expected = [
        [x, y, x + width, y + height, area, darkness[labels == label].sum()]
        for label, (x, y, width, height, area) in enumerate(stats)
        if label
    ]
    assert sorted(ink.blots(mask, darkness).tolist()) == sorted(expected)
    assert len(expected) == count - 1


def test_rules_are_erased_and_solid_print_stays():
    logo = np.zeros((300, 300), np.uint8)
    logo[20:60, 30:200] = 1
    ruled = logo.copy()
    ruled[150, 20:280] = ruled[100:290, 290:292] = 1
    assert np.array_equal(ink.without_rules(ruled, 2.0), logo)


@seeds
def test_merging_groups_the_blots_that_are_near_each_other(seed):
    mask = (texture(seed, grain=2) > 190).astype(np.uint8)
    blots = ink.blots(mask, 255 * mask)
    gaps = np.maximum(blots[:, None, :2] - blots[:, 2:4], blots[:, :2] - blots[:, None, 2:4])
    count, group = connected_components((gaps <= (9, 6)).all(axis=2))
    members = [blots[group == number] for number in range(count)]
    expected = [[*m[:, :2].min(axis=0), *m[:, 2:4].max(axis=0), m[:, 5].sum()] for m in members]
    merged = regions._merge(blots, np.array([(9.0, 6.0, 0.0)]), 7.0)
    assert sorted(merged[:, [0, 1, 2, 3, 5]].tolist()) == sorted(expected)


@seeds
def test_a_view_interpolates_bilinearly(seed):
    picture = texture(seed)
    pose = poses.tilted(poses.of_box((80.3, 70.6, 140, 110)), 70 * seed)
    rows, columns = np.indices((40, 60)).reshape(2, -1) + 0.5
    x, y, _ = pose @ (columns / 60, rows / 40, np.ones_like(rows)) - 0.5
    expected = ndimage.map_coordinates(picture.astype(float), (y, x), order=1)
    seen = Pyramid(picture).view(pose, (40, 60))
    assert seen.ravel() == pytest.approx(expected, abs=0.01)


def test_what_lies_off_the_page_is_white():
    pose = poses.of_box((-90, 1e9, -30, 1e9 + 40))
    assert (Pyramid(texture(0)).view(pose, (40, 60)) == 255).all()


@seeds
def test_alignment_recovers_a_known_warp_in_other_light(seed):
    picture, rng = texture(seed, grain=4), np.random.default_rng(seed)
    start = poses.of_box((80, 70, 160, 130))
    true = start + np.vstack([rng.uniform(-2, 2, (2, 3)), np.zeros(3)])
    template = Pyramid(picture).view(true, (60, 80)) - 200
    dim = np.uint8(0.6 * picture + np.linspace(10, 60, picture.shape[1]))
    pose, correlation = Pyramid(dim).align(start, template, 12)
    assert poses.corners(pose) == pytest.approx(poses.corners(true), abs=0.15)
    assert correlation > 0.99


@seeds
def test_sliding_finds_the_best_correlation(seed):
    picture = texture(seed).astype(np.float32)
    wanted = (picture + 0.3 * texture(seed + 9))[50:70, 60 + seed : 90 + seed].astype(np.float32)
    wanted = (wanted - wanted.mean()) / np.linalg.norm(wanted - wanted.mean())
    _, best, _, place = cv2.minMaxLoc(cv2.matchTemplate(picture, wanted, cv2.TM_CCOEFF_NORMED))
    assert sliding.slide(picture, wanted, 55, 57, 12, 255.0) == pytest.approx(
        (*place, best), abs=2e-3
    )


def test_sharpness_is_the_squared_steps_of_a_projection():
    points = np.random.default_rng(0).uniform(0, 99, (500, 2)).astype(np.float32)
    angles, expected = np.array([-0.5, 0.1, 1.2]), []
    for angle in angles:
        across = points @ (-np.sin(angle), np.cos(angle)) + 200
        counts = np.bincount(across.astype(int), minlength=402)
        expected.append(np.square(counts[2:] - counts[:-2]).sum())
    assert orientation._sharpness(points, angles, 200, 1.0) == pytest.approx(expected)


def test_a_lean_is_how_far_the_heavy_rows_lie_below_the_center():
    darkness, rows = texture(0), np.arange(20, 31)
    sums = darkness[20:31, 10:90].sum(axis=1, dtype=float)
    expected = np.average(rows, weights=sums**3) - np.average(rows, weights=sums)
    lines = np.array([(10, 20, 90, 31)], np.int32)
    assert orientation._leans(lines, darkness) == pytest.approx([expected])


@pytest.mark.parametrize("lines", [0, 1, 7])
def test_lines_are_counted(lines):
    darkness = np.zeros((80, 50), np.uint8)
    darkness[: 10 * lines] = np.tile([20] * 4 + [200] * 6, lines)[:, np.newaxis]
    assert layout.line_counts(np.array([(0, 0, 50, 80)], np.int32), darkness) == [lines]


@pytest.mark.parametrize("size", [1, 2, 3, 5])
@pytest.mark.parametrize("channels", [(), (3,)])
def test_a_scan_is_reduced_to_mean_colors_and_darkest_grays(size, channels):
    picture = np.random.default_rng(0).integers(0, 256, (61, 143, *channels), np.uint8)
    colors, darkest = Sheet(picture, picture.shape[:2]).cells(size)
    height, width = darkest.shape
    squares = picture[: height * size, : width * size].reshape(height, size, width, size, *channels)
    assert colors == pytest.approx(squares.mean(axis=(1, 3)), abs=0.6)
    assert darkest == pytest.approx(light.gray_of(squares.min(axis=(1, 3))).astype(int), abs=1)


def test_tone_and_chroma_come_from_the_extreme_channels():
    picture = np.random.default_rng(0).integers(0, 256, (20, 90, 3), np.uint8)
    gray, tone, chroma = light.gray_tone_and_chroma(picture)
    assert gray == pytest.approx(picture @ (0.299, 0.587, 0.114), abs=1.1)
    assert tone == pytest.approx((1.0 * gray + picture.min(axis=2)) / 2, abs=0.5)
    assert np.array_equal(chroma, np.ptp(picture, axis=2))


def test_a_page_and_a_part_of_it_are_divided_by_the_same_enlarged_paper():
    picture, paper = texture(0), light.Paper(128 + texture(1, (20, 24)) // 2)
    expected = np.minimum(255.0 * picture / cv2.resize(np.float32(paper.colors), (240, 200)), 255)
    assert light.normalize(picture, paper) == pytest.approx(expected, abs=2.5)
    part = light.normalize_part(picture[50:90, 30:130], paper, (30, 50, 130, 90), (240, 200))
    assert part == pytest.approx(expected[50:90, 30:130], abs=2.5)


def test_a_sketch_is_the_unit_vector_of_gray_blocks():
    picture = np.random.default_rng(0).integers(0, 256, (32, 64, 3), np.uint8)
    levels = windows.sample(windows.integral_of(picture), np.array([(0, 0, 64, 32)]))[:, 0]
    blocks = (picture - picture.mean()).reshape(4, 8, 8, 24).sum(axis=(1, 3)).ravel()
    found = windows.sketch(windows.standardize(levels))[0]
    assert found == pytest.approx(blocks / np.linalg.norm(blocks), abs=1e-3)


def test_tiles_hold_mean_products():
    first, second = (np.float32(texture(seed, (30, 80))) for seed in (0, 1))
    expected = (first * second).reshape(3, 10, 5, 16).mean(axis=(1, 3))
    assert likeness._tiled(first, second, 5, 3) == pytest.approx(expected, rel=1e-4)


def test_colors_differ_by_what_their_inks_have_besides_gray():
    seen, *taught = np.random.default_rng(0).uniform(0, 255, (4, windows.INPUTS)).astype("f4")
    own, *others = ((255 - p) / np.linalg.norm(255 - p) for p in (seen, *taught))
    cells = (others - own).reshape(3, -1, 3)
    expected = np.linalg.norm(cells - cells.mean(axis=2, keepdims=True), axis=(1, 2)).min()
    assert hues.color_difference(seen, np.array(taught)) == pytest.approx(expected, rel=1e-4)


@seeds
def test_reflowing_recovers_known_shifts_along_a_line(seed):
    wide = np.float32(texture(seed, (20, 300 + 2 * reflow.REACH), grain=1.5))
    shifts = np.interp(np.arange(300), (90, 110, 200, 215), (6, 15, 15, 10)).round().astype(int)
    wanted = np.ascontiguousarray(wide[:, np.arange(300) + shifts])
    assert np.corrcoef(reflow.reflowed(wide, wanted).ravel(), wanted.ravel())[0, 1] > 0.98
    assert np.corrcoef(wide[:, reflow.REACH : -reflow.REACH].ravel(), wanted.ravel())[0, 1] < 0.6
