import pytest

from kbgraph.sources.snapshots import ReadOptions, find_snapshots
from tests.sources.support import configure
from tests.wikibase.fixtures import wiki  # noqa: F401


@pytest.fixture
def read():
    """`read(path, ...)` gives the readings of one snapshot, by id."""

    def read(*paths, **options):
        [snapshot] = find_snapshots(paths)
        with snapshot.read(ReadOptions(**options)) as contents:
            readings = list(contents)
            assert sorted(reading.id for reading in readings) == sorted(contents.ids)
            assert list(contents) == readings
        return {reading.id: reading for reading in readings}

    return read


@pytest.fixture
def file(tmp_path):
    """`file(name, content)` writes a file, and gives its path."""

    def file(name, content=""):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return file


@pytest.fixture
def live(kb):
    """A knowledge base that may ask a wiki."""
    configure(kb)
    return kb
