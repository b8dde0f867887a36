"""The real Neo4j Browser of the tests' own server, in headless Chromium."""

import html
import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from kbgraph.store.read.queries import saved_queries
from kbgraph.store.resources import SCHEMA
from kbgraph.store.server import browser
from tests import made_up
from tests.chromium import chromium_page
from tests.derived.test_graph import claim, link
from tests.helpers import cypher
from tests.reason.worlds import write_story

DARK_BLUE, YELLOW, RED = "#2F6DB5", "#F3E3B5", "#C9302C"

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def graph(server, tmp_path_factory):
    with made_up.shared_graph(server, tmp_path_factory.mktemp("browser")) as kb:
        composer, town, heath = made_up.records()
        made_up.load(kb, [composer, town, heath])
        kb.pin("Q3", "P17", "Q2")
        heath["claims"]["P17"] = [claim("P17", link("Q103"))]
        made_up.load(kb, [composer, town, heath])
        kb.topics(1)
        kb.reason_load(write_story(kb.home, "Tale", ":7 a kgc:Situation ; kgc:subject :Ann ."))
        cypher(kb, "MATCH (e:Tracked {id: 'Q1'}) SET e.predicted_update = true, e.priority = 1.0")
        yield kb


@pytest.fixture(scope="module")
def failures():
    return []


@pytest.fixture(scope="module")
def page(server, graph, failures):
    """Logged in, with a style that arrived only after the guide."""
    state, waiting = server.start(), []
    with chromium_page() as page:
        page.set_default_timeout(60_000)
        # So that whatever Browser sends in one visit of a hundred is sent in this one.
        page.add_init_script("{ const draw = Math.random; Math.random = () => draw() * 0.009 }")
        page.on("requestfailed", lambda request: failures.append((request.url, request.failure)))
        page.route("**/style.grass", lambda route: waiting.append(route))
        page.goto(browser.link(state.http_port, state.bolt_port))
        page.get_by_test_id("password").fill(server.password)
        page.get_by_test_id("connect").click()
        page.locator("pre.runnable", has_text="One entity").wait_for()
        waiting[0].continue_()
        while DARK_BLUE not in str(page.context.storage_state()):  # Browser stores its style
            page.wait_for_timeout(100)
        yield page


def run(page, query):
    frames = page.get_by_test_id("frame")
    before = frames.count()
    page.locator("#monaco-main-editor").click()
    page.keyboard.insert_text(query)
    page.get_by_test_id("editor-Run").click()
    expect(frames).to_have_count(before + 1)
    return frames.first


def captions(frame, kind):
    """A circle's words are on several lines, and each line starts with a space."""
    return sorted(text.strip() for text in frame.locator(f"g.{kind}").all_text_contents())


def circle(frame, caption):
    return frame.locator("g.node", has_text=caption).locator("circle.b-outline")


def test_every_query_of_the_guide_finds_something(graph):
    guide = (SCHEMA / "browser" / "guide.html").read_text(encoding="utf-8")
    queries = re.findall(r"<pre[^>]*>(.*?)</pre>", guide, re.DOTALL)
    assert len(queries) == guide.count("runnable") > 0
    for query in queries:
        assert cypher(graph, html.unescape(query).replace("Douglas Adams", "vieux-marais")), query


def test_b5_the_guide_is_on_top_however_late_the_style_comes(page):
    commands = page.get_by_test_id("frameCommand").all_inner_texts()
    assert commands[0].endswith("guide.html")
    assert not [command for command in commands if "style" in command]


def test_a_query_from_the_guide_is_styled_whatever_the_class(page, failures):
    page.locator("pre.runnable", has_text="One entity").click()
    page.get_by_test_id("editor-Run").click()
    frame = page.get_by_test_id("frame").first
    expect(frame.get_by_text("Human (1)")).to_be_visible()
    expect(circle(frame, "172 centimetre")).to_have_attribute("fill", YELLOW)
    # Drawn once the legend has shown the class.
    frame = run(page, "MATCH (e:Human) RETURN e")
    expect(circle(frame, "Ilse Varga")).to_have_attribute("fill", DARK_BLUE)

    # Chromium can resolve no other host, so a request that the page let through would fail so.
    outside = {reason for url, reason in failures if urlsplit(url).hostname != "localhost"}
    assert outside == {"csp"}


def test_b2_expanding_an_entity_gives_each_fact_once_with_a_caption(page):
    frame = run(page, "MATCH (e:Entity {id: 'Q1'}) RETURN e")
    frame.locator("g.node").dispatch_event("dblclick")
    expect(frame.locator("g.node")).to_have_count(12)
    # Her ten statements, and the edges from her and from her town to their topic.
    expect(frame.locator("g.relationship")).to_have_count(12)
    assert {"Q999", "no value", "1952-03-11", "172 centimetre"} < {*captions(frame, "node")}


def test_expanding_an_entity_draws_each_property_before_more_of_one(page, graph):
    crowd = "(e)-[:ATTRIBUTE {property: 'P1082', best: true}]->(:Crowd {text: toString(n)})"
    cypher(graph, f"CREATE (e:Crowd:Hub) FOREACH (n IN range(1, 150) | CREATE {crowd})")
    mayors = "FOREACH (best IN [false, true] | CREATE (e)-[:ATTRIBUTE {property: 'P6', best: best}]"
    cypher(graph, f"MATCH (e:Hub) {mayors}->(:Crowd:Mayor))")
    cypher(graph, "MATCH (e:Hub) CREATE (e)<-[:ATTRIBUTE {property: 'P19'}]-(:Crowd:Native)")
    frame = run(page, "MATCH (e:Hub) RETURN e")
    frame.locator("g.node").dispatch_event("dblclick")
    expect(frame.locator("g.node")).to_have_count(101)
    expect(frame.get_by_text("Native (1)")).to_be_visible()
    expect(frame.get_by_text(re.compile(r"Mayor \(\d\)"))).to_be_visible()
    cypher(graph, "MATCH (n:Crowd) DETACH DELETE n")


def test_a_fact_is_drawn_as_the_query_asked_for_it(page):
    for pattern, edges in {
        "(:Human)-[:PLACE_OF_BIRTH]->()": ["PLACE_OF_BIRTH"],
        "(:Human)-->(:City)": ["place of birth"],
        "(:City)-[{property: 'P1082'}]->()": ["population, 1990", "population, 2020"],
    }.items():
        frame = run(page, f"MATCH path = {pattern} RETURN path")
        expect(frame.locator("g.relationship").first).to_be_attached()
        assert captions(frame, "relationship") == edges


def test_b2_conflicts_changes_and_scenes_say_what_they_are(page):
    frame = run(page, "MATCH path = ()-[:HAS_CONFLICT|CHANGED|ROLE]->() RETURN path")
    expect(circle(frame, "conflict P17")).to_have_attribute("fill", RED)
    nodes = captions(frame, "node")
    assert {"scene 7", "Ann"} < {*nodes}
    assert any(re.fullmatch(r"change \d{4}-\d\d-\d\d", caption) for caption in nodes)
    assert "subject" in captions(frame, "relationship")


def test_b1_the_side_panel_names_qualifiers_and_leaves_out_bookkeeping(page):
    frame = run(page, "MATCH path = ()-[{property: 'P69'}]->() RETURN path")
    edge = frame.locator("g.relationship", has_text="educated at, 1971 to 1974")
    panel = frame.get_by_test_id("viz-details-pane-properties-table")
    edge.wait_for(state="attached")
    page.wait_for_timeout(500)  # the names come in a request of their own
    edge.dispatch_event("mousedown")
    expect(panel).to_contain_text("doctorate (Q849697)")
    assert not re.search("datavalue|kbgraph_", panel.inner_text())
    frame.locator("g.node", has_text="Ilse Varga").dispatch_event("click")
    expect(panel).to_contain_text("checked_at")
    assert not re.search("held:|terms:|kbgraph_", panel.inner_text())


def test_b4_a_saved_query_runs_from_one_paste(page):
    frame = run(page, saved_queries()["facts"].text.replace("Q42", "Ilse Varga"))
    expect(frame).to_contain_text("academic degree: doctorate")
