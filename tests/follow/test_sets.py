"""Sets, their paths, and untrack."""

import random

import pytest

from kbgraph.errors import InputError
from kbgraph.graph import Entity
from kbgraph.sources.options import ReadOptions
from tests.follow.support import name, runs, settings, tracked, value
from tests.helpers import cypher, empty, exported, picture
from tests.sources.support import as_exported, fetch, items
from tests.wikibase import ANONYMOUS

CYCLE = "[run]\nretrain_days = 0\n"


@pytest.fixture
def live(kb, configure):
    configure(settings() + CYCLE)
    return kb


@pytest.fixture
def query(tmp_path):
    def query(kind, file="members.rq"):
        (path := tmp_path / file).write_text(f"SELECT ?item {{ ?item wdt:P1 '{kind}' }}")
        return path

    return query


@pytest.fixture
def classes(wiki):
    """Q1 is a Q2, which is below Q3 and then Q4."""
    items(wiki, 6)
    wiki.edit("Q1", P31="Q2", P19="Q6")
    wiki.edit("Q2", P279="Q3")
    wiki.edit("Q3", P279="Q4")


def sizes(kb):
    return {row["name"]: (row["size"], row["left"]) for row in kb.sets()}


def run(kb):
    assert kb.run().errors == {}


def test_w15_two_queries_are_both_followed(live, wiki, query):
    wiki.edit("Q1", P1="lamp")
    wiki.edit("Q2", P1="boat")
    for kind in ("lamp", "boat", "lamp"):
        live.load(source=wiki.url, sparql=query(kind))
    wiki.edit("Q3", P1="lamp")
    wiki.edit("Q4", P1="boat")
    run(live)
    assert (len(tracked(live)), sizes(live)) == (4, {"members": (2, 0), "members-2": (2, 0)})


def test_a_path_is_one_run_that_fetches_each_entity_once(live, cli, wiki, classes):
    done = cli("load", "--source", wiki.url, "--ids", "Q1", "--follow", "P31/P279*", "--set", "a")
    assert (done.code, tracked(live), runs(live)) == (0, {"Q1", "Q2", "Q3", "Q4"}, 1)
    whole = [
        r.params["ids"] for r in wiki.asked(action="wbgetentities") if "claims" in r.params["props"]
    ]
    assert whole == ["Q1", "Q2", "Q3", "Q4"]
    assert cli("sets", "--format", "json").rows == [
        {"name": "a", "source": wiki.host, "definition": "Q1", "follow": ["P31/P279*"]}
        | {"depth": None, "size": 4, "left": 0}
    ]
    live.undo(1)
    assert live.sets() == []
    live.undo(2)
    assert sizes(live) == {"a": (4, 0)}


@pytest.mark.parametrize("seed", range(2))
def test_a_set_equals_a_fresh_load_but_for_those_that_left(live, wiki, seed):
    generator, ids = random.Random(seed), list(items(wiki, 24))

    def relink(key):
        wiki.edit(
            key, P31=generator.choice(ids), P279=generator.sample(ids, generator.randint(0, 2))
        )

    for key in ids:
        relink(key)
    definition = {"source": wiki.url, "ids": ["Q1", "Q2"], "follow": "P31/P279*"}
    live.load(**definition)
    for _ in range(3):
        standing = [k for k in ids if wiki.head(k) and "redirect" not in wiki.head(k).content]
        edited, merged, deleted = generator.sample(sorted(tracked(live)), 3)
        relink(edited)
        wiki.merge(
            merged, generator.choice([key for key in standing if key not in (merged, deleted)])
        )
        wiki.delete(deleted)
        if wiki.deleted - {deleted}:
            wiki.undelete(min(wiki.deleted - {deleted}))
        run(live)
    (size, left), everything = sizes(live)["ids"], tracked(live)
    assert left and len(everything) == size + left
    live.untrack(left=True)
    kept = exported(live)
    empty(live)
    live.load(**definition)
    assert set(kept) ^ set(exported(live)) == set()
    assert len(tracked(live)) == size


def test_a_path_stops_at_the_limit_and_says_so(live, cli, configure, wiki, classes):
    configure(settings(sync="follow_limit = 2") + CYCLE)
    done = cli("load", "--source", wiki.url, "--ids", "Q1", "--follow", "P31/P279*")
    assert (done.code, "follow_limit" in done.err, tracked(live)) == (3, True, {"Q1", "Q2", "Q3"})
    assert (live.run().exit_code, len(tracked(live))) == (3, 3)
    configure(settings() + CYCLE)
    run(live)
    assert sizes(live) == {"ids": (4, 0)}


def test_a_dump_is_followed_too_and_its_claims_kept_true(live, wiki, classes, dump):
    def write_dump():
        return dump("wiki.json", *as_exported(fetch(wiki, dict.fromkeys(wiki.pages))).values())

    live.load(write_dump(), options=ReadOptions(claims=["P31"]), follow="P31/P279*")
    assert (tracked(live), sizes(live)) == ({"Q1", "Q2", "Q3", "Q4"}, {"P31": (4, 0)})
    wiki.edit("Q3", P279="Q5")
    wiki.edit("Q7", P31="Q3")
    write_dump()
    run(live)
    assert (tracked(live) - {"Q1", "Q2", "Q3", "Q4"}, sizes(live)) == (
        {"Q5", "Q7"},
        {"P31": (5, 1)},
    )


def test_those_that_leave_stay_until_they_are_untracked(live, cli, configure, wiki, query):
    items(wiki, 40, P1="lamp")
    live.load(source=wiki.url, sparql=query("lamp"))
    live.load(source=wiki.url, ids=["Q2"])
    items(wiki, 2, P1="ruin")
    run(live)
    assert (len(tracked(live)), sizes(live)["members"]) == (40, (38, 2))
    assert [row["entity"] for row in cli("untrack", "--left", "--format", "json").rows] == ["Q1"]
    configure(settings(sync="untrack_left = true") + CYCLE)
    wiki.edit("Q1", P1="lamp")
    wiki.edit("Q3", P1="ruin")
    run(live)
    assert {"Q1", "Q2", "Q3"} & tracked(live) == {"Q1", "Q2"}
    items(wiki, 30, P1="ruin")
    assert "untrack --left" in str(live.run().errors["new_members"])
    assert len(tracked(live)) == 39


def test_no_member_leaves_by_an_edit_that_waits(live, configure, wiki, query):
    configure(settings(sync="untrack_left = true") + CYCLE)
    items(wiki, 2, P1="lamp")
    live.load(source=wiki.url, sparql=query("lamp"))
    wiki.edit("Q1", P1="graffiti", user=ANONYMOUS)
    run(live)
    assert sizes(live) == {"members": (2, 0)}


def test_a_tables_own_ids_and_a_second_file_with_the_same_claim(kb, cli, table, tmp_path):
    trees = table(
        ("oak", "parent", "tree"),
        ("tree", "parent", "plant"),
        ("plant", "a", "b"),
        ("ash", "a", "b"),
    )
    done = cli("load", trees, "--ids", "oak,elm", "--follow", "parent+", "--follow", "prent")
    assert (tracked(kb), "'elm'" in done.err, "'prent'" in done.err) == (
        {"oak", "tree", "plant"},
        True,
        True,
    )
    assert cli("load", trees, "--ids", "lost.txt").code == 2
    for key in ("lamp", "boat"):
        cli("load", table((key, "kind", "thing")), "--claim", "kind=thing")
    assert sizes(kb)["kind=thing"] == (2, 0)


def test_untrack_is_for_good_keeps_the_users_data_and_can_be_undone(live, wiki, classes):
    wiki.edit("Q2", description="a class", P1="old")
    live.load(source=wiki.url, ids=["Q1"], follow="P31/P279*")
    cypher(
        live, "MATCH (e {id: 'Q2'})-[r:ATTRIBUTE {property: 'P1'}]->() SET e.mine = 1, r.mine = 2"
    )
    before = exported(live)
    [row] = live.untrack("item 2")
    assert (row["entity"], value(live, "Q2"), name(live, "Q2")[0]) == ("Q2", None, "item 2")
    assert cypher(live, "MATCH (e {id: 'Q2'})-[r]->() WHERE r.mine = 2 RETURN e.mine") == [(1,)]
    assert "untrack" in [entry["operation"] for entry in live.history("Q2")]
    live.undo()
    assert (exported(live), sizes(live), live.verify().ok) == (before, {"ids": (4, 0)}, True)

    live.untrack("q2")
    wiki.merge("Q3", "Q2")
    run(live)
    assert (tracked(live), name(live, "Q2")) == ({"Q1", "Q4"}, ("item 2", "a class", None))
    assert live.verify().ok
    live.load(source=wiki.url, ids=["Q2"])
    assert (value(live, "Q2"), len(live.score())) == ("old", 3)


def test_untracking_a_set_spares_what_is_tracked_for_another_reason(live, wiki, classes, dump):
    live.load(source=wiki.url, ids=["Q3"], set="other")
    live.load(dump("Q4.json", as_exported(fetch(wiki, {"Q4": None}))["Q4"]), name=wiki.host)
    live.load(source=wiki.url, ids=["Q1"], follow="P31/P279*", set="Classes")
    before = picture(live)
    assert len(live.untrack(set="classes", dry_run=True)) == 2
    assert picture(live) == before
    live.untrack(set="classes")
    run(live)
    assert (tracked(live), list(sizes(live))) == ({"Q3", "Q4"}, ["other"])


def test_an_untracked_row_of_a_table_does_not_come_back(kb, table):
    file = table(("oak", "kind", "tree"), ("ash", "kind", "tree"))
    kb.load(file)
    kb.untrack("oak")
    assert (kb.load(file)[0].counts["barred"], tracked(kb)) == (1, {"ash"})


def test_the_settings_define_a_set_too(live, configure, wiki, classes):
    configure(
        settings() + CYCLE + f'[sources.w]\nsource = "{wiki.url}"\nids = ["Q1"]\nfollow = ["*"]'
    )
    live.load(name="w")
    wiki.edit("Q1", P19="Q5")
    run(live)
    assert sizes(live) == {"w": (3, 1)}
    with pytest.raises(InputError, match="members to start from"):  # the next run would drop it
        live.load(name="w", follow="P19")
    with pytest.raises(InputError, match="settings define"):
        live.untrack(set="w")


def test_a_source_of_ones_own_is_a_set_too(kb):
    class Catalogue:
        name = "catalogue"

        def fetch(self, known):
            return [Entity(key) for key in known]

    kb.load(source=Catalogue(), ids=["lamp", "boat"], set="things")
    assert len(kb.untrack(set="things")) == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["load", "--ids", "Q1", "--follow", "birthplace"], "not a property id"),
        (["load", "--ids", "Q1", "--follow", "Q5"], "is an item"),
        (["load", "--ids", "Q1", "--depth", "2"], "--depth is for a path"),
        (["load", "--follow", "P31"], "members to start from"),
        (["load", "--ids", "Q1", "--set", "a\nb"], "cannot be named"),
        (["untrack"], "Give either"),
        (["untrack", "Q2"], "Q2 is not tracked"),
        (["untrack", "--set", "nothing"], "no set"),
    ],
)
def test_bad_input_names_its_cause(live, cli, wiki, classes, arguments, cause):
    live.load(source=wiki.url, ids=["Q1"])
    done = cli(*arguments, *["--source", wiki.url] * (arguments[0] == "load"))
    assert (done.code, cause in done.err, tracked(live)) == (2, True, {"Q1"})
