import hashlib
import json
import os
import stat
import subprocess
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import psutil
import pytest

from kbgraph import InputError, KbgraphError, KnowledgeBase
from kbgraph.store.server.jars import fetch_jars
from kbgraph.synthetic import write_example
from tests.faults import FaultRun
from tests.helpers import cypher, exported


@pytest.fixture(scope="module")
def private(tmp_path_factory):
    """A server started by two commands at once, over a state file that names a stranger."""
    home = tmp_path_factory.mktemp("a home")
    (home / "neo4j").mkdir()
    stale = {"pid": os.getpid(), "started": -99, "bolt_port": 0, "http_port": 0, "ready": True}
    (home / "neo4j" / "server.json").write_text(json.dumps(stale))
    command = [sys.executable, "-m", "kbgraph", "--home", home, "db", "start", "--format", "json"]
    starts = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
    with KnowledgeBase(home, private=True) as kb:
        try:
            kb.said = [json.loads(start.communicate()[0])[0] for start in starts]
            yield kb
        finally:
            kb.db_stop()


def test_two_commands_at_once_start_one_server(private):
    assert private.said[0] == private.said[1] == private.db_status()
    assert private.db_status()["pid"] != os.getpid()


def test_it_listens_on_loopback_only_and_keeps_its_password_private(private):
    process = psutil.Process(private.db_status()["pid"])
    assert {socket.laddr.ip for socket in process.net_connections("inet")} == {"127.0.0.1"}
    assert stat.S_IMODE(private.server.password_file.stat().st_mode) == 0o600
    assert private.server.password not in " ".join(process.cmdline())
    reporting = "SHOW SETTINGS 'dbms.usage_report.enabled' YIELD value"
    assert cypher(private, reporting) == [("false",)]


def test_backup_and_restore(private, table, tmp_path):
    private.load(table(("Q1", "a", "saved")))
    private.db_backup(dump := tmp_path / "graph.dump")
    private.load(table(("Q1", "a", "later")))
    with pytest.raises(InputError, match="--force"):
        private.db_restore(dump)
    (cut := tmp_path / "cut.dump").write_bytes(dump.read_bytes()[:2000])
    with pytest.raises(InputError, match="the graph is kept"):
        private.db_restore(cut, force=True)
    assert exported(private) == [("Q1", "a", "later")]
    private.db_restore(dump, force=True)
    assert exported(private) == [("Q1", "a", "saved")]


def test_a_download_with_the_wrong_hash_is_refused_and_leaves_no_file(tmp_path):
    (tmp_path / "a.jar").write_bytes(b"served")
    lock, cache = tmp_path / "lock", tmp_path / "cache"
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as mirror:
        threading.Thread(target=mirror.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{mirror.server_port}"
        lock.write_text(f"a.jar {hashlib.sha256(b'promised').hexdigest()}\n")
        with pytest.raises(KbgraphError, match="wrong SHA-256"):
            fetch_jars(address, lock, cache)
        assert list(cache.iterdir()) == []
        lock.write_text(f"a.jar {hashlib.sha256(b'served').hexdigest()}\n")
        assert fetch_jars(address, lock, cache)[0].read_bytes() == b"served"
        mirror.shutdown()


def test_kills_leave_each_entity_whole_and_a_rerun_finishes(private, tmp_path):
    first, *_, later = write_example(tmp_path, entities=600).snapshots
    outcomes = FaultRun(private, first, later).run(kills=3, server_kills=1)
    assert any(when == "part way" for _, when in outcomes)
