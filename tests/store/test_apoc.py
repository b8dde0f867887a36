"""The private server has the part of APOC that tools need, and no more."""

import re
import socket
from pathlib import Path

import pytest
from langchain_neo4j import Neo4jGraph
from neo4j_graphrag.schema import get_schema

from kbgraph import InputError
from kbgraph.store.server import USER, plugins
from tests.helpers import cypher, exported


@pytest.fixture
def people(kb, table):
    rows = [("Q1", "label", "Ada"), ("Q1", "instance of", "human"), ("Q1", "born", "1815-12-10")]
    kb.load(table(*rows, ("Q1", "place of birth", "Q2"), ("Q2", "label", "London")))


@pytest.mark.parametrize("enhanced", [False, True])
def test_langchain_and_graphrag_name_the_domains_types(kb, server, people, enhanced):
    graph = Neo4jGraph(server.start().uri, USER, server.password, enhanced_schema=enhanced)
    graph.close()
    for text in (graph.schema, get_schema(kb.db.driver, is_enhanced=enhanced)):
        assert "(:Human)-[:PLACE_OF_BIRTH]->(:Entity)" in text
        assert "(:Human)-[:BORN]->(:Value)" in text
    assert graph.structured_schema["metadata"]["index"]


@pytest.mark.parametrize(
    ("query", "answer"),
    [
        ("CALL apoc.meta.stats() YIELD labels RETURN labels.Human AS a", 1),
        ("RETURN apoc.text.levenshteinDistance('Ada', 'Ida') AS a", 1),
        ("RETURN apoc.coll.sort([2, 1]) AS a", [1, 2]),
        ("RETURN apoc.convert.fromJsonMap('{\"b\": 1}').b AS a", 1),
        (
            "MATCH (e:Human) CALL apoc.path.expand(e, 'PLACE_OF_BIRTH>', '', 1, 1) YIELD path "
            "RETURN last(nodes(path)).label AS a",
            "London",
        ),
    ],
)
def test_each_family_answers_a_read_only_query(kb, people, query, answer):
    assert kb.query(query) == [{"a": answer}]


def test_it_reaches_no_file_and_no_address(kb, tmp_path):
    (file := tmp_path / "mine.json").write_text('{"a": 1}')
    with socket.create_server(("127.0.0.1", 0)) as listener:
        for place in (file.as_uri(), f"http://127.0.0.1:{listener.getsockname()[1]}/"):
            for call in (
                "CALL apoc.load.json($place)",
                "CALL apoc.load.xml($place)",
                "CALL apoc.import.json($place)",
                "CALL apoc.export.csv.all($place, {})",
                "RETURN apoc.convert.fromJsonMap($place)",
            ):
                with pytest.raises(InputError, match=r"no procedure|JsonParseException"):
                    kb.query(call, {"place": place}, write=True)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert file.read_text() == '{"a": 1}'


def test_none_runs_cypher_or_writes(kb, people):
    before = exported(kb)
    for call in (
        "CALL apoc.cypher.doIt($text, {})",
        "RETURN apoc.cypher.runFirstColumnSingle($text, {})",
        "CALL apoc.periodic.submit('job', $text)",
        "CALL apoc.meta.data.of($text)",
        "CALL apoc.meta.graph.of($text)",
    ):
        with pytest.raises(InputError, match=r"no procedure|Unknown function"):
            kb.query(call, {"text": "MATCH (v:Value) DETACH DELETE v"})
    assert exported(kb) == before
    loaded = "YIELD name, {0} WHERE name STARTS WITH 'apoc.' RETURN name, {0}"
    modes = dict(cypher(kb, "SHOW PROCEDURES " + loaded.format("mode")))
    # That one only lists the indexes.
    assert {n for n, mode in modes.items() if mode not in ("DEFAULT", "READ")} == {
        "apoc.schema.nodes"
    }
    for kind in ("PROCEDURES", "FUNCTIONS"):
        signatures = dict(cypher(kb, f"SHOW {kind} " + loaded.format("signature")))
        takes = re.compile(r"(file|statement|cypher|query)\w* (::|=)", re.I)
        assert [name for name, text in signatures.items() if takes.search(text)] == []


def test_compose_allows_the_same_part():
    compose = (Path(__file__).parents[2] / "docker-compose.yml").read_text()
    assert tuple(re.findall(r"apoc\.[\w.*]+", compose)) == plugins.APOC_ALLOWED
