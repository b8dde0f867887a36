import hashlib
import json
import os
import resource
import shutil
import stat
import subprocess
import sys
import threading
import time
import zipfile
from contextlib import suppress
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import psutil
import pytest
from neo4j.exceptions import DriverError, Neo4jError

from kbgraph import InputError, KbgraphError, KnowledgeBase
from kbgraph.store.failures import database_failed
from kbgraph.store.server.jars import fetch_jars
from kbgraph.synthetic import write_example
from tests.faults import FaultRun
from tests.helpers import cypher, empty, exported, write_table
from tests.servers import SERVER_SETTINGS


@pytest.fixture(scope="module")
def private(server_home):
    """A server started by two commands at once, over a state file that names a stranger."""
    KnowledgeBase(home := server_home).db_stop()
    (home / "neo4j").mkdir(mode=0o700, exist_ok=True)
    stale = {"pid": os.getpid(), "started": -99, "bolt_port": 0, "http_port": 0, "ready": True}
    (home / "neo4j" / "server.json").write_text(json.dumps(stale))
    command = [sys.executable, "-m", "kbgraph", "--home", home, "db", "start", "--format", "json"]
    starts = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
    with KnowledgeBase(home, private=True) as kb:
        kb.said = [json.loads(start.communicate()[0])[0] for start in starts]
        yield kb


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


def test_a_download_with_the_wrong_hash_is_refused_and_leaves_no_file(tmp_path, monkeypatch):
    (tmp_path / "a.jar").write_bytes(b"served")
    lock, cache = tmp_path / "lock", tmp_path / "cache"
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as mirror:
        threading.Thread(target=mirror.serve_forever, args=[0.01], daemon=True).start()
        address = f"http://127.0.0.1:{mirror.server_port}"
        monkeypatch.setattr(time, "sleep", lambda _: None)  # between the retries
        lock.write_text(f"a.jar {hashlib.sha256(b'promised').hexdigest()}\n")
        with pytest.raises(KbgraphError, match="wrong SHA-256"):
            fetch_jars(address, lock, cache)
        assert list(cache.iterdir()) == []
        lock.write_text(f"a.jar {hashlib.sha256(b'served').hexdigest()}\n")
        assert fetch_jars(address, lock, cache)[0].read_bytes() == b"served"
        mirror.shutdown()


def test_killing_neo4j_leaves_each_entity_whole_and_a_rerun_finishes(private, tmp_path):
    [first] = write_example(tmp_path, entities=200, snapshots=1).snapshots
    assert FaultRun(private, first).run(kills=0, server_kills=1).total() == 1


SAVED, LATER = [("Q1", "a", "saved")], [("Q1", "a", "later")]
SETTINGS, MINE = f"{SERVER_SETTINGS}[sync]\nbudget = 7\n", f"{SERVER_SETTINGS}# mine"


@pytest.fixture(scope="module")
def backup(private, tmp_path_factory):
    folder = tmp_path_factory.mktemp("backup")
    empty(private)
    private.load(write_table(folder / "saved.csv", SAVED))
    (private.home / "models").mkdir()
    (private.home / "models" / "saved.safetensors").write_bytes(b"weights")
    (private.home / "kbgraph.toml").write_text(SETTINGS)
    private.db_backup(folder / "home.zip")
    return folder / "home.zip"


def files(home):
    """All but the server's own."""
    paths = (path.relative_to(home) for path in home.rglob("*") if path.is_file())
    return {str(path): (home / path).read_bytes() for path in paths if path.parts[0] != "neo4j"}


def test_c41_only_the_owner_reads_a_backup(backup):
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600


@pytest.mark.parametrize(
    "fault", ["cut", "flipped", "cut dump", "bomb", "../x", "models/../../x", "neo4j/password"]
)
def test_c29_a_hostile_or_cut_backup_changes_nothing(private, backup, tmp_path, fault):
    whole, bad = backup.read_bytes(), tmp_path / "bad"
    if fault == "cut":
        bad.write_bytes(whole[:-50])
    elif fault == "flipped":
        bad.write_bytes(whole.replace(b"weights", b"weighty"))
    elif fault == "cut dump":
        bad.write_bytes(zipfile.Path(backup, "neo4j.dump").read_bytes()[:2000])
    else:
        with zipfile.ZipFile(shutil.copy(backup, bad), "a") as archive:
            if fault == "bomb":
                archive.writestr("models/large", bytes(10**7), zipfile.ZIP_DEFLATED)
            else:
                archive.writestr(fault, "theirs")
    before = exported(private), files(private.home), private.db_status()
    with pytest.raises(InputError, match="the graph is kept"):
        private.db_restore(bad, force=True)
    assert (exported(private), files(private.home), private.db_status()) == before


def test_c29_a_bare_dump_restores_and_leaves_the_models(private, backup, table, tmp_path):
    (dump := tmp_path / "graph.dump").write_bytes(zipfile.Path(backup, "neo4j.dump").read_bytes())
    private.load(table(*LATER), force=True)
    before = files(private.home)
    with pytest.raises(InputError, match="--force"):
        private.db_restore(dump)
    private.db_restore(dump, force=True)
    assert (exported(private), files(private.home)) == (SAVED, before)


def test_c35_the_next_command_recovers_from_a_failed_write(private, backup, table):
    before = exported(private)
    # A limit on its files' size fails the server part way through a write, as a full disk does.
    server = psutil.Process(private.db_status()["pid"])
    log = max((private.server.folder / "data/transactions/neo4j").glob("neostore.*"))
    server.rlimit(resource.RLIMIT_FSIZE, (log.stat().st_size + 50_000, resource.RLIM_INFINITY))
    large = table(*((f"Q{n}", "a", "1") for n in range(2, 3000)))
    with pytest.raises(KbgraphError, match="File too large"):
        private.load(large, name="large")
    server.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    assert exported(private) == before
    assert private.load(large, name="large")[0].counts["new"] == 2998


def test_c35_a_full_disk_is_named():
    assert "disk is full" in str(database_failed("No space left on device", private=True))


def test_c36_a_stop_during_a_write_is_one_line_soon(private, backup, table):
    empty(private)
    private.load(table(*SAVED))
    command = [sys.executable, "-m", "kbgraph", "--home", private.home, "sync", "--source"]
    with private.db.session() as session:
        session.begin_transaction().run("MATCH (e:Tracked) SET e.mine = 1").consume()
        sync = subprocess.Popen([*command, table(*LATER)], stderr=subprocess.PIPE, text=True)
        assert "Waiting" in sync.stderr.readline()
        private.server.stop()
        [line] = sync.communicate(timeout=20)[1].splitlines()
        with suppress(DriverError, Neo4jError):
            session.close()
    assert (sync.returncode, line.startswith("Error: Cannot reach Neo4j")) == (1, True)
    private.close()


def test_c29_c30_a_ruined_home_is_restored_whole(private, backup):
    private.db_stop()
    data, home = private.server.folder / "data", private.home
    (data / "databases/neo4j/neostore").write_bytes(b"damaged")
    shutil.rmtree(data / "transactions/neo4j")
    private.server.password_file.unlink()
    (home / "models/saved.safetensors").rename(home / "models/later.safetensors")
    (home / "kbgraph.toml").write_text(MINE)
    with KnowledgeBase(home, private=True) as kb:
        kb.db_restore(backup, force=True)
        assert (exported(kb), kb.settings.sync.budget) == (SAVED, 7)
        started = time.monotonic()
        kb.pin("Q1", "a", "mine")
        assert time.monotonic() - started < 20  # the backup's own lease is not waited for
    assert files(home) == {
        "models/saved.safetensors": b"weights",
        "kbgraph.toml": SETTINGS.encode(),
        "kbgraph.toml.before-restore": MINE.encode(),
    }
    assert stat.S_IMODE((home / "models/saved.safetensors").stat().st_mode) == 0o600


@pytest.mark.parametrize("stopped_at", ["new path", "old path", "other disk"])
def test_c37_the_server_of_a_moved_home_is_found_and_stopped(tmp_path, stopped_at):
    old, new, copy = tmp_path / "old", tmp_path / "new", tmp_path / "copy"
    (old / "neo4j/data/databases/system").mkdir(parents=True)  # spares setting a password
    (old / "neo4j/password").write_text("not needed")
    server = psutil.Process(KnowledgeBase(old).server._spawn().pid)  # it need not be ready
    try:
        server.suspend()
        shutil.copytree(old, copy, ignore=shutil.ignore_patterns("classes"))
        assert not KnowledgeBase(copy).db_stop()
        if stopped_at == "other disk":
            copy.rename(new)
            shutil.rmtree(old)
        else:
            old.rename(new)
        assert KnowledgeBase(old if stopped_at == "old path" else new).db_stop()
        assert not server.is_running() or server.status() == psutil.STATUS_ZOMBIE
    finally:
        with suppress(psutil.NoSuchProcess):
            server.kill()
