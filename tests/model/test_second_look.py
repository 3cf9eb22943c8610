"""What the second look forgives and what it does not, on pages drawn for the purpose."""

import cv2
import numpy as np
import pytest

from logo_classifier import Lesson, Recognizer
from logo_classifier.model.marks import Model
from logo_classifier.model.teaching import teach

RED, INK = (200, 30, 40), (25, 25, 25)


def letter():
    page = np.full((1170, 828, 3), 255, np.uint8)
    words = np.random.default_rng(0).choice(
        ["the", "order", "was", "shipped", "by", "freight"], (20, 13)
    )
    for row, line in enumerate(words):
        cv2.putText(page, " ".join(line), (80, 420 + 22 * row), cv2.FONT_HERSHEY_SIMPLEX, 0.5, INK)
    return page


def tile(page, word="Harbor", at=(80, 60), color=RED):
    x, y = at
    cv2.rectangle(page, (x, y), (x + 160, y + 70), color, -1)
    cv2.putText(page, word, (x + 22, y + 46), cv2.FONT_HERSHEY_SIMPLEX, 1.1, (255,) * 3, 2)
    return page


def barcode(page, seed):
    bars = np.repeat(np.random.default_rng(seed).random(110) < 0.5, 2)
    page[150:200, 300:520][:, bars] = 0
    return page


def recognizer_of(*pages):
    return Recognizer(teach(Model(), {"Harbor": [Lesson(page) for page in pages]})[0])


@pytest.fixture(scope="module")
def harbor():
    return recognizer_of(tile(letter()))


def test_a_pen_stroke_across_the_logo_is_forgiven(harbor):
    page = tile(letter())
    cv2.line(page, (50, 40), (190, 160), (20, 20, 90), 2, cv2.LINE_AA)
    assert harbor.classify(page).sender == "Harbor"


def test_a_solid_shape_is_not_a_logo_whose_white_letters_are_covered(harbor):
    page = tile(letter(), word="")
    cv2.line(page, (40, 95), (90, 95), RED, 3)
    assert harbor.classify(page).sender is None


@pytest.mark.parametrize("change", [{"word": "Harbon"}, {"color": (30, 60, 200)}])
def test_one_other_letter_or_color_is_another_logo(harbor, change):
    assert harbor.classify(tile(letter(), **change)).sender is None


def test_a_footer_logo_counts_only_where_nothing_heads_the_page(harbor):
    page = tile(letter(), at=(560, 1020))
    assert harbor.classify(page).sender == "Harbor"
    cv2.circle(page, (700, 90), 34, (240, 170, 60), 2, cv2.LINE_AA)
    result = harbor.classify(page)
    assert result.sender is None
    assert "not its letterhead" in result.message


def test_a_barcode_is_never_learned_as_the_logo():
    def slip(name):
        page = barcode(letter(), seed=1)
        cv2.putText(page, name, (280, 70), cv2.FONT_HERSHEY_SIMPLEX, 0.7, INK, 2)
        return page

    recognizer = recognizer_of(slip("HARBOR STORES LTD"))
    assert recognizer.classify(slip("HARBOR STORES LTD")).sender == "Harbor"
    assert recognizer.classify(slip("MILL LANE BAKERY")).sender is None


def stamp(page):
    cv2.rectangle(page, (560, 40), (760, 125), (40, 50, 160), 3)
    cv2.putText(page, "RECEIVED", (575, 95), cv2.FONT_HERSHEY_SIMPLEX, 1.2, (40, 50, 160), 4)
    cv2.line(page, (300, 110), (600, 110), INK)
    return page


def title(page):
    cv2.putText(page, "INVOICE", (500, 90), cv2.FONT_HERSHEY_SIMPLEX, 2, INK, 8)
    return page


@pytest.mark.parametrize("decoy", [stamp, title])
def test_a_small_logo_is_learned_rather_than_a_large_stamp_or_title(decoy):
    def headed(page):
        star = np.array([(110, 60), (128, 116), (80, 81), (140, 81), (92, 116)])
        return cv2.fillPoly(page, [star], RED, cv2.LINE_AA)

    recognizer = recognizer_of(decoy(headed(letter())))
    assert recognizer.classify(headed(letter())).sender == "Harbor"
    assert recognizer.classify(decoy(letter())).sender is None


def test_a_simple_mark_is_not_found_in_a_piece_of_a_larger_logo():
    def dots(rows):
        page = letter()
        for row, column in np.ndindex(rows, 3):
            cv2.circle(page, (100 + 34 * column, 70 + 34 * row), 13, INK, -1, cv2.LINE_AA)
        return page

    recognizer = recognizer_of(dots(1))
    assert recognizer.classify(dots(1)).sender == "Harbor"
    assert recognizer.classify(dots(3)).sender is None


def test_a_plain_disk_without_its_color_counts_only_in_its_own_place():
    def disk(x, gray):
        page = cv2.circle(letter(), (x, 100), 40, RED, -1, cv2.LINE_AA)
        return cv2.cvtColor(page, cv2.COLOR_RGB2GRAY) if gray else page

    recognizer = recognizer_of(disk(120, gray=False))
    assert recognizer.classify(disk(120, gray=True)).sender == "Harbor"
    assert recognizer.classify(disk(600, gray=False)).sender == "Harbor"
    assert recognizer.classify(disk(600, gray=True)).sender is None


def test_a_plain_taught_shape_beside_a_taught_logo_makes_the_page_ambiguous():
    def disk(page, x):
        return cv2.circle(page, (x, 100), 40, INK, -1, cv2.LINE_AA)

    lessons = {"Harbor": [Lesson(tile(letter()))], "Moon": [Lesson(disk(letter(), 120))]}
    recognizer = Recognizer(teach(Model(), lessons)[0])
    assert recognizer.classify(disk(tile(letter()), 700)).reason == "ambiguous"
