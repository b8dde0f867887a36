"""Kill kbgraph or Neo4j in the middle of a load or a sync, and check what is left.

python -m tests.faults SNAPSHOT LATER_SNAPSHOT [--kills 50] [--server-kills 10] [--seed 0]
"""

import argparse
import json
import os
import random
import subprocess
import sys
import time
from collections import Counter

import psutil

from kbgraph import KnowledgeBase
from tests.helpers import cypher, empty

# Smaller batches than the product's give a kill more boundaries to fall between.
COMMAND = "import kbgraph.store.write.writer as w; w.BATCH_RECORDS = 100; import kbgraph.__main__"


def state(kb):
    """By entity: its facts, with the digest and the history that must commit with them."""
    books = "MATCH (e:Tracked) RETURN e.id, [e['held:tables'], COUNT { (e)-[:CHANGED]->() }]"
    books = {
        key: (json.loads(held)["digest"], changes) for key, (held, changes) in cypher(kb, books)
    }
    return {e.id: (sorted(e.terms), sorted(e.statements), books[e.id]) for e in kb.entities()}


class FaultRun:
    def __init__(self, kb, first, later=None, seed=0):
        self.kb, self.rng = kb, random.Random(seed)
        self.commands = [["load", first]]
        if later:
            self.commands.append(["sync", "--all", "--force", "--source", later])
        self.states, self.batches = [{}], []
        empty(kb)
        for command in self.commands:
            assert self.start(command).wait() == 0
            self.batches.append(self.committed(len(self.states)))
            self.states.append(state(kb))

    def committed(self, run):
        """How many batches the run has committed, or -1 before it has begun."""
        query = "OPTIONAL MATCH (r:Run {id: $id}) RETURN coalesce(r.batches, -1)"
        return cypher(self.kb, query, id=run)[0][0]

    def start(self, command):
        arguments = [sys.executable, "-c", COMMAND, "--home", self.kb.home, *command]
        return subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def trial(self, stage, kill_server):
        """Say how far the work had come: not begun, part way or finished."""
        kb, old, new = self.kb, self.states[stage], self.states[stage + 1]
        empty(kb)
        if stage:
            kb.load(self.commands[0][1])
        process, batches = self.start(self.commands[stage]), self.rng.randrange(self.batches[stage])
        while self.committed(stage + 1) < batches and process.poll() is None:
            time.sleep(0.005)
        time.sleep(self.rng.uniform(0, 0.03))
        if kill_server:
            psutil.Process(kb.server.running().pid).kill()
            while kb.server.running():
                time.sleep(0.05)
            kb.close()
            kb.server.start()
            assert process.wait() in (0, 1)  # it goes on if the server is back within its retries
        else:
            process.kill()
            process.wait()

        with kb.workspace.writing():  # waits for a commit that was on its way
            left = state(kb)
        assert old.keys() <= left.keys() <= new.keys()
        assert all(entity in (old.get(key), new[key]) for key, entity in left.items())
        assert self.start(self.commands[stage]).wait() == 0
        assert state(kb) == new
        assert kb.verify(self.commands[stage][-1]).problems == []
        return "not begun" if left == old else "finished" if left == new else "part way"

    def run(self, kills, server_kills):
        trials = [False] * kills + [True] * server_kills
        return Counter(
            ("Neo4j" if server else "kbgraph", self.trial(number % 2, server))
            for number, server in enumerate(trials)
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("snapshots", nargs=2)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--server-kills", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    os.environ.pop("KBGRAPH_NEO4J_URI", None)
    with KnowledgeBase().scratch() as kb:
        run = FaultRun(kb, *options.snapshots, options.seed)
        for (victim, when), count in sorted(run.run(options.kills, options.server_kills).items()):
            print(f"{victim} killed, work {when}: {count}")
    print("Every entity was wholly old or wholly new, and every rerun equalled an undisturbed run.")


if __name__ == "__main__":
    main()
