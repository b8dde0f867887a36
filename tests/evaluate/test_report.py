"""The report, as headless Chromium draws it."""

import json
import re
from datetime import UTC, datetime

import pytest

from kbgraph import InputError
from kbgraph.evaluate.contents import Curve, Point, Report, Table, TopicShares
from kbgraph.evaluate.overview import describe_graph
from kbgraph.evaluate.report import write_report
from kbgraph.predict.verdict import verdict
from kbgraph.store.learned.models import ModelRecord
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
    with chromium_page(width=390) as page:
        page.emulate_media(color_scheme="dark")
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
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        figures = {}
        for figure in page.locator("figure").all():
            assert figure.locator(".trace").count()
            assert figure.locator(".nsewdrag").bounding_box()["width"] > 220
            traces = figure.locator("[data-figure]").evaluate("element => element.data")
            figures[figure.locator("h3").inner_text()] = traces
        return figures

    return draw


def described(kb, as_of=None):
    return describe_graph(kb.workspace, as_of)


def load_months(kb, folder, *months):
    for month in months:
        rows = [("Q1", "description", "river"), ("Q1", "depth", month), ("Q1", "width", month // 3)]
        rows += [("Q2", "description", "comedy film")]
        write_table(folder / f"2026-0{month}-01.csv", rows)
    kb.load(folder)


def test_each_step_that_it_advises_works_and_leads_to_every_figure(kb, cli, page, draw, tmp_path):
    example = write_example(tmp_path, entities=150, snapshots=4)
    kb.load(example.folder)
    assert list(described(kb).steps) == ["kbgraph seeds LOG", "kbgraph topics", "kbgraph train"]
    kb.seeds(example.log)
    topics = [row for row in kb.topics(3) if not row["parent"]]
    trained = cli("train", "--format", "json")
    unscored = described(kb)
    assert (list(unscored.steps), "Predicted updates" in unscored.headlines) == (
        ["kbgraph score"],
        False,
    )
    flagged = sum(row["predicted_update"] for row in kb.score())
    assert cli("report", "--output", tmp_path / "page.html").code == 0

    figures = draw(tmp_path / "page.html")
    assert set(figures) == FIGURES
    assert [t["name"] for t in figures["ROC"]] == [row["predictor"] for row in trained.rows]
    assert [trace["name"][:3] for trace in figures["Topic map"]] == [row["id"] for row in topics]
    header = page.locator("header").inner_text()
    assert (f"Predicted updates\n{flagged}\n" in header, "kbgraph score" in header) == (True, False)
    said = page.locator("main .lead").inner_text()
    assert (said in trained.err, f"{trained.rows[0]['auc']:.3f}" in said) == (True, True)
    assert page.locator("tr", has_text="(in use)").inner_text().startswith("default model")

    next(kb.workspace.models.glob("*.safetensors")).unlink()
    assert "missing" in described(kb).steps["kbgraph train"]


def test_r1_it_opens_with_what_status_says(kb, page, draw, tmp_path):
    load_months(kb, tmp_path / "history", 1, 2)
    kb.topics(2)
    newest = [("Q1", "description", "river"), ("Q1", "depth", 3), ("Q1", "width", 1)]
    newest += [("Q2", "description", "comedy film")]
    kb.sync(write_table(tmp_path / "history" / "2026-03-01.csv", newest).parent)
    cypher(kb, "MATCH (e:Tracked) SET e.change_rate = 0.01, e.demand_at = e.checked_at")
    cypher(kb, "MATCH (e:Tracked) SET e.demand = CASE e.id WHEN 'Q1' THEN 3.0 ELSE 1.0 END")

    figures = draw(kb.report(tmp_path / "page.html", as_of="2026-03-11"))
    stale = kb.status(as_of="2026-03-11")["stale_answers"]
    assert page.locator("header .lead").inner_text() == (
        f"As of 2026-03-11, an estimated {stale:.1%} of questions would get a stale answer. "
        "The last sync, on 2026-03-01, checked 2 entities and found 1 changed."
    )
    assert "Age\n10 days" in page.locator("header").inner_text()
    ours = figures["Stale answers against budget"][0]
    assert ours["y"][0] == pytest.approx(stale)
    assert ours["y"][-1] < stale / 2
    assert figures["The most volatile attributes"][0]["x"] == [2, 1]
    demand, refreshed = figures["Demand against refreshed topics"]
    assert demand["x"] == pytest.approx([0.75, 0.25])
    assert refreshed["name"] == "Checked last (KL 0.19 bits)"


def test_r1_a_sync_that_did_not_end_is_told(kb, table):
    kb.load(table(("Q1", "a", "1")))
    kb.sync()
    cypher(kb, "MATCH (run:Run {command: 'sync'}) SET run.outcome = 'running'")
    assert described(kb).summary.endswith("has not ended.")
    kb.pin("Q1", "a", "2")
    assert described(kb).syncs[0].rows[1]["result"] == "It was killed."


def test_r2_a_guess_is_called_one_and_not_drawn(kb, tmp_path):
    load_months(kb, tmp_path, 1)
    report = described(kb, "2026-03-01")
    assert ("at a guess" in report.summary, report.staleness) == (True, ())
    assert re.match("A guess: .*checked twice.*no query log", report.captions["Stale answers"])
    load_months(kb, tmp_path, 2)
    assert "A guess: no query log" in described(kb, "2026-03-01").staleness_note


def test_r3_an_empty_graph_is_advised_to_load(kb, page, draw, tmp_path):
    assert draw(kb.report(tmp_path / "page.html")) == {}
    assert page.locator("dt code").all_inner_texts() == ["kbgraph load FILE", "kbgraph demo"]


def test_r3_too_short_a_history_is_advised_a_sync_that_works(kb, cli, table):
    def advice():
        return list(described(kb).steps)[-1]

    kb.load(first := table(("Q1", "a", "1")))
    cypher(kb, "CREATE (:Model {id: 'stories', kind: 'reason', current: true})")
    assert (advice(), described(kb).verdict) == ("kbgraph sync", "")
    kb.load(second := table(("Q2", "a", "1")), name="my trees")
    first.unlink()
    assert advice() == "kbgraph sync --name 'my trees'"
    assert cli("sync", "--name", "my trees").code == 0
    second.unlink()
    assert advice() == "kbgraph load FILE"


def test_r4_a_date_before_the_last_run_is_refused(kb, tmp_path):
    kb.load(write_table(tmp_path / "a.csv", [("Q1", "a", "1")]), as_of="2026-03-01T12:00")
    for past in ("2026-02-28", "2026-03-01T11:59"):
        with pytest.raises(InputError, match="last written on 2026-03-01 12:00"):
            kb.report(tmp_path / "page.html", as_of=past)
    assert described(kb, "2026-03-01").summary.startswith("As of 2026-03-01,")


def test_r5_on_a_phone_in_the_dark_it_reads_and_a_swipe_scrolls(page, draw, tmp_path):
    names = {f"a property with a very long name indeed, number {n}": n + 1 for n in range(15)}
    report = Report(title="W" * 80, volatile=names, topic_shares=[TopicShares("Demand", names)])
    write_report(report, tmp_path / "page.html")
    draw(tmp_path / "page.html")

    def lightness(selector, part):
        colour = page.locator(selector).first.evaluate(f"e => getComputedStyle(e).{part}")
        return sum(map(int, re.findall(r"\d+", colour))) / 3

    assert lightness(".card", "backgroundColor") < 50 < 150 < lightness(".ytick text", "fill")
    touch = page.context.new_cdp_session(page)
    for kind, y in [("Start", 600), *(("Move", y) for y in range(570, 300, -30)), ("End", None)]:
        points = [{"x": 200, "y": y}] if y else []
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    page.wait_for_function("scrollY > 100", timeout=5000)


def test_r6_changes_have_names_a_kind_and_a_count(kb, table):
    def snapshot(twin):
        rows = [(f"Q{n}", "label", f"town {n}") for n in range(1, 31)]
        return table(*rows, *((f"Q{n}", "twin", twin) for n in range(1, 31)))

    kb.load(snapshot("Q1"), as_of="2026-01-01")
    kb.sync(snapshot("Q2"), as_of="2026-02-01", force=True)
    cypher(kb, "MATCH (e:Entity {id: 'Q9'}) SET e.demand = 1.0, e.demand_at = e.checked_at")
    edits = described(kb).edits
    assert edits.note.startswith("20 of 30,")
    assert edits.rows[0] == {
        "entity": "town 9",
        "date": datetime(2026, 2, 1, tzinfo=UTC),
        "kind": "the source's edit",
        "change": "twin: town 1 → town 2",
    }
    kb.suppress("Q3", "twin", "Q2")
    kb.undo()
    assert [(row["kind"], row["change"]) for row in described(kb).edits.rows[:2]] == [
        ("undo", "twin: stopped hiding town 2"),
        ("your correction, since undone", "twin: hid town 2"),
    ]


@pytest.mark.parametrize(
    ("auc", "chosen", "says"),
    [
        (0.8, "graph network", "beats the best simple predictor. On later windows"),
        (0.705, "graph network", "is level with the best"),
        (0.6, "graph network", "0.600, against 0.700 for the row count"),
        (0.7, "row count", "does not beat the simple predictors"),
    ],
)
def test_r7_the_verdict_compares_with_the_best_simple_predictor(auc, chosen, says):
    aucs = {"default model": auc, "graph network": 0.9, "row count": 0.7, "past change rate": 0.5}
    metrics = {"forward": True, "predictors": {name: {"auc": a} for name, a in aucs.items()}}
    at = datetime.now(UTC)
    assert says in verdict(ModelRecord("id", "default", chosen, auc, json.dumps(metrics), at, at))


def test_r7_tables_have_headings_and_whole_counts(page, draw, tmp_path):
    row = {"mean_attribute_auc": 0.61234, "attributes_judged": 6.0, "stale_share": 0.302}
    write_report(Report(title="", tables=[Table("Table", [row])]), tmp_path / "page.html")
    draw(tmp_path / "page.html")
    assert page.locator("th, td").all_inner_texts() == [
        *("Mean attribute AUC", "Attributes judged", "Stale answers"),
        *("0.612", "6", "30.2%"),
    ]


def test_r8_it_lists_what_the_next_sync_checks(kb, configure, tmp_path):
    *history, newest = write_example(tmp_path, entities=120, snapshots=3).snapshots
    kb.load(newest.parent, as_of=history[-1].stem)
    configure("[sync]\nbudget = 10\n")
    listed = described(kb, newest.stem).syncs[0]
    kb.sync(newest.parent)
    checked = cypher(kb, "MATCH (e:Tracked) WHERE size(e.checks) = 3 RETURN e.id")
    assert sorted((row["id"],) for row in listed.rows) == sorted(checked)


def test_users_text_stays_text(page, draw, tmp_path):
    report = Report(
        title=MARKUP,
        summary=MARKUP,
        steps={MARKUP: MARKUP},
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
    for shown in ("h1", "code", "th", "td", ".legend bdi", ".ytick"):
        assert MARKUP in page.locator(shown).all_text_contents()


def test_a_file_that_cannot_be_written_says_what_to_do(cli, tmp_path):
    outcome = cli("report", "--output", tmp_path / "missing" / "page.html")
    assert outcome.code == 2
    assert "folder that exists" in outcome.err
