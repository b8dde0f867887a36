"""One real Neo4j for the whole run, started here and emptied before each test that uses it."""

import itertools
import json
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from kbgraph import KnowledgeBase
from kbgraph.settings import read_settings
from kbgraph.settings.server import ServerSettings
from kbgraph.store.server import USER, Server
from tests.helpers import Cli, empty, write_table
from tests.wikibase import StandIn

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# These servers do little, so Java's optimising compiler costs more than it saves. Verifying their
# classes takes a quarter of each start, and the jars have been checked by their hashes.
os.environ.setdefault(
    "JAVA_TOOL_OPTIONS",
    "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=200m "
    "-XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote",
)
# Test files run side by side, so torch's threads would only fight over the cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")

SLOW_FILES = {
    "test_server.py",
    "test_story.py",
    "test_format_1.py",
    "test_laws.py",
    "test_watch.py",
}


def pytest_collection_modifyitems(items):
    """Start with the slow files, so that no worker is left with one at the end."""
    items.sort(key=lambda item: item.path.name not in SLOW_FILES)


@pytest.fixture(autouse=True, scope="session")
def no_users_settings():
    """Keep every test away from the graph and the home of whoever runs it."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("KBGRAPH_") and name != "KBGRAPH_DATA":
                patch.delenv(name)
        yield


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    # The graph is emptied all the time, and Neo4j would plan every query anew each 10 s.
    settings = ServerSettings(1500, 512, config=("dbms.cypher.min_replan_interval=1h",))
    server = Server(tmp_path_factory.mktemp("server"), settings)
    server.start()
    yield server
    server.stop()


@pytest.fixture
def kb(server, tmp_path, monkeypatch):
    """An empty knowledge base. The environment points at it, for commands and child processes."""
    monkeypatch.setenv("KBGRAPH_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("KBGRAPH_NEO4J_URI", server.start().uri)
    monkeypatch.setenv("KBGRAPH_NEO4J_USER", USER)
    monkeypatch.setenv("KBGRAPH_NEO4J_PASSWORD", server.password)
    monkeypatch.setenv("KBGRAPH_NEO4J_DATABASE", "neo4j")
    (tmp_path / "home").mkdir()
    with KnowledgeBase() as kb:
        empty(kb)
        yield kb


@pytest.fixture
def cli(kb, capsys):
    """`cli("show", "Q1")` runs a command on `kb`, and gives its code, out, err and rows."""
    return Cli(capsys)


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("KBGRAPH_DATA"):
        pytest.skip("needs real data: set KBGRAPH_DATA to its folder")
    return Path(os.environ["KBGRAPH_DATA"]).resolve()


@pytest.fixture
def table(tmp_path):
    """`table(("Q1", "label", "one"), ...)` writes a new file with these rows."""
    numbers = itertools.count()
    return lambda *rows, name=None: write_table(tmp_path / (name or f"t{next(numbers)}.csv"), rows)


@pytest.fixture
def wiki():
    with StandIn() as wiki:
        yield wiki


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
