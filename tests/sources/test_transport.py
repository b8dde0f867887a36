from email.utils import format_datetime
from itertools import pairwise
from types import SimpleNamespace

import httpx
import pytest

from kbgraph.errors import InputError, KbgraphError, StoppedEarly
from kbgraph.settings.source import SourceSettings
from kbgraph.sources import transport
from kbgraph.sources.wikibase import Wikibase
from tests.sources.support import CONTACT, client, fetch, hours_ago, items
from tests.wikibase import StandIn, faults


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """Time that passes only by sleeping."""
    clock = SimpleNamespace(sleeps=[], monotonic=lambda: sum(clock.sleeps))
    clock.sleep = clock.sleeps.append
    monkeypatch.setattr(transport, "time", clock)
    return clock


def test_the_operator_must_be_named(wiki):
    with pytest.raises(InputError, match="--contact"):
        Wikibase(wiki.url, SourceSettings(), contact=" ")
    with Wikibase(wiki.url, SourceSettings(contact="Zoë\nz@example.org")) as source:
        source.select("SELECT ?x { ?x ?p ?o }")
    for request in wiki.requests:
        assert " (Zo%C3%AB z@example.org) httpx/" in request.headers["User-Agent"]
    assert len(wiki.requests) == 2


def test_names_and_addresses(wiki):
    for address in ("wikidata", "https://www.wikidata.org/w/api.php"):
        assert Wikibase(address, SourceSettings(), contact=CONTACT).name == "wikidata"
    assert client(wiki).name == wiki.host
    with pytest.raises(InputError, match="not a web address"):
        Wikibase("wikidta", SourceSettings(), contact=CONTACT)
    with pytest.raises(InputError, match="password") as refusal:
        Wikibase(f"http://me:secret@{wiki.host}/api.php", SourceSettings(), contact=CONTACT)
    assert "secret" not in str(refusal.value)
    wiki.url = f"http://{wiki.host}/wiki/Main_Page"
    with pytest.raises(InputError, match="404"):
        fetch(wiki, {"Q1": None})


@pytest.mark.parametrize(
    ("fault", "seconds"),
    [
        (faults.status(429, 17), 17),
        (faults.status(503), 5),
        (faults.api_error("maxlag", 8), 8),
        (faults.api_error("ratelimited", "soon"), 5),
    ],
)
def test_a_busy_wiki_is_waited_for(wiki, clock, fault, seconds):
    wiki.inject(fault, times=2)
    assert list(fetch(wiki, items(wiki, 1))) == ["Q1"]
    assert clock.sleeps == [seconds, seconds]
    assert len(wiki.asked(maxlag="5")) == len(wiki.requests)


@pytest.mark.parametrize("retry_after", [5, 0])
def test_w13_a_lagging_wiki_is_waited_for_as_long_as_is_set(wiki, clock, retry_after):
    wiki.inject(faults.api_error("maxlag", retry_after), times=999)
    with pytest.raises(StoppedEarly, match="maxlag"):
        fetch(wiki, items(wiki, 1), max_wait=600)
    assert 595 < sum(clock.sleeps) <= 600
    assert len(wiki.requests) < 130


def test_w13_waiting_does_not_use_up_the_tries_of_a_broken_reply(wiki, clock):
    wiki.inject(faults.api_error("maxlag", 5), times=10)
    wiki.inject(faults.html)
    assert list(fetch(wiki, items(wiki, 1))) == ["Q1"]
    assert clock.sleeps == [5] * 10 + [0.25]


@pytest.mark.parametrize("fault", [faults.qlever_timeout, faults.status(504), faults.status(408)])
def test_w9_a_query_that_timed_out_is_not_sent_again(wiki, fault):
    wiki.inject(fault, times=99, action="sparql")
    with client(wiki) as source, pytest.raises(KbgraphError, match="timed out"):
        source.select("SELECT ?x { ?x ?p ?o }")
    assert len(wiki.asked(action="sparql")) == 1


def test_w9_we_outwait_qlever_and_then_give_up(wiki, monkeypatch):
    waits, send = [], httpx.HTTPTransport.handle_request

    def silent_endpoint(self, request):
        if request.url != wiki.sparql_url:
            return send(self, request)
        waits.append(request.extensions["timeout"]["read"])
        raise httpx.ReadTimeout("timed out")

    monkeypatch.setattr(httpx.HTTPTransport, "handle_request", silent_endpoint)
    with client(wiki) as source, pytest.raises(KbgraphError, match="timed out"):
        source.select("SELECT ?x { ?x ?p ?o }")
    assert [wait > 300 for wait in waits] == [True]


@pytest.mark.parametrize(
    "contact", ["example.org", "User:Jo", "Jo Bloggs", "@jo", "[[User:Zoë]]", "a" * 500 + CONTACT]
)
def test_w12_wikimedia_needs_a_contact_that_it_counts(wiki, monkeypatch, contact):
    with Wikibase(wiki.url, SourceSettings(contact=contact)) as source:
        assert source.search("x") == []
        monkeypatch.setattr(transport, "WIKIMEDIA", (".127.0.0.1",))
        with pytest.raises(InputError, match="10 requests"):
            source.search("x")
    with pytest.raises(InputError, match="10 requests"):
        Wikibase(wiki.url, SourceSettings(contact=contact))
    assert len(wiki.requests) == 1


@pytest.mark.parametrize("contact", [CONTACT, "https://example.org/jo", "[[User:Jo (bot)]]"])
def test_w12_a_contact_that_counts_goes_as_it_is(wiki, monkeypatch, contact):
    monkeypatch.setattr(transport, "WIKIMEDIA", (".127.0.0.1",))
    with Wikibase(wiki.url, SourceSettings(contact=contact)) as source:
        source.search("x")
    assert f" ({contact}) " in wiki.requests[0].headers["User-Agent"]


def test_retry_after_may_be_a_date(wiki, clock):
    wiki.inject(faults.status(429, format_datetime(hours_ago(-1), usegmt=True)))
    fetch(wiki, items(wiki, 1), max_wait=4000)
    assert clock.sleeps == [pytest.approx(3600, abs=120)]


@pytest.mark.parametrize("bound", [{"max_wait": 130}, {"deadline": 130}])
def test_the_wait_is_bounded(wiki, clock, bound):
    wiki.inject(faults.status(429, 60), times=99)
    with pytest.raises(StoppedEarly):
        fetch(wiki, items(wiki, 1), **bound)
    assert clock.sleeps == [60, 60]


@pytest.mark.parametrize(
    ("fault", "requests", "message"),
    [
        (faults.html, 4, "not the JSON"),
        (faults.status(502), 4, "HTTP 502"),
        (lambda _: faults.Response(b"{}"), 4, "empty"),
        (faults.status(403), 1, "contact"),
        (faults.api_error("permissiondenied"), 1, "permissiondenied"),
    ],
)
def test_a_lasting_failure_is_one_line(wiki, fault, requests, message):
    wiki.inject(fault, times=99)
    with pytest.raises(KbgraphError, match=message):
        fetch(wiki, items(wiki, 1))
    assert len(wiki.requests) == requests


def test_only_wikimedia_is_paced_by_default(wiki, clock, monkeypatch):
    known = items(wiki, 100)
    fetch(wiki, known)
    assert clock.sleeps == []
    monkeypatch.setattr(transport, "WIKIMEDIA", (".127.0.0.1",))
    wiki.inject(lambda response: clock.sleep(2) or response, prop="revisions")
    fetch(wiki, known)
    assert clock.sleeps == pytest.approx([0.3, 2, 5])  # a turn, a slow reply, the pause owed


def test_one_limiter_serves_every_host(wiki, clock):
    times = []
    wiki.edit("Q1", sitelink="Lamp", P1="x")
    with StandIn() as wikipedia:
        for server in (wiki, wikipedia):
            server.inject(lambda response: times.append(clock.monotonic()) or response, times=9)
        options = {"summaries": True, "wikipedia_api": wikipedia.url, "requests_per_minute": 30}
        with client(wiki, **options) as source:
            list(source.fetch(dict.fromkeys(source.select("SELECT ?x { ?x ?p ?o }"))))
    assert [later - earlier for earlier, later in pairwise(times)] == [2] * 4


def test_the_token_goes_to_its_own_host_only(wiki, monkeypatch):
    def tokens(server):
        return {request.headers.get("Authorization") for request in server.requests}

    monkeypatch.setenv("KBGRAPH_TOKEN", "secret")
    wiki.edit("Q1", sitelink="Lamp")
    fetch(wiki, {"Q1": None})
    assert tokens(wiki) == {None}
    wiki.requests.clear()
    with StandIn() as other:
        moved = {"Location": f"{other.url}?action=query&meta=siteinfo"}
        wiki.inject(lambda _: faults.Response(b"", 302, moved))
        fetch(wiki, {"Q1": None}, token_host=wiki.host, summaries=True, wikipedia_api=other.url)
    assert (tokens(wiki), tokens(other), len(other.requests)) == ({"Bearer secret"}, {None}, 2)
