import os
import shutil
import signal

# Set before the libraries load: tests run side by side, and need no display.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

import pytest

from logo_classifier import Recognizer, locations

# A shell starts background jobs with Ctrl+C ignored, which the programs under test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def _own_home(tmp_path_factory, monkeypatch):
    """Keep every test away from the user's model and settings."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.delenv(locations.MODEL_VARIABLE, raising=False)
    for variable in ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"):
        monkeypatch.setenv(variable, str(home / variable))
    monkeypatch.setattr(locations, "data_folder", lambda: home / "XDG_DATA_HOME/logo-classifier")


@pytest.fixture(scope="session")
def sample_recognizer():
    return Recognizer.load(locations.SAMPLE_MODEL)


@pytest.fixture
def sample_model(tmp_path):
    """The path of a copy of the sample model, which the test may change."""
    return shutil.copy(locations.SAMPLE_MODEL, tmp_path / "model.h5")
