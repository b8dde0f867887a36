"""A first load by Neo4j's importer: the same graph as Bolt's, and only where it is safe."""

import json
import shutil
import subprocess
import sys
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from msgspec.structs import replace

from kbgraph import KnowledgeBase
from kbgraph.graph import Value
from kbgraph.refresh.labels import LabelResolver
from kbgraph.settings import read_settings
from kbgraph.store import codec
from kbgraph.store.bulk import importer, vacancy
from kbgraph.store.derived import deriver
from kbgraph.store.server import swap
from kbgraph.store.write import writer
from tests import made_up
from tests.derived.test_graph import amount, claim, link, record, when
from tests.helpers import cypher, empty, write_table

DAY = "2025-03-01"
TEXTS = ['a "b", c', "back\\", '\\"', "one\ntwo", "cr\rlf\r\n", " pad ", "", "\0", "😀;\t", "{a:1}"]
NUMBERS = ["7", "-0.0", "0.1", "1e308", "5e-324", "123456789012345678", "0999-01-02"]
# Each with its type, since Python takes 1 for 1.0, and a time for the same one in another zone.
_TYPED = "[key IN keys({0}) | [key, valueType({0}[key]), {0}[key], toStringOrNull({0}[key])]]"
# Random tokens, the count of a run's commits, and JSON in no fixed order.
_UNLIKE = {"Kbgraph": ("names", "facts", "vocabulary"), "Run": ("batches",)}


def whole_graph(kb):
    """Every node, edge and index, with all that they hold."""

    def typed(properties, without=()):
        return repr(sorted(entry for entry in properties if entry[0] not in without))

    nodes, others = {}, {}
    everything = "MATCH (n:!KbgraphLease&!KbgraphJournal) RETURN elementId(n), labels(n), "
    everything += _TYPED.format("n")
    for ref, labels, properties in cypher(kb, everything):
        if labels == ["Kbgraph"]:
            others["applied"] = codec.decode_applied(
                next(value for key, _, value, _ in properties if key == "vocabulary")
            )
        nodes[ref] = (*sorted(labels), typed(properties, _UNLIKE.get(labels[0], ())))
    edges = f"MATCH (a)-[r]->(b) RETURN elementId(a), type(r), elementId(b), {_TYPED.format('r')}"
    return others | {
        "nodes": Counter(nodes.values()),
        "edges": Counter((nodes[a], t, nodes[b], typed(p)) for a, t, b, p in cypher(kb, edges)),
        "journal": sorted((*change.values(),)[1:] for change in kb.changes()),
        "indexes": sorted(cypher(kb, "SHOW INDEXES YIELD name, state WHERE name =~ 'kbgraph.*'")),
    }


@pytest.fixture
def private(server, server_home, monkeypatch):
    """Any first load is large enough for the importer."""
    monkeypatch.setattr(importer, "WORTHWHILE_RECORDS", 0)
    monkeypatch.setattr(vacancy, "_PASSING_SECONDS", 0.3)
    settings = replace(read_settings(server_home), source=made_up.SETTINGS.source)
    with KnowledgeBase(server_home, settings=settings) as kb:
        empty(kb)
        yield kb
    assert not [*server.folder.glob("importing-*"), *server.folder.glob("incoming")]


@pytest.fixture
def small(tmp_path):
    rows = [("Q1", "label", "one"), ("Q1", "instance of", "Q2"), ("Q2", "label", "thing")]
    return write_table(tmp_path / "small.csv", rows)


def awkward_records():
    yield from made_up.records()
    for number, text in enumerate(TEXTS, 10):
        said = Value("string", text)
        qualifiers = {"P1545": Value("string", f"<{text}"), "P580": when(-50), "P1114": amount(2.5)}
        entity = record(f"Q{number}", claim("P1448", said, **qualifiers), en=f"x{text}x", de="y")
        yield entity | {"aliases": {"en": [{"value": f"{text}."}, {"value": "b"}]}}
    yield record("Q30", *(claim("P1082", amount(n)) for n in NUMBERS[:-1]))
    yield record(
        "Q31", claim("P2048", amount("1e308", "Q828224")), claim("P26", link("Q1"), P17=link("Q2"))
    )
    yield record("Q32", claim("P17", link("Q2"), rank="deprecated"), claim("P7", link("Q33")))
    yield {"entity": "Q40", "redirect": "Q41"}
    # A property that is named only after its statements, as in Wikidata's dumps.
    yield record("P7", en="late name") | {"type": "property", "datatype": "wikibase-item"}


def test_it_gives_the_graph_that_bolt_gives(private, tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "BATCH_RECORDS", 20)
    monkeypatch.setattr("kbgraph.refresh.writing._SAMPLE", 2)
    monkeypatch.setattr("kbgraph.refresh.labels._AHEAD", 2)
    # So that a name comes late, and the batches before it have to be made again.
    monkeypatch.setattr(LabelResolver, "learn_from", lambda *_: None)
    (dump := tmp_path / "dump.jsonl").write_text("\n".join(map(json.dumps, awkward_records())))
    names = tmp_path / "names.csv"
    names.write_text("id,label\n" + "".join(f"{k},{v}\n" for k, v in made_up.NAMED.items()))

    def load():
        before = private.server.running().pid
        private.load(dump, names=names, as_of=DAY, name="a.b:c@[d] é")
        return whole_graph(private), private.server.running().pid != before

    imported, restarted = load()
    assert restarted
    assert private.verify().problems == []
    assert private.query("MATCH (:Entity {id: 'Q32'})-[r:LATE_NAME]->(t) RETURN t.id AS id") == [
        {"id": "Q33"}
    ]
    empty(private)
    monkeypatch.setattr(importer, "WORTHWHILE_RECORDS", 10**9)
    by_bolt, restarted = load()
    assert not restarted
    assert imported == by_bolt


def test_properties_at_the_end_of_a_dump_are_known_from_its_start(kb, dump, monkeypatch):
    monkeypatch.setattr("kbgraph.refresh.labels._AHEAD", 1)
    redone = []
    monkeypatch.setattr(deriver, "rederive", lambda _, __, ids, *rest: redone.extend(ids))
    old, new = (record(key, claim("P8", Value("string", key))) for key in ("Q1", "Q2"))
    for each, datatype in ((old, "string"), (new, "external-id")):
        each["claims"]["P8"][0]["mainsnak"]["datatype"] = datatype
    named = record("P7", en="late name") | {"type": "property", "datatype": "wikibase-item"}
    kb.load(dump("dump.jsonl", record("Q3", claim("P7", link("Q1"))), old, new, named))
    assert redone == []
    assert cypher(kb, "MATCH (e)-[:LATE_NAME]->(t) RETURN e.id, t.id") == [("Q3", "Q1")]
    assert cypher(kb, "MATCH (v:Value) RETURN v.code ORDER BY v.code") == [("Q1",), ("Q2",)]


KILLED = """
import os, kbgraph.store.bulk.importer as importer
importer.WORTHWHILE_RECORDS = 0
importer.{} = lambda *_: os._exit(9)
import kbgraph.__main__
"""


def test_a_kill_leaves_no_entity_or_all_of_them(private, small):
    def killed_at(step):
        private.close()
        command = [sys.executable, "-c", KILLED.format(step), "--home", private.home, "load", small]
        assert subprocess.run(command).returncode == 9
        return cypher(private, "MATCH (e:Entity) RETURN e.id ORDER BY e.id")

    assert killed_at("Importer._run_importer") == []
    assert [*private.changes()] == []
    assert killed_at("add_schema") == [("Q1",), ("Q2",)]
    assert private.query("find", {"name": "thing"})[0]["id"] == "Q2"  # by an index
    assert private.load(small)[0].counts["unchanged"] == 2
    assert cypher(private, "MATCH (e:Thing) RETURN e.id") == [("Q1",)]
    outcomes = cypher(private, "MATCH (run:Run) RETURN run.outcome ORDER BY run.id")
    assert outcomes == [("killed",), ("killed",), ("done",)]


def test_ctrl_c_during_the_restart_ends_the_run(private, small, monkeypatch):
    def interrupt(driver):
        with driver:  # a kill here must not keep others out for long
            (lease,) = driver.execute_query("MATCH (l:KbgraphLease) RETURN l.expires").records
            assert lease[0].to_native() < datetime.now(UTC) + timedelta(minutes=1)
        raise KeyboardInterrupt

    monkeypatch.setattr(private.db, "reconnect", interrupt)
    with pytest.raises(KeyboardInterrupt):
        private.load(small)
    assert cypher(private, "MATCH (run:Run) RETURN run.outcome") == [("stopped",)]


@pytest.mark.parametrize("steps", range(1, 7))
def test_a_swap_that_is_cut_short_is_finished_whole(tmp_path, monkeypatch, steps):
    for folder, text in ((tmp_path, "old"), (tmp_path / "new", "new")):
        for part in swap.GRAPH:
            (folder / part).mkdir(parents=True)
            (folder / part / text).touch()
    left = iter(range(steps))
    with monkeypatch.context() as patch, pytest.raises(StopIteration):
        for owner, name in ((Path, "rename"), (shutil, "rmtree")):
            step = getattr(owner, name)
            patch.setattr(owner, name, lambda *a, step=step, **k: (next(left), step(*a, **k)))
        swap.swap_in(tmp_path, tmp_path / "new")
        next(left)
    swap.finish_swap(tmp_path)
    assert [file.name for part in swap.GRAPH for file in (tmp_path / part).iterdir()] == ["new"] * 2


@pytest.mark.parametrize(
    "make, unmake",
    [
        ("CREATE (:Note)", None),
        ("CREATE (:Entity {id: 'Q1', mine: 1})", None),
        ("CREATE INDEX mine FOR (n:Note) ON (n.text)", "DROP INDEX mine"),
    ],
)
def test_what_a_user_has_made_sends_it_over_bolt(private, small, monkeypatch, make, unmake):
    monkeypatch.setattr(importer, "Importer", None)
    cypher(private, make)
    assert private.load(small)[0].counts["new"] == 2
    if unmake:
        cypher(private, unmake)


def test_another_connection_sends_it_over_bolt(private, small, monkeypatch):
    monkeypatch.setattr(importer, "Importer", None)
    with KnowledgeBase(private.home) as other:
        other.status()
        assert private.load(small)[0].counts["new"] == 2


@pytest.mark.parametrize("write", ["CREATE (:Note {mine: 1})", "MATCH (n:Run) SET n.mine = 1"])
def test_a_write_during_the_import_is_kept(private, small, monkeypatch, write):
    monkeypatch.setattr(importer.Importer, "_run_importer", lambda *_: cypher(private, write))
    private.load(small)
    assert cypher(private, "MATCH (n {mine: 1}) RETURN count(n)") == [(1,)]
    assert cypher(private, "MATCH (e:Thing) RETURN e.id") == [("Q1",)]


def test_a_write_at_the_last_moment_shows_in_the_log(private):
    stamp = swap.log_stamp(private.server.folder)
    private.status()
    assert swap.log_stamp(private.server.folder) == stamp
    cypher(private, "CREATE (:Note)")
    assert swap.log_stamp(private.server.folder) != stamp


@pytest.mark.parametrize(
    "row", [("Q1", "alias", "a\x1fb"), ("Q1", "code", "a\uffffb"), ("Q1", "code", "\x1e")]
)
def test_a_value_that_the_importer_would_alter_goes_over_bolt(private, tmp_path, caplog, row):
    private.load(write_table(tmp_path / "odd.csv", [row]))
    assert "cannot store" in caplog.text
    assert [fact.value.text for fact in next(private.entities()).facts] == [row[2]]
