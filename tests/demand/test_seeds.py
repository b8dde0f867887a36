import gzip
import shlex
import subprocess
import sys

import numpy as np
import pytest

from kbgraph.demand import seeds
from kbgraph.demand.linking.index import NameIndex
from kbgraph.demand.linking.linker import Linker
from kbgraph.demand.linking.senses import NamedEntity
from kbgraph.demand.logs.entries import LogEntry
from kbgraph.demand.periods import split_demand
from kbgraph.settings.demand import DemandSettings
from tests.demand.support import NOW, demand
from tests.helpers import cypher, write_table
from tests.sources.support import CONTACT


def everything(kb):
    return cypher(kb, "MATCH (n) RETURN labels(n), properties(n) ORDER BY elementId(n)")


def test_link_gives_a_row_for_each_line_and_writes_nothing(graph, cli, log):
    before = everything(graph)
    rows = cli("link", log("obama in deutschland\n\nweather\n德国人口\n"), "--format", "json").rows
    assert rows == [
        {"query": "obama in deutschland", "entities": ["Q76", "Q183"]},
        {"query": "", "entities": []},
        {"query": "weather", "entities": []},
        {"query": "德国人口", "entities": ["Q183"]},
    ]
    assert everything(graph) == before


def test_the_index_is_cached_and_follows_the_graph(graph, log, tmp_path, monkeypatch):
    path, builds, build = log("oslo\n"), [], NameIndex.build
    monkeypatch.setattr(NameIndex, "build", lambda *given: builds.append(1) or build(*given))
    assert [row["entities"] for _ in "12" for row in graph.link(path)] == [[], []]
    assert len(builds) == 1
    graph.load(write_table(tmp_path / "more.csv", [("Q585", "label", "Oslo")]))
    assert [row["entities"] for row in graph.link(path)] == [["Q585"]]


def test_seeds_shows_the_top_entities_and_the_unmatched_names(graph, cli, log):
    path = log("obama age\nobama age\ngermany\nwho is Zelda Zonk\nzelda zonk\n")
    outcome = cli("seeds", path, "--as-of", NOW, "--format", "json")
    assert outcome.rows == [
        {"id": "Q76", "label": "Barack Obama", "demand": 2},
        {"id": "Q183", "label": "Germany", "demand": 1},
    ]
    assert "Unmatched names: Zelda Zonk." in outcome.err
    assert "Zelda Zonk  2" in cli("seeds", log("Zelda Zonk\nzelda zonk\n")).out


def test_the_same_a_grown_or_a_rotated_log_adds_only_what_is_new(graph, log):
    graph.seeds(log("obama\nobama\n"), as_of=NOW)
    assert graph.seeds(log("obama\nobama\n"), as_of=NOW).queries == 0
    graph.seeds(log("obama\nobama\nobama\n"), as_of=NOW)
    assert demand(graph) == {"Q76": 3}
    rotated = log("obama\nobama\nobama\ngermany\n", "queries.log.1.gz")
    graph.seeds(rotated, rotated, log("germany\nobama\n"), as_of=NOW)
    assert demand(graph) == {"Q76": 4, "Q183": 2}


def test_standard_input_is_recognised_too(graph, log):
    graph.seeds(log("obama\n"), as_of=NOW)
    command = [sys.executable, "-m", "kbgraph", "seeds", "-", "--as-of", NOW]
    subprocess.run(command, input=gzip.compress(b"obama\ngermany\n"), check=True)
    assert demand(graph) == {"Q76": 1, "Q183": 1}


def test_demand_decays_whichever_log_comes_first(graph, log):
    graph.seeds(log("query,count,date\nobama,8,2026-01-30\n", "a.csv"), as_of=NOW)
    assert demand(graph) == {"Q76": 4}
    graph.seeds(log("germany\n"), as_of="2026-03-31")
    assert demand(graph) == {"Q76": 2, "Q183": 1}
    graph.seeds(log("deutschland\n"), as_of=NOW)
    assert demand(graph) == {"Q76": 2, "Q183": 1.5}


def test_no_address_or_query_is_stored(graph, log):
    line = (
        '192.0.2.7 - - [09/Oct/2025:10:15:32 +0000] "GET /?q=barack+obama+xyzzy HTTP/1.1" 200 5\n'
    )
    graph.seeds(log(line), as_of=NOW)
    stored = repr(everything(graph)).encode()
    stored += b"".join(file.read_bytes() for file in graph.home.rglob("*") if file.is_file())
    assert demand(graph) and b"192.0.2.7" not in stored and b"xyzzy" not in stored.lower()


def test_bad_lines_are_reported_and_a_bad_log_changes_nothing(graph, cli, log):
    good = log('{"q": "obama"}\n{"q": \n', "good.jsonl")
    for bad in log("{{{\n", "bad.jsonl"), good.with_name("missing.log"):
        outcome = cli("seeds", good, bad)
        assert (outcome.code, outcome.err.count("\n"), demand(graph)) == (2, 1, {})
    assert "1 line of" in cli("seeds", good).err
    assert cli("seeds", log("")).code == 2
    assert graph.seeds(log(""), allow_empty=True).queries == 0


def test_an_empty_graph_says_what_to_do(cli, log):
    outcome = cli("seeds", log("obama\n"))
    assert outcome.code == 2 and "kbgraph load" in outcome.err


def test_frequent_unmatched_names_outlast_a_flood_of_rare_ones(graph, log, monkeypatch):
    monkeypatch.setattr(seeds, "_MOST_NAMES", 5)
    path = log("".join(f"zonk\nrare{n}\n" for n in range(100)))
    unmatched = graph.seeds(path, top=100).unmatched
    assert unmatched[0] == {"name": "zonk", "count": 100} and len(unmatched) <= 10


def test_a_log_alone_starts_an_empty_graph(kb, cli, log, wiki):
    for id, label in ("Q42", "Douglas Adams"), ("Q64", "Berlin"), ("Q90", "Lyon"), ("Q7", "Oslo"):
        wiki.edit(id, label=label)
    wiki.edit("Q308", label="Mercury")
    wiki.edit("Q925", label="Mercury")
    path = log(
        "where was douglas adams born\n" * 4 + "mercury\n" * 3 + "berlin\nberlin\nlyon weather\n"
    )
    command = "seeds", path, "--discover", "--source", wiki.url, "--contact", CONTACT
    assert cli(*command, "--budget", 3).code == 0
    assert demand(kb) == pytest.approx({"Q42": 4, "Q64": 2}, rel=1e-3)
    # Lines already read count toward an entity that is discovered later, and only toward it.
    assert cli(*command).code == 0
    assert demand(kb) == pytest.approx({"Q42": 4, "Q64": 2, "Q90": 1}, rel=1e-3)


def test_discovery_needs_a_live_source(graph, cli, log):
    outcome = cli("seeds", log("berlin\n"), "--discover")
    assert outcome.code == 2 and "live source" in outcome.err


def test_saved_queries_read_demand(graph, cli, log):
    graph.seeds(log("obama\nobama\nobama\ngermany\n"), as_of=NOW)
    cypher(
        graph,
        "MATCH (e:Tracked) WHERE e.demand > 0 CREATE (e)-[:IN_TOPIC]->(:Topic {id: e.id + '.1'})"
        "-[:PART_OF]->(:Topic {id: e.id, name: e.label})",
    )
    stale = cli("query", "asked-and-stale", "--format", "json").rows
    assert [row["id"] for row in stale] == ["Q76", "Q183"]
    topics = cli("query", "demand-by-topic", "--format", "json").rows
    assert [(row["id"], row["share_of_demand"]) for row in topics] == [
        ("Q76", 0.75),
        ("Q183", 0.25),
    ]


def test_c12_a_line_with_a_wrong_year_is_not_the_later_half_of_a_log():
    linker = Linker(NameIndex.build([NamedEntity("Q76", ["Obama"])], ["en"]), DemandSettings())
    entries = [LogEntry("Obama", at=1.7e9)] * 199 + [LogEntry("Obama", at=7e9)]
    earlier, later = split_demand(entries, linker, np.random.default_rng(0))
    assert earlier["Q76"] + later["Q76"] == 200 and 70 < later["Q76"] < 130


def test_mentions_gain_demand_and_the_offered_command_tracks_them(kb, cli, log, wiki, configure):
    configure(f'[source]\ncontact = "{CONTACT}"\n')
    wiki.edit("Q159", label="Russia")
    wiki.edit("Q34266", label="Russian Empire", P1366="Q159")
    kb.load(source=wiki.url, ids=["Q34266"])
    path = log("capital of russia\nrussia\nrussian empire\n")
    assert cli("link", path, "--untracked", "--format", "json").rows[0] == {
        "query": "capital of russia",
        "entities": [],
        "untracked": ["Q159"],
    }
    found = kb.seeds(path, as_of=NOW)
    assert found.wanted == [{"id": "Q159", "label": "Russia", "demand": 2}]
    offered = shlex.split(cli("seeds", path, "--as-of", NOW).out.partition("To track them:")[2])
    assert cli(*offered[1:]).code == 0
    assert kb.seeds(path, as_of=NOW).wanted == [] and demand(kb) == {"Q159": 2, "Q34266": 1}
    kb.untrack("Q159")
    assert kb.seeds(path, as_of=NOW).wanted == []
