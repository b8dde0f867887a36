"""The set that a load, or the settings, describe, and its name."""

import re
from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path

from kbgraph import sources
from kbgraph.errors import InputError
from kbgraph.graph.entities import MAX_KEY_LENGTH, is_id
from kbgraph.graph.ids import in_space
from kbgraph.graph.iri_names import is_iri
from kbgraph.graph.paths import ANY, Paths
from kbgraph.graph.sources import SourceSpec
from kbgraph.graph.subsets import Definition, Subset
from kbgraph.refresh.source import Access, configured_places
from kbgraph.sources.cells import normal_key
from kbgraph.sources.downloads import open_download
from kbgraph.sources.files import open_text
from kbgraph.sources.web.template import ID, end_of, id_in
from kbgraph.store.sources import read_sources
from kbgraph.store.subsets import read_sets
from kbgraph.workspace import Workspace

_NAME = re.compile(r"\w[\w .:@=,\[\]-]{0,99}")
_WIKI_ID = re.compile(r"(?i)\b[QP][1-9][0-9]*\b")
_FILE_NAME = re.compile(r"(?i)-|[^:]*\.(txt|csv|tsv|json|xlsx)")


def described(spec: SourceSpec, access: Access) -> Definition | None:
    """None for a load of whole files."""
    given, query = access.given, ""
    is_wiki = access.place.url or access.place.is_json(access.layout.get("format"))
    ids = list(given.reading.ids or ()) if given.reading else []
    if access.place.custom:
        ids = list(map(str, access.ids))
    elif access.place.template:
        ids = site_ids(spec, access)
    elif access.ids and not ids:
        ids = sources.wikibase.parse_ids(access.ids) if is_wiki else _keys(access.ids)
    if access.sparql and access.place.url:
        with open_text(access.sparql) as file:
            query = file.read()
    elif given.sparql:
        raise InputError("Only a Wikibase answers --sparql. Give it as --source, and no files.")
    claims = tuple(access.claims) if access.place.paths else ()
    if given.reading and given.reading.claims and not claims:
        raise InputError("--claim filters files. For a Wikibase, ask the same with --sparql.")
    if access.depth is not None and not access.follow:
        raise InputError("--depth is for a path. Add --follow, such as --follow '*'.")
    has_members = ids or query.strip() or claims
    if (access.follow and not has_members) or (
        (given.follow or given.depth or given.set_name) and not given.names_members
    ):
        raise InputError("A set needs members to start from. Add --ids, --sparql or --claim.")
    if not has_members:
        return None
    paths = Paths(access.follow, access.depth)
    if is_wiki:
        paths.require_wiki_properties()
    unkept = [p for p in paths.properties - {ANY} if not spec.keep.keeps_property(p)]
    if is_wiki and unkept:
        raise InputError(
            f"{min(unkept)} is not kept, so it cannot be followed. Add it to properties."
        )
    ids = [in_space(spec.id_space or "", key) for key in ids]
    return Definition(tuple(dict.fromkeys(ids)), query, claims, tuple(access.follow), access.depth)


def site_ids(spec: SourceSpec, access: Access) -> list[str]:
    """In the form that the source's ids have, whether they are given as ids or as addresses."""
    template, pattern = access.place.template, spec.iri_pattern

    def key(word: str) -> str:
        if pattern and id_in(pattern, word) and word.startswith(pattern.partition(ID)[0]):
            return word
        if "://" in word:
            sources.transport.check_address(word, "give an id or its address")
        if is_iri(word):
            word = id_in(template, word.partition("#")[0]) or end_of(word) or word
        if len(word) > MAX_KEY_LENGTH:
            raise InputError(f"An id is over {MAX_KEY_LENGTH:,} characters; check --ids.")
        return pattern.replace(ID, word.replace(" ", "%20")) if pattern else normal_key(word)

    return list(map(key, _keys(access.ids, lambda words: all(map(is_id, words)))))


def name_for(workspace: Workspace, spec: SourceSpec, access: Access, new: Definition) -> str:
    """A set that is given no name never replaces another."""
    given, taken = access.given, all_sets(workspace)
    if not given.names_members:  # they are from the settings
        return spec.name
    if name := given.set_name:
        if not _NAME.fullmatch(name):
            raise InputError(f"A set cannot be named {name!r}. Use letters, digits and dashes.")
        name = next((other for other in taken if other.lower() == name.lower()), name)
        if name in taken and taken[name][0] != spec.name:
            raise InputError(f"The set {name!r} is of the source {taken[name][0]!r}. Name it anew.")
        if is_in_settings(workspace, name):
            raise InputError(f"The set {name!r} is defined in the settings. Give another --set.")
        return name
    for name, (source, subset) in taken.items():
        if source == spec.name and subset.definition == new:
            return name
    stem = _stem([*filter(None, [access.sparql]), *access.ids]) or ",".join(new.claims)
    stem = stem if _NAME.fullmatch(f"{stem}-999") else "claims" if new.claims else "ids"
    names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    return next(name for name in names if name not in taken and name != spec.name)


def all_sets(workspace: Workspace) -> dict[str, tuple[str, Subset]]:
    """By name, each with its source."""
    return {
        name: (source, subset)
        for source in read_sources(workspace.db)
        for name, subset in read_sets(workspace.db, source).by_name.items()
    }


def live_sources(workspace: Workspace, *, sites: bool = False) -> list[str]:
    """The names of the wikis, and perhaps of the `sites`. Those of the settings come first."""
    stored = read_sources(workspace.db)
    configured = configured_places(stored, workspace.settings, workspace.home)
    places = configured | {name: spec for name, spec in stored.items() if name not in configured}
    return [name for name, place in places.items() if place.url or (sites and place.template)]


def run_query(workspace: Workspace, name: str) -> Path | None:
    """`run.sparql` is the query of the first live source."""
    query = workspace.settings.run.sparql
    is_its = query and [name] == live_sources(workspace)[:1]
    return workspace.home / Path(query).expanduser() if is_its else None


def is_in_settings(workspace: Workspace, name: str) -> bool:
    """The set that the settings define has the name of its source."""
    own = workspace.settings.sources.get(name)
    in_section = own and (own.ids or own.sparql or own.claims)
    return bool(in_section or run_query(workspace, name))


def _name_a_wikis(words: list[str]) -> bool:
    return not words or any(_WIKI_ID.search(word) for word in words)


def _keys(
    given: Sequence[Path | str], are_wikis: Callable[[list[str]], bool] = _name_a_wikis
) -> list[str]:
    """A table or RDF may have ids of its own, which are given as they are, or one on a line."""
    ids: list[str] = []
    for item in map(str, given):
        path = Path(item) if len(item) < 250 and Path(item).exists() else None
        if path and path.is_file() and path.suffix.lower() in ("", ".txt"):
            with open_download(item) as file:
                words = [line.strip() for line in file if not line.startswith("#")]
        elif path or _FILE_NAME.fullmatch(item):  # a table, a pipe, or a file that is missing
            words = []
        else:
            words = [word.strip() for word in item.split(",")]
        own = [word for word in words if word]
        ids += sources.wikibase.parse_ids([item]) if are_wikis(own) else own
    return ids


def _stem(given: Sequence[Path | str]) -> str:
    files = (Path(each) for each in given if len(str(each)) < 250)
    return next((file.name.partition(".")[0] for file in files if file.is_file()), "")
