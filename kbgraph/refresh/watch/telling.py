"""One line for what a follower has written."""

import logging

from kbgraph.refresh.outcome import Outcome

_NAMED = 3

log = logging.getLogger(__name__)


def tell_of_run(outcome: Outcome) -> None:
    edited = {edit["entity"]: edit["label"] for edit in outcome.edits}
    names = [
        f"{label} ({key})" if label not in (None, key) else key for key, label in edited.items()
    ]
    more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    parts = [f"changed {', '.join(names[:_NAMED])}{more}"] if names else []
    if renamed := outcome.counts.get("renamed"):
        parts.append(f"took {renamed:,} new {'name' if renamed == 1 else 'names'}")
    if held_back := outcome.counts["held_back"]:
        parts.append(f"held back edits to {held_back:,}")
    if parts:
        log.info("%s: run %d %s.", outcome.source, outcome.run, "; ".join(parts))


def tell_of_members(source: str, count: int) -> None:
    if count:
        log.info("%s: now tracking %s more.", source, f"{count:,}")
