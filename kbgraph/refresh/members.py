"""Track entities of a live wiki that a log has asked about."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from kbgraph.errors import InputError, StoppedEarly
from kbgraph.refresh.feeds.wiki import WikiFeed, connect
from kbgraph.refresh.opening import find_source
from kbgraph.refresh.pipeline import Mode, refresh
from kbgraph.refresh.places import locate
from kbgraph.refresh.sets.defining import live_sources
from kbgraph.refresh.source import SourceOptions
from kbgraph.store.read.entities import read_states
from kbgraph.workspace import Workspace


@contextmanager
def open_wiki(workspace: Workspace, given: SourceOptions) -> Iterator[WikiFeed]:
    """The wiki that is given, or else the first live source."""
    if not (given.place or given.name):
        given = replace(given, name=next(iter(live_sources(workspace)), None))
    if not (locate(given.place).url if given.place else given.name):
        raise InputError("--discover needs a live source: --source wikidata, or an api.php.")
    spec, access = find_source(workspace, replace(given, loading=True))
    with connect(workspace, access) as wiki:
        yield WikiFeed(workspace, spec, access, wiki)


def track(workspace: Workspace, feed: WikiFeed, ids: Sequence[str]) -> int:
    """Load those of these ids that the source has never held, and count them."""
    held = read_states(workspace.db, feed.spec.name, ids)
    if not (new := [key for key in ids if key not in held]):
        return 0
    outcome = refresh(workspace, feed, lambda _: new, Mode("load"))
    if outcome.stopped:
        raise StoppedEarly(outcome.stopped)
    return outcome.counts["new"]
