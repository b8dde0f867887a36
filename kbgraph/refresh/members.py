"""Track entities of a live wiki that the user did not name one by one."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from kbgraph.errors import InputError, StoppedEarly
from kbgraph.refresh.feeds.wiki import WikiFeed, connect
from kbgraph.refresh.opening import find_source
from kbgraph.refresh.pipeline import Mode, refresh
from kbgraph.refresh.places import locate
from kbgraph.refresh.source import SourceOptions, configured_places
from kbgraph.store.read.entities import read_states
from kbgraph.store.sources import read_sources
from kbgraph.workspace import Workspace


def live_sources(workspace: Workspace) -> list[str]:
    """Their names, those that the settings give first."""
    stored = read_sources(workspace.db)
    configured = configured_places(stored, workspace.settings, workspace.home)
    followed = [name for name, spec in stored.items() if spec.url and name not in configured]
    return [name for name, place in configured.items() if place.url] + followed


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


def track_new_members(workspace: Workspace, given: SourceOptions) -> int:
    """Of a source's query. `run.sparql` is the query of the first live source."""
    query, settings = (
        workspace.settings.run.sparql,
        workspace.settings.sources.get(given.name or ""),
    )
    if query and given.name == live_sources(workspace)[0] and not (settings and settings.sparql):
        given = replace(given, sparql=workspace.home / Path(query).expanduser())
    with open_wiki(workspace, given) as feed:
        return track(workspace, feed, feed.selected(feed.spec.sparql))
