"""The stand-in answers as a real Wikibase did."""

import json

import httpx
import pytest

from tests.wikibase import StandIn, faults
from tests.wikibase.story import Story, read_recordings

# What the stand-in does not model, and the client does not read.
UNMODELLED = {
    *("pageid", "ns", "hash", "comment", "contentmodel", "contentformat", "touched", "length"),
    *("new", "pagelanguage", "pagelanguagehtmlcode", "pagelanguagedir", "invalidreason"),
    *("batchcomplete", "continue"),
}


def essence(node):
    if isinstance(node, list):
        return [essence(child) for child in node]
    if not isinstance(node, dict):
        return node
    kept = {key: essence(part) for key, part in node.items() if key not in UNMODELLED}
    if isinstance(kept.get("content"), str):
        kept["content"] = essence(json.loads(kept["content"]))
    if "pages" in kept:
        kept["pages"].sort(key=lambda page: page["title"])
    return kept


@pytest.fixture
def wiki():
    with StandIn() as wiki, httpx.Client() as client:
        wiki.get = lambda params: client.get(wiki.url, params=params).json()
        yield wiki


@pytest.fixture
def story(data):
    return Story(data)


@pytest.fixture
def ended(wiki, story):
    list(story.play(wiki))
    return wiki


def parts(wiki, params):
    reply = wiki.get(params)
    yield reply
    while "continue" in reply:
        reply = wiki.get(params | reply["continue"])
        yield reply


def test_every_step_reads_as_recorded(wiki, story):
    asked = ("entities-full", "entities-en-mul", "info", "info-redirects", "latest-revisions")
    compared = 0
    for step in story.play(wiki):
        for recording in story.recordings:
            if recording["step"] == step["step"] and recording["what"] in asked:
                # The story is rebuilt from its end, where the vandal's edits have their late tag.
                sent = json.dumps(wiki.get(recording["params"])).replace('"mw-reverted"', "")
                assert essence(json.loads(sent)) == essence(recording["body"]), recording["what"]
                compared += 1
    assert compared == 45


def test_histories_and_past_contents_read_as_recorded(ended, story):
    recordings = [r for r in story.recordings if r["what"] in ("history", "content-by-revids")]
    first_parts = [r["params"] for r in recordings if "continue" not in r["params"]]
    sent = [part for params in first_parts for part in parts(ended, params)]
    assert len(sent) > 24
    assert essence(sent) == essence([recording["body"] for recording in recordings])


def test_recent_changes_read_as_recorded(ended, story):
    def rows(replies):
        changes = [row for reply in replies for row in reply["query"]["recentchanges"]]
        return sorted(
            (row["type"], row["title"], row["timestamp"] if row["type"] != "log" else "")
            for row in changes
            if row["ns"] in (0, 120)
        )

    recordings = [r for r in story.recordings if r["what"] == "recentchanges"]
    assert rows(parts(ended, recordings[0]["params"])) == rows(r["body"] for r in recordings)


def test_namespaces_read_as_recorded(ended, story):
    [recording] = [r for r in story.recordings if r["what"] == "siteinfo"]
    sent = ended.get(recording["params"])["query"]["namespaces"]
    assert set(sent) == {"0", "120"}
    for number, namespace in sent.items():
        assert namespace.items() <= recording["body"]["query"]["namespaces"][number].items()


def test_errors_read_as_recorded(ended, data):
    for recording in read_recordings(data / "wikibase" / "errors.jsonl"):
        what, body = recording["what"], recording["body"]
        if what == "maxlag=-2":
            ended.inject(faults.api_error("maxlag"))
        elif what.startswith("oversized: $wg"):
            ended.inject(faults.leave_out(*{"Q1", "Q5", "Q6", "Q2"} - set(body["entities"])))
        elif what.startswith("oversized past content"):
            continue
        sent = ended.get(recording["params"])
        if "error" in body:
            keys = ("code", "id", "limit")
            assert [sent["error"].get(k) for k in keys] == [body["error"].get(k) for k in keys]
        else:
            assert set(sent) == set(body), what
            assert essence(sent | {"warnings": 0}) == essence(body | {"warnings": 0}), what
