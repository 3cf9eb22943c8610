import cv2
import numpy as np
import pytest

from logo_classifier.live.advice import Advice
from logo_classifier.live.tracker import SheetTracker
from logo_classifier.sources.camera_demo import DemoFeed
from logo_classifier.sources.camera_feed import Frame

WORDS = ["please", "find", "our", "invoice", "for", "the", "goods", "sent", "last", "week"]
SKIN, GRAY_SLEEVE = (205, 150, 120), (170, 170, 172)


def letter(seed, reference="4711 of 3 May", band=False):
    rng = np.random.default_rng(seed)
    page = np.full((900, 636, 3), 244, np.uint8)
    if band:
        page[:130] = 30, 110, 170
    cv2.putText(page, "ACME", (60, 100), 0, 1.8, (200, 30, 30), 6)
    cv2.putText(page, f"Invoice {reference}", (60, 200), 0, 0.6, (0, 0, 0), 1, cv2.LINE_AA)
    for y in range(260, 760, 26):
        line = " ".join(rng.choice(WORDS, 9))
        cv2.putText(page, line, (60, y), 0, 0.5, (20, 20, 20), 1, cv2.LINE_AA)
    return page


def scene(*pages, shift=(0, 0), degrees=2, scale=1, desk=(96, 68, 48)):
    picture = np.full((1080, 1440, 3), desk, np.uint8)
    for page in pages:
        move = cv2.getRotationMatrix2D((318, 450), degrees, scale)
        move[:, 2] += np.add((400, 90), shift)
        cv2.warpAffine(page, move, (1440, 1080), picture, borderMode=cv2.BORDER_TRANSPARENT)
    return picture


def with_arm(picture, tip=(700, 500), color=SKIN, width=170):
    return cv2.line(picture.copy(), tip, (1000, 1300), color, width)


class Desk:
    def __init__(self):
        self.tracker, self.seconds, self.sheets = SheetTracker(), 0, []
        self.noise = np.random.default_rng(0).integers(0, 7, (1100, 1440, 3), np.uint8)

    def show(self, picture, seconds=0.6):
        """Hold a picture under the camera; returns how many sheets are recorded so far."""
        for step in range(round(seconds * 5)):
            self.seconds += 0.2
            noisy = cv2.add(picture, self.noise[step % 20 :][:1080])
            self.sheets += self.tracker.update(Frame(noisy, self.seconds))
        return len(self.sheets)


@pytest.fixture
def desk():
    return Desk()


def test_a_still_sheet_is_recorded_once_and_an_empty_desk_never(desk):
    assert desk.show(scene(), 2) == 0
    assert desk.tracker.advice is None
    assert desk.show(scene(letter(1)), 4) == 1
    assert desk.show(scene(), 2) == 1
    assert desk.tracker.resting is None


def test_a_patterned_desk_is_not_a_sheet(desk):
    speckles = np.random.default_rng(2).integers(120, 230, (270, 360), np.uint8)
    assert desk.show(cv2.cvtColor(cv2.resize(speckles, (1440, 1080)), cv2.COLOR_GRAY2RGB), 4) == 0


def test_a_moving_sheet_is_not_recorded(desk):
    for x in range(0, 200, 20):
        assert desk.show(scene(letter(1), shift=(x, 0)), 0.2) == 0


@pytest.mark.parametrize("second", [letter(2), letter(1, "5830 of 17 June")], ids=["text", "line"])
def test_a_letter_laid_exactly_on_one_from_the_same_sender_is_new(desk, second):
    desk.show(scene(letter(1)))
    assert desk.show(scene(second), 1.4) == 2


def test_an_exact_copy_is_new_after_a_glimpse_of_the_empty_desk(desk):
    desk.show(scene())
    desk.show(scene(letter(1)))
    desk.show(scene(), 0.2)
    assert desk.show(scene(letter(1))) == 2


@pytest.mark.parametrize(
    "change",
    [
        {"shift": (25, -12), "degrees": -3},
        {"degrees": 180},
        {"degrees": 70},
        {"shift": (0, 260)},
        {"scale": 0.85},
    ],
    ids=str,
)
def test_a_nudge_or_a_turn_makes_no_record(desk, change):
    desk.show(scene(letter(1)))
    assert desk.show(scene(letter(1), **change), 3) == 1
    assert desk.show(scene(letter(1)), 3) == 1


@pytest.mark.parametrize("color", [SKIN, (110, 72, 50), (30, 30, 34), GRAY_SLEEVE])
@pytest.mark.parametrize("width", [170, 450])
def test_a_hand_that_rests_on_a_recorded_sheet_makes_no_record(desk, color, width):
    desk.show(scene(letter(1)))
    assert desk.show(with_arm(scene(letter(1)), color=color, width=width), 3.4) == 1
    assert desk.show(scene(letter(1)), 3) == 1


def test_a_new_sheet_waits_for_the_hand_to_leave(desk):
    assert desk.show(with_arm(scene(letter(1)), (560, 200)), 1) == 0
    assert desk.show(scene(letter(1)), 3) == 1
    assert desk.sheets[0].imprint.covered == 0


def test_a_sheet_that_is_never_let_go_is_not_lost(desk):
    desk.show(with_arm(scene(letter(1))))
    assert desk.show(scene(letter(2))) == 2


def test_a_colored_band_is_not_waited_for_as_a_hand(desk):
    assert desk.show(scene(letter(1, band=True))) == 1


def test_print_in_a_deep_shadow_still_tells_letters_apart(desk):
    for count, seed in enumerate((1, 2), 1):
        picture = scene(letter(seed))
        picture[320:] //= np.uint8([3, 3, 2])
        assert desk.show(picture, 1.4) == count


@pytest.mark.parametrize("color", [(96, 68, 48), (222, 220, 214)])
def test_an_untidy_pile(desk, color):
    picture = scene(desk=color)
    for count, (x, y, degrees) in enumerate(
        [(0, 0, 2), (90, 30, -9), (-70, 10, 7), (20, -20, 0)], 1
    ):
        top = scene(letter(count), shift=(x, y), degrees=degrees, desk=color)
        outline = cv2.transform(
            np.float32([[(0, 0), (635, 0), (635, 899), (0, 899)]]),
            cv2.getRotationMatrix2D((318, 450), degrees, 1),
        )
        outline = np.int32(outline + np.add((400, 90), (x, y)))
        cv2.copyTo(top, cv2.fillPoly(np.zeros(top.shape[:2], np.uint8), outline, 1), picture)
        cv2.polylines(picture, outline, True, (170, 170, 170), 2)
        assert desk.show(picture, 3) == count
        assert desk.show(np.roll(picture, 15, axis=1), 3) == count


def test_lifting_the_top_of_a_pile_makes_no_record(desk):
    for seed in 1, 2, 3, 2, 1:
        desk.show(scene(letter(seed)))
    assert len(desk.sheets) == 3


def test_a_sheet_that_fills_the_picture(desk):
    assert desk.show(scene(letter(1), scale=2.4), 3) == 1
    assert desk.show(scene(letter(2), scale=2.4), 3) == 2


def test_a_blurred_sheet_waits_for_the_focus(desk):
    assert desk.show(cv2.GaussianBlur(scene(letter(1)), (0, 0), 3), 1) == 0
    assert desk.tracker.advice is Advice.BLURRED
    assert desk.show(scene(letter(1))) == 1
    assert desk.tracker.advice is None


def test_darkness_is_no_new_sheet(desk):
    desk.show(scene(letter(1)))
    desk.show(scene(letter(1)) // 30)
    assert desk.tracker.advice is Advice.TOO_DARK
    assert desk.show(scene(letter(1))) == 1


def test_advice_to_come_closer(desk):
    desk.show(scene(letter(1), scale=0.45))
    assert desk.tracker.advice is Advice.TOO_FAR


def test_the_demo_shows_each_picture_once():
    tracker = SheetTracker()
    with DemoFeed([letter(1), letter(2)[..., 0]], paced=False, repeat=False) as feed:
        assert sum(len(tracker.update(frame)) for frame in iter(feed.read, None)) == 2
