import time
from datetime import timedelta

import pytest

from kbgraph.errors import StoppedEarly
from kbgraph.graph import Entity, Gone, Unchanged
from kbgraph.sources.protocol import Source
from tests.sources.support import client, facts, fetch, holding, items
from tests.wikibase import ANONYMOUS, StandIn, faults


@pytest.mark.parametrize("namespace", ["", "Item"])
def test_only_what_moved_is_fetched(namespace):
    with StandIn(namespace) as wiki:
        known = items(wiki, 120) | {"P1": wiki.edit("P1", label="kind")}
        moved = {key: wiki.edit(key, P1="x") for key in ("Q3", "Q70", "Q111", "P1")}
        found = fetch(wiki, known | {"not an id": None})
        assert {key: e.revision for key, e in found.items() if isinstance(e, Entity)} == moved
        assert all(found[key] == Unchanged(key) for key in known.keys() - moved.keys())
        assert found["Q3"].datatypes == {"P1": "string"}
        assert len(wiki.requests) == 1 + 3 + 1  # the site, the checks, the fetch
        assert isinstance(client(wiki), Source)


def test_merges_double_redirects_deletions_and_undeletions(wiki):
    known = items(wiki, 5, P1="x")
    wiki.merge("Q1", "Q2")
    wiki.merge("Q2", "Q3")
    wiki.delete("Q4")
    found = fetch(wiki, {key: known[key] for key in ("Q1", "Q2", "Q4")})
    assert len(found.pop("Q3").statements) == 3
    assert found == {"Q1": Gone("Q1", "Q3"), "Q2": Gone("Q2", "Q3"), "Q4": Gone("Q4")}
    wiki.undelete("Q4")
    assert fetch(wiki, {"Q4": None})["Q4"].revision == known["Q4"]


def test_a_redirect_loop_settles_nothing(wiki):
    known = items(wiki, 2)
    wiki.save("Q1", {"entity": "Q1", "redirect": "Q2"})
    wiki.save("Q2", {"entity": "Q2", "redirect": "Q1"})
    assert fetch(wiki, known) == {}


@pytest.mark.parametrize("hold_back", [timedelta(0), timedelta(hours=6)])
@pytest.mark.parametrize("replicas", [False, True])
def test_w4_a_lower_revision_that_the_wiki_confirms_is_taken(wiki, hold_back, replicas):
    good, libel = wiki.edit("Q1", label="good"), wiki.edit("Q1", label="libel")
    wiki.delete("Q1")
    wiki.undelete("Q1", without=[libel])
    if replicas:
        wiki.lag = 0.4
        wiki.edit("Q2")
    for known, states in [(libel, None), (None, holding(libel)), (None, holding(libel, "deleted"))]:
        entity = fetch(wiki, {"Q1": known}, states, hold_back=hold_back)["Q1"]
        assert (entity.revision, entity.withdrawn, entity.held_back) == (good, libel, None)


def test_w4_an_edit_that_waits_does_not_keep_a_withdrawn_revision(wiki):
    good, libel = wiki.edit("Q1", label="good"), wiki.edit("Q1", label="libel")
    wiki.delete("Q1")
    wiki.undelete("Q1", without=[libel])
    young = wiki.edit("Q1", P1="x", user=ANONYMOUS)
    entity = fetch(wiki, {"Q1": libel})["Q1"]
    assert (entity.revision, entity.withdrawn, entity.held_back) == (good, libel, young)


def test_w4_a_lower_revision_from_a_lagging_replica_changes_nothing(wiki):
    wiki.edit("Q1", label="old")
    ours = wiki.edit("Q1", label="new")
    with wiki.lagging(ours):
        assert fetch(wiki, {"Q1": ours}) == {"Q1": Unchanged("Q1")}
        assert fetch(wiki, {"Q1": None}, holding(ours)) == {}
        check = wiki.asked(redirects="1")[0]
        stale = wiki.respond(check.params, check.headers)
    wiki.inject(lambda _: stale, redirects="1")  # only the first replica to answer lags
    assert fetch(wiki, {"Q1": ours}) == {"Q1": Unchanged("Q1")}


def test_a_merge_between_check_and_fetch_settles_nothing(wiki):
    items(wiki, 2)
    wiki.inject(lambda response: wiki.merge("Q1", "Q2") and response, prop="revisions")
    assert fetch(wiki, {"Q1": None}) == {}


def test_an_unreadable_entity_spoils_only_itself(wiki, caplog):
    items(wiki, 1)
    wiki.save("Q2", {"id": "Q2", "claims": {"P1": [{"rank": "odd"}]}})
    assert list(fetch(wiki, {"Q1": None, "Q2": None})) == ["Q1"]
    assert "Q2" in caplog.text


@pytest.mark.parametrize("cap", [3, 4, 8])
def test_a_capped_run_fetches_what_it_found(wiki, cap):
    known = items(wiki, 500)
    for number in range(1, 500, 25):
        wiki.edit(f"Q{number}", P1="x")
    fetched = []
    with client(wiki, max_requests=cap) as source, pytest.raises(StoppedEarly, match="cap"):
        fetched.extend(reading for reading in source.fetch(known) if isinstance(reading, Entity))
    assert len(wiki.requests) == source.requests == cap
    assert len(fetched) >= 2


def test_a_deadline_stops_it(wiki):
    with pytest.raises(StoppedEarly, match="deadline"):
        fetch(wiki, items(wiki, 1), deadline=time.monotonic())
    assert not wiki.requests


def test_summaries_come_from_wikipedia_intros(wiki):
    for number in range(1, 31):
        wiki.edit(f"Q{number}", sitelink=f"Article {number}")
        wiki.articles[f"Article {number}"] = f"Intro {number}.\n"
    wiki.edit("Q31", sitelink="Old name")
    wiki.article_redirects["Old name"] = "Article 1"
    wiki.edit("Q32", sitelink="Deleted article")
    wiki.edit("Q33")
    wiki.page_size = 7
    known = dict.fromkeys(wiki.pages)
    found = fetch(wiki, known, summaries=True, wikipedia_api=wiki.url)
    summaries = [dict(facts(found[key])).get("summary@en") for key in known]
    assert summaries == [*(f"Intro {n}." for n in range(1, 31)), None, None, None]
    wiki.inject(faults.leave_out("Article 2"), prop="extracts")
    found = fetch(wiki, {"Q1": None, "Q2": None}, summaries=True, wikipedia_api=wiki.url)
    assert list(found) == ["Q1"]


def test_w14_a_sitelink_to_a_redirect_has_no_summary(wiki):
    for number, title in enumerate(["List of lamps", "Gull Lamp", "Loop"], 1):
        wiki.edit(f"Q{number}", sitelink=title)
    wiki.articles["List of lamps"] = "These are lamps."
    wiki.article_redirects |= {"Gull Lamp": "List of lamps", "Loop": "Loop"}
    found = fetch(wiki, dict.fromkeys(wiki.pages), summaries=True, wikipedia_api=wiki.url)
    summaries = {key: dict(facts(entity)).get("summary@en") for key, entity in found.items()}
    assert summaries == {"Q1": "These are lamps.", "Q2": None, "Q3": None}


def test_an_entity_is_the_same_from_the_api_and_from_its_stored_revision(wiki):
    revision = wiki.edit("Q1", label="a", aliases=["b"], sitelink="A", P1=["Q2", "c"])
    current = fetch(wiki, {"Q1": None}, hold_back=timedelta(0))["Q1"]
    with client(wiki) as source:
        [(_, states)] = source.past_states({"Q1": revision}, [wiki.head("Q1").time])
    assert current.modified == int(wiki.head("Q1").time.timestamp())
    current.modified = None  # a stored revision does not hold its own time
    assert states == [current]
