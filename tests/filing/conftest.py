import pytest

from logo_classifier.batch.workers import open_pool


@pytest.fixture(scope="session")
def pool():
    with open_pool(1) as opened:
        yield opened
