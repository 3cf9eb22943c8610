"""The app's benchmark still finds its way through the widgets."""

import subprocess
import sys


def test_every_feature_gets_a_figure():
    small = "--senders", "20", "--pages", "4", "--rounds", "1"
    command = [sys.executable, "-m", "tools.benchmark.app", *small]
    table = subprocess.check_output(command, text=True, timeout=300)
    works = [line.split()[1].rstrip(",") for line in table.splitlines()[2:]]
    assert works == ["Noise"] * 2 + ["Sorting"] + ["Teaching", "Retraining"] * 2
