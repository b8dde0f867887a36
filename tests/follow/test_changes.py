import json
import threading

import pytest

from kbgraph.errors import InputError
from tests.follow.support import Mirror, eventually
from tests.helpers import empty
from tests.sources.support import items


def told(kb, after=None):
    return [(row["entity"], row["kind"], row["attributes"]) for row in kb.changes(after)]


def last(kb):
    return list(kb.changes())[-1]["cursor"]


def test_each_kind_of_change_is_told_in_order(live, cli, wiki):
    items(wiki, 3)
    wiki.edit("Q1", P1="Q2")
    live.load(source=wiki.url, ids=["Q1", "Q3"])
    assert told(live) == [
        ("Q1", "first", ["P1", "label@en"]),
        ("Q3", "first", ["label@en"]),
        ("Q2", "name", ["label"]),
    ]
    cursor = last(live)
    wiki.edit("Q1", P2="x")
    wiki.edit("Q2", label="Gull")
    wiki.delete("Q3")
    live.sync()
    live.pin("Q1", "P2", "y")
    live.undo()
    live.untrack("Q1")
    assert told(live, cursor) == [
        ("Q3", "gone", ["label@en"]),
        ("Q1", "source", ["P2"]),
        ("Q2", "name", ["label"]),
        ("Q1", "pin", ["P2"]),
        ("Q1", "undo", ["P2"]),
        ("Q1", "untrack", ["P1", "P2", "label@en"]),
    ]
    lines = list(map(json.loads, cli("changes", "--after", cursor).out.splitlines()))
    assert list(lines[0]) == ["cursor", "entity", "kind", "attributes", "run", "at"]
    assert [line["run"] for line in lines] == [2, 2, 2, 3, 4, 5]
    for position, line in enumerate(lines, 1):
        assert told(live, line["cursor"]) == told(live, cursor)[position:]


def test_a_mirror_sees_renames_undone_loads_and_names_files(kb, table, tmp_path):
    mirror, rows = Mirror(kb), [("oak", f"a{n}", f"v{n}") for n in range(5)]
    (names := tmp_path / "labels.csv").write_text("id,label\nQ9,Wood\n")
    steps = [
        lambda: kb.load(table(*rows, ("ash", "P1", "Q9"), name="t.csv"), key="name", names=names),
        lambda: kb.sync(table(*[("Oak", *r[1:]) for r in rows], ("ash", "P1", "Q9"), name="t.csv")),
        kb.undo,
        lambda: kb.undo(1),
    ]
    for step in steps:
        step()
        assert mirror.catch_up() == mirror.whole()


def test_a_cursor_from_before_the_pruned_history_is_an_error(kb, cli, table):
    kb.load(table(("a", "p", "1"), ("b/é", "p", "1"), ("c", "p", "1")), as_of="2020-01-01")
    old = last(kb)
    kb.sync(table(("a", "p", "2"), ("b/é", "p", "1"), ("c", "p", "1")), as_of="2020-02-01")
    level = last(kb)
    kb.prune("1y")
    done = cli("changes", "--after", old)
    assert (done.code, "older than the pruned history" in done.err) == (2, True)
    listing = list(kb.changes())
    kb.pin("a", "p", "3")
    assert told(kb, level) == [("a", "pin", ["p"])]
    assert [row["entity"] for row in listing] == ["a", "b/é", "c"]
    assert told(kb, listing[1]["cursor"]) == [("c", "first", []), ("a", "pin", ["p"])]


def test_a_cursor_of_another_graph_is_an_error(kb, table):
    kb.load(table(("a", "p", "1")))
    cursor = last(kb)
    empty(kb)
    kb.load(table(("a", "p", "1")))
    for given, cause in [(cursor, "another graph"), ("yesterday", "not a cursor")]:
        with pytest.raises(InputError, match=cause):
            told(kb, given)


def test_following_waits_for_more(kb, table):
    heard = []
    changes = kb.changes(follow=True)
    threading.Thread(target=lambda: heard.append(next(changes)), daemon=True).start()
    kb.load(table(("a", "p", "1")))
    eventually(lambda: heard)
    assert heard[0]["entity"] == "a"
