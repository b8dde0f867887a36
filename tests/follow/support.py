import threading
import time
from contextlib import contextmanager

from tests.helpers import cypher
from tests.sources.support import CONTACT, as_exported, fetch


def settings(wiki=None, sync=""):
    """With a wiki, its stream is followed."""
    if wiki:
        wiki.stream.enabled = True
    stream = f'stream = "{wiki.stream_url}"' if wiki else ""
    return f'[source]\ncontact = "{CONTACT}"\n{stream}\n[sync]\n{sync}\n'


def tracked(kb):
    return {key for (key,) in cypher(kb, "MATCH (e:Tracked) RETURN e.id")}


def value(kb, entity_id, property_id="P1"):
    query = (
        "MATCH (:Entity {id: $id})-[:ATTRIBUTE {property: $p}]->(v) RETURN coalesce(v.text, v.id)"
    )
    return next((text for (text,) in cypher(kb, query, id=entity_id, p=property_id)), None)


def name(kb, entity_id):
    """Its label and description, and what it is merged into."""
    query = """MATCH (e:Entity {id: $id}) OPTIONAL MATCH (e)-[:MERGED_INTO]->(t)
               RETURN e.label, e.description, t.id"""
    return cypher(kb, query, id=entity_id)[0]


def runs(kb):
    return cypher(kb, "MATCH (run:Run) RETURN count(run)")[0][0]


def at_the_wiki(wiki, ids):
    """What a fresh load of these ids would export."""
    return as_exported(fetch(wiki, dict.fromkeys(ids)))


def eventually(holds, seconds=40):
    until = (asked := time.monotonic()) + seconds
    while not holds():
        assert time.monotonic() < until, "it never came true"
        # A costly question must leave the cores to what it waits for.
        time.sleep(min(max(0.05, time.monotonic() - asked), 0.5))
        asked = time.monotonic()


@contextmanager
def watching(kb, every="0.25s"):
    stop, errors = threading.Event(), []

    def watch():
        try:
            kb.watch(every=every, stop=stop)
        except BaseException as error:
            errors.append(error)

    (thread := threading.Thread(target=watch)).start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
        if errors:
            raise errors[0]


class Mirror:
    """A consumer that reads an entity only when `changes` names it."""

    def __init__(self, kb):
        self.kb, self.cursor, self.entities = kb, None, {}

    def catch_up(self):
        for change in self.kb.changes(self.cursor):
            self.entities.pop(change["entity"], None)
            self.entities |= self.whole(change["entity"])
            self.cursor = change["cursor"]
        return self.entities

    def whole(self, only=None):
        query = """
            MATCH (e:Entity) WHERE e.id = coalesce($id, e.id) AND (e:Tracked OR e.label IS NOT NULL)
            RETURN e.id, e:Tracked, e.label, e.description, e.revision, COLLECT {
              MATCH (e)-[r:ATTRIBUTE]->(v) RETURN r.property + coalesce(v.text, v.id) AS fact
              ORDER BY fact
            }"""
        return {key: rest for key, *rest in cypher(self.kb, query, id=only)}
