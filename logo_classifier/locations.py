"""Where the user's model and the bundled samples are."""

import os
from pathlib import Path

import platformdirs

MODEL_VARIABLE = "LOGO_CLASSIFIER_MODEL"

_PACKAGE = Path(__file__).parent
# A wheel carries these two folders inside the package; a checkout has them beside it.
_BUNDLE = _PACKAGE if (_PACKAGE / "models").is_dir() else _PACKAGE.parent
SAMPLE_MODEL = _BUNDLE / "models" / "samples.h5"
SAMPLES = _BUNDLE / "samples"


def data_folder() -> Path:
    return platformdirs.user_data_path("logo-classifier", appauthor=False)


def own_model() -> Path:
    """The model that is used when none is named."""
    return Path(os.environ.get(MODEL_VARIABLE) or data_folder() / "model.h5")
