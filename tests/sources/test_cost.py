"""What a sync costs, on synthetic entities. `pytest -s` prints the figures."""

import os
import random

from tests.sources.support import hours_ago


def test_syncing_entities_of_which_2_percent_changed(live, wiki):
    size = int(os.environ.get("COST_ENTITIES", 2000))
    generator = random.Random(0)
    ids = [f"Q{number}" for number in range(1, size + 1)]
    for entity_id in ids:
        parts = {f"P{number}": generator.randbytes(16).hex() for number in range(1, 6)}
        wiki.edit(entity_id, label=f"item {entity_id}", at=hours_ago(48), **parts)
    [everything] = live.load(source=wiki.url, ids=ids, hold_back="0")
    print(f"\nload: {everything.requests} requests, {everything.bytes} bytes")
    for way in ("recent changes", "revision checks"):
        for entity_id in generator.sample(ids, size // 50):
            for _ in range(generator.randint(1, 2)):
                wiki.edit(entity_id, P1=generator.randbytes(16).hex())
        outcome = live.sync(all=True)
        print(f"{way}: {outcome.requests} requests, {outcome.bytes} bytes")
        assert (outcome.way, len(outcome.edits)) == (way, size // 50)
        assert outcome.requests <= size / 50 + 20
        assert outcome.bytes <= everything.bytes / 10
        wiki.feed_starts = hours_ago(-1)
