"""Heal a graph that holds a time in the future, after which nothing would be checked again."""

import logging
from datetime import datetime
from typing import Any

from more_itertools import chunked
from msgspec.structs import replace

from kbgraph.graph.times import DAY, seconds
from kbgraph.store import codec
from kbgraph.store.database import Database, Record

_BATCH = 10_000
_TIMES = ("at", "since", "scored_at", "demand_at", "trained_at", "trained_until", "made_at")

log = logging.getLogger(__name__)


def holds_future(db: Database, now: datetime) -> bool:
    return bool(db.read("clocks/future", now=now)[0]["found"])


def heal_future(db: Database, now: datetime) -> None:
    """Each batch leaves its entities whole, and a second call finishes an interrupted one."""
    log.warning("The graph holds times in the future. Moving them back, so that checks go on.")
    found = db.read("clocks/read", now=seconds(now), held=codec.HELD, checked=codec.CHECKED)
    for batch in chunked(found, _BATCH):
        rows = [_healed(record, seconds(now)) for record in batch]
        db.write("clocks/write", rows=rows, now=seconds(now))
    db.write_in_batches("clocks/pull_back", now=now, keys=_TIMES)


def _healed(record: Record, now: int) -> dict[str, Any]:
    """Its true time is unknown, but lies after the last real check. So any later file counts."""
    entity_id, checks, states = record
    real = [check for check in checks if check <= now]
    guess = min(real[-1] + DAY, now) if real else now
    properties: dict[str, Any] = {"checks": sorted({*real, guess}) if real != checks else real}
    for origin, held, checked in states:
        keys, state = codec.source_keys(origin), codec.decode_state(held)
        if state.since > now:
            properties[keys.held] = codec.encode(replace(state, since=guess))
        if checked and checked > now:
            properties[keys.checked] = real[-1] if real and state.since <= now else 0
    return {"id": entity_id, "properties": properties}
