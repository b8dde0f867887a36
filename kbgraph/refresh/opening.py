"""From what a command says to a source that is open."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cache, partial

from kbgraph import refresh as stages
from kbgraph.graph import Entity, Reading
from kbgraph.graph.sources import Sources, SourceSpec
from kbgraph.graph.spool import Spool
from kbgraph.refresh import feeds
from kbgraph.refresh.feeds.asked import AskedFeed
from kbgraph.refresh.feeds.feed import Feed
from kbgraph.refresh.feeds.files import FilesFeed
from kbgraph.refresh.source import Access, SourceOptions, resolve_access, resolve_source
from kbgraph.refresh.wikis import Sampler, identify
from kbgraph.sources.dumps import first_entities
from kbgraph.sources.snapshots import find_snapshots
from kbgraph.store.sources import loaded, read_sources
from kbgraph.tuning import bulk_work
from kbgraph.workspace import Workspace

_SAMPLE = 500

log = logging.getLogger(__name__)


def find_source(workspace: Workspace, given: SourceOptions) -> tuple[SourceSpec, Access]:
    stored = read_sources(workspace.db)
    spec = resolve_source(stored, workspace.settings, given, workspace.home)
    access = resolve_access(stored, workspace.settings, given, workspace.home, spec)
    found = _identified(workspace, stored, spec, access)
    if found.name != spec.name:
        return find_source(workspace, replace(given, name=found.name))
    for name, section in workspace.settings.sources.items():
        if name not in stored and name != spec.name and not section.source:
            log.warning("[sources.%s] has no effect: no source of that name is loaded.", name)
    if not given.loading:
        loaded(stored, spec.name)
    return found, access


@contextmanager
def open_source(workspace: Workspace, spec: SourceSpec, access: Access) -> Iterator[Feed]:
    with bulk_work(), ExitStack() as stack:
        feed: Feed
        if access.place.url:
            wiki = stack.enter_context(feeds.wiki.connect(workspace, access))
            feed = feeds.wiki.WikiFeed(workspace, spec, access, wiki)
        elif access.place.template:
            site = stack.enter_context(feeds.web.connect(workspace, spec, access))
            feed = feeds.web.WebFeed(workspace, spec, access, site)
        elif access.place.custom:
            feed = AskedFeed(workspace, spec, access)
        else:
            feed = FilesFeed(workspace, spec, access, stack)
        if isinstance(feed, AskedFeed):
            feed.ahead = stack.enter_context(Spool[Reading](Reading, chunk=500))
        yield feed


def _identified(
    workspace: Workspace, stored: Sources, spec: SourceSpec, access: Access
) -> SourceSpec:
    """A wiki, or a dump of one, that the source has not been read from before."""
    place, given = access.place, access.given
    if place.template:
        return stages.sites.identify_site(workspace, stored, spec, access)
    own = spec.name in stored and place.owner({spec.name: stored[spec.name]})
    vouched = spec.name in stored and given.force
    if spec.id_space is not None and (own or vouched):
        return spec
    if not (place.url or place.is_json(access.layout.get("format"))):
        return spec
    named = bool(given.name) or spec.name != place.default_name(access.layout.get("format"))
    return identify(workspace.db, stored, spec, place, _sampler(workspace, access), named=named)


def _sampler(workspace: Workspace, access: Access) -> Sampler:
    if access.place.url:
        return partial(feeds.wiki.sample, workspace, access)

    @cache
    def first() -> list[Entity]:
        paths = access.place.lasting_paths  # a pipe cannot be sampled, and then read
        return first_entities(find_snapshots(paths)[-1].paths, _SAMPLE) if paths else []

    return lambda _: first()
