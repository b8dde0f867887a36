import json

import pytest

from kbgraph.settings import read_settings


@pytest.fixture(autouse=True)
def contact(monkeypatch):
    monkeypatch.setenv("KBGRAPH_CONTACT", "tests@example.org")


@pytest.fixture
def configure(kb):
    """`configure(text)` makes this the home's kbgraph.toml, for `kb` and for commands."""

    def configure(text):
        (kb.home / "kbgraph.toml").write_text(text)
        kb.settings = read_settings(kb.home)

    return configure


@pytest.fixture
def dump(tmp_path):
    """`dump(name, record, ...)` writes JSON lines."""

    def dump(name, *records):
        path = tmp_path / name
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        return path

    return dump
