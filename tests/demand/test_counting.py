"""A line counts once, however it comes again, and a new line counts whatever its text."""

import hashlib
import json
import random
from collections import Counter

import pytest

from kbgraph.demand.counting import counter, ledger
from tests.demand.support import NOW, demand
from tests.helpers import cypher

IDS = {"obama": "Q76", "germany": "Q183", "tokyo": "Q1490"}


def searches(count, seed, topics=("", " age", " news", " map")):
    rng = random.Random(seed)
    return [rng.choice(list(IDS)) + rng.choice(topics) for _ in range(count)]


def text(*parts, end="\n"):
    return "".join(line + end for lines in parts for line in lines)


def counts(*parts):
    return dict(Counter(IDS[line.split()[0]] for lines in parts for line in lines))


A, B, NEW = searches(30, 1), searches(20, 2), searches(15, 3)
LONG = [f"{line} {number}" for number, line in enumerate(searches(900, 4, [" news"]))]


@pytest.fixture
def count(graph, log):
    """Give each text to `seeds` in turn, and give the demand."""

    def count(*texts, name="queries.log", **options):
        for content in texts:
            graph.seeds(log(content, name), **{"as_of": NOW} | options)
        return demand(graph)

    return count


def test_c32_lines_that_come_again_add_nothing(count):
    expected = count(text(A), text(B))
    assert expected == counts(A, B)
    for again in [
        text(A, B),
        text(B, A),
        text(A[1:]),
        text(A[12:]),
        text(A[:20]),
        text(A[1:], B[:-1]),
        text(A, end="\r\n"),
        text(B, end="\r"),
        text(A).rstrip(),
        text(A).rstrip() + text(B),
        "\ufeff" + text(B, end="\r\n") + "\ufeff" + text(A),
    ]:
        assert count(again) == expected, again
    assert count(text(B, A), name="joined.gz") == expected


@pytest.mark.parametrize(
    ("logs", "counted"),
    [
        ([A, NEW + A], [A, NEW]),
        ([A, B, B + NEW + A], [A, B, NEW]),
        ([A, A[15:] + NEW], [A, NEW]),
        ([A[15:] + NEW, A], [A, NEW]),
        ([A, A[15:] + NEW, A + A[15:] + NEW], [A, NEW]),
        ([A + B, B, A], [A, B]),
        ([A, A + NEW, B, B + A], [A, B, NEW]),
        ([["obama"] * 50, ["obama"] * 49], [["obama"] * 50]),
        ([["obama"], ["tokyo"], ["tokyo", "obama"]], [["obama", "tokyo"]]),
        ([LONG, LONG[:400] + LONG[401:-1] + ["tokyo"]], [LONG, ["tokyo"]]),
    ],
)
def test_c32_only_the_new_part_of_a_log_counts(count, logs, counted):
    assert count(*map(text, logs)) == counts(*counted)


@pytest.mark.parametrize(
    "logs",
    [
        [A, A[:10] + NEW],
        [A, NEW + A[-10:]],
        [A, A[-2:] + NEW],
        [A, A[:1], A[-1:]],
        [A, A[::-1]],
        [["obama"] * 5, ["obama"] * 3 + ["tokyo"]],
        [list(IDS) * 10, list(IDS) * 3 + ["obama age"]],
        [searches(40, seed, [""]) for seed in range(12)],
    ],
)
def test_c32_a_new_line_with_an_old_text_counts(count, logs):
    assert count(*map(text, logs)) == counts(*logs)


def test_c32_a_log_that_grows_by_the_same_queries_counts_them(count):
    assert count(text(A), text(A, A), text(A, A, A)) == counts(A, A, A)


def test_c32_timed_lines_are_known_in_any_order(count):
    def events(minutes, user="ann"):
        rows = [{"ts": f"2026-03-01T00:{m:02}:07Z", "q": "obama", "user": user} for m in minutes]
        return text(map(json.dumps, rows))

    late = {"as_of": "2026-03-01T00:30"}
    assert count(events([1, 3, 3, 5]), events([7, 5, 3, 3]), **late) == {"Q76": 5}
    assert count(events([1, 2, 3, 3, 3]), events([1, 3], "bob"), **late) == {"Q76": 9}


HEADER = "query,count\n"


@pytest.mark.parametrize(
    ("tables", "obama"),
    [
        (["obama,100\n", "obama,100\n", "obama,101\n", "obama,100\n"], 101),
        (["obama,101\n", "obama,100\n"], 101),
        (["obama,10", "obama,105"], 105),
        (["obama,100\ntokyo,90\n", "tokyo,120\nobama,101\ngermany,1\n"], 101),
        (["obama,100\n", "obama,100\nobama,3\n"], 103),
        (["obama,100\n", "tokyo,1\n", f"tokyo,1\n\ufeff{HEADER}obama,100\n"], 100),
        # Another period: a count has fallen, or rows have gone.
        (["obama,100\n", "obama,60\n"], 160),
        (["obama,100\ntokyo,90\n", "obama,120\ntokyo,70\n"], 220),
        (["obama,100\ntokyo,90\n", "obama,120\ngermany,7\n"], 220),
        (["obama,100\n", "obama,60\n", "obama,101\n", "obama,62\n"], 163),
    ],
)
def test_c32_totals_count_by_how_much_they_grew(count, tables, obama):
    assert count(*(HEADER + rows for rows in tables), name="totals.csv")["Q76"] == obama


@pytest.mark.parametrize(
    ("form", "first", "second", "obama"),
    [
        ("Searches in {}\nquery,count\nobama,{}\n", "January", "February", 201),
        ("Searches\nExported {}\nquery,count\nobama,{}\n", "2026-02-01", "2026-02-02", 101),
        ("From 2026-01-01 to {}\nquery,count\nobama,{}\n", "2026-02-01", "2026-02-02", 101),
        ("week,query,count\n{},obama,{}\n", 7, 8, 201),
        ("country,query,count\n{},obama,{}\n", "de", "fr", 201),
        ("CTR,query,count\n{},obama,{}\n", "1.5%", "1.7%", 101),
    ],
)
def test_c32_a_title_or_a_column_tells_reports_apart(count, form, first, second, obama):
    tables = form.format(first, 100), form.format(second, 100), form.format(second, 101)
    assert count(*tables, name="totals.csv") == {"Q76": obama}
    if obama > 101:
        assert count(tables[2] + tables[0], name="joined.csv") == {"Q76": obama}


def test_c32_dated_totals_overlap_by_day(count):
    header = "date,query,count\n"
    first = header + "2026-01-30,obama,8\n2026-02-28,tokyo,5\n2026-03-01,obama,1\n"
    second = header + "2026-03-01,obama,3\n2026-02-28,tokyo,5\n2026-01-30,germany,8\n"
    tokyo = count(first, name="a.csv")["Q1490"]
    assert count(second, name="a.csv") == {"Q76": 7, "Q183": 4, "Q1490": tokyo}


def old_mark(graph, content, found):
    """A log as it is stored with only a digest, and its demand."""
    mark = {"id": hashlib.sha256(content.encode()).hexdigest(), "length": len(content)}
    cypher(graph, "CREATE (:Log $mark)", mark=mark)
    cypher(
        graph,
        "MATCH (e:Tracked) WHERE $found[e.id] IS NOT NULL "
        "SET e.demand = coalesce(e.demand, 0.0) + $found[e.id], e.demand_at = datetime($now)",
        found=found,
        now=NOW,
    )


@pytest.mark.parametrize("first", [text(A), text(B, A), text(A, end="\r\n"), text(A, NEW)])
def test_c32_marks_with_only_a_digest_are_honoured(graph, count, first):
    for lines in A, B:
        old_mark(graph, text(lines), counts(lines))
    again = first, text(A, NEW), text(B), text(A[1:]), text(B, A, NEW)
    assert count(*again) == counts(A, B, NEW)


def test_c27_digests_alone_give_back_the_demand_that_is_gone(graph, count):
    old_mark(graph, text(A), {"Q76": counts(A)["Q76"]})
    old_mark(graph, text(B), {"Q76": counts(B)["Q76"]})
    assert count(text(A), text(B), text(A), text(B, A)) == counts(A, B)


def test_c27_demand_comes_back_after_an_undone_load(graph, count, table):
    oslo = table(("Q585", "label", "Oslo"))
    [run] = graph.load(oslo, name="cities")
    lines = text(["oslo", "obama", "oslo"])
    assert count(lines, as_of="2026-01-30") == {"Q585": 2, "Q76": 1}
    graph.undo(run.run)
    graph.load(oslo, name="cities")
    assert count(lines, lines) == {"Q585": 1, "Q76": 0.5}


def test_c27_a_newcomer_gets_each_earlier_line_once(graph, count, table):
    first, second = ["oslo", *A, "oslo or tokyo"], [*B, "oslo"]
    count(text(first), text(second))
    count(HEADER + "oslo,7\nobama,1\n", name="a.csv")
    before = demand(graph)
    graph.load(table(("Q585", "label", "Oslo")), name="cities")
    assert count("oslo today\n") == before | {"Q585": 1}
    assert count(text(first[1:]))["Q585"] == 2
    assert count(text(second, first), text(first), text(second))["Q585"] == 4
    assert count(HEADER + "oslo,9\nobama,1\n", name="a.csv") == before | {"Q585": 13}


def test_c27_demand_that_is_put_back_gains_only_what_it_missed(graph, count):
    count(text(A))
    graph.untrack("Q76")
    count(text(A), text(B))
    graph.undo()
    assert count(text(A), text(B), text(A, B)) == counts(A, B)


def test_an_unchanged_log_is_not_parsed_even_when_names_change(graph, count, table, monkeypatch):
    count(text(A))
    graph.load(table(("Q76", "alias", "Barry")), name="more")
    monkeypatch.setattr(ledger, "read_lines", None)
    monkeypatch.setattr(counter, "fingerprint", None)
    assert count(text(A)) == counts(A)


def test_the_ledger_is_bounded_and_still_knows_whole_logs(graph, count, table, monkeypatch):
    for module in counter, ledger:
        monkeypatch.setattr(module, "MOST_LINES", 25)
    first = ["oslo", *A, *B, "oslo"]
    again = text(first), text(NEW), text(first, ["tokyo"]), text(NEW, first)
    expected = counts(A, B, NEW, ["tokyo"])
    assert count(*again) == expected
    assert cypher(graph, "MATCH (log:Log) RETURN sum(log.lines)")[0][0] <= 25
    graph.load(table(("Q585", "label", "Oslo")), name="cities")
    assert count(*again, *again) == expected | {"Q585": 2}


def test_a_growing_log_is_kept_once(graph, count):
    assert count(*(text(LONG[:end]) for end in range(100, 901, 200))) == counts(LONG)
    assert cypher(graph, "MATCH (log:Log) RETURN collect(log.lines)") == [([900],)]


def test_c27_rebuild_counts_afresh_or_changes_nothing(graph, cli, count, log):
    count(text(A), "tokyo\n")
    before, good = demand(graph), log("obama now\n", "good.log")
    assert cli("seeds", "--rebuild", good, log("{{{\n", "bad.jsonl")).code == 2
    assert demand(graph) == before
    assert cli("seeds", "--rebuild", good, "--as-of", NOW).code == 0
    assert demand(graph) == {"Q76": 1}
    assert count("obama now\n", text(A)) == counts(A, ["obama"])


def test_c12_a_line_dated_in_the_future_counts_once_as_of_now(graph, cli, log):
    path = log("query,date\nobama,2205-01-01\ntokyo,9999-12-31\ngermany,0002-01-01\n", "a.csv")
    assert "in the future count as of now: 2." in cli("seeds", path).err
    assert cli("seeds", path).code == 0
    assert demand(graph) == pytest.approx({"Q76": 1, "Q1490": 1, "Q183": 0}, abs=1e-3)
    assert cypher(graph, "MATCH (e:Tracked) RETURN max(e.demand_at) <= datetime()") == [(True,)]


def test_c12_lines_after_as_of_wait_for_their_time(graph, cli, count, log):
    rows = "query,date\nobama,2026-01-30\ntokyo,2026-03-01\n"
    outcome = cli("seeds", log(rows, "a.csv"), "--as-of", "2026-01-30")
    assert "after --as-of" in outcome.err and demand(graph) == {"Q76": 1}
    assert count(rows, rows, name="a.csv") == {"Q76": 0.5, "Q1490": 1}


def test_c6_a_setting_says_how_each_log_is_read(graph, cli, log):
    log("obama\n", "home/plain.log")
    (graph.home / "odd.log").write_bytes("wer;wann;wie\ntokyo é;01/03/2026;7\n".encode("cp1252"))
    settings = "[run]\nretrain_days = 0\nlogs = ['plain.log', {{path = 'odd.*', {}}}]"
    odd = "shape='table', field='wer', count_field='wie', time_field='wann', encoding='cp1252'"
    (graph.home / "kbgraph.toml").write_text(settings.format(odd))
    outcome = cli("run", "--as-of", NOW)
    assert outcome.code == 2 and "time_format = " in outcome.err and not demand(graph)
    (graph.home / "kbgraph.toml").write_text(settings.format(odd + ", time_format='%d/%m/%Y'"))
    assert cli("run", "--as-of", NOW).rows[0]["new_queries"] == 2
    assert demand(graph) == {"Q76": 1, "Q1490": 7}
