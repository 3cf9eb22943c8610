"""What teaching takes for the logo and what it passes over."""

import cv2
import numpy as np
import pytest

from logo_classifier import Lesson, Recognizer
from logo_classifier.model.marks import Model
from logo_classifier.model.teaching import teach
from logo_classifier.results import Box
from tests.model.drawn import INK, RED, headed, letter, recognizer_of, tile
from tests.model.pages import BANK, EXAMPLES, examples


def barcode(page, seed):
    bars = np.repeat(np.random.default_rng(seed).random(110) < 0.5, 2)
    page[150:200, 300:520][:, bars] = 0
    return page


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


def round_stamp(page):
    cv2.circle(page, (660, 95), 68, (40, 50, 160), 3, cv2.LINE_AA)
    return cv2.putText(
        page, "RECEIVED", (604, 103), cv2.FONT_HERSHEY_SIMPLEX, 0.8, (40, 50, 160), 2
    )


@pytest.mark.parametrize("decoy", [stamp, round_stamp, title])
def test_a_small_logo_is_learned_rather_than_a_large_stamp_or_title(decoy):
    def headed(page):
        star = np.array([(110, 60), (128, 116), (80, 81), (140, 81), (92, 116)])
        return cv2.fillPoly(page, [star], RED, cv2.LINE_AA)

    recognizer = recognizer_of(decoy(headed(letter())))
    assert recognizer.classify(headed(letter())).sender == "Harbor"
    assert recognizer.classify(decoy(letter())).sender is None


def test_a_stamp_that_lies_askew_is_not_learned_even_beside_mere_type():
    def stamped(page):
        turn = cv2.getRotationMatrix2D((660, 82), 7, 1)
        turn[1, 2] += 60
        blank = stamp(np.full_like(page, 255))
        blank[:, :555] = 255
        return np.minimum(page, cv2.warpAffine(blank, turn, (828, 1170), borderValue=(255,) * 3))

    own = headed("HARBOR MARINE GROUP", [10] * 3)
    recognizer = recognizer_of(stamped(own))
    assert recognizer.classify(own).sender == "Harbor"
    assert recognizer.classify(stamped(letter())).sender is None


def test_the_bars_of_a_form_are_not_learned_in_place_of_a_small_logo():
    def form(page):
        for top in 60, 150:
            cv2.rectangle(page, (180, top), (600, top + 34), (120, 50, 80), -1)
            cv2.putText(
                page, "ORDER", (210, top + 26), cv2.FONT_HERSHEY_SIMPLEX, 0.8, (255,) * 3, 2
            )
        return page

    star = np.array([(710, 70), (722, 106), (690, 84), (730, 84), (698, 106)])
    recognizer = recognizer_of(form(cv2.fillPoly(letter(), [star], RED, cv2.LINE_AA)))
    assert recognizer.classify(form(letter())).sender is None


def test_a_sheet_that_lies_upside_down_teaches_its_logo_and_not_its_foot():
    sheet = tile(np.full_like(letter(), 255))
    cv2.putText(
        sheet, "Printed by Mill Lane Press", (260, 1110), cv2.FONT_HERSHEY_SIMPLEX, 0.7, INK, 2
    )
    frame = np.full((1300, 1300, 3), 60, np.uint8)
    frame[60:1230, 230:1058] = sheet[::-1, ::-1]
    frame -= np.random.default_rng(0).integers(0, 9, frame.shape, np.uint8)
    assert recognizer_of(frame).classify(tile(letter())).sender == "Harbor"


def test_one_word_that_recurs_in_changing_lines_names_nobody():
    lines = (
        "THE COUNCIL FOR HARBOR RESEARCH",
        "OFFICE OF HARBOR AFFAIRS INC",
        "NEW YORK HARBOR TRUST FUND",
    )
    recognizer = recognizer_of(*(headed(line, [16] * 5) for line in lines))
    assert recognizer.classify(headed("SOME OTHER HARBOR LAWSUIT FILE", [16] * 5)).sender is None


def test_a_mark_that_is_on_other_senders_pages_too_is_not_learned():
    def badged(page, number):
        cv2.putText(page, str(number), (80, 380), cv2.FONT_HERSHEY_SIMPLEX, 0.5, INK)
        return tile(page, "Inbox", at=(600, 30), color=INK)

    def harbor():
        return tile(letter(), at=(80, 130))

    def mill():
        page = cv2.circle(letter(), (130, 80), 60, (20, 90, 30), -1, cv2.LINE_AA)
        return cv2.putText(page, "Mill", (88, 95), cv2.FONT_HERSHEY_SIMPLEX, 1.5, (255,) * 3, 3)

    alone = recognizer_of(badged(harbor(), 1), badged(harbor(), 2))
    assert alone.classify(badged(letter(), 3)).sender == "Harbor"  # nothing tells it from a logo
    drawings = {"Harbor": harbor, "Mill": mill}
    lessons = {name: [Lesson(badged(own(), n)) for n in (1, 2)] for name, own in drawings.items()}
    together = Recognizer(teach(Model(), lessons)[0])
    answers = [together.classify(badged(own(), 3)).sender for own in (harbor, mill, letter)]
    assert answers == ["Harbor", "Mill", None]
    lessons["Harbor"] = [Lesson(badged(harbor(), 1), Box(595, 25, 170, 80))]
    assert teach(Model(), lessons)[0].senders["Harbor"].marks[0].drawn


def test_a_pattern_of_plain_dots_is_learned_whole():
    def dotted(count):
        page = letter()
        for x in range(count):
            cv2.circle(page, (100 + 62 * x, 90), 15, INK, -1, cv2.LINE_AA)
        return page

    recognizer = recognizer_of(dotted(3))
    assert [recognizer.classify(dotted(count)).sender for count in (3, 1)] == ["Harbor", None]


def test_a_folder_of_many_senders_is_reported_as_mixed():
    one = [Lesson(path) for path in examples(BANK)]
    many = [Lesson(examples(folder.name)[0]) for folder in sorted(EXAMPLES.iterdir())]
    reports = teach(Model(), {"One": one})[1] + teach(Model(), {"Many": many})[1]
    assert [report.seems_mixed for report in reports] == [False, True]


def test_a_phrase_that_heads_one_page_and_is_in_the_text_of_another_is_no_letterhead():
    def phrase(page, y):
        return cv2.putText(
            page, "Inspection on site", (90, y), cv2.FONT_HERSHEY_SIMPLEX, 0.6, INK, 2
        )

    recognizer = recognizer_of(phrase(letter(), 50), phrase(tile(letter()), 380))
    assert recognizer.classify(tile(letter())).sender == "Harbor"
    assert recognizer.classify(phrase(letter(), 380)).sender is None
