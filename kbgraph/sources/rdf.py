"""N-Triples and Turtle, as rows. Of Wikibase's own RDF, the terms and the direct claims."""

import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from pyoxigraph import Literal, NamedNode, Quad, RdfFormat

from kbgraph.errors import InputError
from kbgraph.graph import Value, canonical_json
from kbgraph.graph.entities import MAX_KEY_LENGTH
from kbgraph.sources.files import display_name, open_binary
from kbgraph.sources.grouping import Cell, TableRow
from kbgraph.sources.options import Keep
from kbgraph.sources.rdf_limits import parse_within_limits

_TERMS = {
    "http://www.w3.org/2000/01/rdf-schema#label": "label",
    "http://www.w3.org/2004/02/skos/core#prefLabel": "label",
    "http://schema.org/name": "label",
    "https://schema.org/name": "label",
    "http://www.w3.org/2004/02/skos/core#altLabel": "alias",
    "http://www.w3.org/2000/01/rdf-schema#comment": "description",
    "http://schema.org/description": "description",
    "https://schema.org/description": "description",
    "http://dbpedia.org/ontology/abstract": "summary",
}
_WIKIBASE_ID = re.compile(r"/(?:entity|prop/direct)/([QP][1-9][0-9]*)$")
# The nodes and predicates with which Wikibase spells out statements, pages and its ontology.
_WIKIBASE_MACHINERY = re.compile(
    r"^http://wikiba\.se/ontology|/entity/statement/|/(reference|value)/[0-9a-f]{32,40}$"
    r"|/prop/(?!direct/)([a-z-]+/)*P[0-9]+$|Special:EntityData/|^https://[a-z-]+\.wik[a-z]+\.org/wiki/"
)


def read_triples(
    path: Path, keep: Keep, skipped: Counter[str], *, turtle: bool
) -> Iterator[TableRow]:
    """Yield a row for each triple that is kept, and count those that have no place."""
    name, languages = display_name(path), keep.language_codes
    attribute_name = cache(_key)
    with open_binary(path) as file:
        if file.peek().startswith(BOM_UTF8):  # which Windows writes, and Oxigraph refuses
            file.read(len(BOM_UTF8))
        try:
            syntax = RdfFormat.TURTLE if turtle else RdfFormat.N_TRIPLES
            for triple in parse_within_limits(file, syntax, name):
                subject, predicate = triple.subject, triple.predicate.value
                if not isinstance(subject, NamedNode):
                    # Its name changes from one export to the next, so it cannot be synced.
                    skipped["triples about blank nodes"] += 1
                elif _is_machinery(subject.value, triple):
                    skipped["triples of Wikibase's full statements and pages"] += 1
                elif cell := _cell(attribute_name(predicate), triple, keep, languages):
                    yield _key(subject.value), cell
        except SyntaxError as error:
            raise InputError(f"{name}, line {error.lineno}: {error.msg}; mend it") from error
        except ValueError as error:
            raise InputError(f"{name}: {error}") from error


def _is_machinery(subject: str, triple: Quad) -> bool:
    target = triple.object
    return bool(
        _WIKIBASE_MACHINERY.search(subject)
        or _WIKIBASE_MACHINERY.search(triple.predicate.value)
        or (isinstance(target, NamedNode) and target.value.startswith("http://wikiba.se/ontology"))
    )


def _cell(attribute: str, triple: Quad, keep: Keep, languages: list[str] | None) -> Cell | None:
    target = triple.object
    if attribute in _TERMS and isinstance(target, Literal):
        if not target.language:
            return Cell(_TERMS[attribute], Value("text", target.value))
        if languages is None or target.language in languages:
            return Cell(f"{_TERMS[attribute]}@{target.language}", Value("text", target.value))
        return None
    if not keep.keeps_property(attribute):
        return None
    if isinstance(target, Literal):
        if target.language:
            detail = canonical_json({"language": target.language})
            return Cell(attribute, Value("monolingualtext", target.value, detail))
        return Cell(attribute, Value("text", target.value))
    if not isinstance(target, NamedNode):
        return Cell(attribute, Value("somevalue", ""))
    if "/.well-known/genid/" in target.value:  # a blank node that was given a name
        return Cell(attribute, Value("somevalue", ""))
    # A direct claim gives a website or an image as an IRI too, and those are no entities.
    is_address = attribute != triple.predicate.value and "/entity/" not in target.value
    if is_address or len(target.value) > MAX_KEY_LENGTH:
        return Cell(attribute, Value("text", target.value))
    return Cell(attribute, Value("entity", _key(target.value)))


def _key(iri: str) -> str:
    if len(iri) > MAX_KEY_LENGTH:
        raise ValueError(f"{iri[:60]}… is over {MAX_KEY_LENGTH} characters; give it a shorter IRI")
    match = _WIKIBASE_ID.search(iri)
    return match[1] if match else iri
