"""Import `wiki` into a test module or a conftest to use it."""

import pytest

from tests.wikibase import StandIn


@pytest.fixture
def wiki():
    with StandIn() as wiki:
        yield wiki
