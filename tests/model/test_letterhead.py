import cv2
import numpy as np
import pytest

from logo_classifier.filing.heads import head_of
from logo_classifier.model.letterhead import shows_letterhead
from logo_classifier.model.marks import Model
from logo_classifier.model.verdict import Judge
from logo_classifier.sources.page import Page
from logo_classifier.vision.survey import survey
from tools.generate.letters import continuation, letter
from tools.generate.samples import sample_cast
from tools.generate.scanner import Scanner


@pytest.mark.parametrize("turns", [0, 2])
def test_faint_logos_begin_a_letter_and_the_heads_of_tables_do_not(turns):
    rng, scanner = np.random.default_rng(turns), Scanner(turns=(turns,))
    for own in sample_cast().strangers:
        assert shows_letterhead(survey(scanner(letter(own, rng), rng).pixels)), own.logo.name
        assert not shows_letterhead(survey(scanner(continuation(own, 2, rng), rng).pixels))


@pytest.mark.parametrize("millimeters", [5.5, 6.5, 8])
def test_punched_holes_neither_begin_a_letter_nor_make_a_group(millimeters):
    rng = np.random.default_rng(0)
    pixels = Scanner()(continuation(sample_cast().taught[0], 2, rng), rng).pixels.copy()
    per_mm = pixels.shape[1] / 210
    for x in 65, 145:
        center = round(x * per_mm), round(12 * per_mm)
        cv2.circle(pixels, center, round(millimeters / 2 * per_mm), (0, 0, 0), -1)
    assert not shows_letterhead(survey(pixels))
    head = head_of(Judge(Model()), Page("punched", 1, *pixels.shape[1::-1], pixels))
    assert (head.boxes[:, 3] > 20).all()
