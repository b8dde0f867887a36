"""Whatever users' text holds, it is stored and shown as text."""

import csv
import io
import sys

import pytest

from kbgraph.graph.display import LONGEST_LABEL
from tests.helpers import cypher, empty, exported

TEXTS = [
    'it\'s "quoted" `twice` \\ $param',
    '"}) MATCH (n) DETACH DELETE n //',
    "<script>alert(1)</script> [bold red]x[/]",
    "\x1b[2J\x1b]0;title\x07 \x9b31m",
    "=SUM(1,2)",
    "@cmd",
    "'s-Hertogenbosch",
    "-12.5",
    "two\r\nlines 🏮 灯台",
    "x" * 1_000_000,
]


@pytest.fixture
def rows(kb, table):
    csv.field_size_limit(2**24)
    rows = [(f"Q{n}", name, text) for n, text in enumerate(TEXTS, 1) for name in ("label", "says")]
    rows += [(f"{text}!", f"{text}!", "as a key") for text in TEXTS[:-1]]
    kb.load(table(*rows))
    return rows


def test_it_is_stored_as_it_is(kb, rows):
    stored = cypher(kb, "MATCH (e)-[:ATTRIBUTE {property: 'says'}]->(v) RETURN v.text, e.label")
    assert sorted(stored) == sorted((text, text[:LONGEST_LABEL]) for text in TEXTS)


@pytest.mark.parametrize("output", ["table", "json"])
def test_no_terminal_escape_is_printed(cli, rows, output):
    shown = cli("show", "Q4", "--format", output).out + cli("show", "\x1b[2J?").err
    assert "title" in shown
    assert not set(shown) & set("\x1b\x07\x9b")
    assert TEXTS[2] in cli("show", "Q3", "--format", output).out


def test_every_csv_is_safe_in_a_spreadsheet(cli, rows):
    everything = "MATCH (v:Value) RETURN v.text AS `=header`"
    for command in (["export"], ["query", everything], ["show", "Q5"]):
        table = csv.reader(io.StringIO(cli(*command, "--format", "csv").out, newline=""))
        cells = {cell for row in table for cell in row}
        assert "'=SUM(1,2)" in cells
        assert {cell for cell in cells if cell.startswith(tuple("=+-@\t\r"))} <= {"-12.5"}


def test_export_round_trips(kb, cli, rows, tmp_path):
    before = exported(kb)
    (tmp_path / "out.csv").write_bytes(cli("export").out.encode())
    empty(kb)
    kb.load(tmp_path / "out.csv")
    assert exported(kb) == before
    assert [row["value"] for row in kb.show("Q5")] == ["=SUM(1,2)"] * 2


@pytest.mark.parametrize(
    "command", [["show", "Q4", "--format", "csv"], ["export"], ["export", "--format", "jsonl"]]
)
def test_c42_data_is_text_on_a_terminal_and_exact_elsewhere(cli, rows, monkeypatch, command):
    assert "\x9b31m" in cli(*command).out
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    shown = cli(*command).out
    assert r"\x9b31m" in shown and shown.count("\n") > 1
    assert not set(shown) & set("\x1b\x07\x9b\r")
