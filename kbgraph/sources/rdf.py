"""N-Triples and Turtle, as rows. Of Wikibase's own RDF, the terms and the direct claims."""

import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from pyoxigraph import Literal, NamedNode, Quad, RdfFormat

from kbgraph.errors import InputError
from kbgraph.graph import Entity, Value, canonical_json
from kbgraph.graph.entities import MAX_KEY_LENGTH, STATEMENTS, part_of
from kbgraph.graph.keep import Keep
from kbgraph.sources.files import display_name, open_binary
from kbgraph.sources.grouping import Cell, TableRow
from kbgraph.sources.options import ReadOptions
from kbgraph.sources.rdf_limits import parse_within_limits
from kbgraph.sources.tables import TableContents
from kbgraph.sources.wiki_iris import WikiIris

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
_KINDS = {*_TERMS.values(), "sitelink"}
_ABOUT = "http://schema.org/about"
# The nodes and predicates with which Wikibase spells out statements, pages and its ontology.
_WIKIBASE_MACHINERY = re.compile(
    r"^http://wikiba\.se/ontology|/entity/statement/|/(reference|value)/[0-9a-f]{32,40}$"
    r"|/prop/(?!direct/)([a-z-]+/)*P[0-9]+$|Special:EntityData/|^https://[a-z-]+\.wik[a-z]+\.org/wiki/"
)


class RdfReader:
    def __init__(self, keep: Keep, iris: WikiIris) -> None:
        self.skipped: Counter[str] = Counter()
        self.links: set[str] = set()
        self.stated: set[str] = set()  # entities whose statements it gives, though we keep none
        self._keep, self._iris = keep, iris
        self._attribute = cache(self._key)

    def rows(self, path: Path, *, turtle: bool) -> Iterator[TableRow]:
        """Yield a row for each triple that is kept, and count those that have no place."""
        name = display_name(path)
        with open_binary(path) as file:
            if file.peek().startswith(BOM_UTF8):  # which Windows writes, and Oxigraph refuses
                file.read(len(BOM_UTF8))
            try:
                syntax = RdfFormat.TURTLE if turtle else RdfFormat.N_TRIPLES
                for triple in parse_within_limits(file, syntax, name):
                    if row := self._row(triple):
                        yield row
            except SyntaxError as error:
                raise InputError(f"{name}, line {error.lineno}: {error.msg}; mend it") from error
            except ValueError as error:
                raise InputError(f"{name}: {error}") from error

    def _row(self, triple: Quad) -> TableRow | None:
        subject, predicate, target = triple.subject, triple.predicate.value, triple.object
        if not isinstance(subject, NamedNode):
            # Its name changes from one export to the next, so it cannot be synced.
            self.skipped["triples about blank nodes"] += 1
            return None
        if _is_machinery(subject.value, triple):
            self.skipped["triples of Wikibase's full statements and pages"] += 1
            is_page = predicate == _ABOUT and "Special:EntityData/" in subject.value
            if is_page and isinstance(target, NamedNode):
                self.stated.add(self._key(target.value))
            return None
        key, attribute = self._key(subject.value), self._attribute(predicate)
        if attribute in _TERMS and isinstance(target, Literal):
            name = _TERMS[attribute] + (f"@{target.language}" if target.language else "")
            languages = self._keep.language_codes
            kept = not target.language or languages is None or target.language in languages
            return (key, Cell(name, Value("text", target.value))) if kept else None
        if not self._keep.keeps_property(attribute):
            self.stated.add(key)
            return None
        return key, Cell(attribute, self._value(attribute, triple))

    def _value(self, attribute: str, triple: Quad) -> Value:
        target = triple.object
        if isinstance(target, Literal):
            if target.language:
                detail = canonical_json({"language": target.language})
                return Value("monolingualtext", target.value, detail)
            return Value("text", target.value)
        # The second is a blank node that was given a name.
        if not isinstance(target, NamedNode) or "/.well-known/genid/" in target.value:
            return Value("somevalue", "")
        # A direct claim gives a website or an image as an IRI too, and those are no entities.
        is_address = attribute != triple.predicate.value and "/entity/" not in target.value
        if is_address or len(target.value) > MAX_KEY_LENGTH:
            return Value("text", target.value)
        self.links.add(attribute)
        return Value("entity", self._key(target.value))

    def _key(self, iri: str) -> str:
        if len(iri) > MAX_KEY_LENGTH:
            raise ValueError(
                f"{iri[:60]}… is over {MAX_KEY_LENGTH} characters; give it a shorter IRI"
            )
        return self._iris.key(iri)


class RdfContents(TableContents):
    """A set of triples: a repeat counts once, and a subject may be a stub that is only named."""

    trimmed = True

    def __init__(self, rows: Iterator[TableRow], options: ReadOptions, reader: RdfReader) -> None:
        self._stated = reader.stated
        super().__init__(rows, options, reader.skipped)
        self.links |= reader.links

    def __iter__(self) -> Iterator[Entity]:
        for rows in super().__iter__():
            entity = Entity(
                rows.id, [*dict.fromkeys(rows.terms)], [*dict.fromkeys(rows.statements)]
            )
            if not (entity.statements or entity.id in self._stated):
                entity.omits = (STATEMENTS, *sorted(_KINDS - set(map(part_of, entity.terms))))
            elif not entity.terms:  # names often come in a file of their own
                entity.omits = tuple(sorted(_KINDS))
            yield entity


def _is_machinery(subject: str, triple: Quad) -> bool:
    target = triple.object
    return bool(
        _WIKIBASE_MACHINERY.search(subject)
        or _WIKIBASE_MACHINERY.search(triple.predicate.value)
        or (isinstance(target, NamedNode) and target.value.startswith("http://wikiba.se/ontology"))
    )
