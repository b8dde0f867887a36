import gzip

import pytest

from tests.demand.support import NAMES
from tests.helpers import write_table


@pytest.fixture
def graph(kb, tmp_path):
    kb.load(write_table(tmp_path / "names.csv", NAMES), as_of="2026-01-01")
    return kb


@pytest.fixture
def log(tmp_path):
    def log(text, name="queries.log"):
        data = text.encode()
        (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith("gz") else data)
        return tmp_path / name

    return log
