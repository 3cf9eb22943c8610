import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from logo_classifier import ModelError, Reason, Recognizer, Status, UnreadableFileError, UsageError
from tests.model.pages import BANK, FREIGHT, INBOX, STRANGERS, TRUTH, letter, pixels

FILES = sorted({INBOX / file for file, _, _ in TRUTH})


@pytest.fixture(scope="module")
def results(sample_recognizer):
    return [sample_recognizer.classify_file(path) for path in FILES]


@pytest.fixture(scope="module")
def page():
    return pixels(letter(BANK))


def test_every_sample_page_gets_its_answer(results):
    found = [(result.file, result.page, result.sender) for own in results for result in own]
    assert found == [(str(INBOX / file), number, sender) for file, number, sender in TRUTH]


def test_an_accepted_result(sample_recognizer, page):
    result = sample_recognizer.classify(page)
    assert (result.status, result.reason, result.file) == (Status.ACCEPTED, None, None)
    assert (result.height, result.width) == page.shape[:2]
    assert result.candidates[0] == (BANK, result.score)
    scores = [candidate.score for candidate in result.candidates]
    assert scores == sorted(scores, reverse=True)[:3]
    x, y, width, height = result.box
    erased = page.copy()
    erased[y : y + height, x : x + width] = np.median(page)
    assert sample_recognizer.classify(erased).sender is None


@pytest.mark.parametrize("scrambled", ["centers", "weights"])
def test_scrambling_the_network_ends_recognition(sample_recognizer, scrambled):
    rng = np.random.default_rng(0)

    def scramble(mark):
        old = getattr(mark.neurons, scrambled)
        # Trained weights are much alike, so that only shuffling them would change little.
        new = rng.permuted(old, axis=1) if scrambled == "centers" else rng.random(old.shape)
        return replace(mark, neurons=replace(mark.neurons, **{scrambled: new}))

    model = sample_recognizer.model
    senders = {n: replace(s, marks=tuple(map(scramble, s.marks))) for n, s in model.senders.items()}
    recognizer = Recognizer(replace(model, senders=senders))
    assert {recognizer.classify_file(path)[0].sender for path in FILES} == {None}


def test_a_blank_page_and_a_stranger(sample_recognizer):
    (blank,), (stranger,) = map(
        sample_recognizer.classify_file, (INBOX / "blank.jpg", STRANGERS[0])
    )
    assert (blank.status, blank.reason, blank.box) == (Status.REJECTED, Reason.BLANK, None)
    assert (stranger.reason, stranger.sender, stranger.box) == (Reason.UNKNOWN, None, None)


def test_a_match_under_the_upper_threshold_is_weak(sample_recognizer, page):
    result = Recognizer(sample_recognizer.model, upper=1).classify(page)
    assert (result.reason, result.sender) == (Reason.WEAK, None)
    assert BANK in result.message


def with_a_second_logo(recognizer, page, top=None):
    """The bank's letter, with the freight company's logo beside its own or else at `top`."""
    other, own, both = pixels(letter(FREIGHT)), recognizer.classify(page).box, page.copy()
    x, y, width, height = recognizer.classify(other).box
    logo = other[y - 4 : y + height + 4, x - 4 : x + width + 4]
    left = 70 if own.x > page.shape[1] / 2 else page.shape[1] - width - 70
    top, paper = top or own.y, np.median(page)
    both[max(top - 40, 0) : top + height + 40, left - 40 : left + width + 40] = paper
    both[top : top + height + 8, left : left + width + 8] = np.clip(
        logo * (paper / np.median(other)), 0, 255
    )
    return both


def test_two_logos_of_equal_standing_are_ambiguous(sample_recognizer, page):
    result = sample_recognizer.classify(with_a_second_logo(sample_recognizer, page))
    assert result.reason == Reason.AMBIGUOUS
    assert {candidate.sender for candidate in result.candidates[:2]} == {BANK, FREIGHT}


def test_a_logo_in_the_footer_never_decides(sample_recognizer, page):
    both = with_a_second_logo(sample_recognizer, page, top=len(page) - 220)
    assert sample_recognizer.classify(both).sender == BANK
    model = sample_recognizer.model
    only_freight = Recognizer(replace(model, senders={FREIGHT: model.senders[FREIGHT]}))
    assert only_freight.classify(both).reason == Reason.UNKNOWN


def test_answers_do_not_depend_on_order_thread_or_process(sample_recognizer, results):
    fresh = pickle.loads(pickle.dumps(sample_recognizer))
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(fresh.classify_file, FILES[::-1] * 2)) == results[::-1] * 2


LAYOUTS = {
    "read-only": lambda page: np.frombuffer(page.tobytes(), np.uint8).reshape(page.shape),
    "strided": lambda page: np.repeat(page, 2, axis=1)[:, ::2],
    "column by column": np.asfortranarray,
    "opaque RGBA": lambda page: np.dstack([page, np.full(page.shape[:2], 255, np.uint8)]),
    "Pillow CMYK": lambda page: Image.fromarray(page).convert("CMYK"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_layout_in_memory_does_not_matter(sample_recognizer, page, layout):
    picture = LAYOUTS[layout](page)
    before = np.array(picture)
    assert sample_recognizer.classify(picture) == sample_recognizer.classify(page)
    assert np.array_equal(picture, before)


def test_gray_turned_and_very_large_pictures(sample_recognizer, page):
    large = cv2.resize(page[..., 1], None, fx=6, fy=6)
    for picture in (page[..., 1], page[..., 1:2], np.rot90(page), large):
        assert sample_recognizer.classify(picture).sender == BANK


def test_what_is_transparent_is_white(sample_recognizer, page):
    hidden = np.dstack([page, np.zeros(page.shape[:2], np.uint8)])
    assert sample_recognizer.classify(hidden).reason == Reason.BLANK


@pytest.mark.parametrize(
    "picture",
    [
        np.zeros((9, 9, 3)),
        np.zeros((9, 9), np.uint16),
        np.zeros((0, 9, 3), np.uint8),
        np.zeros((3, 9, 9), np.uint8),
        np.broadcast_to(np.uint8(0), (100_000, 100_000, 3)),
        "scan.jpg",
        None,
    ],
)
def test_what_is_no_picture_is_refused(sample_recognizer, picture):
    with pytest.raises(UsageError, match="picture is"):
        sample_recognizer.classify(picture)


@settings(derandomize=True, deadline=None, database=None, max_examples=120)
@given(
    st.sampled_from([(1, 1), (1, 10_000), (10_000, 1), (3, 5000), (1100, 800)])
    | st.tuples(st.integers(1, 400), st.integers(1, 400)),
    st.sampled_from([(), (3,), (4,)]),
    st.sampled_from([(0, 1), (255, 256), (0, 256)]),
    st.sampled_from([1, 3, 20]),
)
def test_odd_pictures_are_rejected(sample_recognizer, shape, channels, levels, grain):
    coarse = [-(-side // grain) for side in shape]
    noise = np.random.default_rng(0).integers(*levels, (*coarse, *channels), np.uint8)
    picture = noise.repeat(grain, 0).repeat(grain, 1)[: shape[0], : shape[1]]
    result = sample_recognizer.classify(picture)
    assert (result.status, result.height, result.width) == (Status.REJECTED, *shape)


def test_missing_files_raise(sample_recognizer, tmp_path):
    with pytest.raises(UnreadableFileError, match=r"none\.pdf"):
        sample_recognizer.classify_file(tmp_path / "none.pdf")
    with pytest.raises(ModelError, match="no model"):
        Recognizer.load(tmp_path / "none.h5")


@pytest.mark.parametrize("gray", [False, True])
def test_every_sample_example_is_recognized(sample_recognizer, gray):
    for path in sorted((INBOX.parent / "examples").glob("*/*")):
        with Image.open(path) as image:
            picture = np.asarray(image.convert("L" if gray else "RGB"))
        assert sample_recognizer.classify(picture).sender == path.parent.name, path


def test_a_path_in_place_of_a_model_names_the_remedy():
    with pytest.raises(UsageError, match=r"Recognizer\.load"):
        Recognizer("model.h5")
