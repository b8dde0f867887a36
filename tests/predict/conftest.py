import pytest

from kbgraph.predict.runtime import Runtime
from kbgraph.predict.training import train
from kbgraph.predict.windows import Windows
from kbgraph.settings.predict import PredictSettings
from kbgraph.settings.topics import TopicSettings
from kbgraph.synthetic import write_example
from kbgraph.topics.embedding import Embedder
from tests.predict.histories import read_snapshots, timeline_of


@pytest.fixture(scope="session")
def example(tmp_path_factory):
    return write_example(tmp_path_factory.mktemp("example"), entities=300, snapshots=7)


@pytest.fixture(scope="session")
def snapshots(example):
    return read_snapshots(example.snapshots)


@pytest.fixture(scope="session")
def timeline(snapshots):
    return timeline_of(snapshots)


@pytest.fixture(scope="session")
def runtime(tmp_path_factory):
    embedder = Embedder(TopicSettings(), tmp_path_factory.mktemp("embeddings"))
    return Runtime(PredictSettings(), embedder, device_name="cpu")


@pytest.fixture(scope="session")
def trained(timeline, runtime):
    windows = Windows.of(timeline, runtime.ranks)
    return {kind: train(kind, windows, runtime) for kind in ("default", "paper")}
