import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from kbgraph.errors import InputError, KbgraphError
from kbgraph.settings.topics import TopicSettings
from kbgraph.topics import embedding
from kbgraph.topics.cache import VectorCache
from kbgraph.topics.embedding import Embedder
from kbgraph.topics.encoders import ENGLISH, fetch
from tests.helpers import cypher, write_table

TEXTS = [
    "1953 film by Billy Wilder",
    "American athletic equipment company",
    "ancient Roman road in central Italy",
    "Douglas Adams",
    "Café in Zürich, opened <b>1911</b>",
    "The river rises in the hills and flows past many towns. " * 40,
]


def embed(texts, folder, **settings):
    return Embedder(TopicSettings(**settings), folder).embed(texts)


def in_new_process(code, folder):
    opening = (
        "import sys, pathlib\n"
        "from kbgraph.settings.topics import TopicSettings\n"
        "from kbgraph.topics.embedding import Embedder\n"
        "embedder = Embedder(TopicSettings(), pathlib.Path(sys.argv[1]))\n"
    )
    command = [sys.executable, "-c", opening + code, folder]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.fixture
def encoded(monkeypatch):
    """Every text that reaches a model."""
    seen, load = [], embedding.load_encoder

    def load_and_watch(*arguments, **options):
        encode = load(*arguments, **options)
        return lambda texts: seen.extend(texts) or encode(texts)

    monkeypatch.setattr(embedding, "load_encoder", load_and_watch)
    return seen


def test_the_fast_path_agrees_with_sentence_transformers(tmp_path):
    reference = embed(TEXTS, tmp_path, model=str(fetch(ENGLISH)))
    ours = embed(TEXTS, tmp_path)
    assert ours.dtype == np.float32
    assert np.linalg.norm(ours, axis=1) == pytest.approx(1, abs=1e-6)
    assert (ours * reference).sum(axis=1).min() >= 0.9999


def test_a_vector_does_not_depend_on_the_other_texts(tmp_path):
    alone = embed(["river in Peru"], tmp_path / "a")
    together = embed(["film from 1953", "river in Peru", *TEXTS], tmp_path / "b")
    assert together[1] == pytest.approx(alone[0], abs=1e-3)


def test_each_distinct_text_is_embedded_once(tmp_path, encoded):
    first = embed(["river", "film", " river "], tmp_path)
    second = embed(["film", "town", "river"], tmp_path)
    assert encoded == ["river", "film", "town"]
    assert np.array_equal(first, second[[2, 0, 2]])


def test_blank_texts_are_zeros_and_need_no_model(tmp_path, encoded):
    assert np.array_equal(embed(["", " \n"], tmp_path), np.zeros((2, 384)))
    assert embed([], tmp_path).shape == (0, 384)
    assert not encoded


def test_cached_texts_import_no_model(tmp_path):
    embed(TEXTS[:1], tmp_path)
    slow = {"torch", "onnxruntime", "huggingface_hub"}
    done = in_new_process(
        f"embedder.embed({TEXTS[:1]})\nprint({slow} & {{*sys.modules}})", tmp_path
    )
    assert done.stdout.strip() == "set()"


def test_another_language_takes_the_multilingual_model(tmp_path):
    texts = ["Fluss in Deutschland", "德国的河流", "美国电影演员"]
    embed(texts, tmp_path)  # The English model's vectors must not be taken for these.
    river, same, actor = embed(texts, tmp_path, language="zh")
    assert river @ same > 0.8
    assert river @ actor < 0.3


def test_writers_at_once_lose_nothing(tmp_path):
    def write(writer):
        for number in range(10):
            vectors = {f"{writer} {number}": np.float16([writer, number]), "all": np.float16([0])}
            VectorCache(tmp_path, "model").put(vectors)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(4)))
    expected = {f"{w} {n}": [w, n] for w in range(4) for n in range(10)}
    held = VectorCache(tmp_path, "model").get(list(expected))
    assert {text: vector.tolist() for text, vector in held.items()} == expected


def test_a_damaged_cache_says_what_to_do(tmp_path):
    VectorCache(tmp_path, ENGLISH).put({})
    (file,) = tmp_path.iterdir()
    file.write_text("not a database, but long enough to be read as one")
    with pytest.raises(KbgraphError, match="delete the file"):
        embed(["river"], tmp_path)


def test_a_folder_without_a_model_is_refused(tmp_path):
    with pytest.raises(InputError, match="holds no model in safetensors"):
        embed(["river"], tmp_path, model=str(tmp_path / "missing"))
    (tmp_path / "model.safetensors").write_text("cut short")
    with pytest.raises(InputError, match="Cannot read a sentence model"):
        embed(["river"], tmp_path, model=str(tmp_path))


def test_a_failed_download_is_one_line(kb, tmp_path, monkeypatch):
    kb.load(write_table(tmp_path / "table.csv", [("Q1", "label", "Rhine")]))
    with socket.socket() as hub:
        hub.bind(("127.0.0.1", 0))  # It never listens, so it refuses every connection.
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.getsockname()[1]}")
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
        command = [sys.executable, "-m", "kbgraph", "topics"]
        done = subprocess.run(command, capture_output=True, text=True)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1
    assert line.startswith(f"Error: Cannot download {ENGLISH}")
    assert cypher(kb, "MATCH (topic:Topic) RETURN topic") == []
