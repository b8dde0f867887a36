import pytest

from kbgraph.sources.formats import read_files
from kbgraph.sources.options import ReadOptions
from kbgraph.sources.snapshots import find_snapshots
from tests.sources.support import configure


@pytest.fixture
def read():
    """`read(path, ...)` gives the readings of these files together, by id."""

    def read(*paths, **options):
        found = [path for snapshot in find_snapshots(paths) for path in snapshot.paths]
        with read_files(found, ReadOptions(**options)) as contents:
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
