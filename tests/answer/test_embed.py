"""The vector index follows the graph, and neo4j-graphrag can search it."""

import runpy
import sys
from pathlib import Path

import pytest

from kbgraph.errors import KbgraphError
from kbgraph.topics.embedding import Embedder
from tests.follow.support import eventually, settings, watching
from tests.helpers import cypher

ROWS = [
    ("Q1", "label", "Aldmoor"),
    ("Q1", "description", "port city on the northern coast"),
    ("Q2", "label", "Ilse Varga"),
    ("Q2", "description", "composer of operas"),
    ("Q2", "born in", "Q1"),
]


@pytest.fixture
def embedded(kb, table):
    kb.load(table(*ROWS), as_of="2025-01-01")
    assert kb.embed() == {"index": "kbgraph_text", "entities": 2, "embedded": 2}
    yield kb
    kb.embed(drop=True)
    assert cypher(kb, "SHOW VECTOR INDEXES") == []
    assert cypher(kb, "MATCH (e:Entity) WHERE e.kbgraph_vector IS NOT NULL RETURN e.id") == []


def nearest(kb, text):
    query = "CALL db.index.vector.queryNodes('kbgraph_text', 1, $v) YIELD node RETURN node"
    (row,) = kb.query(query, {"v": kb.embed_text(text)})
    assert "kbgraph_vector" not in row["node"]
    return row["node"]["kbgraph_text"]


def test_every_run_keeps_the_index_current(embedded, table, wiki, configure, monkeypatch, caplog):
    kb = embedded
    assert nearest(kb, "a musician") == "Ilse Varga: composer of operas"
    kb.sync(table(*ROWS[:3], ("Q2", "description", "tennis player"), ROWS[4]), all=True)
    assert nearest(kb, "an athlete") == "Ilse Varga: tennis player"
    kb.undo()
    assert nearest(kb, "a musician") == "Ilse Varga: composer of operas"
    kb.untrack("Q1")
    assert cypher(kb, "MATCH (e:Entity {id: 'Q1'}) RETURN e.kbgraph_vector") == [(None,)]

    def fail(*_):
        raise KbgraphError("Cannot download the model.")

    with monkeypatch.context() as patch:
        patch.setattr(Embedder, "embed_unkept", fail)
        kb.load(table(("Q3", "label", "Mount Orlo"), ("Q3", "description", "volcano")), name="more")
    assert "The vector index is behind" in caplog.text
    configure(settings())
    wiki.edit("Q7", label="Gullwick", description="lighthouse")
    kb.load(source=wiki.url, ids=["Q7"])
    assert nearest(kb, "lava") == "Mount Orlo: volcano"
    with watching(kb):
        wiki.edit("Q7", description="railway station")
        eventually(lambda: nearest(kb, "trains stop here") == "Gullwick: railway station")
    assert kb.embed()["embedded"] == 0


def test_the_example_retrieves_by_vector_and_by_both(embedded, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["graphrag.py", "Who writes music AND/or songs?"])
    runpy.run_path(str(Path(__file__).parents[2] / "examples" / "graphrag.py"), run_name="__main__")
    hits = [line.split("\t") for line in capsys.readouterr().out.splitlines()]
    best = ["Q2", "Ilse Varga: composer of operas"]
    assert (hits[0], hits[2]) == (["vector", *best], ["hybrid", *best])
