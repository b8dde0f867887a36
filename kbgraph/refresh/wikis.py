"""Which wiki a place is. One wiki is one source, and two wikis never share an id.

An address or an IRI names its wiki. Wikibase JSON does not, so its entities are compared with
those that the graph holds under the same ids.
"""

import logging
from collections import Counter
from collections.abc import Callable

from msgspec.structs import replace

from kbgraph.errors import InputError
from kbgraph.graph import Entity
from kbgraph.graph.derived.vocabulary import EXTERNAL_ID
from kbgraph.graph.ids import WIKIDATA_HOST, in_space, wiki_host
from kbgraph.graph.likeness import Verdict, same_wiki
from kbgraph.graph.sources import TABLES, Sources, SourceSpec, id_spaces
from kbgraph.refresh.places import Place
from kbgraph.store.database import Database
from kbgraph.store.names import read_properties
from kbgraph.store.read.entities import read_entities

# Some entities of the place, with its own ids. A live wiki is asked for those of the source.
Sampler = Callable[[SourceSpec], list[Entity]]

# Two wikis may give P1 and P2 the same datatypes by chance, but not this many.
_TELLING_PROPERTIES = 8

log = logging.getLogger(__name__)


def identify(
    db: Database, stored: Sources, spec: SourceSpec, place: Place, sample: Sampler, *, named: bool
) -> SourceSpec:
    """The spec with its id space; or, unless it was `named`, the source that it already is."""
    host = wiki_host(place.url or place.template) or None

    def verdict(other: SourceSpec) -> Verdict:
        if place.url and other.url and other.name != spec.name:
            return "same" if Place(url=other.url).holds(place) else "other"
        if host and other.wikis and (place.template or not other.url):
            return "same" if host in other.wikis else "other"
        return _compare(db, other, sample(other))

    def placed(space: str) -> SourceSpec:
        return replace(spec, id_space=space, wikis=spec.wikis | ({host: space} if host else {}))

    is_known = spec.name in stored and spec.id_space is not None
    own = verdict(spec) if is_known else "unsure"
    if own == "same" or (spec.id_space is not None and not is_known):  # or the settings say
        return placed(spec.id_space or "")
    others = [s for s in stored.values() if s.id_space is not None and s.name != spec.name]
    verdicts = {} if is_known and named else {other.name: verdict(other) for other in others}
    if twin := next((stored[name] for name, found in verdicts.items() if found == "same"), None):
        is_rdf = twin.name == TABLES or (twin.wikis and not twin.url)
        if not (named or is_rdf):
            return twin
        if not is_known:
            return placed(twin.wikis.get(host or "", twin.id_space or ""))
    if is_known and (own == "other" or (host and spec.url)):
        raise InputError(
            f"This is not the wiki that the source {spec.name!r} was loaded from: the same ids "
            "stand for other things. Give it a --name of its own, or --force if it is."
        )
    if spec.name in stored:
        return placed(spec.id_space or "")
    unsure = [stored[name] for name, found in verdicts.items() if found == "unsure"]
    if unsure and not (named or host):
        if wikidata := next((s for s in unsure if WIKIDATA_HOST in s.wikis and not s.url), None):
            return placed(wikidata.wikis[WIKIDATA_HOST])
        raise InputError(
            f"Nothing shows whether these entities are from the wiki {unsure[0].name!r}. "
            f"If they are, give --name {unsure[0].name}; if not, a new --name."
        )
    if "" not in id_spaces(stored):
        return placed("")
    log.info("This is another wiki than the graph's first, so its ids are like %s:Q1.", spec.name)
    return placed(spec.name)


def _compare(db: Database, spec: SourceSpec, sample: list[Entity]) -> Verdict:
    space = spec.id_space or ""
    held = read_entities(db, [in_space(space, entity.id) for entity in sample])
    votes = Counter(
        same_wiki(entity, ours.copy(spec.name))
        for entity in sample
        if (ours := held.get(in_space(space, entity.id))) and spec.name in ours.states
    )
    if votes["same"] or votes["other"]:
        return "same" if votes["same"] >= votes["other"] else "other"
    if votes["unsure"]:
        return "unsure"
    known = read_properties(db)
    agreeing = [
        stored.datatype == datatype or {stored.datatype, datatype} == {"string", EXTERNAL_ID}
        for key, datatype in {k: v for e in sample for k, v in e.datatypes.items()}.items()
        if (stored := known.get(in_space(space, key))) and stored.datatype
    ]
    return "same" if sum(agreeing) >= max(_TELLING_PROPERTIES, 0.95 * len(agreeing)) else "unsure"
