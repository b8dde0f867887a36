"""The user's plugins, lines of configuration and fixed ports."""

import os
import shutil
import socket
import subprocess
import zipfile
from contextlib import closing
from functools import partial

import pytest

from kbgraph import InputError, KnowledgeBase, demo
from kbgraph.settings import read_settings
from kbgraph.store.read.queries import run_query
from kbgraph.store.server import Server, backup, config, plugins
from kbgraph.store.server.jars import fetch_jars
from tests.helpers import Cli

PLUGIN = """
package apple;
public class Plugin {
  @org.neo4j.procedure.Context public org.neo4j.kernel.internal.GraphDatabaseAPI database;
  public static class Row { public String name; }
  @org.neo4j.procedure.Procedure public java.util.stream.Stream<Row> database() {
    Row row = new Row();
    row.name = database.databaseName() + System.getProperty("mine");
    return java.util.stream.Stream.of(row);
  }
}
"""


def read(db, query):
    return [list(row.values()) for row in run_query(db, query, {}, write=False)]


def free_ports():
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        return a.getsockname()[1], b.getsockname()[1]


@pytest.fixture
def home(tmp_path):
    """`home(text)` gives a home with this under [server]."""

    def home(text):
        (tmp_path / "kbgraph.toml").write_text(f"[server]\nheap_mb = 500\n{text}")
        return tmp_path

    yield home
    KnowledgeBase(home("")).db_stop()


@pytest.mark.skipif(not shutil.which("javac"), reason="needs javac to build a plugin")
def test_a_plugin_lines_and_ports_hold_through_a_restart(home, tmp_path, capsys):
    (tmp_path / "Plugin.java").write_text(PLUGIN)
    classpath = os.pathsep.join(str(jar) for jar in fetch_jars() if jar.name.startswith("neo4j"))
    build = ["javac", "--release", "17", "-proc:none", "-cp", classpath, "-d", "out", "Plugin.java"]
    subprocess.run(build, cwd=tmp_path, check=True)
    jar = tmp_path / "neo4j" / "plugins" / "mine.jar"
    os.rename(shutil.make_archive(jar, "zip", tmp_path / "out"), jar)  # noqa: PTH104

    # The first start fails while the password is set, and the second in the server itself.
    def fails(line, says):
        done = Cli(capsys)("--home", home(f"config = ['{line}']"), "db", "start")
        [error] = [line for line in done.err.splitlines() if not line.startswith("Starting")]
        assert (done.code, says in error, "kbgraph.toml" in error) == (2, True, True), error

    fails("db.transaction.timeout=soon", "db.transaction.timeout")
    bolt, http = free_ports()
    lines = [
        "db.transaction.timeout = 10m",
        "db.tx_log.rotation.size=32M",
        "server.jvm.additional=-Dmine=!",
        "dbms.security.procedures.allowlist=apoc.merge.*, apoc.math.*",
        "apoc.trigger.enabled=false",
    ]
    settings = f"bolt_port = {bolt}\nhttp_port = {http}\nconfig = {lines}"
    shown = "SHOW SETTINGS 'db.transaction.timeout', 'db.tx_log.rotation.size' YIELD value"
    for _ in range(2):
        server = KnowledgeBase(home(settings)).server
        with closing(server.connect()) as db:
            assert (server.running().bolt_port, server.running().http_port) == (bolt, http)
            assert read(db, "CALL apple.database()") == [["neo4j!"]]
            assert read(db, shown) == [["10m"], ["32.00MiB"]]
            assert read(db, "RETURN apoc.math.maxByte(), apoc.coll.max([1])") == [[127, 1]]
            with pytest.raises(InputError, match="--write"):
                read(db, "CALL apoc.merge.node(['Mine'], {a: 1})")
        server.stop()
    fails("db.no_such_thing=1", "db.no_such_thing")


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("bolt_port = TAKEN", "change server.bolt_port"),
        ("http_port = TAKEN", "change server.http_port"),
        ("bolt_port = 7687\nhttp_port = 7687", "must differ"),
        ("bolt_port = 70000", "server.bolt_port"),
        ("config = ['no equals sign']", "like name=value"),
        ('config = ["a=1\\nb=2"]', "one line"),
        ("config = ['a=1\\']", "one line"),
        ("config = ['server.bolt.listen_address=:7687']", "Set server.bolt_port"),
        ("config = ['server.memory.heap.max_size=1g']", "Set server.heap_mb"),
        ("config = ['server.directories.data=elsewhere']", "stay in the home"),
        ("config = ['server.jvm.additional=-XX:+NoSuchThing']", "NoSuchThing"),
    ],
)
def test_a_taken_port_or_a_bad_line_gets_one_line(home, capsys, text, says):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        folder = home(text.replace("TAKEN", str(taken.getsockname()[1])))
        done = Cli(capsys)("--home", folder, "db", "start")
    [error] = [line for line in done.err.splitlines() if not line.startswith("Starting")]
    assert (done.code, says in error) == (2, True), error


def test_the_users_lists_of_procedures_add_to_ours(tmp_path):
    (tmp_path / "conf").mkdir()
    ours = dict.fromkeys((config.ALLOWLIST, config.UNRESTRICTED, "other"), "ours")
    config.write(tmp_path, ours, [f"{key}=gds.*" for key in ours])
    lines = (tmp_path / "conf" / "neo4j.conf").read_text().splitlines()[1:]
    assert [line.partition("=")[2] for line in lines] == ["ours,gds.*", "ours,gds.*", "gds.*"]


def test_a_cut_jar_is_named_and_the_users_own_apoc_replaces_ours(tmp_path):
    apoc = next(filter(plugins.is_apoc, fetch_jars()))
    plugins.install(tmp_path, apoc)
    (theirs := tmp_path / "plugins" / "apoc-5.26.30-core.jar").write_bytes(apoc.read_bytes()[:999])
    with pytest.raises(InputError, match=theirs.name):
        plugins.install(tmp_path, apoc)
    zipfile.ZipFile(theirs, "w").close()
    plugins.install(tmp_path, apoc)
    assert plugins.jars(tmp_path) == [theirs]


def test_a_demo_and_a_scratch_server_take_neither_the_ports_nor_the_lines(home, monkeypatch):
    def start(server):
        raise InterruptedError(server.settings)

    monkeypatch.setattr(Server, "start", start)
    monkeypatch.setattr(demo, "write_example", partial(demo.write_example, entities=120))
    kb = KnowledgeBase(home("bolt_port = 7687\nhttp_port = 7474\nconfig = ['a=1']"))
    with kb.scratch() as scratch:
        for command in (kb.demo, scratch.status):
            with pytest.raises(InterruptedError) as stopped:
                command()
            assert stopped.value.args == (read_settings(home("")).server,)


def test_a_backups_own_lines_are_set_aside(home, tmp_path):
    server = KnowledgeBase(home("")).server
    (new := server.folder / "restoring").mkdir(parents=True)
    (new / "kbgraph.toml").write_text("[server]\nconfig = ['dbms.security.auth_enabled=false']")
    backup._restore_settings(server, new, backup._Moves(server.folder))
    assert read_settings(tmp_path).server.config == ()
    assert "auth_enabled" in (tmp_path / "kbgraph.toml.from-backup").read_text()
