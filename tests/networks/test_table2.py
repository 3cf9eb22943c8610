import csv

import numpy as np
import pytest

from tools.papers import table2
from tools.papers.uci import BENCHMARKS


@pytest.mark.parametrize(("gap", "status"), [(10, 0), (0, 1)])
def test_runs_are_saved_and_a_missed_target_fails(tmp_path, capsys, monkeypatch, gap, status):
    brief = [benchmark._replace(generations=2) for benchmark in BENCHMARKS[:2]]
    monkeypatch.setattr(table2, "BENCHMARKS", brief)
    labels = np.arange(80) % 2
    inputs = np.random.default_rng(0).normal(size=80) + gap * labels
    for benchmark in brief:
        path = tmp_path / f"{benchmark.name}.csv"
        np.savetxt(path, np.column_stack([inputs, labels]), delimiter=",", header="x,class")

    saved = tmp_path / "runs.csv"
    options = ["--csv", str(saved), "--splits", "2", "--methods", "grbf", "svc"]
    assert table2.main([str(tmp_path), *options]) == status
    printed = capsys.readouterr().out
    assert "(87.9)" in printed
    assert ("under its target" in printed) == bool(status)
    runs = list(csv.DictReader(saved.read_text().splitlines()))
    assert [run["method"] for run in runs] == ["grbf"] * 4 + ["svc"] * 4
