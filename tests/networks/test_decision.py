import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from logo_classifier.errors import UsageError
from logo_classifier.networks.decision import Thresholds, accept


@pytest.mark.parametrize(
    ("outputs", "winner"),
    [
        ([0.1, 0.9, 0.0], 1),
        ([0.9], 0),
        ([0.5, 0.1], None),
        ([0.9, 0.2], None),
        ([0.9, 0.8], None),
        ([0.9, np.nan], None),
        ([np.nan, 0.1], None),
        ([], None),
    ],
)
def test_only_one_high_output_among_low_ones_is_accepted(outputs, winner):
    assert accept(outputs, Thresholds()) == winner


@pytest.mark.parametrize(("upper", "lower"), [(0.2, 0.5), (1.1, 0.2), (0.5, -0.1), (np.nan, 0.2)])
def test_impossible_thresholds_are_refused(upper, lower):
    with pytest.raises(UsageError, match="thresholds"):
        Thresholds(upper, lower)


@settings(derandomize=True)
@given(st.lists(st.floats(0, 1), min_size=1, max_size=4), st.floats(0.5, 1), st.floats(0, 0.2))
def test_stricter_thresholds_never_give_another_answer(outputs, upper, lower):
    assert accept(outputs, Thresholds(upper, lower)) in (None, accept(outputs, Thresholds()))
