"""Whether a reply that came with a 200 is the entity, or an error page that took its place."""

from kbgraph.graph import Entity
from kbgraph.graph.derived.vocabulary import RDF_TYPE
from kbgraph.graph.entities import part_of
from kbgraph.graph.iri_names import local_name
from kbgraph.sources.web.main_node import IDENTIFIERS

# A page's template fills these in, whether or not it found the entity.
_OF_THE_TEMPLATE = {"type", "name", "title", "headline", "url", "mainEntityOfPage", *IDENTIFIERS}


def may_replace(held: Entity, found: Entity, *, is_sure: bool) -> bool:
    """`is_sure` if the reply names the id. Then it need only say something of its own."""
    if not found.facts:
        return False
    if not held.facts or _labels(held) & _labels(found):
        return True
    had, has = _attributes(held), _attributes(found)
    if is_sure:
        return bool(has) or not had
    types = [{s.value for s in each.statements if s.property == RDF_TYPE} for each in (held, found)]
    return 2 * len(had & has) >= len(had) and not (all(types) and types[0].isdisjoint(types[1]))


def _labels(entity: Entity) -> set[str]:
    return {term.value.text for term in entity.terms if part_of(term) == "label"}


def _attributes(entity: Entity) -> set[str]:
    return {s.property for s in entity.statements if local_name(s.property) not in _OF_THE_TEMPLATE}
