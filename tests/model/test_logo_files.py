import cv2
import numpy as np
import pytest
from PIL import Image

from logo_classifier import Box, Lesson
from logo_classifier.model.lessons import study
from logo_classifier.model.marks import Model
from logo_classifier.model.teaching import teach
from tests.model.pages import BANK, FREIGHT, INBOX, STRANGERS, WATER, answers, letter, pixels
from tools.generate.samples import sample_cast


@pytest.fixture(scope="module")
def logos():
    return {own.logo.name: own.logo.pixels for own in sample_cast().taught}


def sized(logo, side):
    scale = side / max(logo.shape)
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    return cv2.resize(logo, None, fx=scale, fy=scale, interpolation=method)


def padded(logo, before=60, after=60):
    return np.pad(sized(logo, 600), [(before, after)] * 2 + [(0, 0)], constant_values=255)


def ink(logo):
    return (logo.min(axis=2, keepdims=True) < 240).astype(np.uint8)


FORMS = {
    "tight.png": lambda logo: logo,
    "small.png": lambda logo: sized(logo, 120),
    "large.png": lambda logo: sized(logo, 2000),
    "transparent.png": lambda logo: np.dstack([logo * ink(logo), 255 * ink(logo)]),
    "white.jpg": padded,
    "off-center.jpg": lambda logo: padded(logo, 20, 300),
    "cream.jpg": lambda logo: np.uint8(padded(logo) * (0.93, 0.88, 0.75)),
    "blue.png": lambda logo: np.where(ink(padded(logo)), padded(logo), np.uint8((90, 140, 230))),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_logo_file_teaches_its_sender(tmp_path, logos, form):
    senders = [BANK, FREIGHT, WATER]
    for sender in senders:
        Image.fromarray(FORMS[form](logos[sender])).save(tmp_path / f"{sender} {form}")
    model, _ = teach(Model(), {s: [Lesson(tmp_path / f"{s} {form}")] for s in senders})
    assert answers(model, *map(letter, senders), STRANGERS[0]) == [*senders, None]


def test_a_box_on_a_logo_file(logos):
    picture = padded(logos[BANK])
    box = Box(40, 40, picture.shape[1] - 80, len(picture) - 80)
    assert answers(teach(Model(), {BANK: [Lesson(picture, box)]})[0], letter(BANK)) == [BANK]


@pytest.mark.parametrize("file", ["scan-01.jpg", "photo-01.jpg", "fax.tif", "no-logo.jpg"])
def test_a_page_is_no_logo_file_even_as_a_thumbnail(file):
    assert not study(Lesson(INBOX / file)).bare
    assert not study(Lesson(sized(pixels(INBOX / file), 600))).bare


def test_a_slip_with_only_its_head_printed_is_no_logo_file(logos):
    slip = np.pad(sized(logos[BANK], 500), [(40, 900), (60, 60), (0, 0)], constant_values=255)
    assert not study(Lesson(slip)).bare


@pytest.mark.parametrize("level", [0, 128, 255])
@pytest.mark.parametrize("shape", [(1, 1), (1, 10_000), (300, 300, 3), (1100, 800)])
def test_nothing_is_learned_from_a_plain_picture(shape, level):
    model, (report,) = teach(Model(), {BANK: [Lesson(np.full(shape, level, np.uint8))]})
    assert (model.senders, len(report.unused)) == ({}, 1)
