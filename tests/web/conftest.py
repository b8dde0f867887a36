from contextlib import closing

import pytest

from tests.web.site import Site


@pytest.fixture(autouse=True)
def polite_and_impatient(monkeypatch):
    monkeypatch.setenv("KBGRAPH_CONTACT", "tests@example.org")
    monkeypatch.setattr("kbgraph.sources.retries.BROKEN_ATTEMPTS", 1)


@pytest.fixture
def site():
    with closing(Site()) as site:
        yield site


@pytest.fixture
def other_site():
    with closing(Site()) as site:
        yield site
