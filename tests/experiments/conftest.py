import shutil
from dataclasses import replace

import pytest

from logo_classifier import locations

THREE = "Amberloom Gardens", "Aspenfield Water", "Birchfield Freight"


@pytest.fixture(scope="session")
def model(sample_recognizer):
    """Three of the sample senders."""
    whole = sample_recognizer.model
    return replace(whole, senders={name: whole.senders[name] for name in THREE})


@pytest.fixture
def labeled(tmp_path):
    """Copies sample files into a labeled folder, from {label: [their paths in samples/]}."""

    def fill(files):
        for label, names in files.items():
            (tmp_path / "labeled" / label).mkdir(parents=True, exist_ok=True)
            for name in names:
                shutil.copy(locations.SAMPLES / name, tmp_path / "labeled" / label)
        return tmp_path / "labeled"

    return fill


@pytest.fixture
def mail(labeled):
    """Two right pages, one without a logo, one in the wrong folder, and three strangers, of
    which one is really from a taught sender.
    """
    return labeled(
        {
            "Amberloom Gardens": ["inbox/scan-14.jpg", "inbox/no-logo.jpg"],
            "Aspenfield Water": ["inbox/scan-04.jpg", "inbox/scan-02.jpg"],
            "_unknown": ["inbox/stranger-01.jpg", "inbox/blank.jpg", "inbox/scan-14.jpg"],
            "_review": ["inbox/scan-01.jpg"],
        }
    )
