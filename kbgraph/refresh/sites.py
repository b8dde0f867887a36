"""Which source an address with {id} is, and what form its ids have."""

from functools import partial

from msgspec.structs import replace

from kbgraph.errors import InputError
from kbgraph.graph import Entity, is_id
from kbgraph.graph.ids import bare_id
from kbgraph.graph.sources import Sources, SourceSpec
from kbgraph.refresh.feeds.web import sample
from kbgraph.refresh.sets.defining import site_ids
from kbgraph.refresh.source import Access
from kbgraph.refresh.wikis import identify
from kbgraph.sources.web.template import iri_pattern
from kbgraph.store.read.entities import sample_ids
from kbgraph.workspace import Workspace

_SAMPLE = 5000


def identify_site(
    workspace: Workspace, stored: Sources, spec: SourceSpec, access: Access
) -> SourceSpec:
    db, place, given = workspace.db, access.place, access.given
    if spec.template == place.template and not spec.url:
        return spec
    own = workspace.settings.sources.get(spec.name)
    named = bool(given.name or own) or spec.name != place.default_name(None)
    if spec.url:
        raise InputError(
            f"The source {spec.name!r} is followed through its API, which tells what has changed. "
            "Leave out --source, or give these pages a --name of their own."
        )
    if spec.template and given.place and not given.name:
        raise InputError(
            f"The source {spec.name!r} is at {spec.template}. If it has moved, give "
            f"--name {spec.name}; if these are other entities, a new --name."
        )
    held = sample_ids(db, spec.name, _SAMPLE)
    spec = replace(spec, iri_pattern=spec.iri_pattern or iri_pattern(place.template, held))
    ask = partial(sample, workspace, access)
    ids = [key for key in held or site_ids(spec, access) if is_id(bare_id(key))]
    if not (ids and ask(ids, 1)) or (spec.id_space is not None and given.force):
        return spec

    def of_source(other: SourceSpec) -> list[Entity]:
        return ask(sample_ids(db, other.name, _SAMPLE))

    return identify(db, stored, spec, place, of_source, named=named)
