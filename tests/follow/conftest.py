import pytest

from tests.follow.support import settings


@pytest.fixture
def live(kb, configure):
    configure(settings())
    return kb
