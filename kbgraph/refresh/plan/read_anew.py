"""Tell where an earlier kbgraph read a file otherwise. That is no change by its source."""

from kbgraph.graph import Entity, Statement
from kbgraph.graph.entities import STATEMENTS, part_of
from kbgraph.graph.ids import split_id
from kbgraph.graph.stored import SourceState
from kbgraph.refresh.plan.edition import Edition


def is_read_anew(held: Entity, target: Entity, before: SourceState, edition: Edition) -> bool:
    """Where the source has changed the entity too, the two cannot be told apart."""
    if not (edition.from_file and edition.keep):
        return False
    # Format 1 recorded no selection for a record without a revision, as all of RDF's were.
    is_old = not before.selection
    if is_old and edition.is_rdf:
        is_wikis = split_id(held.id) is not None
        differing = set(held.facts) ^ set(target.facts)
        return any(_is_new_in_rdf(fact, is_wikis) for fact in differing)
    same_revision = before.revision is not None and before.revision == target.revision
    gained = any(map(_stands_in, target.terms)) and not any(map(_stands_in, held.terms))
    return gained and (is_old or same_revision)


def _is_new_in_rdf(fact: Statement, is_wikis: bool) -> bool:
    if part_of(fact) != STATEMENTS:
        return part_of(fact) == "sitelink" or _stands_in(fact)
    kind = fact.value.kind
    if is_wikis and (fact.id or not split_id(fact.property)):  # a full statement, or bookkeeping
        return True
    if kind == "entity":
        return "/entity/" in fact.value.text  # a lexeme's IRI, which is now its id
    return kind != "monolingualtext" and (kind != "text" or bool(fact.value.detail))


def _stands_in(term: Statement) -> bool:
    """Whether it was given in a regional form of its language."""
    return part_of(term) != "sitelink" and bool(term.value.detail)
