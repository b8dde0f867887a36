import logging

import pytest

from kbgraph.errors import InputError
from tests.sources.support import client, fetch
from tests.wikibase import StandIn, faults

USER, PASSWORD = "Example@copy", "made-up & secret"


@pytest.fixture(autouse=True)
def private(wiki, monkeypatch):
    wiki.edit("Q1", sitelink="Lamp", P1="x")
    wiki.logins.passwords[USER] = PASSWORD
    monkeypatch.setenv("KBGRAPH_BOT_WIKI", wiki.url)
    monkeypatch.setenv("KBGRAPH_BOT_USER", USER)
    monkeypatch.setenv("KBGRAPH_BOT_PASSWORD", PASSWORD)


def test_w10_a_private_wiki_is_logged_in_to_and_again_when_the_session_ends(wiki, caplog):
    caplog.set_level(logging.DEBUG)
    with client(wiki) as source:
        for logins in (1, 2):
            assert [entity.id for entity in source.fetch({"Q1": None})] == ["Q1"]
            assert len(wiki.asked(action="login")) == logins
            wiki.logins.sessions.clear()
    assert "action=login" in caplog.text and "secret" not in caplog.text


def test_w10_a_wrong_password_is_tried_once(wiki):
    wiki.logins.passwords[USER] = "another"
    with pytest.raises(InputError, match="refused the login") as refusal:
        fetch(wiki, {"Q1": None})
    assert (len(wiki.asked(action="login")), "secret" in str(refusal.value)) == (1, False)


@pytest.mark.parametrize("its_wiki", ["", "http://{}/other/api.php", "https://{}/w/api.php"])
def test_w10_the_password_is_for_one_wiki_and_any_other_gets_advice(wiki, monkeypatch, its_wiki):
    monkeypatch.setenv("KBGRAPH_BOT_WIKI", its_wiki.format(wiki.host))
    with pytest.raises(InputError, match="Special:BotPasswords"):
        fetch(wiki, {"Q1": None})
    assert len(wiki.requests) == 1


def test_w10_neither_the_password_nor_the_session_goes_elsewhere(wiki):
    with StandIn() as other:
        options = {"summaries": True, "wikipedia_api": other.url}
        with client(wiki, sparql_endpoint=other.sparql_url, **options) as source:
            assert len(list(source.fetch({"Q1": None}))) == 1
            source.select("SELECT ?x { ?x ?p ?o }")
        wiki.inject(lambda _: faults.Response(b"", 307, {"Location": other.url}), action="login")
        with pytest.raises(InputError, match="307"):
            fetch(wiki, {"Q1": None})
    assert [request.headers.get("Cookie") for request in other.requests] == [None, None]
