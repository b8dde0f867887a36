import pytest


@pytest.fixture(autouse=True)
def contact(monkeypatch):
    monkeypatch.setenv("KBGRAPH_CONTACT", "tests@example.org")
