import os
import signal
import subprocess
import sys
import time

import pytest

from docs.generate import commands
from kbgraph.settings import Settings, read_settings
from tests.helpers import cypher, exported

KBGRAPH = [sys.executable, "-m", "kbgraph"]


@pytest.fixture
def towns(kb, table):
    rows = [("Q1", "label", "Oulu"), ("Q1", "alias", "Uleåborg"), ("Q1", "size", "200")]
    kb.load(table(*rows, ("Q2", "label", "Paris"), ("Q3", "label", "Paris")))


def test_every_command_has_help_with_an_example():
    for name, command in commands():
        assert command.help
        assert f"Example: kbgraph {name}" in (command.epilog or "")


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [(["--help"], "neo4j"), (["load", "FILE"], "torch"), (["sync", "--budget", "1"], "torch")],
)
def test_commands_import_only_what_they_need(kb, table, towns, arguments, unwanted):
    arguments = [table(("Q4", "a", "1"), ("Q5", "a", "1")) if a == "FILE" else a for a in arguments]
    command = [sys.executable, "-X", "importtime", "-m", "kbgraph", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported and unwanted not in imported


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["load", "nothing.csv"], "no file or folder"),
        (["load"], "Give files"),
        (["sync", "--all", "--budget", "3"], "either --all"),
        (["sync", "--as-of", "yesterday"], "not a date"),
        (["sync", "--name", "other"], "one of: tables"),
        (["show", "Q404"], "not in the graph"),
        (["show", "Oulo"], "Did you mean Q1 (Oulu)"),
        (["show", "paris"], "Q2, Q3"),
        (["query", "fact"], "Did you mean facts"),
        (["query", "facts"], "--param id="),
        (["query", "MATCH (n RETURN n"], "refused the query"),
        (["query", "MATCH (n) DETACH DELETE n"], "--write"),
        (["query", "MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS"], "--write"),
        (["query", "DROP INDEX kbgraph_demand"], "--write"),
        (["undo", "99"], "no run 99"),
        (["pin", "Q1", "sise", "5"], "not the name of one attribute"),
        (["db", "start"], "KBGRAPH_NEO4J_URI selects another"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(kb, cli, towns, arguments, says):
    before = exported(kb)
    done = cli(*arguments)
    assert (done.code, done.err.count("\n"), says in done.err) == (2, 1, True), done.err
    assert exported(kb) == before


@pytest.mark.parametrize("name", ["Q1", "q1", "oulu", "uleåborg", "https://example.org/entity/Q1"])
def test_an_entity_is_found_by_id_or_name(cli, towns, name):
    assert cli("show", name, "--format", "json").rows[0]["value"] == "Oulu"


def test_sync_prints_one_row_for_each_edit(cli, towns, table):
    later = table(("Q1", "label", "Oulu"), ("Q1", "size", "210"))
    done = cli("sync", "--source", later, "--format", "json")
    assert [(row["operation"], row["attribute"]) for row in done.rows] == [
        ("remove", "alias"),
        ("replace", "size"),
    ]
    assert "not seen in the source, and so left alone: 2" in done.err
    assert cli("sync", "--source", later, "--format", "json").rows == []


def test_verify_fails_until_it_has_repaired(kb, cli, towns):
    cypher(kb, "MATCH (v:Value) SET v.text = 'wrong'")
    assert [cli("verify", *options).code for options in ([], ["--repair"], [])] == [1, 0, 0]


def test_query_takes_parameters_and_writes_when_asked(cli, towns):
    write = "MATCH (e:Entity {id: $id}) SET e.mine = $n RETURN e.mine AS n, date('2020-01-02') AS d"
    done = cli("query", write, "--write", "-p", "id=Q1", "-p", "n=3", "--format", "json")
    assert done.rows == [{"n": 3, "d": "2020-01-02"}]


def test_status_tells_the_ages_of_checks(kb, cli, table):
    kb.load(table(("Q1", "a", "1"), ("Q2", "a", "1"), ("Q3", "a", "1")), as_of="2020-01-01")
    kb.sync(table(("Q1", "a", "2")), as_of="2020-01-11")
    [status] = cli("status", "--as-of", "2020-01-13", "--format", "json").rows
    assert [status[f"{which}_check_days"] for which in ("newest", "median", "oldest")] == [
        2,
        12,
        12,
    ]
    assert 0 < status["stale_answers"] < 1
    assert [run["command"] for run in status["last_runs"]] == ["sync", "load"]


def test_init_writes_every_default_and_never_overwrites(kb, cli):
    assert cli("init").code == 0
    file = kb.home / "kbgraph.toml"
    file.write_text(file.read_text().partition("\n")[2].replace("\n# ", "\n"))
    assert read_settings(kb.home) == Settings()
    assert cli("init").code == 2


@pytest.mark.parametrize(
    ("text", "named"), [("[sync]\nbudgte = 5", "budgte"), ("[sync]\nbudget = 'x'", "sync.budget")]
)
def test_a_mistyped_setting_is_named(kb, cli, text, named):
    (kb.home / "kbgraph.toml").write_text(text)
    done = cli("status")
    assert (done.code, named in done.err) == (2, True)


def test_a_closed_pipe_is_quiet(kb):
    many = ["query", "UNWIND range(1, 200000) AS n RETURN n"]
    with subprocess.Popen([*KBGRAPH, *many], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        run.stdout.readline()
        run.stdout.close()
        assert run.stderr.read() == b""


@pytest.mark.timeout(60)
def test_ctrl_c_is_quiet_and_gives_up_the_lease(kb):
    # Under a shell's `&` SIGINT is ignored, and children inherit that but not a handler.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(
        [*KBGRAPH, "load", "-"], stdin=subprocess.PIPE, stderr=subprocess.PIPE
    ) as run:
        while not cypher(kb, "MATCH (l:KbgraphLease) WHERE l.pid = $pid RETURN 1", pid=run.pid):
            time.sleep(0.05)
        time.sleep(0.2)
        run.send_signal(signal.SIGINT)
        assert b"Traceback" not in run.stderr.read()
    assert run.returncode == 130
    assert cypher(kb, "MATCH (l:KbgraphLease) RETURN l.token") == [(None,)]


@pytest.mark.parametrize(("no_colour", "coloured"), [("", True), ("1", False)])
def test_a_diff_is_coloured_on_a_terminal_unless_told_not_to(towns, table, no_colour, coloured):
    reader, terminal = os.openpty()
    command = [*KBGRAPH, "sync", "--dry-run", "--source", table(("Q2", "size", "9"))]
    subprocess.run(command, stdout=terminal, env=os.environ | {"NO_COLOR": no_colour}, check=True)
    shown = os.read(reader, 10_000)
    assert b"remove" in shown and (b"\x1b[31m" in shown) == coloured
