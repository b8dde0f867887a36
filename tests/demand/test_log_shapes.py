"""Servers' logs, JSON documents and reports."""

import json
import random
from contextlib import suppress
from datetime import UTC, datetime

import pytest
from openpyxl import Workbook

from kbgraph.demand.logs.fields import LogOptions
from kbgraph.demand.logs.files import QueryLog
from kbgraph.errors import InputError
from tests.garbling import garbled

AT = datetime(2026, 10, 9, 10, 15, 32, tzinfo=UTC).timestamp()
AGENT = "Mozilla/5.0 (X11; Linux)"
SERVERS = {
    "iis": "#Fields: date time cs-method cs-uri-stem cs-uri-query cs(User-Agent)\n"
    "2026-10-09 10:15:32 GET {path} {query} {plus_agent}",
    "iis, less its header": "2026-10-09 10:15:32 192.0.2.1 GET {path} {query} 443 {plus_agent}",
    "cloudfront": "#Fields: date time x-edge-location cs-uri-stem cs(User-Agent) cs-uri-query\n"
    "2026-10-09\t10:15:32\tAMS1\t{path}\t{plus_agent}\t{twice}",
    "alb": "https 2026-10-09T10:15:32.000000Z app/lb/1 192.0.2.1:28 192.0.2.2:80 0.0 200 "
    '"GET https://example.org:443{url} HTTP/1.1" "{agent}" - -',
    "haproxy": "Oct  9 10:15:32 h haproxy[7]: 192.0.2.1:5 [09/Oct/2026:10:15:32.000] in b/s 200 "
    '"GET {url} HTTP/1.1" {agent}',
    "envoy": '[2026-10-09T10:15:32.000Z] "GET {url} HTTP/2" 200 - "{agent}"',
    "caddy": '{{"ts": 1791540932, "request": {{"uri": "{url}", '
    '"headers": {{"Referer": ["/?q=no"], "User-Agent": ["{agent}"]}}}}}}',
    "nginx": '{{"time_local": "09/Oct/2026:10:15:32 +0000", "request": "GET {url} HTTP/1.1", '
    '"http_user_agent": "{agent}"}}',
    "ecs": '{{"@timestamp": "2026-10-09T10:15:32Z", "url": {{"path": "{path}", '
    '"query": "{query}"}}, "user_agent": {{"original": "{agent}"}}}}',
    "docker": '{{"log": "192.0.2.1 - - [09/Oct/2026:10:15:32 +0000] \\"GET {url} HTTP/1.1\\" 200 5 '
    '\\"-\\" \\"{agent}\\"\\n"}}',
    "loki": '{{"text": "[2026-10-09T10:15:32.000Z] \\"GET {url} HTTP/2\\" 200 - \\"{agent}\\""}}',
    "cloudwatch": "timestamp,message\n"
    '5,"192.0.2.1 - - [09/Oct/2026:10:15:32 +0000] ""GET {url} HTTP/1.1"" 200 5 ""-"" ""{agent}"""',
    "cloudfront as json": '{{"timestamp": 1791540932, "cs-uri-stem": "{path}", '
    '"cs-uri-query": "{twice}", "cs(User-Agent)": "{agent}"}}',
    "csv": 'time,url,user agent\n2026-10-09 10:15:32,{url},"{agent}"',
}


def server_log(template):
    *header, line = template.split("\n")
    requests = [
        ("/s", "page=2&q=caf%C3%A9%20bar", AGENT),
        ("/img/ash.png", "", AGENT),
        ("/a.css", "v=3", AGENT),
        ("/s", "q=ash", "Examplebot/2.1"),
    ]
    lines = (
        line.format(
            path=path,
            query=query or "-",
            twice=query.replace("%", "%25") or "-",
            url=f"{path}?{query}".rstrip("?"),
            agent=agent,
            plus_agent=agent.replace(" ", "+"),
        )
        for path, query, agent in requests
    )
    return "\n".join([*header, *lines, ""])


@pytest.fixture
def log(tmp_path):
    def log(content, name="log", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return QueryLog(tmp_path / name, LogOptions(**options))

    return log


def asked(log, start=0):
    return [tuple(entry[:3]) for entry in log.entries(start) if entry.query]


@pytest.mark.parametrize("server", SERVERS)
@pytest.mark.parametrize("field", [None, "q"])
def test_f05_a_servers_log_gives_only_its_searches(log, server, field):
    lines = log(server_log(SERVERS[server]), field=field)
    assert (asked(lines), lines.unreadable) == ([("café bar", 1, AT)], 0)


def test_f05_w3c_fields_hold_for_lines_that_come_later(log):
    old = server_log(SERVERS["iis"]) + "#Fields: cs-uri-query date time\n"
    assert asked(log(old + "q=elm 2026-10-09 10:15:32\n"), len(old)) == [("elm", 1, AT)]


@pytest.mark.parametrize(
    "line",
    [
        f"192.0.2.1|/s|{AGENT}",
        "2026-10-09 10:15:32 INFO started",
        "Oct 9 10:15:32 h sshd[7]: hi",
        "Oct  9 10:15:32 web kernel: Linux version 6.1",
        "time=2026-10-09T10:15:32Z level=info q=ash",
    ],
)
def test_f05_an_unknown_servers_log_is_no_list_of_queries(log, line):
    with pytest.raises(InputError, match="--shape plain"):
        asked(log(line))
    assert asked(log(line, shape="plain")) == [(line, 1, None)]


def test_f06_an_address_is_parsed_and_a_query_is_not(log):
    assert asked(log(server_log(SERVERS["caddy"]), field="request.uri")) == [("café bar", 1, AT)]
    for query in ("e=mc2", "/r/place", "GET /index.html"):
        for content in (query, json.dumps({"q": query})):
            assert asked(log(content)) == [(query, 1, None)]


@pytest.mark.parametrize("encoding", ["gbk", "cp1252"])
def test_f08_escapes_are_in_the_logs_encoding_or_in_utf8(log, encoding):
    word = "鸥" if encoding == "gbk" else "é"
    text = "".join(
        SERVERS["envoy"].format(url="/?q=%" + word.encode(each).hex("%"), agent=AGENT) + "\n"
        for each in (encoding, "utf-8")
    )
    assert asked(log(text, encoding=encoding)) == [(word, 1, AT)] * 2


EVENTS = [{"search": "ash", "count": 50, "nbHits": 3}, {"search": "elm", "count": 30, "nbHits": 3}]


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(EVENTS),
        json.dumps(EVENTS, indent=1),
        json.dumps({"searches": EVENTS}),
        json.dumps({"links": [{"a": 1}] * 3, "data": {"top": EVENTS}}, indent=1),
        "".join(json.dumps({"page": [event]}) + "\n" for event in EVENTS),
        "     50 ash\n     30 elm\n",
        "ash\t50\nelm\t30\n",
    ],
    ids=range(7),
)
def test_f04_every_record_of_a_report_counts(log, content):
    assert asked(log(content)) == [("ash", 50, None), ("elm", 30, None)]


def test_a_report_in_a_workbook(tmp_path):
    book = Workbook()
    for row in (["Top searches"], [], ["Search term", "Searches"], ["ash, old", 50]):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert asked(QueryLog(tmp_path / "a.xlsx", LogOptions())) == [("ash, old", 50, None)]


def test_f07_a_count_column_is_found_or_asked_for(log, caplog):
    report = "Sorgular,Tıklamalar,Gösterimler,TO,Konum\nash,8,90,%8.9,1.2\n"
    assert asked(log(report, "a.csv", field="Sorgular")) == [("ash", 90, None)]
    lines = log("query,rank,kez\nash,1,90\n", "a.csv")
    assert asked(lines) == [("ash", 1, None)]
    lines.report_unreadable()
    assert "If 'kez' counts its searches, give it as --count-field" in caplog.text


@pytest.mark.parametrize(("server", "field"), [("docker", "log"), ("cloudwatch", "message")])
def test_a_field_may_hold_a_servers_line(log, server, field):
    assert asked(log(server_log(SERVERS[server]), field=field)) == [("café bar", 1, AT)]
    with pytest.raises(InputError, match="a server's line"):
        asked(log('{"text": "Oct  9 10:15:32 web kernel: Linux version 6.1"}\n'))


def test_results_are_no_queries(log):
    events = '{"input": "ash", "results": [{"text": "Linux"}, {"text": "Elm"}]}\n' * 2
    with pytest.raises(InputError, match="name it with --field"):
        asked(log(events))
    assert asked(log(events, field="input")) == [("ash", 1, None)] * 2
    with pytest.raises(InputError, match="several queries"):
        asked(log('{"user": 1, "asked": [{"q": "ash"}, {"q": "elm"}]}\n' * 2))


def test_matomos_report(log):
    report = "Label,Searches,% Search Exits\nash,50,10%\nOthers,400,1%\n".encode("utf-16")
    with pytest.raises(InputError, match="--encoding utf-16"):
        asked(log(report, "a.csv"))
    assert asked(log(report, "a.csv", encoding="utf-16")) == [("ash", 50, None)]


def test_an_event_of_another_kind_is_not_reported_as_unreadable(log, caplog):
    lines = log('{"msg": "started"}\n' + server_log(SERVERS["caddy"]))
    assert len(asked(lines)) == 1
    lines.report_unreadable()
    assert "could not be read" not in caplog.text


def test_a_log_with_many_broken_lines_is_refused(log):
    good, other = '{"q": "ash"}\n' * 20, '{"event": "click"}\n' * 20
    assert len(asked(log(good + other + "{\n" * 5))) == 20
    with pytest.raises(InputError, match="6 of the 26 lines"):
        asked(log(good + "{\n" * 6))


def test_a_garbled_log_is_read_or_refused(log):
    rng, read = random.Random(0), 0
    for text in [*map(server_log, SERVERS.values()), json.dumps({"searches": EVENTS}, indent=1)]:
        for _ in range(40):
            with suppress(InputError):
                read += len(asked(log(garbled(text.encode(), rng))))
    assert read > 100
