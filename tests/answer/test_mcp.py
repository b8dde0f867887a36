"""The SDK's own client drives `kbgraph mcp`, whose Cypher can only read."""

import asyncio
import json
import os
import subprocess
import sys
import time

import pytest

from kbgraph.errors import InputError
from kbgraph.store.read.confined import confine, run_confined
from tests import made_up
from tests.helpers import exported


def test_an_agent_can_look_and_cannot_write(kb, configure, tmp_path):
    from mcp import Client, StdioServerParameters, stdio_client

    made_up.load(kb, made_up.records())
    kb.pin("Q1", "P19", "Q3")
    configure("[ask]\ntool_rows = 3\ntool_bytes = 2000")
    before = exported(kb)
    arguments = ["-X", "importtime", "-m", "kbgraph"]
    server = StdioServerParameters(
        command=sys.executable, args=[*arguments, "mcp"], env=dict(os.environ)
    )

    async def drive(errors):
        async with Client(stdio_client(server, errors)) as client:

            async def call(tool, refused=False, **given):
                result = await client.call_tool(tool, given)
                assert result.is_error == refused, result.content
                return result.content[0].text if refused else result.structured_content

            tools = (await client.list_tools()).tools
            names = {"search", "ask", "describe", "history", "schema", "cypher"}
            assert {tool.name for tool in tools} == names
            assert [tool.name for tool in tools if not tool.annotations.read_only_hint] == ["ask"]
            assert "Aldmoor" not in str(tools) and all(tool.description for tool in tools)

            assert (await call("search", name="varga"))["rows"][0]["id"] == "Q1"
            found = await call("ask", question="Where was Ilse Varga born?", top=1)
            assert ([row["value"] for row in found["rows"]], found["notes"]) == (
                ["Aldmoor Heath"],
                [],
            )
            assert "172 centimetre" in (await call("describe", entity="Q1"))["text"]
            assert (await call("history", entity="Ilse Varga"))["rows"][0]["origin"] == "pin"
            assert "PLACE_OF_BIRTH" in (await call("schema"))["text"]
            assert "not in the graph" in await call("describe", True, entity="Q404")

            born = "MATCH (:Entity {id: $id})-[:DATE_OF_BIRTH]->(v) RETURN v.date AS day"
            found = await call("cypher", query=born, parameters={"id": "Q1"})
            assert found == {"rows": [{"day": "1952-03-11"}], "truncated": False}
            many = await call("cypher", query="UNWIND range(1, 1000000000) AS n RETURN n")
            assert (len(many["rows"]), many["truncated"]) == (3, True)
            large = await call("cypher", query="UNWIND [9, 9999] AS n RETURN range(1, n)")
            assert large["truncated"] and len(large["rows"]) == 1 and len(json.dumps(large)) < 2000
            for write in ("MATCH (n) DETACH DELETE n", "CREATE (:Entity {id: 'Q9'})"):
                assert "only reads" in await call("cypher", True, query=write)
            batched = "MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS"
            await call("cypher", True, query=batched)

    try:
        with (log := tmp_path / "stderr").open("w") as errors:
            subprocess.run([sys.executable, *arguments, "embed"], stderr=errors, check=True)
            asyncio.run(drive(errors))
    finally:
        kb.embed(drop=True)
    assert exported(kb) == before
    imported = {line.split("|")[-1].strip() for line in log.read_text().splitlines()}
    assert "onnxruntime" in imported and "torch" not in imported


def test_a_long_query_is_given_up_on(kb):
    slow = "UNWIND range(1, 30000) AS a UNWIND range(1, 30000) AS b RETURN sum(a % b)"
    start = time.monotonic()
    with pytest.raises(InputError, match="took over"):
        run_confined(kb.db, slow, {}, 0.2, bool)
    assert time.monotonic() - start < 2


@pytest.mark.parametrize(
    "cypher",
    [
        "LOAD CSV FROM $place AS line RETURN line",
        "RETURN [x IN [1] | COUNT { load /* */ csv FROM $place AS line RETURN line }]",
        "WITH 1 AS a \\u004cOAD CSV FROM $place AS line RETURN line",
        "WITH '\\\\' AS a LOAD CSV FROM $place AS line RETURN line, ''",
        "WITH 1 AS `'` LOAD CSV FROM $place AS line RETURN line AS `'`",
        "WITH 1 AS a // '\rLOAD CSV FROM $place AS line RETURN line // '",
        "WITH 1 AS a\u180eLOAD\u180eCSV FROM $place AS line RETURN line",
        "SHOW SETTINGS",
        "TERMINATE TRANSACTIONS $id",
        "USE other MATCH (n) RETURN n",
        "CALL { USE other MATCH (n) RETURN n } RETURN n",
        "DROP INDEX kbgraph_names",
        "ALTER CURRENT USER SET PASSWORD FROM $old TO $new",
        "CALL dbms.listConfig",
        "CALL`db`.labels()",
        "CALL db.index.fulltext.queryNodes .other()",
        "RETURN COLLECT { CALL db . labels() YIELD label RETURN label }",
        "RETURN apoc.cypher.runFirstColumnSingle($text, {})",
        "RETURN `genai` /* */ . vector\n.encode ($text, $provider)",
        "RETURN `apoc`.date.format(1)",
        "RETURN `apoc.version`()",
        "RETURN 'unclosed",
        "RETURN " + "1 + " * 3000 + "1",
    ],
)
def test_what_could_do_more_than_read_the_graph_is_refused(cypher):
    with pytest.raises(InputError):
        confine(cypher)


@pytest.mark.parametrize(
    "cypher",
    [
        "MATCH (e:Show {label: 'The \\'Load CSV\\' Show // 2'}) RETURN e.use, e.payload, $call",
        "MATCH (`show`)-[:USE]->(北京) WHERE 北京.x > 1.5 AND (true) RETURN 1",
        "RETURN date.truncate('year', date()), vector.similarity.cosine($a, $b)",
        "CALL db.index.fulltext.queryNodes('kbgraph_names', $text) YIELD node RETURN node.id",
        "match (e) call (e) { return point.distance(e.a, e.b) as recall } return recall",
    ],
)
def test_plain_reading_passes(cypher):
    assert confine(f"{cypher} // call me").strip() == cypher
