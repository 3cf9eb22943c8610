import pytest

from tests.model.pages import BANK, FREIGHT, taught


@pytest.fixture(scope="session")
def pair():
    """A model of two senders."""
    return taught(BANK, FREIGHT)
