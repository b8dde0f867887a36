"""How soon `watch` has an edit in the graph, and its memory: `python -m benchmarks.watch`.

The wiki is the stand-in on loopback, and its entities are synthetic. `kbgraph watch` runs as a
process of its own. An edit's delay ends when `changes --follow`, another process, prints it.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import threading
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import psutil

from kbgraph import KnowledgeBase
from tests.wikibase import StandIn


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entities", type=int, default=100_000)
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument("--rate", type=int, default=50, help="events a second")
    parser.add_argument("--ours", type=int, default=50, help="one in so many is of a tracked one")
    options = parser.parse_args()
    with StandIn() as wiki, tempfile.TemporaryDirectory() as home:
        ids = fill(wiki, options.entities)
        settings = f'[source]\ncontact = "bench@example.org"\nstream = "{wiki.stream_url}"\n'
        (Path(home) / "kbgraph.toml").write_text(settings)
        with KnowledgeBase(home, private=True) as kb:
            try:
                kb.load(source=wiki.url, ids=ids, follow="P31")
                *_, last = kb.changes()
                measure(wiki, ids, home, last["cursor"], options)
            finally:
                kb.db_stop()


def fill(wiki: StandIn, count: int) -> list[str]:
    generator, long_ago = random.Random(0), datetime.now(UTC) - timedelta(days=2)
    ids = [f"Q{number}" for number in range(1, count + 1)]
    for key in ids:
        texts = {f"P{number}": generator.randbytes(8).hex() for number in range(1, 4)}
        links = {"P31": generator.choice(ids[:50]), "P4": generator.choice(ids)}
        wiki.edit(key, label=f"item {key}", at=long_ago, **texts, **links)
    wiki.stream.enabled = True
    return ids


def measure(wiki: StandIn, ids: list[str], home: str, cursor: str, options) -> None:
    command = [sys.executable, "-m", "kbgraph", "--home", home]
    watcher = subprocess.Popen([*command, "watch"], stderr=subprocess.DEVNULL)
    reader = subprocess.Popen(
        [*command, "changes", "--after", cursor, "--follow"], stdout=subprocess.PIPE
    )
    edited, delays, memory = {}, [], []

    def listen() -> None:
        for line in reader.stdout:
            if (key := json.loads(line)["entity"]) in edited:
                delays.append(time.monotonic() - edited.pop(key))

    threading.Thread(target=listen, daemon=True).start()
    try:
        while not wiki.stream.connections:
            time.sleep(0.1)
        generator, start = random.Random(1), time.monotonic()
        for number in range(options.seconds * options.rate):
            time.sleep(max(start + number / options.rate - time.monotonic(), 0))
            if number % options.ours:  # of this wiki too, so that each has to be looked up
                wiki.stream.publish(f"Q{generator.randint(10**7, 10**8)}", "edit", 10**9)
            elif (key := generator.choice(ids)) not in edited:
                edited[key] = time.monotonic()
                link = {"P4": generator.choice(ids)} if generator.random() < 0.5 else {}
                wiki.edit(key, P1=generator.randbytes(8).hex(), **link)
            if number % (options.rate * max(options.seconds // 10, 1)) == 0:
                memory.append(psutil.Process(watcher.pid).memory_info().rss >> 20)
        memory.append(psutil.Process(watcher.pid).memory_info().rss >> 20)
        time.sleep(10)
        cpu = sum(psutil.Process(watcher.pid).cpu_times()[:2])
    finally:
        for process in (watcher, reader):
            process.terminate()
            process.wait()
    median, p95, worst = np.percentile(delays, [50, 95, 100])
    print(f"{len(delays)} edits arrived, and {len(edited)} did not")
    print(f"delay: median {median:.2f} s, 95th percentile {p95:.2f} s, worst {worst:.2f} s")
    print(f"memory of watch, at each tenth of the time: {memory} MB; CPU {cpu:.0f} s")


if __name__ == "__main__":
    main()
