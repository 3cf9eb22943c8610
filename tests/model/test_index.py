import numpy as np
import pytest

from logo_classifier.model import index


@pytest.mark.parametrize("neurons", [30, 3000])
def test_the_shortlist_holds_the_most_alike_of_the_allowed_pairs(neurons):
    rng = np.random.default_rng(0)
    patterns, centers = (rng.normal(0, 32**-0.5, (n, 32)).astype("f4") for n in (50, neurons))
    firsts, lasts = np.sort(rng.integers(0, neurons, (2, 50)), axis=0)
    sizes, own_sizes, excluded = rng.random(50), 3 * rng.random(neurons), rng.random(neurons) < 0.2
    own_sizes[::5] = np.nan
    listed = np.zeros((50, neurons), bool)
    pairs = index._shortlist(
        patterns, firsts, lasts, sizes, centers.T.copy(), own_sizes, excluded, 0.15
    )
    listed[pairs] = True

    allowed = (firsts[:, None] <= np.arange(neurons)) & (np.arange(neurons) < lasts[:, None])
    allowed &= ~excluded & ~(np.abs(own_sizes - sizes[:, None]) > index._SIZE_TOLERANCE)
    alike = patterns @ centers.T
    assert not (listed & ~allowed).any()
    assert alike[listed].min() > alike[allowed & ~listed].max() - 1e-5
    assert listed.sum() >= min(index._MOST_ASKED // 2, (alike[allowed] > 0.15).sum())
