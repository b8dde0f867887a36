"""One line for what a follower has written."""

import logging

from kbgraph.errors import GuardError
from kbgraph.phrases import counted, labelled, listed
from kbgraph.refresh.outcome import Outcome

_NAMED = 3

log = logging.getLogger(__name__)


def tell_of_run(outcome: Outcome) -> None:
    edited = {edit["entity"]: edit["label"] for edit in outcome.edits}
    names = [labelled(label, key) for key, label in edited.items()]
    parts = [f"changed {listed(names, _NAMED)}"] if names else []
    if renamed := outcome.counts.get("renamed"):
        parts.append(f"took {counted(renamed, 'new name')}")
    if held_back := outcome.counts["held_back"]:
        parts.append(f"held back edits to {held_back:,}")
    if parts:
        log.info("%s: run %d %s.", outcome.source, outcome.run, "; ".join(parts))


def tell_of_refusal(source: str, error: GuardError) -> None:
    log.error("%s: %s", source, str(error).replace("--force", "`sync --force`"))


def tell_of_members(source: str, count: int) -> None:
    if count:
        log.info("%s: now tracking %s more.", source, f"{count:,}")
