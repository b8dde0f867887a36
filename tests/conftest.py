"""One real Neo4j for the whole run, started here and emptied before each test that uses it."""

import gc
import itertools
import json
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from kbgraph import KnowledgeBase
from kbgraph.settings import read_settings
from kbgraph.store.server import USER, Server
from tests.helpers import Cli, empty, write_table
from tests.servers import JAVA_OPTIONS, SERVER_SETTINGS, temporary_home
from tests.wikibase import StandIn

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

os.environ.setdefault("JAVA_TOOL_OPTIONS", JAVA_OPTIONS)
# Test files run side by side, so torch's threads would only fight over the cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")
# With PyTorch and every test module imported, each search for cycles is long.
gc.set_threshold(20_000)

# The first three restart a worker's server, which costs least before it has planned any query.
# The slowest of the rest follow, so that no worker is left with one at the end.
FIRST_FILES = [
    "store/test_server.py",
    "store/test_importer.py",
    "follow/test_outages.py",
    "follow/test_watch.py",
    "refresh/test_laws.py",
    "predict/test_commands.py",
    "upgrade/test_format_1.py",
    "evaluate/test_forward.py",
    "demand/test_counting.py",
    "sources/test_story.py",
    "refresh/test_load_and_sync.py",
    "evaluate/test_report.py",
    "test_browser.py",
    "store/test_server_settings.py",
    "predict/test_host.py",
    "demand/test_linker.py",
    "store/test_waiting.py",
    "test_docs.py",
]


# These folders import PyTorch or need the sentence model.
LEARNING = {Path(__file__).parent / name for name in ("evaluate", "predict", "reason", "topics")}


def pytest_configure(config):
    config.addinivalue_line("markers", "quick: needs no Neo4j, real data, model or other process")


def pytest_ignore_collect(collection_path, config):
    """Even to deselect their tests, they would have to be imported."""
    return (config.option.markexpr == "quick" and collection_path in LEARNING) or None


def is_quick(item):
    return (
        item.path.parent not in LEARNING
        and {"unstarted_server", "data"}.isdisjoint(item.fixturenames)
        and {"subprocess", "Server"}.isdisjoint(vars(item.module))
    )


def pytest_collection_modifyitems(items):
    for item in filter(is_quick, items):
        item.add_marker("quick")
    places = {Path(__file__).parent / name: place for place, name in enumerate(FIRST_FILES)}
    items.sort(key=lambda item: places.get(item.path, len(places)))


@pytest.fixture(autouse=True, scope="session")
def no_users_settings():
    """Keep every test away from the graph and the home of whoever runs it."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("KBGRAPH_") and name != "KBGRAPH_DATA":
                patch.delenv(name)
        yield


@pytest.fixture(scope="session")
def unstarted_server():
    with temporary_home() as name:
        (home := Path(name).resolve()).joinpath("kbgraph.toml").write_text(SERVER_SETTINGS)
        server = Server(home, read_settings(home).server)
        yield server
        server.stop(kill=True)


@pytest.fixture(scope="session")
def server(unstarted_server):
    unstarted_server.start()
    return unstarted_server


@pytest.fixture(scope="module")
def server_home(unstarted_server):
    """The home of the one server, for a module that stops, kills or restores it."""
    home = unstarted_server.home
    yield home
    (home / "kbgraph.toml").write_text(SERVER_SETTINGS)
    shutil.rmtree(home / "models", ignore_errors=True)
    unstarted_server.start()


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
