"""`watch` as a process, while Neo4j, the wiki and the process itself fail in turn."""

import random
import signal
import subprocess
import sys
import time

from kbgraph import KnowledgeBase
from kbgraph.sources.export_json import to_wikibase_json
from tests.follow.support import Mirror, at_the_wiki, eventually, settings
from tests.helpers import cypher, empty
from tests.servers import SERVER_SETTINGS
from tests.sources.support import hours_ago, items
from tests.wikibase import faults

IMPATIENT = """
from kbgraph.refresh.watch import follower
follower.FIRST_WAIT, follower.LONGEST_WAIT = 0.1, 0.5
import kbgraph.__main__
"""


def test_through_every_outage_the_copy_and_a_consumer_end_equal_to_the_wiki(wiki, server_home):
    generator, ids = random.Random(0), list(items(wiki, 300, P1="0", at=hours_ago(99)))[:200]
    (server_home / "kbgraph.toml").write_text(settings(wiki) + SERVER_SETTINGS)
    command = [sys.executable, "-c", IMPATIENT, "--home", server_home, "watch", "--every", "2s"]

    def edit():
        standing = [k for k in ids if wiki.head(k) and "redirect" not in wiki.head(k).content]
        *edited, merged, target, deleted = generator.sample(standing, 8)
        for key in edited * 2:
            wiki.edit(key, P1=str(generator.random()), P2=f"Q{generator.randint(201, 210)}")
        wiki.edit(f"Q{generator.randint(201, 210)}", label=str(generator.random()))
        wiki.merge(merged, target)
        wiki.delete(deleted)

    def is_level():
        wanted = at_the_wiki(wiki, ids)
        held = {e.id: to_wikibase_json(e, {}, "en") for e in kb.entities()}
        names = cypher(kb, "MATCH (e:Entity) WHERE e.named_at IS NOT NULL RETURN e.id, e.label")
        return held == wanted and all(
            wiki.head(key).content["labels"]["en"]["value"] == label for key, label in names
        )

    with KnowledgeBase(server_home, private=True) as kb:
        empty(kb)
        kb.load(source=wiki.url, ids=ids)
        mirror, watcher = Mirror(kb), subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        try:
            eventually(lambda: wiki.stream.connections)
            # First, since what the server has planned is lost with it.
            edit()
            kb.db_stop()
            edit()
            kb.db_start()
            kb.close()
            eventually(is_level, 90)

            with wiki.stream.reordered():
                edit()
            wiki.stream.refusals.append(429)
            wiki.stream.cut()
            wiki.stream.centre = "codfw"
            wiki.inject(faults.status(429, 1), prop="revisions")
            wiki.inject(faults.cut_connection, times=5, action="wbgetentities")
            edit()
            eventually(is_level)
            mirror.catch_up()

            edit()
            time.sleep(0.3)
            watcher.kill()
            assert "Traceback" not in watcher.communicate()[1]
            edit()
            watcher = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
            eventually(is_level)
            assert mirror.catch_up() == mirror.whole()
            watcher.send_signal(signal.SIGTERM)
            assert ("Traceback" in watcher.communicate()[1], watcher.returncode) == (False, 0)
        finally:
            watcher.kill()
