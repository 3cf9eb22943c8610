"""What the second look forgives and what it does not, on pages drawn for the purpose."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from logo_classifier import Lesson, Recognizer
from logo_classifier.model.marks import Model
from logo_classifier.model.teaching import teach
from logo_classifier.vision.survey import survey
from tests.model.drawn import INK, RED, headed, letter, recognizer_of, tile
from tools.generate.camera import photograph
from tools.generate.paper import A4, Paper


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


def black_and_white(page):
    return cv2.threshold(cv2.cvtColor(page, cv2.COLOR_RGB2GRAY), 165, 255, cv2.THRESH_BINARY)[1]


def two_tone(corners, radius=40, inner=(110, 20, 120)):
    """A polygon with a darker half, which black and white makes solid."""
    page, angles = letter(), np.linspace(0, 2 * np.pi, corners, endpoint=False)
    points = np.int32(np.round((120, 100) + radius * np.c_[np.cos(angles), np.sin(angles)]))
    cv2.fillPoly(page, [points], (90, 90, 240), cv2.LINE_AA)
    return cv2.fillPoly(page, [points[: corners // 2 + 1]], inner, cv2.LINE_AA)


def test_a_logo_that_turns_into_a_black_disk_names_nobody():
    recognizer = recognizer_of(two_tone(60))
    assert recognizer.classify(two_tone(60)).sender == "Harbor"
    assert recognizer.classify(black_and_white(two_tone(60, inner=RED))).sender is None


def test_another_silhouette_counts_only_at_its_exact_size():
    recognizer = recognizer_of(two_tone(5))
    assert recognizer.classify(black_and_white(two_tone(5))).sender == "Harbor"
    assert recognizer.classify(black_and_white(two_tone(5, 45, RED))).sender is None


def crest(page):
    cv2.ellipse(page, (170, 110), (85, 55), 0, 0, 360, INK, -1, cv2.LINE_AA)
    for word, at in ("Harbor", (118, 104)), ("Works", (122, 136)):
        cv2.putText(page, word, at, cv2.FONT_HERSHEY_SIMPLEX, 1, (255,) * 3, 2, cv2.LINE_AA)
    return page


@pytest.mark.parametrize(
    ("start", "end", "color"), [((150, 0), (150, 400), (255,) * 3), ((90, 62), (100, 60), INK)]
)
def test_a_white_streak_or_a_tick_beside_the_logo_is_forgiven(start, end, color):
    page = cv2.line(crest(letter()), start, end, color, 2)
    assert recognizer_of(crest(letter())).classify(page).sender == "Harbor"


def test_a_letterhead_may_be_set_with_other_spaces_but_not_other_words():
    name = "NORTH HARBOR MARINE INSURANCE GROUP"
    recognizer = recognizer_of(headed(name, [10] * 5))
    assert recognizer.classify(headed(name, [6, 15, 15, 5, 0])).sender == "Harbor"
    assert recognizer.classify(headed(name.replace("NORTH", "SOUTH"), [10] * 5)).sender is None


def test_a_flat_sheet_under_the_camera_gets_none_of_a_crumpled_one_s_leeway():
    paper = Paper(A4)
    paper.pixels[:] = cv2.resize(tile(letter()), paper.pixels.shape[1::-1])
    page = survey(photograph(paper, np.random.default_rng(0)).pixels)
    assert (page.photographed, page.uneven) == (True, False)


@pytest.mark.parametrize("degrees", [0, 45, 90])
def test_a_logo_that_is_symmetric_about_any_axis_is_not_read_through_the_sheet(degrees):
    front, arrow = letter(), np.array([(0, -50), (45, 0), (15, 0), (15, 45), (0, 25)])
    outline = (
        np.vstack([arrow, arrow[::-1] * (-1, 1)])
        @ cv2.getRotationMatrix2D((0, 0), degrees, 1)[:, :2]
    )
    cv2.fillPoly(front, [np.int32(np.round(outline + 120))], INK, cv2.LINE_AA)
    recognizer = recognizer_of(front)
    front[300:] = 255
    assert recognizer.classify(front).sender == "Harbor"
    assert recognizer.classify(255 - (255 - front[:, ::-1]) // 3).sender is None


def test_a_second_logo_is_heard_even_if_its_region_is_a_poor_guess():
    def mill(page, x):
        return cv2.putText(page, "Millbrook", (x, 100), cv2.FONT_HERSHEY_SIMPLEX, 1.1, RED, 3)

    lessons = {"Harbor": [Lesson(tile(letter()))], "Mill": [Lesson(mill(letter(), 300))]}
    model = teach(Model(), lessons)[0]
    # Neurons this narrow answer a clean print as the usual ones answer a small, ragged one.
    (mark,) = model.senders["Mill"].marks
    narrow = replace(mark, neurons=replace(mark.neurons, weights=10 * mark.neurons.weights))
    senders = {**model.senders, "Mill": replace(model.senders["Mill"], marks=(narrow,))}
    assert Recognizer(Model(senders)).classify(mill(tile(letter()), 561)).reason == "ambiguous"
