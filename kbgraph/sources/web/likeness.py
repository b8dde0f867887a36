"""Whether a reply that came with a 200 is the entity, or an error page that took its place."""

from kbgraph.graph import Entity
from kbgraph.graph.derived.vocabulary import RDF_TYPE
from kbgraph.graph.iri_names import local_name
from kbgraph.graph.likeness import labels_of
from kbgraph.sources.delimited import plain_name
from kbgraph.sources.web.main_node import IDENTIFIERS, is_page
from kbgraph.sources.web.records import OF_ERRORS

# A page's template fills these in, whether or not it found the entity.
_OF_THE_TEMPLATE = {"type", "name", "title", "headline", "url", "mainEntityOfPage", *IDENTIFIERS}


def may_replace(held: Entity, found: Entity, *, is_sure: bool) -> bool:
    """`is_sure` if the reply names the id. Then it need only say something of its own."""
    if not (found.facts and held.facts):
        return bool(found.facts)
    was, is_now = _types(held), _types(found)
    if was and is_page(is_now) and not is_page(was):  # the page has lost its thing's block
        return False
    if labels_of(held) & labels_of(found):
        return True
    had, has = _attributes(held), _attributes(found)
    if is_sure and _is_named(found):
        return bool(has) or not had
    if is_sure:  # but a stub has the id too, beside a status
        own = {name for name in has if not OF_ERRORS.fullmatch(plain_name(name))}
        loses_nothing = had <= has and not _is_named(held)
        return loses_nothing or bool(had & own) or len(own) >= max(len(had), 1)
    return 2 * len(had & has) >= len(had) and not (was and is_now and was.isdisjoint(is_now))


def _is_named(entity: Entity) -> bool:
    return bool(labels_of(entity)) or any(s.property == "title" for s in entity.statements)


def _types(entity: Entity) -> set[str]:
    return {local_name(s.value.text) for s in entity.statements if s.property == RDF_TYPE}


def _attributes(entity: Entity) -> set[str]:
    return {s.property for s in entity.statements if local_name(s.property) not in _OF_THE_TEMPLATE}
