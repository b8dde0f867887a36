"""The real Neo4j Browser of the tests' own server, in headless Chromium."""

import html
import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from kbgraph.store.resources import SCHEMA
from kbgraph.store.server import browser
from tests.chromium import chromium_page
from tests.helpers import cypher, write_table


def snapshot(population):
    return [
        ("Q1", "label", "Springfield"),
        ("Q1", "description", "town"),
        ("Q1", "population", population),
        ("Q2", "label", "Rhine"),
    ]


@pytest.fixture
def graph(kb, tmp_path):
    write_table(tmp_path / "history" / "2026-01-01.csv", snapshot("300"))
    write_table(tmp_path / "history" / "2026-02-01.csv", snapshot("400"))
    kb.load(tmp_path / "history")
    kb.topics(1)
    cypher(kb, "MATCH (e:Tracked {id: 'Q1'}) SET e.predicted_update = true, e.priority = 1.0")


def test_every_query_of_the_guide_finds_something(kb, graph):
    guide = (SCHEMA / "browser" / "guide.html").read_text(encoding="utf-8")
    queries = re.findall(r"<pre[^>]*>(.*?)</pre>", guide, re.DOTALL)
    assert len(queries) == guide.count("runnable") > 0
    for query in queries:
        assert cypher(kb, html.unescape(query)), query


def test_log_in_run_a_query_from_the_guide_and_see_the_styled_graph(server, graph):
    state = server.start()
    with chromium_page() as page:
        failures = []
        page.on("requestfailed", lambda request: failures.append((request.url, request.failure)))
        page.goto(browser.link(state.http_port, state.bolt_port))
        page.get_by_test_id("password").fill(server.password)
        page.get_by_test_id("connect").click()
        page.locator("pre.runnable", has_text="One entity").click()
        page.get_by_test_id("editor-Run").click()

        for caption, colour in {"Springfield": "#2F6DB5", "400": "#F3E3B5"}.items():
            circle = page.locator("g.node", has_text=caption).locator("circle.b-outline")
            expect(circle).to_have_attribute("fill", colour, timeout=60_000)
        expect(page.locator("g.relationship", has_text="population")).to_be_visible()

    # Chromium can resolve no other host, so a request that the page let through would fail so.
    outside = {reason for url, reason in failures if urlsplit(url).hostname != "localhost"}
    assert outside == {"csp"}
