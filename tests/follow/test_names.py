"""The names of mentions and properties, and what a sync spends its requests on."""

import pytest

from tests.follow.support import name, settings, tracked, value
from tests.helpers import cypher
from tests.sources.support import hours_ago, items
from tests.wikibase import ANONYMOUS

OLD = {"at": hours_ago(99)}


@pytest.fixture(params=["recent changes", "revision checks"])
def sync(request, live, wiki):
    """Q1 mentions Q2 to Q200 by P1. `sync()` syncs, by each way in turn."""
    items(wiki, 200, description="a thing", **OLD)
    wiki.edit("P1", label="near", description="how close", datatype="wikibase-item", **OLD)
    wiki.edit("Q1", P1=[f"Q{number}" for number in range(2, 201)], **OLD)
    live.load(source=wiki.url, ids=["Q1"])
    if request.param == "revision checks":
        wiki.feed_starts = hours_ago(-1)

    def sync(**options):
        outcome = live.sync(**options)
        assert outcome.way == request.param or options
        return outcome

    return sync


def of_property(kb):
    return cypher(kb, "MATCH (p:Property {id: 'P1'}) RETURN p.label, p.description")[0]


def test_w16_names_are_as_fresh_as_statements(live, wiki, sync):
    assert (name(live, "Q2"), live.status()["names"]) == (("item 2", "a thing", None), 200)
    wiki.edit("Q2", label="Gull", description="a rock")
    wiki.merge("Q3", "Q4")
    wiki.edit("Q4", label="Tern")
    wiki.delete("Q5")
    wiki.edit("P1", label="beside", description="next to")
    cypher(live, "MATCH (e:Entity {id: 'Q6'}) SET e.label = 'mine'")
    wiki.edit("Q6", label="theirs")
    outcome = sync()
    assert [name(live, f"Q{number}") for number in (2, 3, 5, 6)] == [
        ("Gull", "a rock", None),
        ("Tern", "a thing", "Q4"),
        (None, None, None),
        ("mine", "a thing", None),
    ]
    assert (of_property(live), outcome.requests < 18) == (("beside", "next to"), True)
    wiki.edit("Q4", label="Skua")
    sync()
    assert (name(live, "Q3")[0], sync().counts.get("renamed")) == ("Skua", None)


def test_w1_the_hold_back_covers_names_and_a_merge_can_be_taken_back(live, wiki, sync):
    good = {key: wiki.head(key).id for key in ("Q2", "Q3", "Q5", "P1")}
    for key in ("Q2", "P1", "Q7"):
        wiki.edit(key, label="graffiti", user=ANONYMOUS)
    wiki.merge("Q3", "Q4", user=ANONYMOUS)
    wiki.merge("Q5", "Q6")
    sync()
    assert [name(live, key)[::2] for key in ("Q2", "Q3", "Q5")] == [
        ("item 2", None),
        ("item 3", None),
        ("item 6", "Q6"),
    ]
    assert (of_property(live)[0], live.status()["names_in_doubt"]) == ("near", 4)
    for key, revision in good.items():
        wiki.revert(key, revision)
    sync()
    assert name(live, "Q5")[::2] == ("item 5", None)
    sync(as_of=hours_ago(-7))
    assert [name(live, key)[0] for key in ("Q2", "Q3", "Q7")] == ["item 2", "item 3", "graffiti"]


def test_a_mentions_description_does_not_outlive_its_tracking(live, wiki, sync):
    wiki.save("Q2", wiki.head("Q2").content | {"descriptions": {}})
    live.load(source=wiki.url, ids=["Q2", "Q3"])
    wiki.edit("Q3", label="Tern", description="a bird")
    sync()
    assert (name(live, "Q2"), name(live, "Q3")[1]) == (("item 2", None, None), "a bird")
    assert cypher(live, "MATCH (e {id: 'Q3'}) RETURN e.label_en") == [("Tern",)]
    assert (live.verify().problems, live.verify().edits, live.status()["conflicts"]) == ([], [], 0)


def test_under_a_cap_names_make_progress_and_the_copy_is_not_called_fresh(live, wiki, sync):
    cypher(live, "MATCH (n) WHERE n.named_at > 9 SET n.named_at = n.named_at - 600")
    for number in range(2, 201):
        wiki.edit(f"Q{number}", label="new", at=hours_ago(0.01))
    renamed = []
    while sync(max_requests=8).stopped:
        renamed += cypher(live, "MATCH (e:Entity {label: 'new'}) RETURN count(e)")
        assert len(renamed) == len(set(renamed)) < 6
        assert renamed[-1] == (199,) or not live.status(max_age="5m")["fresh"]
        if renamed[-1] == (199,):
            break
    assert renamed and name(live, "Q200")[0] == "new"


@pytest.fixture
def large(live, wiki):
    live.load(source=wiki.url, ids=list(items(wiki, 1200, P1="old", **OLD)))
    return live


def test_the_feed_vouches_for_all_and_the_budget_goes_to_what_changed(large, wiki):
    cypher(large, "MATCH (e:Tracked {id: 'Q900'}) SET e.demand = 99.0, e.demand_at = datetime()")
    moved = [f"Q{number}" for number in range(890, 920)]
    for key in moved:
        wiki.edit(key, P1="new")
    first = large.sync(budget=20)
    fetched = [key for key in moved if value(large, key) == "new"]
    assert (first.way, "Q900" in fetched, first.requests < 8) == ("recent changes", True, True)
    assert 18 <= len(fetched) <= 20
    assert (first.counts["waiting"], first.compared) == (30 - len(fetched), 1170 + len(fetched))
    for revision in wiki.revisions.values():  # so that only the graph knows what is still owed
        revision.time = hours_ago(1)
    large.sync(budget=20)
    assert {value(large, key) for key in moved} == {"new"}


def test_with_no_budget_a_wiki_is_checked_whole_the_most_asked_first(large, wiki):
    cypher(large, "MATCH (e:Tracked {id: 'Q900'}) SET e.demand = 99.0, e.demand_at = datetime()")
    items(wiki, 1200, P1="new")
    wiki.feed_starts = hours_ago(-1)
    assert large.sync(max_requests=8).stopped
    assert value(large, "Q900") == "new"
    assert large.sync().compared == 1200


def test_w2_real_checks_rotate_behind_the_feed(large, configure, wiki):
    configure(settings(sync='recheck = "4h"'))
    wiki.delete("Q7", traceless=True)
    wiki.edit("Q999", P1="imported", traceless=True)
    for hour in range(1, 5):
        large.workspace.clock = lambda hour=hour: hours_ago(-hour)
        outcome = large.sync()
        assert (outcome.way, outcome.requests < 14) == ("recent changes", True)
    assert ("Q7" in tracked(large), value(large, "Q999")) == (False, "imported")
