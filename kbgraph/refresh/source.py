"""Which source a command means, and all that is said of it. Nothing here reads the graph.

What is said of a source comes from, in rising order: [source], the options that it was loaded
with, [sync] if that is about it, [sources.NAME], and this command's options.
"""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from dataclasses import replace as changed
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec.structs import asdict, replace

from kbgraph.errors import InputError
from kbgraph.graph.sources import KeyKind, Sources, SourceSpec
from kbgraph.graph.stored import PIN
from kbgraph.graph.times import When, parse_duration
from kbgraph.refresh.places import Address, Place, locate, place_of
from kbgraph.settings import Settings
from kbgraph.settings.source import SourceSettings
from kbgraph.sources.options import ReadOptions
from kbgraph.sources.snapshots import Snapshot
from kbgraph.store.sources import loaded

if TYPE_CHECKING:
    from kbgraph.sources.transport import Pace

KEPT = ("languages", "properties", "references", "summaries")
_REMEMBERED = (*KEPT, "complete", "key")
_MEMBERS = ("ids", "sparql", "follow", "depth")
_COLUMNS = ("entity_column", "attribute_column", "value_column")
_LAYOUT = (*_COLUMNS, "shape", "sheet", "format", "encoding")


@dataclass(frozen=True, kw_only=True)
class SourceOptions:
    """What one command says of a source. None says nothing."""

    place: Address | None = None
    name: str | None = None
    reading: ReadOptions | None = None
    ids: Sequence[str | Path] | None = None
    sparql: Path | str | None = None
    default_sparql: Path | None = None  # where the source's own settings give no query
    follow: Sequence[str] | None = None
    depth: int | None = None
    set_name: str | None = None
    names: Path | str | None = None
    complete: bool | None = None
    key: KeyKind | None = None
    contact: str | None = None
    hold_back: timedelta | str | None = None
    max_requests: int | None = None
    as_of: When | None = None
    loading: bool = False  # [sync] says nothing of a load
    force: bool = False
    deadline: float | None = None  # a reading of time.monotonic
    pace: "Pace | None" = None  # where other threads ask the same wiki

    @property
    def names_members(self) -> bool:
        filters = self.reading and (self.reading.ids is not None or self.reading.claims)
        return bool(self.ids or self.sparql or filters)


@dataclass(frozen=True, kw_only=True)
class Access:
    """How one command reaches a source."""

    given: SourceOptions
    place: Place
    layout: dict[str, str]
    ids: Sequence[str | Path]
    claims: Sequence[str]
    sparql: Path | str | None
    follow: Sequence[str]
    depth: int | None
    budget: int | None
    wiki: SourceSettings
    hold_back: timedelta
    max_requests: int
    snapshot: Snapshot | None = None  # of a history that is being loaded; else the newest
    is_last: bool = True
    # Then states cannot move while they are read, and a record that is as it was needs no facts.
    for_one_sync: bool = False
    names_read: dict[Path, dict[str, str]] = field(default_factory=dict)


def resolve_source(
    stored: Sources, settings: Settings, given: SourceOptions, home: Path
) -> SourceSpec:
    """The source as this command is to take it. The name decides first."""
    name = _choose_name(stored, settings, given, home)
    if name == PIN or not re.fullmatch(r"\w[\w .:@\[\]-]{0,99}", name):
        raise InputError(f"A source cannot be named {name!r}. Use letters, digits and dashes.")
    if name not in stored and (
        twin := next((n for n in stored if n.lower() == name.lower()), None)
    ):
        raise InputError(f"There is a source {twin!r} already. Write it so, or give another name.")
    spec = stored.get(name) or SourceSpec(name)
    said, by_option = _said(stored, settings, given, home, spec), _said_by_options(given)
    space = said.get("id_space", spec.id_space)
    if name in stored and space != spec.id_space and (space or spec.id_space):
        raise InputError(
            f"The ids of {name!r} are stored already. Take id_space out of its settings."
        )
    text = frozenset(said.get("text_attributes", ()))
    links = frozenset(said.get("link_attributes", ()))
    if both := links & text:
        raise InputError(f"{min(both)} cannot be both a link and a text attribute; choose one")
    return replace(
        spec,
        keep=changed(settings.source.keep, **{k: _plain(said[k]) for k in KEPT if k in said}),
        complete=said.get("complete", False),
        key=said.get("key", "id"),
        remembered=spec.remembered | {k: by_option[k] for k in _REMEMBERED if k in by_option},
        names=str(Path(said["names"]).resolve()) if "names" in said else spec.names,
        link_attributes=spec.link_attributes - text | links,
        text_attributes=spec.text_attributes - links | text,
        id_space=space,
    )


def resolve_access(
    stored: Sources, settings: Settings, given: SourceOptions, home: Path, spec: SourceSpec
) -> Access:
    said, sync = _said(stored, settings, given, home, spec), settings.sync
    place = (
        locate(given.place)
        if given.place
        else configured_places(stored, settings, home).get(spec.name)
    )
    if not (place := place or place_of(spec)):
        loaded(stored, spec.name)
        raise InputError(f"The source {spec.name!r} left nothing to read again. Give --source.")
    wiki = {
        k: said[k]
        for k in ("contact", "sparql_endpoint", "stream", "requests_per_minute")
        if k in said
    }
    # A source's own query and ids say what it tracks, unless the command names its own.
    members = _said_by_options(given) if given.names_members else said
    return Access(
        given=given,
        place=place,
        layout={k: said[k] for k in _LAYOUT if k in said},
        ids=members.get("ids", ()),
        claims=members.get("claims", ()),
        sparql=members.get("sparql", given.default_sparql),
        follow=members.get("follow", ()),
        depth=members.get("depth"),
        budget=said.get("budget", sync.budget or None),
        wiki=replace(settings.source, **wiki, **{k: getattr(spec.keep, k) for k in KEPT}),
        hold_back=parse_duration(said.get("hold_back", sync.hold_back)),
        max_requests=said.get("max_requests", sync.max_requests),
    )


def readable_sources(stored: Sources, settings: Settings, home: Path) -> list[str]:
    """The names of the sources that can be read again with no more said."""
    names = [name for name, spec in stored.items() if place_of(spec)]
    if known := list(dict.fromkeys([*names, *configured_places(stored, settings, home)])):
        return known
    if stored:
        raise InputError("The last load left nothing to read again. Give --source.")
    raise InputError("The graph is empty. Run `kbgraph load` first.")


def _choose_name(stored: Sources, settings: Settings, given: SourceOptions, home: Path) -> str:
    if given.name:
        return given.name
    if not given.place:
        if name := _subject_of_sync(stored, settings, home):
            return name
        first, *others = names = readable_sources(stored, settings, home)
        if others:
            raise InputError(
                f"The graph has several sources. Give --name, one of: {', '.join(names)}."
            )
        return first
    place = locate(given.place)
    configured = [n for n, p in configured_places(stored, settings, home).items() if p.holds(place)]
    if name := place.owner(stored) or next(iter(configured), None):
        return name
    named = stored.get(settings.sync.name)
    fits = not (place.custom or (place.url and named and named.id_space is None))
    if settings.sync.name and fits and not given.loading:
        return settings.sync.name
    return _default(stored, place, given.reading.format if given.reading else None, given.loading)


def _subject_of_sync(stored: Sources, settings: Settings, home: Path) -> str | None:
    """The one source that [sync] speaks of, if it names or places one."""
    if settings.sync.name or not settings.sync.source:
        return settings.sync.name or None
    place = locate(settings.sync.source, home)
    return place.owner(stored) or _default(stored, place, None, loading=False)


def _default(stored: Sources, place: Place, format: str | None, loading: bool) -> str:
    """Only a load makes a source. For other commands, a new place is the only file source's."""
    name, with_files = place.default_name(format), [s.name for s in stored.values() if s.files]
    is_only = (
        (place.paths or place.template) and len(stored) == len(with_files) == 1 and not loading
    )
    return with_files[0] if is_only else name


def configured_places(stored: Sources, settings: Settings, home: Path) -> dict[str, Place]:
    """The places that the settings give, by source."""
    addresses: dict[str, Address | None] = {}
    if name := _subject_of_sync(stored, settings, home):
        addresses[name] = settings.sync.source
    addresses |= {name: own.source for name, own in settings.sources.items() if own.source}
    return {name: locate(address, home) for name, address in addresses.items() if address}


def _said(
    stored: Sources, settings: Settings, given: SourceOptions, home: Path, spec: SourceSpec
) -> dict[str, Any]:
    said = dict(spec.remembered)
    if not given.loading and _subject_of_sync(stored, settings, home) in (None, spec.name):
        said |= {"complete": True} if settings.sync.complete else {}
        said |= {"key": "name"} if settings.sync.key == "name" else {}
    if own := settings.sources.get(spec.name):
        section = {key: value for key, value in asdict(own).items() if value is not None}
        section |= {
            k: home / Path(section[k]).expanduser() for k in ("names", "sparql") if k in section
        }
        if own.ids:
            section["ids"] = [home / i if (home / i).is_file() else i for i in own.ids]
        said |= section
    if contact := os.environ.get("KBGRAPH_CONTACT"):
        said["contact"] = contact
    return said | _said_by_options(given)


def _said_by_options(given: SourceOptions) -> dict[str, Any]:
    reading, plain = given.reading or ReadOptions(), ReadOptions()
    said = {f.name: _plain(getattr(reading, f.name)) for f in fields(reading)}
    said = {key: value for key, value in said.items() if value != getattr(plain, key)}
    keys = (*_MEMBERS, "names", "complete", "key", "contact", "hold_back", "max_requests")
    return said | {key: value for key in keys if (value := getattr(given, key)) is not None}


def _plain(value: Any) -> Any:
    """One spelling for a collection, however it was given or stored."""
    if isinstance(value, set | frozenset):
        return tuple(sorted(value))
    return tuple(value) if isinstance(value, list) else value
