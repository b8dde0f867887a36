"""Triples, as rows of their subjects."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from pyoxigraph import Literal, NamedNode, Quad, Triple

from kbgraph.graph import Value
from kbgraph.graph.entities import MAX_KEY_LENGTH
from kbgraph.graph.keep import Keep
from kbgraph.sources.broken import BrokenLines
from kbgraph.sources.grouping import Cell, TableRow
from kbgraph.sources.languages import Languages
from kbgraph.sources.rdf.literals import literal_value, triple_value
from kbgraph.sources.rdf.parsing import Quads
from kbgraph.sources.rdf.pieces import BASE, BrokenLine
from kbgraph.sources.rdf.wikibase_triples import (
    EXISTS,
    IGNORED,
    PAGE_PATH,
    RdfObject,
    WikibaseTriples,
    is_blank,
)
from kbgraph.sources.wiki_iris import WikiIris, is_lexeme

BLANK = "triples about blank nodes"

_LABEL = "http://www.w3.org/2000/01/rdf-schema#label"
_TERMS = {
    _LABEL: "label",
    "http://www.w3.org/2004/02/skos/core#prefLabel": "label",
    "http://schema.org/name": "label",
    "https://schema.org/name": "label",
    "http://www.w3.org/2004/02/skos/core#altLabel": "alias",
    "http://www.w3.org/2000/01/rdf-schema#comment": "description",
    "http://schema.org/description": "description",
    "https://schema.org/description": "description",
    "http://dbpedia.org/ontology/abstract": "summary",
}
_WIKIBASE_TERMS = _TERMS | {"http://schema.org/caption": "label"}  # of a file on Commons
TERM_KINDS = frozenset({*_TERMS.values(), "sitelink"})


class RdfReader:
    def __init__(
        self, keep: Keep, iris: WikiIris, skipped: Counter[str], broken: BrokenLines
    ) -> None:
        self.languages = Languages(keep)
        self.wikibase = WikibaseTriples(keep, iris, skipped)
        self.predicates: set[str] = set()  # but for a Wikibase's
        self._iris, self._skipped, self._broken = iris, skipped, broken
        self._subject = lru_cache(1000)(self._parse_subject)
        self._last = ""  # the entity of the latest row

    def rows(self, file: Quads) -> Iterator[TableRow]:
        """Yield a row for each triple that is kept, and count those that have no place."""
        after_untraced, is_sound, broken = False, False, 0
        for found in file:
            if isinstance(found, BrokenLine):
                self._skip(file.name, found)
                after_untraced |= not found.traced
                broken += 1
                continue
            is_sound = True
            if row := self._row(found, is_json=file.syntax == "jsonld"):
                self._last = row[0]
                if after_untraced:
                    self._broken.touched.add(row[0])
                    after_untraced = False
                yield row
        self._broken.end_file(file.lines if is_sound else broken)

    def _skip(self, name: str, line: BrokenLine) -> None:
        self.wikibase.nodes.damaged.update(line.subjects)
        keys = [self._iris.wiki_key(iri) or _absolute(iri) for iri in line.subjects]
        # A page or a sitelink names its entity only as an object. A sitelink follows it.
        traced = line.traced and not any(PAGE_PATH in iri for iri in line.subjects)
        if not traced or (self.wikibase.has_pages and keys[:1] == line.subjects[:1]):
            keys.append(self._last)
        self._broken.skip(name, line.number, line.why, *keys, traced=traced)

    def _row(self, quad: Quad, *, is_json: bool) -> TableRow | None:
        node, predicate, target = quad.subject, quad.predicate.value, quad.object
        if not isinstance(node, NamedNode):
            # Its name changes from one export to the next, so it cannot be synced.
            self._skipped[BLANK] += 1
            return None
        kind, key = self._subject(subject := node.value)
        wikibase = self.wikibase
        if kind == "node":
            return wikibase.of_node(subject, predicate, target)
        if kind == "lexeme":
            self._skipped["triples about lexemes"] += 1
        elif len(key) > MAX_KEY_LENGTH or len(predicate) > MAX_KEY_LENGTH - len(BASE):
            self._skipped[f"triples with an IRI of over {MAX_KEY_LENGTH:,} characters"] += 1
        elif is_json and ":" not in predicate:
            self._skipped["values of keys that the @context does not define"] += 1
        elif kind == "other" and wikibase.is_of_site(subject, predicate, target):
            return wikibase.of_site(subject, predicate, target)
        elif isinstance(target, Literal) and predicate in (
            terms := _WIKIBASE_TERMS if kind == "wiki" else _TERMS
        ):
            # Wikibase gives each label three times.
            is_repeat = kind == "wiki" and terms[predicate] == "label" and predicate != _LABEL
            return key, self._term(terms[predicate], target, counted=not is_repeat)
        elif kind == "wiki" and (cell := wikibase.of_entity(subject, predicate, target)):
            return None if cell is IGNORED else (key, cell)
        elif attribute := self._iris.wiki_key(predicate):
            return key, Cell(attribute, wikibase.value(target))
        else:
            self.predicates.add(attribute := _absolute(predicate))
            return key, Cell(attribute, self._value(target))
        return None

    def _parse_subject(self, iri: str) -> tuple[str, str]:
        if key := self._iris.wiki_key(iri):
            return "wiki", key
        if self.wikibase.is_node(iri):
            return "node", ""
        return "lexeme" if is_lexeme(iri) else "other", _absolute(iri)

    def _term(self, kind: str, literal: Literal, *, counted: bool) -> Cell:
        language = (literal.language or "").lower()
        if not language:
            return Cell(kind, Value("text", literal.value))
        if self.languages.may_keep(language):
            return Cell(f"{kind}@{language}", Value("text", literal.value))
        self.languages.left_out[language] += counted
        return Cell(EXISTS, "")

    def _value(self, target: RdfObject) -> Value:
        if isinstance(target, Literal):
            return literal_value(target)
        if isinstance(target, Triple):
            return triple_value(target)
        if is_blank(target):
            return Value("somevalue", "")
        iri = _absolute(target.value)
        if len(iri) > MAX_KEY_LENGTH:
            return Value("text", iri)
        return Value("entity", self._iris.key(iri))


def _absolute(iri: str) -> str:
    """N-Triples has no base, yet some publishers write relative IRIs in it."""
    return iri if ":" in iri else BASE + iri
