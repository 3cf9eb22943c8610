import csv

import numpy as np
import pytest
from PIL import Image

from tools.papers import mlp_speed, plots
from tools.papers.logo_patterns import Scale, make_split, searched


def rows(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_one_command_draws_all_six_plots(tmp_path):
    plots.main([str(tmp_path), "--scale", "3", "18", "9"])
    assert [Image.open(path).format for path in tmp_path.glob("*.png")] == ["PNG"] * 6
    assert {row["curve"] for row in rows(tmp_path / "plot-1.csv")} == {"WRBF2", "WRBF1", "RBF"}
    rejected = [int(r["rejected"]) for r in rows(tmp_path / "plot-2.csv") if r["curve"] == "WRBF2"]
    assert rejected[0] < rejected[-1] == 9
    training = rows(tmp_path / "training.csv")
    assert [row["epochs"] == "0" for row in training] == [True] * 3 + [False] * 12


def test_subtracting_the_mean_cancels_an_offset():
    levels, setup = np.random.default_rng(0).random((2, 384)), plots.Setup("", centered=True)
    assert np.allclose(setup.view(levels), setup.view(levels + 0.3))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_only_a_rival_that_is_as_accurate_counts_as_faster():
    goal, *rivals = mlp_speed.race(make_split(searched, Scale(3, 9, 6), seed=1), seed=1)
    assert [run.right for run in (goal, *rivals)] == [6] * 4
    quick = mlp_speed.Run("WRBF2", 1, goal.right, goal.cpu_seconds / 4)
    assert mlp_speed.speedup([goal, quick]) == 4
    assert mlp_speed.speedup([goal, quick._replace(right=5)]) == 0
