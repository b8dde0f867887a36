import gzip
import json
import tracemalloc
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbgraph.demand.logs.entries import LogEntry
from kbgraph.demand.logs.fields import LogOptions
from kbgraph.demand.logs.files import LONGEST_LINE, QueryLog
from kbgraph.errors import InputError

AT = datetime(2026, 10, 9, 10, 15, 32, tzinfo=UTC).timestamp()
DAY = datetime(2026, 10, 9, tzinfo=UTC).timestamp()


def request(target, referrer="-", agent="Mozilla/5.0"):
    return (
        f'192.0.2.1 - - [09/Oct/2026:12:15:32 +0200] "GET {target} HTTP/1.1" 200 512 '
        f'"{referrer}" "{agent}"\n'
    )


def slow(phase, shard):
    return (
        f"[2026-10-09T10:15:32,000][WARN ][index.search.slowlog.{phase}] [n1] [kb][{shard}] "
        'took[1.2s], source[{"query":{"bool":{"must":[{"match":{"name":"obama age"}}]}}}], id[],\n'
    )


@pytest.fixture
def log(tmp_path):
    def log(content, name="log", **options):
        content = content.encode() if isinstance(content, str) else content
        (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith("gz") else content)
        return QueryLog(tmp_path / name, LogOptions(**options))

    return log


def asked(log, start=0):
    return [LogEntry(*entry[:3]) for entry in log.entries(start) if entry.query]


@pytest.mark.parametrize(
    ("name", "content", "times", "at"),
    [
        ("a.txt", "obama age\r\n", 1, None),
        ("a.log.1.gz", "obama age", 1, None),
        ("a.csv", '\ufeffSearch term,Searches\nobama age,"1,204"\n', 1204, None),
        ("a.csv", "Search terms\n\nDate;QUERY;Count\n09.10.2026;obama age;1.204\n;;\n", 1204, DAY),
        ("a.csv", "query\nobama age\n", 1, None),
        ("a.csv", "query,time,hits\nobama age,0.25,99\n", 1, None),
        ("a.csv", "query,date\nobama age,9 Oct 2026\n", 1, DAY),
        ("a.csv", "query,count,date\nobama age,2,46304\nTotal,2,\n", 2, DAY),
        ("piped", "query,count\nobama age,3\n", 3, None),
        ("piped", "#anonymizedQuery\ttimestamp\nobama age\t2026-10-09 10:15:32\n", 1, AT),
        ("piped", '{"ts": "2026-10-09T10:15:32Z", "request": {"q": "obama age"}}\n', 1, AT),
        ("a.jsonl", json.dumps({"query": "obama age", "time": AT * 1000, "count": 2}), 2, AT),
        ("access.log", request("/search?q=obama+age&page=2"), 1, AT),
        ("slow.log", slow("query", 0) + slow("query", 1) + slow("fetch", 0), 1, AT),
    ],
)
def test_every_shape_gives_the_same_query(log, name, content, times, at):
    assert asked(log(content, name)) == [LogEntry("obama age", times, at)]


def test_the_json_slow_log(log):
    source = json.dumps({"query": {"multi_match": {"query": "obama age", "fields": ["name"]}}})
    line = {"@timestamp": "2026-10-09T10:15:32Z", "elasticsearch.slowlog.source": source}
    assert asked(log(json.dumps(line))) == [LogEntry("obama age", 1, AT)]


def test_plain_lines_are_never_split(log):
    lines = ["search, rescue", '"quoted', "{braces}", "a;b"]
    assert [entry.query for entry in log("\n".join(lines)).entries()] == lines


def test_fields_can_be_named(log):
    options = {"field": "a.b", "count_field": "k", "time_field": "w", "time_format": "%d/%m/%Y"}
    line = '{"q": "no", "a": {"b": "yes"}, "k": 4, "w": "09/10/2026"}'
    assert asked(log(line, **options)) == [LogEntry("yes", 4, DAY)]
    assert asked(log("q,a.b,k,w\nno,yes,4,09/10/2026", **options)) == [LogEntry("yes", 4, DAY)]
    assert asked(log(request("/?q=no&name=%C3%A9"), field="name")) == [LogEntry("é", 1, AT)]


def test_referrers_robots_and_other_requests_ask_nothing(log):
    lines = request("/a.css", referrer="/?q=x") + request("/?q=y", agent="Googlebot/2.1")
    assert list(log(lines).entries()) == [LogEntry(), LogEntry()]


def test_a_cell_may_span_lines_but_a_stray_quote_swallows_none(log):
    rows = 'query,count\n"open,1\nplain,2\n"two\nlines",3\n"a" b,4\n'
    assert asked(log(rows, "a.csv")) == [
        LogEntry('"open', 1),
        LogEntry("plain", 2),
        LogEntry("two\nlines", 3),
        LogEntry('"a" b', 4),
    ]


@pytest.mark.parametrize(
    ("name", "good", "bad", "cause"),
    [
        ("a.jsonl", b'{"q": "x"}', b'{"q": ', "not a JSON object"),
        ("a.jsonl", b'{"q": "x"}', b'{"q":' * 9000, "not a JSON object"),
        ("a.csv", b"q,count\nx,1", b"y,many", "'many' is not a count"),
        ("a.csv", b"q,count\nx,1", b"y,-1", "'-1' is not a count"),
        ("a.csv", b"q,date\nx,", b"y,soon", "'soon' is not a time"),
        ("a.csv", b"q,count\nx,1", b"y,z,1", "more cells"),
        ("a.txt", b"x", b"caf\xe9", "--encoding"),
        ("a.txt", b"x", b"y" * (3 * LONGEST_LINE), "longer than"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_line_is_counted_with_its_cause(log, name, good, bad, cause):
    lines = log(good + b"\n" + bad + b"\n", name)
    assert [entry.query for entry in lines.entries()] == ["x", ""]
    assert lines.unreadable == 1 and cause in lines.first_fault


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.jsonl", '{"said": "x"}', "no query field among 'said'; name it with --field"),
        ("a.csv", "said,count\nx,1", "no column called 'query'"),
        ("a.csv", "q,date\nx,01/02/2026", "line 2: .* --time-format"),
        ("a.txt", "obama\n".encode("utf-16"), "--encoding"),
    ],
)
def test_a_log_that_cannot_be_read_is_an_error(log, name, content, cause):
    with pytest.raises(InputError, match=cause):
        asked(log(content, name))


@given(st.lists(st.sampled_from(["a", "b", "é"]), min_size=1), st.lists(st.floats(0, 1)))
def test_a_growing_log_gives_each_line_once_wherever_it_is_cut(tmp_path_factory, queries, cuts):
    text = "".join(json.dumps({"q": query}, ensure_ascii=False) + "\r\n" for query in queries)
    first = text.index("\r")
    path, known, seen = tmp_path_factory.getbasetemp() / "growing.jsonl", 0, []
    for cut in [*sorted(cuts), 1, 1]:
        path.write_bytes(text[: max(first, round(cut * len(text)))].encode())
        lines = QueryLog(path, LogOptions())
        seen += [entry.query for entry in asked(lines, known)]
        known = lines.position
    assert seen == queries


def test_a_log_ten_times_as_long_needs_no_more_memory(log):
    def peak(count):
        lines = log("".join(request(f"/?q=query+{n}") for n in range(count)))
        tracemalloc.start()
        assert sum(1 for _ in lines.entries()) == count
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    assert peak(500) * 1.5 > peak(5000)
