"""`schema` describes the graph in use, briefly."""

import re

import pytest

from kbgraph.graph import Value
from kbgraph.graph.derived.names import OUR_LABELS
from kbgraph.store.read import in_use
from kbgraph.store.resources import CYPHER
from tests.derived.test_graph import NAMES, amount, claim, link, record, when
from tests.helpers import cypher


@pytest.fixture
def load(kb, dump, tmp_path):
    names = tmp_path / "names.csv"
    names.write_text("id,label\n" + "".join(f"{key},{label}\n" for key, label in NAMES.items()))
    return lambda *records: kb.load(dump("d.jsonl", *records), names=names)


def person(number):
    return record(
        f"Q{1000 + number}",
        claim("P31", link("Q5")),
        claim("P19", link("Q64"), P512=link("Q849697"), P580=when(1990)),
        claim("P2048", amount(187, "Q174728")),
        claim("P345", Value("string", "nm01"), datatype="external-id"),
        en="Ada",
    )


def counts(schema):
    return {(row["kind"], row["name"]): row["count"] for row in schema.rows}


def test_it_gives_each_name_with_its_count_and_an_example(kb, cli, load):
    load(person(1), person(2), record("Q64", claim("P31", link("Q515")), en="Berlin"))
    lines = cli("schema").out.splitlines()
    assert {
        ':Human 2 "Ada"',
        '(:Human)-[:PLACE_OF_BIRTH]->(:City) P19 2 "Ada" -> "Berlin"',
        '(:Human)-[:HEIGHT]->(:Value) P2048 2 "Ada" -> number 187 "centimetre"',
        'start_time 2 1990-01-01 on "place of birth"',
        'academic_degree 2 ["Q849697"] on "place of birth"',
        '"P345" "IMDb ID" 2 code "nm01"',
    } <= set(lines)
    [described] = cli("schema", "--format", "json").rows
    assert (described["left_out"], described["estimated"]) == ({}, False)
    assert [(row["name"], row["count"], row["from"]) for row in described["rows"]][:3] == [
        ("Human", 2, None),
        ("City", 1, None),
        ("INSTANCE_OF", 3, "Entity"),
    ]
    assert len(described["rows"]) == 8 == len(cli("schema", "--format", "csv").out.splitlines()) - 1
    search = re.search("CALL .*", "\n".join(lines))[0]
    assert kb.query(f"{search} RETURN node.id AS id", {"text": "berlin"}) == [{"id": "Q64"}]


def test_an_end_has_a_label_only_if_all_have_it_and_merges_are_told(kb, load):
    load(*map(person, range(19)), record("Q1", claim("P2048", amount(90))))
    assert "(:Entity)-[:HEIGHT]->(:Value)" in (text := str(kb.schema()))
    cypher(kb, "MATCH (e:Entity {id: 'Q1'}) CREATE (:Entity {id: 'Q2'})-[:MERGED_INTO]->(e)")
    assert "MERGED_INTO" in str(kb.schema()) and "MERGED_INTO" not in text


def test_an_empty_graph_says_so(cli):
    assert cli("schema").out == "The graph holds no entities. `kbgraph load` adds some.\n"


def test_it_leaves_out_bookkeeping_and_keeps_what_is_the_users(kb, table):
    kb.load(table(("Q1", "label", "Oulu"), ("Q1", "part of", "Q2"), ("Q2", "label", "Finland")))
    kb.load(table(("Q1", "label", "Oulu"), ("Q1", "part of", "Q2"), ("Q1", "size", "7")))
    cypher(kb, "CREATE (:Topic)-[:PART_OF]->(:Topic), (:Story)-[:HAS_SCENE]->(:Scene)")
    cypher(kb, "MATCH (e:Entity {id: 'Q1'}) CREATE (:Customer {name: 'Ida'})-[:LIKES]->(e)")
    schema = kb.schema()
    assert counts(schema) == dict.fromkeys(
        [("label", "Customer"), ("type", "LIKES"), ("type", "PART_OF"), ("type", "SIZE")], 1
    )
    assert '(:Customer)-[:LIKES]->(:Entity) 1 "Ida" -> "Oulu"' in str(schema)
    assert '"Oulu" -> "Finland"' in str(schema) and "Qualifiers" not in str(schema)


def test_every_label_that_kbgraph_writes_is_known_as_its_own():
    """Or `schema` would offer it as a class."""
    text = " ".join(file.read_text(encoding="utf-8") for file in CYPHER.rglob("*.cypher"))
    written = set(re.findall(r"(?:CREATE|MERGE) \(\w*:([A-Z]\w+)", text))
    assert "KbgraphTopics" in written and written <= OUR_LABELS


def test_without_direct_edges_it_lists_the_attributes(kb, load, configure):
    configure("[graph]\ndirect = false")
    load(person(1))
    schema = kb.schema()
    assert {kind for kind, _ in counts(schema)} == {"attribute", "qualifier"}
    assert '"P19" "place of birth" 1 "Berlin"' in str(schema)
    assert "edge types" not in str(schema).lower()


def test_strangers_text_stays_text(kb, cli, table):
    text = '"\n\x1b[2J\u202e\u2028:Admin 9 ' + "x" * 10_000
    kb.load(table(("Q1", "label", text), ("Q1", "a`b\x1b\nc", text)))
    odd = "a`) RETURN 1 //\\u0060\x1b\n"
    cypher(kb, "CREATE (:$($odd) {name: 'from'})-[:$($odd)]->({name: 'to'})", odd=odd)
    out = cli("schema").out
    assert all(line.isprintable() and len(line) < 300 for line in out.split("\n"))
    assert "\n:Admin" not in out
    examples = [row["example"] for row in kb.schema().rows if row["name"] == odd]
    assert examples == ['"from"', '"from" -> "to"']


def test_a_wide_graph_fits_its_budget_commonest_first(kb, cli, table):
    rows = [(f"Q{e}", f"attribute {a}", "value") for a in range(90) for e in range(1 + a // 30)]
    kb.load(table(*rows))
    schema = kb.schema(tokens=800)
    sizes = [row["count"] for row in schema.rows]
    assert 2000 < len(str(schema)) <= 2160 and sizes == sorted(sizes, reverse=True)
    assert (sizes[0], schema.left_out) == (3, {"type": 90 - len(sizes)})
    assert f"... and {90 - len(sizes)} more" in str(schema)
    assert cli("schema", "--all").out.count("-[:ATTRIBUTE_") == 90
    assert cli("schema", "--tokens", "5").code == 2


def test_a_large_graphs_qualifiers_are_estimated_from_all_over_it(kb, load, monkeypatch):
    plain = [record(f"Q{n}", claim("P26", link("Q1"))) for n in range(100, 700)]
    load(*plain, *map(person, range(300)))
    monkeypatch.setattr(in_use, "SAMPLE", 400)
    schema = kb.schema()
    assert schema.estimated and "estimated from a sample" in str(schema)
    assert counts(schema)["qualifier", "start_time"] == pytest.approx(300, rel=0.25)
    assert counts(schema)["type", "SPOUSE"] == 600
    assert counts(kb.schema(tokens=None))["qualifier", "start_time"] == 300
