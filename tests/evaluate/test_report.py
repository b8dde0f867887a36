"""The report, as headless Chromium draws it."""

import math

import pytest

from kbgraph.evaluate.report import Curve, Point, Report, Table, TopicShares, write_report
from kbgraph.synthetic import write_example
from tests.chromium import chromium_page
from tests.helpers import cypher, write_table

MARKUP = "<a href='#'>A&B</a></script><i>%{x}"
FIGURES = {
    "Stale answers against budget",
    "ROC",
    "Precision and recall",
    "Calibration",
    "Training curves",
    "Topic map",
    "The elbow",
    "Demand against refreshed topics",
    "The most volatile attributes",
}


@pytest.fixture(scope="module")
def page():
    with chromium_page() as page:
        yield page


@pytest.fixture
def draw(page):
    """Open a report and give each figure's traces. An error or any other request fails the test."""

    def draw(path):
        page.goto("about:blank")
        page.goto(path.as_uri())
        page.wait_for_function("[...document.querySelectorAll('[data-figure]')].every(e => e.data)")
        assert page.page_errors() == []
        assert [m.text for m in page.console_messages() if m.type == "error"] == []
        assert page.evaluate("performance.getEntriesByType('resource')") == []
        figures = {}
        for figure in page.locator("figure").all():
            assert figure.locator(".trace").count()
            traces = figure.locator("[data-figure]").evaluate("element => element.data")
            figures[figure.locator("h3").inner_text()] = traces
        return figures

    return draw


def test_the_report_on_a_graph_has_every_figure(kb, cli, page, draw, tmp_path):
    kb.load(write_example(tmp_path, entities=150, snapshots=4).folder)
    topics = [row for row in kb.topics(3) if not row["parent"]]
    validation = kb.train()
    kb.score()
    assert cli("report", "--output", tmp_path / "page.html").code == 0

    figures = draw(tmp_path / "page.html")
    assert set(figures) == FIGURES
    assert [trace["name"] for trace in figures["ROC"]] == [row["predictor"] for row in validation]
    assert [trace["name"][:3] for trace in figures["Topic map"]] == [row["id"] for row in topics]
    assert f"{validation[0]['auc']:.3f}" in page.locator("header").inner_text()
    assert page.locator("section", has_text="The latest edits").locator("tr").count() == 31


def test_the_figures_follow_the_graph(kb, page, draw, tmp_path):
    for month in (1, 2, 3):
        rows = [("Q1", "description", "river"), ("Q1", "depth", month), ("Q1", "width", month // 3)]
        rows += [("Q2", "description", "comedy film")]
        write_table(tmp_path / "history" / f"2026-0{month}-01.csv", rows)
    kb.load(tmp_path / "history")
    kb.topics(2)
    cypher(kb, "MATCH (e:Tracked) SET e.change_rate = 0.01, e.demand_at = e.checked_at")
    cypher(kb, "MATCH (e:Tracked) SET e.demand = CASE e.id WHEN 'Q1' THEN 3.0 ELSE 1.0 END")

    figures = draw(kb.report(tmp_path / "page.html", as_of="2026-03-01"))
    assert figures["The most volatile attributes"][0]["x"] == [2, 1]
    demand, refreshed, _ = figures["Demand against refreshed topics"]
    assert demand["x"] == pytest.approx([0.75, 0.25])
    assert refreshed["name"] == "Last refreshed (KL 0.19 bits)"
    ours = figures["Stale answers against budget"][0]
    assert ours["y"][0] == pytest.approx(1 - math.exp(-0.01 * 30))
    assert ours["y"][-1] < ours["y"][0] / 2
    assert "2026-03-01" in page.locator("td").first.inner_text()
    assert "run kbgraph train" in page.locator("header").inner_text()


def test_an_empty_graph_has_a_report_too(kb, page, draw, tmp_path):
    assert draw(kb.report(tmp_path / "page.html")) == {}
    assert "run kbgraph topics" in page.locator("header").inner_text()


def test_users_text_stays_text(page, draw, tmp_path):
    report = Report(
        title=MARKUP,
        tables=[Table("Table", [{MARKUP: MARKUP}])],
        roc=[Curve(MARKUP, [0, 1], [0, 1])],
        topic_map=[Point(MARKUP, MARKUP, 0, 0)],
        topic_shares=[TopicShares("Demand", {MARKUP: 1})],
        volatile={MARKUP: 1},
    )
    write_report(report, tmp_path / "page.html")
    draw(tmp_path / "page.html")
    assert page.locator("body a, body i").count() == 0
    assert page.title() == MARKUP
    for shown in ("h1", "th", "td", ".legendtext", ".ytick"):
        assert MARKUP in page.locator(shown).all_text_contents()


def test_a_file_that_cannot_be_written_says_what_to_do(cli, tmp_path):
    outcome = cli("report", "--output", tmp_path / "missing" / "page.html")
    assert outcome.code == 2
    assert "folder that exists" in outcome.err
