from datetime import timedelta

import pytest

from kbgraph.graph import Gone, Unchanged
from tests.sources.support import facts, fetch, holding, hours_ago, items
from tests.wikibase import ANONYMOUS, TEMPORARY


@pytest.fixture
def ours(wiki):
    wiki.edit("Q1", label="first", at=hours_ago(200))
    return wiki.edit("Q1", label="good", at=hours_ago(100))


def taken(wiki, ours, **options):
    """The revision that Q1 stands at after a fetch, and the one that waits."""
    reading = fetch(wiki, {"Q1": ours}, **options)["Q1"]
    return ours if isinstance(reading, Unchanged) else reading.revision, reading.held_back


@pytest.mark.parametrize("user", [ANONYMOUS, TEMPORARY, "~2026-1", ""])
def test_a_young_anonymous_edit_waits(wiki, ours, user):
    edit = wiki.edit("Q1", label="bad", user=user, at=hours_ago(5))
    assert taken(wiki, ours) == (ours, edit)
    assert taken(wiki, ours, hold_back=timedelta(hours=4)) == (edit, None)
    assert taken(wiki, ours, hold_back=timedelta(0)) == (edit, None)


def test_a_bots_edit_on_top_does_not_let_it_in_and_a_busy_entity_still_advances(wiki, ours):
    wiki.edit("Q1", P1="aged", user=ANONYMOUS, at=hours_ago(7))
    passing = wiki.edit("Q1", P2="fine", at=hours_ago(3))
    wiki.edit("Q1", label="bad", user=ANONYMOUS, at=hours_ago(2))
    bot = wiki.edit("Q1", P3="on top", user="ExampleBot")
    assert taken(wiki, ours) == taken(wiki, None) == (passing, bot)
    entity = fetch(wiki, {"Q1": ours})["Q1"]
    assert facts(entity) == [("P1", "aged"), ("P2", "fine"), ("label@en", "good")]


@pytest.mark.parametrize("user", [ANONYMOUS, "ExampleAdmin"])
def test_a_revert_to_a_state_that_had_passed_passes_at_once(wiki, ours, user):
    wiki.edit("Q1", label="bad", user=TEMPORARY)
    revert = wiki.revert("Q1", ours, user=user, tag="mw-manual-revert")
    assert taken(wiki, ours) == (revert, None)


def test_an_anonymous_revert_of_what_we_hold_passes_at_once(wiki, ours):
    revert = wiki.revert("Q1", ours - 1, user=ANONYMOUS, tag="mw-undo")
    assert taken(wiki, ours) == (revert, None)


@pytest.mark.parametrize("age", [1, 50])
def test_putting_vandalism_back_is_no_revert(wiki, ours, age):
    bad = wiki.edit("Q1", label="bad", user=ANONYMOUS, at=hours_ago(age))
    mended = wiki.revert("Q1", ours, at=hours_ago(age))
    again = wiki.revert("Q1", bad, user=ANONYMOUS, tag="mw-undo")
    assert taken(wiki, ours) == taken(wiki, mended) == (mended, again)


def test_an_undo_under_a_later_edit_clears_only_what_it_undid(wiki, ours):
    wiki.edit("Q1", label="bad", user=ANONYMOUS, tags=["mw-reverted"])
    wiki.edit("Q1", P1="on top")
    undo = wiki.edit("Q1", label="good", tags=["mw-undo"])
    assert taken(wiki, ours) == (undo, None)
    wiki.edit("Q1", P2="bad", user=ANONYMOUS)
    wiki.edit("Q1", P3="bad", user=TEMPORARY)
    rollback = wiki.edit("Q1", P3=[], tags=["mw-rollback"])
    assert taken(wiki, ours) == (undo, rollback)


def test_an_entity_just_made_anonymously_is_not_seen_yet(wiki, caplog):
    wiki.edit("Q1", label="spam", user=ANONYMOUS)
    assert fetch(wiki, {"Q1": None}) == {}
    assert "Q1 waits" in caplog.text


def test_an_anonymous_merge_waits(wiki, ours):
    wiki.edit("Q2", at=hours_ago(100))
    merge = wiki.merge("Q1", "Q2", user=ANONYMOUS, at=hours_ago(2))
    assert fetch(wiki, {"Q1": ours}) == {"Q1": Unchanged("Q1", held_back=merge)}
    assert fetch(wiki, {"Q1": ours}, hold_back=timedelta(hours=1))["Q1"] == Gone("Q1", "Q2")


def test_w5_a_merge_waits_also_where_the_entity_is_asked_for_whole(wiki, ours):
    wiki.edit("Q2", at=hours_ago(100))
    merge = wiki.merge("Q1", "Q2", user=ANONYMOUS)
    for states in (holding(ours), None):  # a repair, and a first load
        [entity] = fetch(wiki, {"Q1": None}, states).values()
        assert (entity.revision, entity.held_back) == (ours, merge)
        assert facts(entity) == [("label@en", "good")]
    assert fetch(wiki, {"Q1": None}, holding(ours, "merged"))["Q1"] == Gone("Q1", "Q2")


def test_w5_a_repair_does_not_go_behind_the_revision_that_we_hold(wiki, ours):
    young = wiki.edit("Q1", P1="taken with no hold-back", user=ANONYMOUS)
    assert fetch(wiki, {"Q1": None}, holding(young))["Q1"].revision == young
    later = wiki.edit("Q1", P1="waits", user=ANONYMOUS)
    entity = fetch(wiki, {"Q1": None}, holding(young))["Q1"]
    assert (entity.revision, entity.held_back) == (young, later)


@pytest.mark.parametrize("vandal", [ANONYMOUS, "ExampleVandal"])
@pytest.mark.parametrize("buried", [False, True])
def test_w6_a_reverted_edit_is_never_taken(wiki, ours, vandal, buried):
    fine = wiki.edit("Q1", P1="fine", at=hours_ago(60))
    bad = wiki.edit("Q1", label="bad", user=vandal, at=hours_ago(50))
    if buried:
        wiki.edit("Q1", P2="on top", user="ExampleBot", at=hours_ago(40))
    wiki.edit("Q1", P3="harmless", user=TEMPORARY, at=hours_ago(2))
    undo = wiki.undo(bad, {"label": "good"})
    assert taken(wiki, ours) == taken(wiki, fine) == taken(wiki, None) == (fine, undo)
    assert taken(wiki, ours, hold_back=timedelta(hours=1)) == (undo, None)


def test_vandalism_between_check_and_fetch_stays_out(wiki, ours):
    judged = wiki.edit("Q1", P1="fine")
    wiki.inject(lambda reply: wiki.edit("Q1", label="bad", user=ANONYMOUS) and reply, redirects="1")
    assert taken(wiki, ours) == (judged, judged + 1)


def test_histories_are_read_in_bulk(wiki):
    known = items(wiki, 50)
    for value in "abc":
        items(wiki, 50, P1=value)
    for value in range(30):
        wiki.edit("Q1", P2=str(value))
    found = fetch(wiki, known)
    assert all(entity.revision == wiki.head(key).id for key, entity in found.items())
    assert len(wiki.requests) == 2 + 2 + 1 + 1  # site and check, two steps back, Q1's, the fetch
