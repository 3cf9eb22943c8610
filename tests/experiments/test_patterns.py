import csv
import re
from pathlib import Path

import numpy as np
import pytest

from logo_classifier import Recognizer, locations
from logo_classifier.errors import UsageError
from logo_classifier.experiments.patterns import (
    WINDOW,
    FixedWindows,
    Search,
    read_patterns,
    standardize,
)
from logo_classifier.sources.documents import read_page


def test_fixed_windows_are_the_cell_means_of_the_areas_quadrants():
    picture = np.random.default_rng(0).integers(0, 256, (128, 256, 3), np.uint8)
    cells = picture[32:64, 128:192].reshape(8, 4, 16, 4, 3).mean(axis=(1, 3))
    quadrants = [cells[:4, :8], cells[:4, 8:], cells[4:, :8], cells[4:, 8:]]
    levels = FixedWindows(0.5, 0.25, 0.75, 0.5)(picture)
    assert np.allclose(levels.reshape(4, WINDOW), np.reshape(quadrants, (4, -1)), atol=0.01)


def test_an_area_must_lie_on_the_picture():
    with pytest.raises(UsageError, match="left < right"):
        FixedWindows(0, 0, 210, 50)


def test_the_search_gives_what_the_recognizers_network_sees(model):
    picture = read_page(locations.SAMPLES / "inbox" / "scan-14.jpg").pixels
    seen = Recognizer(model).inspect(picture).inputs
    assert np.allclose(standardize(Search(model)(picture)), seen)


def test_without_a_model_a_senders_patterns_are_nearest_to_each_other(model, labeled, tmp_path):
    files = {name: [f"examples/{name}/letter-{n}.jpg" for n in (1, 2)] for name in model.senders}
    patterns = read_patterns(labeled(files | {"_unknown": ["inbox/blank.jpg"]}))
    assert [file.name for file in patterns.blank] == ["blank.jpg"]
    alike = standardize(patterns.levels) @ standardize(patterns.levels).T
    assert (patterns.labels[alike.argsort()[:, -2]] == patterns.labels).all()

    patterns.save(tmp_path / "patterns.csv")
    _, *rows = csv.reader((tmp_path / "patterns.csv").read_text("utf-8-sig").splitlines())
    assert np.allclose(np.array([row[2:] for row in rows], float), patterns.levels, atol=0.006)


def test_the_examples_in_the_manual_run(labeled, model, sample_model, tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs" / "analysis.md").read_text("utf-8")
    labeled(
        {name: [f"examples/{name}/letter-{n}.jpg" for n in (1, 2, 3)] for name in model.senders}
    )
    monkeypatch.chdir(tmp_path)
    for example in re.findall(r"```python\n(.*?)```", manual, re.DOTALL):
        exec(example, {})
    assert {path.name for path in tmp_path.glob("*.csv")} == {"noise.csv", "patterns.csv"}
