"""Locks, other writers and silent servers: each is waited for, for a while."""

import csv
import gc
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psutil
import pytest

from kbgraph import KbgraphError, KnowledgeBase, LeaseError
from kbgraph.settings import Settings
from kbgraph.settings.server import ServerSettings
from kbgraph.store import database
from kbgraph.store.lease import Lease
from kbgraph.store.write.writer import Writer
from tests.helpers import cypher, exported

pytestmark = pytest.mark.timeout(90)

OLD, NEW = ("Q1", "a", "1"), ("Q1", "a", "2")
BLOCKED = "SHOW TRANSACTIONS YIELD status WHERE status STARTS WITH 'Blocked' RETURN status"
ENDLESS = "UNWIND range(1, 100000) AS a UNWIND range(1, 1000000) AS b RETURN sum(a % b)"


def waits(**seconds):
    return Settings(server=ServerSettings(**seconds))


def command(*arguments):
    # Under a shell's `&` SIGINT is ignored, and children inherit that but not a handler.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    arguments = [sys.executable, "-m", "kbgraph", *arguments]
    return subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


@contextmanager
def locked(kb, label="Tracked"):
    with kb.db.session() as session, session.begin_transaction() as theirs:
        theirs.run(f"MATCH (n:{label}) SET n.mine = 1").consume()
        yield


@pytest.mark.parametrize(
    ("label", "write"),
    [
        ("Tracked", lambda kb, file: kb.sync(file)),
        ("KbgraphLease", lambda kb, file: kb.pin("Q1", "a", "2")),
        (
            "Tracked",
            lambda kb, file: kb.query(
                "MATCH (e:Tracked) CALL (e) { DETACH DELETE e } IN TRANSACTIONS", write=True
            ),
        ),
    ],
)
def test_c34_a_blocked_write_names_the_lock_and_gives_up(kb, table, label, write):
    kb.load(table(OLD))
    kb.settings = waits(lock_wait_seconds=0.5)
    with locked(kb, label):
        with pytest.raises(KbgraphError, match=r"lock held by .* neo4j-transaction-\d+ \(user"):
            write(kb, table(NEW))
        assert cypher(kb, BLOCKED) == []
    assert exported(kb) == [OLD]
    write(kb, table(NEW))
    assert exported(kb) != [OLD]


def test_c34_a_blocked_sync_says_so_and_obeys_ctrl_c(kb, table):
    kb.load(table(OLD))
    with locked(kb), command("sync", "--source", table(NEW)) as sync:
        assert "Waiting up to 30 s for a lock" in sync.stderr.readline()
        sync.send_signal(signal.SIGINT)
        assert (sync.wait(10), sync.stderr.read().strip()) == (130, "")
    assert exported(kb) == [OLD]
    assert cypher(kb, "MATCH (l:KbgraphLease) RETURN l.token") == [(None,)]


def test_c34_a_long_query_runs_until_ctrl_c(kb):
    kb.settings = waits(lock_wait_seconds=0)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    interrupt = threading.Timer(2, os.kill, [os.getpid(), signal.SIGINT])
    interrupt.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            kb.query(ENDLESS, write=True)
    finally:
        interrupt.cancel()
    running = "SHOW TRANSACTIONS WHERE currentQuery = $text AND status = 'Running'"
    assert cypher(kb, running, text=ENDLESS) == []


def test_c36_a_server_that_falls_silent_is_given_up(kb, server, monkeypatch):
    monkeypatch.setattr(database, "SILENT_SECONDS", 0.5)
    process = psutil.Process(server.running().pid)
    process.suspend()
    try:
        with pytest.raises(KbgraphError, match="has not answered"):
            kb.status()
    finally:
        process.resume()
    assert kb.status()["tracked"] == 0


def test_c38_a_second_run_says_who_writes_and_waits_its_turn(kb, table):
    with kb.workspace.writing():
        second = command("load", table(OLD))
        assert f"Process {os.getpid()} on {socket.gethostname()}" in second.stderr.readline()
        assert exported(kb) == []
    second.communicate()
    assert (second.returncode, exported(kb)) == (0, [OLD])


def test_c38_the_wait_is_bounded_for_runs_and_for_threads(kb, table):
    kb.settings = waits(writer_wait_seconds=0.3)
    with KnowledgeBase(settings=kb.settings) as other, ThreadPoolExecutor() as pool:
        with kb.workspace.writing():
            for second in kb, other:
                with pytest.raises(LeaseError, match="writer_wait_seconds"):
                    pool.submit(second.load, table(OLD)).result()
        assert exported(kb) == []


def test_c38_threads_share_one_connection_and_take_turns(kb, table):
    rows = sorted((f"Q{n}", "in", f"Q{n + 1}") for n in range(1, 500))
    file, start = table(*rows), threading.Barrier(3)

    def load(own):
        start.wait()
        return own.db, own.load(file)[0].counts["new"]

    with KnowledgeBase() as shared, ThreadPoolExecutor(3) as pool:
        connections, new = zip(*pool.map(load, [shared, shared, kb]), strict=True)
    assert connections[0] is connections[1]
    assert (exported(kb), sorted(new)) == (rows, [0, 0, len(rows)])


def test_c38_a_long_transaction_keeps_its_lease_from_a_waiting_run(kb):
    def long_write(tx):
        first.renew(tx)
        time.sleep(1.5)

    with ThreadPoolExecutor() as pool, Lease(kb.db, lapse_seconds=0.5) as first:
        second = pool.submit(Lease(kb.db, wait_seconds=2).__enter__)
        kb.db.transact(long_write)
        assert isinstance(second.exception(), LeaseError)
        kb.db.transact(first.renew)


def test_a_lease_from_another_machine_lapses_and_its_holder_can_then_not_write(kb):
    stalled = Lease(kb.db, lapse_seconds=1.5)
    kb.db.transact(stalled._take)
    cypher(kb, "MATCH (lease:KbgraphLease) SET lease.host = 'elsewhere', lease.pid = -1")
    with pytest.raises(LeaseError, match="elsewhere"), Lease(kb.db, wait_seconds=0):
        pass
    with Lease(kb.db), pytest.raises(LeaseError, match="another took over"):
        kb.db.transact(stalled.renew)


def test_c38_only_the_command_line_tunes_the_interpreter(kb, cli, table, monkeypatch):
    def state():
        return sys.getswitchinterval(), gc.get_threshold(), csv.field_size_limit()

    before, during, commit = state(), [], Writer._commit
    monkeypatch.setattr(Writer, "_commit", lambda *all: during.append(state()) or commit(*all))
    kb.load(table(OLD))
    assert set(during) == {before}
    cli("sync", "--source", table(NEW))
    assert set(during) != {before} and state() == before


def test_c38_importing_leaves_the_hosts_csv_limit():
    script = "import csv, kbgraph.sources.delimited; print(csv.field_size_limit())"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "131072\n"
