import socket
import threading
import time
from contextlib import suppress

import neo4j
import pytest

from kbgraph import KbgraphError, KnowledgeBase
from tests.helpers import cypher, exported


def test_a_database_with_our_labels_and_no_marker_is_refused(kb):
    cypher(kb, "MATCH (m:Kbgraph) DELETE m CREATE (:Entity {id: 'theirs'})")
    try:
        with KnowledgeBase() as other, pytest.raises(KbgraphError, match="already uses the label"):
            other.status()
        assert cypher(kb, "MATCH (m:Kbgraph) RETURN m") == []
    finally:
        cypher(kb, "MATCH (e:Entity) DELETE e CREATE (:Person)")
        with KnowledgeBase() as other:
            assert other.status()["tracked"] == 0


def test_a_newer_schema_is_refused(kb):
    cypher(kb, "MATCH (m:Kbgraph) SET m.version = m.version + 1")
    try:
        with KnowledgeBase() as other, pytest.raises(KbgraphError, match="Upgrade kbgraph"):
            other.status()
    finally:
        cypher(kb, "MATCH (m:Kbgraph) SET m.version = m.version - 1")


def test_a_wrong_password_is_one_line_that_does_not_show_it(cli, monkeypatch):
    monkeypatch.setenv("KBGRAPH_NEO4J_PASSWORD", "not-the-password")
    done = cli("status")
    assert (done.code, done.err.count("\n")) == (1, 1)
    assert "refused the login" in done.err and "not-the-password" not in done.err


def test_an_unreachable_server_is_one_line(cli, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("KBGRAPH_NEO4J_URI", f"bolt://127.0.0.1:{closed.getsockname()[1]}")
        done = cli("status")
    assert (done.code, done.err.count("\n")) == (1, 1)
    assert "Cannot reach Neo4j" in done.err


def test_the_users_own_routing_driver_serves_and_stays_open(kb, server, table):
    uri = server.start().uri.replace("bolt://", "neo4j://")
    with neo4j.GraphDatabase.driver(uri, auth=("neo4j", server.password)) as driver:
        with KnowledgeBase(driver=driver) as routed:
            routed.load(table(("Q1", "a", "1")))
            routed.sync(table(("Q1", "a", "2")))
            assert exported(routed) == [("Q1", "a", "2")]
        assert driver.execute_query("MATCH (v:Value) RETURN v.text").records[0][0] == "2"


def test_a_deadlock_with_the_users_transaction_is_retried(kb, table):
    kb.load(table(("Q1", "a", "1")))
    sync = threading.Thread(target=kb.sync, args=[table(("Q1", "a", "2"))])
    waiting = "SHOW TRANSACTIONS YIELD status WHERE status STARTS WITH 'Blocked' RETURN status"
    with kb.db.driver.session() as session, session.begin_transaction() as theirs:
        # Neo4j ends the transaction that holds fewer locks, so this one takes many.
        theirs.run("UNWIND range(1, 200) AS n CREATE (:Entity {id: 'x' + n})").consume()
        theirs.run("MATCH (v:Value) SET v.note = 1").consume()
        sync.start()
        while not cypher(kb, waiting):
            time.sleep(0.02)
        with suppress(neo4j.exceptions.TransientError):
            theirs.run("MATCH (e:Tracked) SET e.note = 1").consume()
    sync.join()
    assert exported(kb) == [("Q1", "a", "2")]
    assert len(kb.history("Q1")) == 1
