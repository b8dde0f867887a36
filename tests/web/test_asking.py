"""robots.txt, redirects, limits and deletions, with no graph."""

import gzip
import socket
import time
from contextlib import closing

import pytest

from kbgraph.errors import KbgraphError, StoppedEarly
from kbgraph.graph import Entity, Gone, Unchanged
from kbgraph.graph.stored import SourceState
from kbgraph.settings.source import SourceSettings
from kbgraph.sources.options import ReadOptions
from kbgraph.sources.transport import Transport
from kbgraph.sources.web import fetching
from kbgraph.sources.web.client import Website
from kbgraph.sources.web.replies import ReplyReader
from tests.refresh.support import item
from tests.web.site import Page, html, redirect, schema


def ask(site, ids, held=(), template=None, state="tracked", **settings):
    """Each id's reading, or why it has none. `held` are the entities that a graph would have."""
    template, copies = template or site.template, {entity.id: entity for entity in held}
    states = {
        key: SourceState(0, 0, state=state, validator=e.validator) for key, e in copies.items()
    }
    settings = SourceSettings(**settings)
    with closing(Transport(settings, "tests@example.org", None, None)) as transport:
        fetcher = fetching.Fetcher(transport, template, settings.max_wait)
        client = Website(template, transport, fetcher, ReplyReader(ReadOptions()))
        client.held_copy, client.some_held = copies.__getitem__, lambda: list(copies)
        return {r.id: r for r in client.fetch(ids, states, set(states))} | client.unanswered


def stock(site, ids):
    for key in ids:
        site[key] = {"id": key, "name": f"Thing {key}", "size": "1"}
    return list(ask(site, ids).values())


def test_robots_txt_is_obeyed_also_where_a_redirect_leads(site, other_site):
    stock(site, ["a", "a.pdf", "b1", "b2"])
    site["c"], site["d"] = redirect("/things/b1"), redirect(f"{other_site.url}/things/d")
    site.pages["/robots.txt"] = redirect("/rules")
    site.pages["/rules"] = (
        "\ufeffUser-agent: *\nDisallow: /\n\nUser-agent: KBGraph/0.1\n"
        "Disallow: /*.pdf$\nDisallow: /things/b\nAllow: /things/b2\n"
    )
    other_site.pages["/robots.txt"] = "User-agent: *\nDisallow: /things/"
    site.log.clear()
    found = ask(site, ["a", "a.pdf", "b1", "b2", "c", "d"])
    assert {key for key, each in found.items() if each != "robots.txt forbids it"} == {"a", "b2"}
    assert "tests@example.org" in site.log[0][2]["User-Agent"]
    assert (set(site.statuses()), other_site.statuses()) == ({"rules", "a", "b2", "c", "d"}, {})


@pytest.mark.parametrize("status", [401, 403, 404, 429, 500, 503])
def test_a_robots_txt_that_fails_allows_all_or_nothing(site, status):
    site["a"], site.pages["/robots.txt"] = {"name": "A"}, Page("User-agent: *\nDisallow: /", status)
    if status < 429:
        assert isinstance(ask(site, "a")["a"], Entity)
    else:
        with pytest.raises(KbgraphError if status == 500 else StoppedEarly):
            ask(site, "a", max_wait=0)
        assert site.statuses() == {}


def test_the_crawl_delay_is_kept(site):
    times = []
    site.instead = lambda: times.append(time.monotonic()) or {"name": "A"}
    site.pages["/robots.txt"] = "User-agent: *\nCrawl-delay: 0.1"
    ask(site, "abc")
    assert times[2] - times[0] >= 0.2
    with pytest.raises(KbgraphError, match="Crawl-delay"):
        ask(site, "a", max_wait=0.05)


def test_a_public_site_cannot_redirect_to_a_private_one(site, other_site, monkeypatch):
    other_site["a"], site["a"] = {"id": "a", "size": 1}, redirect(f"{other_site.url}/things/a")
    named = site.template.replace("127.0.0.1", "localhost")
    assert isinstance(ask(site, "a", template=named)["a"], Entity)
    other_site.log.clear()
    monkeypatch.setattr(fetching, "is_public", lambda host: host == "localhost")
    assert "not public" in ask(site, "a", template=named)["a"]
    assert other_site.log == []


def test_a_host_is_public_only_if_all_its_addresses_are(monkeypatch):
    def is_public(*addresses):
        found = [(0, 0, 0, "", (address, 0)) for address in addresses]
        monkeypatch.setattr(socket, "getaddrinfo", lambda *_: found)
        return fetching.is_public("made-up.example")

    assert is_public("100.1.2.3")
    for private in ("127.0.0.1", "10.1.2.3", "::1", "fe80::1", "::ffff:10.1.2.3"):
        assert is_public("100.1.2.3", private) is False


def test_odd_redirects_and_large_replies_are_no_answer(site, monkeypatch):
    monkeypatch.setattr(fetching, "MAX_BYTES", 1000)
    large = gzip.compress(b'{"name": "%s"}' % (b"x" * 100_000))
    pages = {
        "another scheme": redirect(f"ftp://{site.host}/things/a"),
        "password": redirect(f"http://me:hunter2@{site.host}/things/a"),
        "over 5 times": redirect("/things/a"),
        "no usable reply": redirect("http://127.0.0.1:no-port/"),
        "is over": Page(large, headers={"Content-Encoding": "gzip"}),
        "packed": Page(gzip.compress(large), headers={"Content-Encoding": "gzip, gzip"}),
        "RemoteProtocolError": Page('{"name": "A"}', headers={"Content-Length": 99}),
        "HTTP 304": Page(status=304),
    }
    for why, page in pages.items():
        site["a"] = page
        assert why in (found := ask(site, "a")["a"]) and "hunter2" not in found


def test_the_token_goes_to_its_own_host_alone(site, other_site, monkeypatch):
    monkeypatch.setenv("KBGRAPH_TOKEN", "hunter2")
    site["a"] = redirect(f"{other_site.url}/things/a")
    ask(site, "a", token_host=site.host)
    assert site.log[-1][2]["Authorization"] == "Bearer hunter2"
    assert [headers["Authorization"] for _, _, headers in other_site.log] == [None, None]


def test_a_date_is_a_validator_once_its_second_is_over(site):
    site.etags = False
    for key, year in ("old", 2001), ("new", 2999):
        site[key] = Page('{"size": 1}', 200, {"Last-Modified": f"01 Jan {year} 00:00:00 GMT"})
    found = ask(site, ["old", "new"], ask(site, ["old", "new"]).values())
    assert (type(found["old"]), type(found["new"])) == (Unchanged, Entity)


def test_a_validator_is_not_sent_to_another_address(site):
    held = stock(site, "a")
    site["a/"], site["a"] = site.pages["/things/a"], redirect("/things/a/")
    (moved,) = ask(site, "a", held).values()
    assert isinstance(moved, Entity)
    assert ask(site, "a", [moved]) == {"a": Unchanged("a")}


@pytest.mark.parametrize("status", [404, 410])
@pytest.mark.parametrize("ids", ["a", "ab", "ba"])
def test_a_404_is_a_deletion_if_it_stays_while_the_site_answers(site, status, ids):
    held = stock(site, "ab")
    site["a"] = Page(status=status)
    assert ask(site, ids, held)["a"] == Gone("a")
    site.instead = Page(status=status)
    assert ask(site, ids, held)["a"] == f"HTTP {status}"


def test_a_404_that_passes_or_that_begins_an_outage_is_no_deletion(site):
    held = stock(site, "ab")
    site["a"] = iter([Page(status=404), site.pages["/things/a"]]).__next__
    assert ask(site, "ab", held)["a"] == "HTTP 404"
    site["a"] = Page(status=404)
    site["b"] = iter([site.pages["/things/b"], Page(status=404)]).__next__
    assert ask(site, "ab", held)["a"] == "HTTP 404"


def test_a_long_stretch_of_deletions_is_not_taken_for_an_outage(site):
    held = [Entity(str(number)) for number in range(50)]
    for entity in held[40:]:
        site[entity.id] = {"name": entity.id}
    found = ask(site, [entity.id for entity in held], held)
    assert [type(found[entity.id]) for entity in held] == [Gone] * 40 + [Entity] * 10


def test_what_is_retired_already_costs_one_request(site):
    held = stock(site, "ab")
    del site["a"]
    site.log.clear()
    assert ask(site, "ab", held, state="deleted")["a"] == Gone("a")
    assert [path for path, _, _ in site.log] == ["/robots.txt", "/things/a", "/things/b"]


def test_another_item_is_a_merge_at_a_wikibases_own_page_alone(site):
    site["Q1"] = site["Special:EntityData/Q1"] = {"entities": {"Q2": item("Q2", 1, P1="x")}}
    assert ask(site, ["Q1"]) == {"Q1": "the reply does not describe it"}
    found = ask(site, ["Q1"], template=f"{site.url}/things/Special:EntityData/{{id}}")
    assert (found["Q1"], type(found["Q2"])) == (Gone("Q1", "Q2"), Entity)


def test_a_404_after_a_redirect_elsewhere_is_no_deletion(site):
    held = stock(site, "ab")
    site["a"] = redirect("/login")
    assert "redirects" in ask(site, "ab", held)["a"]


def test_the_only_entity_is_deleted_by_a_410_alone(site):
    held = stock(site, "a")
    for status, found in (404, "HTTP 404"), (410, Gone("a")):
        site["a"] = Page(status=status)
        assert ask(site, "a", held) == {"a": found}


@pytest.mark.parametrize(("page", "most"), [(Page(status=404), 31), (Page(status=500), 5)])
def test_a_site_that_gives_nothing_is_soon_left_alone(site, page, most):
    held = [Entity(str(number)) for number in range(500)]
    site.instead = page
    with pytest.raises(KbgraphError, match="none of its entities"):
        ask(site, [entity.id for entity in held], held)
    assert len(site.log) <= most


def test_an_error_page_that_has_the_form_of_an_entity_does_not_replace_one(site):
    site["a"] = html(schema("Product", name="Lamp", color="red", size="M"))
    held = ask(site, "a").values()
    for page in (
        html(schema("Product", name="Not found", url=f"{site.url}/things/a")),
        html(schema("Restaurant", name="Our canteen", color="red")),
        {"hint": "Try again later"},
        html(schema("WebPage", name="Lamp", url=f"{site.url}/things/a", dateModified="2020")),
        {"id": "a"},
        {"id": "a", "status": "processing", "retry_after": 5},
        {"id": "a", "pending": True},
        {},
    ):
        site["a"] = page
        assert isinstance(ask(site, "a", held)["a"], str)
    for page in (
        html(schema("Product", name="Lamp")),
        html(schema("Product", name="Light", color="blue")),
        html(schema("Kit", name="Set", sku="a", weight=2)),
    ):
        site["a"] = page
        assert isinstance(ask(site, "a", held)["a"], Entity)
