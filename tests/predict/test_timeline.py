import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from kbgraph.graph.times import DAY, from_seconds
from kbgraph.store.read.timeline import read_timeline, read_timelines
from tests.helpers import cypher, empty, write_table
from tests.predict.histories import states, timeline_of

ROWS = st.lists(
    st.tuples(st.sampled_from(["label", "P1", "P2"]), st.sampled_from(["a", "b", "Q1"])),
    min_size=1,
    max_size=3,
)
SNAPSHOTS = st.lists(
    st.dictionaries(st.sampled_from(["Q1", "Q2", "Q3"]), ROWS, min_size=1), min_size=1, max_size=5
).map(lambda snapshots: {(1000 + 30 * n) * DAY: entities for n, entities in enumerate(snapshots)})


@settings(max_examples=10)
@given(SNAPSHOTS)
def test_the_graph_gives_back_every_snapshot_and_label(kb, tmp_path, snapshots):
    empty(kb)
    for at, entities in snapshots.items():
        rows = [(entity, *row) for entity, held in entities.items() for row in held]
        kb.load(write_table(tmp_path / f"{from_seconds(at):%Y-%m-%d}.csv", rows))
    expected = timeline_of(snapshots)
    assert states(read_timeline(kb.db, [*expected.ids, "Q404"])) == states(expected)


@given(SNAPSHOTS, st.randoms())
def test_seen_is_the_timeline_of_the_checks_that_were_made(snapshots, random):
    timeline = timeline_of(snapshots)
    made = np.array([random.random() < 0.5 for _ in timeline.checks.at])
    seen, whole = states(timeline.seen(made)), states(timeline)
    assert len(seen) == np.count_nonzero(made | (np.diff(timeline.checks.entity, prepend=-1) > 0))
    assert all(rows == whole[check][1] for check, (_, rows) in seen.items())


def test_edited_names_the_attributes_that_each_check_found_changed():
    timeline = timeline_of(
        {
            0: {"Q1": [("P1", "a"), ("P2", "a")]},
            1: {"Q1": [("P1", "b"), ("P2", "a")], "Q2": [("P3", "a")]},
            2: {"Q1": [("P1", "b"), ("P3", "a")], "Q2": [("P3", "a")]},
        }
    )
    found = [(check, timeline.attributes[a]) for check, a in zip(*timeline.edited, strict=True)]
    assert found == [(1, "P1"), (2, "P2"), (2, "P3")]


def test_pages_and_chunks_join_up(kb, example, timeline, monkeypatch):
    kb.load(example.folder)
    monkeypatch.setattr("kbgraph.store.read.timeline._PAGE", 70)
    monkeypatch.setattr("kbgraph.store.read.timeline._CHUNK", 160)
    first, second = read_timelines(kb.db, timeline.ids)
    assert states(first) | states(second) == states(timeline)
    assert first.names["P1"] == "league position"
    latest = states(read_timeline(kb.db, timeline.ids, history=False))
    whole = states(timeline)
    assert len(latest) == len(timeline.ids)
    assert all(rows == whole[check][1] for check, (_, rows) in latest.items())


def test_the_users_own_edges_and_an_undo_are_no_change_at_the_source(kb, tmp_path):
    for day, value in (("2025-01-01", "a"), ("2025-02-01", "b")):
        kb.load(write_table(tmp_path / f"{day}.csv", [("Q1", "P1", value)]))
    kb.undo()
    cypher(kb, "MATCH (e:Tracked) CREATE (e)-[:ATTRIBUTE]->(:Mine)")
    found = states(read_timeline(kb.db, ["Q1"])).values()
    assert [(changed, [*rows]) for changed, rows in found] == [
        (False, [("P1", "a")]),
        (True, [("P1", "b")]),
    ]
