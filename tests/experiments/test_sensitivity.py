import numpy as np
import pytest

from logo_classifier.errors import CancelledError, UsageError
from logo_classifier.experiments.bench import Bench
from logo_classifier.experiments.copies import degraded, white_noise
from logo_classifier.experiments.findings import examine
from logo_classifier.experiments.sensitivity import Experiment, Settings, sweep


@pytest.fixture(scope="module")
def bench(model):
    return Bench.of_samples(model).sample(3)


@pytest.mark.parametrize("experiment", [Experiment.INPUT_NOISE, Experiment.PICTURE_NOISE])
def test_no_noise_changes_nothing_and_enough_rejects_everything(model, mail, experiment):
    bench = Bench.of_folder(model, mail)
    (curve,) = sweep(bench, experiment, Settings([0, 5000], draws=1)).chart.curves
    assert curve.points[0] == examine(bench).scores.tally(model.thresholds)
    assert (curve.rejections[1], curve.errors[1]) == (100, 0)


def test_normalization_is_what_saves_a_dark_page(bench):
    normalized, raw = sweep(bench, Experiment.BRIGHTNESS, Settings([10, 100])).chart.curves
    assert normalized.rejections == [0, 0]
    assert raw.rejections[0] > raw.rejections[1] == 0


def test_each_engine_is_retrained_and_recognizes_clean_pages(bench):
    curves = sweep(bench, Experiment.ENGINES).chart.curves
    assert [curve.rejections[0] for curve in curves] == [0, 0, 0]
    assert len({tuple(curve.rejections) for curve in curves}) == 3


def test_the_seed_fixes_the_noise(bench):
    def rows(seed):
        settings = Settings(range(50, 120, 5), seed)
        return sweep(bench, Experiment.INPUT_NOISE, settings).chart.rows()

    assert rows(1) == rows(1) != rows(2)


def test_curves_are_shown_page_by_page_until_cancelled(bench):
    shown = []

    def progress(done, total):
        if done == 2:
            raise CancelledError

    with pytest.raises(CancelledError):
        sweep(bench, Experiment.INPUT_NOISE, Settings(draws=1), progress, shown.append)
    assert [(s.coverage.pages, s.chart.curves[0].points[0].pages) for s in shown] == [
        (1, 1),
        (2, 2),
    ]


def test_noise_on_the_picture_is_white_and_of_the_stated_size():
    picture = np.full((400, 300, 3), 128, np.uint8)
    noise = degraded(picture, 1, white_noise(picture, np.random.default_rng(0)), 20) - 128.0
    assert (noise.mean(), noise.std()) == pytest.approx((0, 20), abs=0.4)
    for axis in range(3):
        assert abs(np.mean(noise * np.roll(noise, 1, axis))) < 0.02 * noise.var()


@pytest.mark.parametrize("wrong", [{"values": [-1]}, {"values": [np.nan]}, {"draws": 0}])
def test_impossible_settings_are_refused(wrong):
    with pytest.raises(UsageError):
        Settings(**wrong)
