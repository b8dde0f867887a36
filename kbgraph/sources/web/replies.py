"""A reply as an entity, by the readers that files have."""

import io
import json
import re
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote, unquote

from more_itertools import map_reduce
from msgspec.structs import replace
from pyoxigraph import Literal, NamedNode, Quad, RdfFormat

from kbgraph.errors import InputError
from kbgraph.graph import Entity, Gone, Reading, Statement, Value, is_id
from kbgraph.graph.derived.vocabulary import RDF_TYPE
from kbgraph.graph.ids import bare_id, moved_to_space, wiki_host
from kbgraph.graph.iri_names import local_name
from kbgraph.graph.sources import Syntax
from kbgraph.sources.broken import BrokenLines
from kbgraph.sources.columns import Layout
from kbgraph.sources.dumps import DumpContents
from kbgraph.sources.json_kinds import is_wikibase_json
from kbgraph.sources.layouts import WideCells
from kbgraph.sources.options import ReadOptions
from kbgraph.sources.rdf.contents import RdfContents
from kbgraph.sources.rdf.limits import parse_within_limits
from kbgraph.sources.rdf.parsing import without_declaration
from kbgraph.sources.rdf.syntaxes import syntax_shown
from kbgraph.sources.rows.base import SURE
from kbgraph.sources.rows.records import JsonRows
from kbgraph.sources.tables import TableContents
from kbgraph.sources.transport import Reply
from kbgraph.sources.web.decoding import decoded, require_text
from kbgraph.sources.web.fetching import NoAnswer
from kbgraph.sources.web.html import RemoteContext, json_ld_quads, page_quads
from kbgraph.sources.web.main_node import Node, Triples
from kbgraph.sources.web.records import find_record
from kbgraph.sources.web.subject import Subject
from kbgraph.sources.web.template import end_of, id_in, pattern_of
from kbgraph.sources.wiki_iris import WikiIris

_NAME = "the reply"
_START = 2**16
_ITSELF = "urn:kbgraph:itself"  # its id while the readers have it, and the field of that id
_LABEL = "http://schema.org/name"
_FORMATS = {"rdfxml": RdfFormat.RDF_XML, "nquads": RdfFormat.N_QUADS}  # TriG reads the others
_NOT_IN_IRI = re.compile(r'[\s"<>\\^`{|}\[\]]|%(?![0-9A-Fa-f]{2})')
_HTML = re.compile(r"(?i)<(!doctype html|html|head|body|script)[\s>]")


@dataclass
class Answer:
    reading: Entity | Gone
    is_sure: bool = True  # the reply names the id, and is not merely found at its address
    is_wikis: bool = False
    heir: Entity | None = None  # of a merge


@dataclass
class _Parsed:
    """Triples in the place of a file."""

    quads: list[Quad]
    syntax: Syntax
    name: str = _NAME
    lines: int = 0

    def __iter__(self) -> Iterator[Quad]:
        return iter(self.quads)


@dataclass
class ReplyReader:
    options: ReadOptions
    iris: WikiIris = field(default_factory=WikiIris)
    id_space: str = ""

    def read(self, reply: Reply, subject: Subject) -> Answer:
        try:
            return self._read(decoded(reply, self.options.encoding), subject)
        except (InputError, SyntaxError, ValueError, RecursionError) as error:
            # Their messages may quote the reply.
            raise NoAnswer("the reply is broken or cut short") from error

    def _read(self, text: str, subject: Subject) -> Answer:
        start = text[:_START]
        syntax = syntax_shown(start)
        if start.startswith(("{", "[")):
            return self._json(require_text(text), subject, syntax)
        if syntax and not (syntax == "rdfxml" and _HTML.search(start[:1000])):
            read = io.BytesIO(without_declaration(require_text(text)).encode()).read
            format = _FORMATS.get(syntax, RdfFormat.TRIG)
            quads = parse_within_limits(read, format, _NAME, subject.base, lenient=True)
            return self._rdf(list(quads), subject, syntax)
        if not _HTML.search(start):
            raise NoAnswer("the reply is not JSON, RDF or a page")
        return self._rdf(page_quads(text, subject), subject, "jsonld")

    def _json(self, text: str, subject: Subject, syntax: Syntax | None) -> Answer:
        # A number stays as it is written, as in a file.
        value = json.loads(text, parse_int=str, parse_float=str, parse_constant=str)
        first = value[0] if isinstance(value, list) and value else value
        if syntax or (isinstance(first, dict) and "@context" in first):
            try:
                return self._rdf(json_ld_quads(text, subject), subject, "jsonld")
            except RemoteContext:
                # It is still a record, but its fields are not the predicates that a file gave.
                if subject.has_iri:
                    raise
        if is_id(subject.local_id) and is_wikibase_json(text[:_START].encode()):
            with tempfile.TemporaryDirectory() as folder:
                (path := Path(folder, "reply.json")).write_text(text, encoding="utf-8")
                with DumpContents([path], self.options) as contents:
                    return _of_wiki((moved_to_space(self.id_space, r) for r in contents), subject)
        record, is_sure = find_record(value, subject, self.options.entity_column)
        return Answer(self._record(record, subject), is_sure)

    def _record(self, record: dict[str, object], subject: Subject) -> Entity:
        line = io.StringIO(json.dumps([{_ITSELF: _ITSELF, **record}]))
        table, options = JsonRows(_NAME, line, lambda _: SURE), self.options
        cells = WideCells(table, Layout(_ITSELF), {}, self.iris.for_tables())
        with TableContents(table.convert(cells.read, BrokenLines()), options) as contents:
            (entity,) = contents
        # Properties of a Wikibase that the settings name are not meant for this.
        if not all(is_id(bare_id(name)) for name in options.properties):
            entity.statements = [s for s in entity.statements if options.keeps(s)]
        entity.omits = tuple(sorted(cells.silent_parts()))
        return _named(entity, subject, [subject.template])

    def _rdf(self, quads: list[Quad], subject: Subject, syntax: Syntax) -> Answer:
        subjects = (quad.subject.value for quad in quads if isinstance(quad.subject, NamedNode))
        own = next((iri for iri in subjects if iri.endswith(f"/entity/{subject.local_id}")), None)
        if own and is_id(subject.local_id):
            iris = WikiIris(self.iris.known | {wiki_host(own): self.id_space}, None)
            with RdfContents([_Parsed(quads, syntax)], self.options, iris, Counter()) as contents:
                return _of_wiki(contents, subject)
        triples = Triples(quads, subject)
        nodes, is_sure = triples.main_nodes()
        # What a file gave must read the same here, and a file's blank nodes are skipped.
        said = triples.about(nodes, nested=not subject.has_iri)
        said += [] if subject.has_iri else _label_for(said)
        quads = [Quad(NamedNode(_ITSELF), _predicate(name), target) for name, target in said]
        parsed = _Parsed(quads, syntax)
        with RdfContents([parsed], self.options, self.iris, Counter()) as contents:
            entity = next((each for each in contents if isinstance(each, Entity)), None)
        if entity is None:
            raise NoAnswer("the reply does not describe it")
        names = (node.value for node in nodes if isinstance(node, NamedNode))
        patterns = [pattern_of(iri) or "" for iri in names if end_of(iri) == subject.local_id]
        return Answer(_named(entity, subject, [subject.template, *patterns]), is_sure)


def _label_for(said: list[tuple[str, Node]]) -> list[tuple[str, Node]]:
    """A bare id is no name, so what has no label gets one from the next best."""
    texts = [(name, text) for name, text in said if isinstance(text, Literal)]
    if any(name.endswith(("#label", "#prefLabel", "schema.org/name")) for name, _ in texts):
        return []
    by_name = map_reduce(texts, lambda each: local_name(each[0]), lambda each: (_LABEL, each[1]))
    return next((by_name[name] for name in ("name", "headline", "title") if name in by_name), [])


def _predicate(iri: str) -> NamedNode:
    """The parser lets a key with a space pass, which `NamedNode` does not."""
    return NamedNode(_NOT_IN_IRI.sub(lambda found: quote(found[0]), iri))


def _of_wiki(readings: Iterable[Reading], subject: Subject) -> Answer:
    by_id = {each.id: each for each in readings if isinstance(each, Entity | Gone)}
    # This page of a Wikibase gives a merged id's target in its place, and says no more.
    if len(by_id) == 1 and "Special:EntityData" in unquote(subject.asked):
        by_id.setdefault(subject.key, Gone(subject.key, *by_id))
    if not (own := by_id.get(subject.key)):
        raise NoAnswer("the reply does not describe it")
    heir = by_id.get(own.merged_into or "") if isinstance(own, Gone) else None
    return Answer(own, is_wikis=True, heir=heir if isinstance(heir, Entity) else None)


def _named(entity: Entity, subject: Subject, patterns: list[str]) -> Entity:
    """Under its id. A link to another of the site's entities has an id of the same form."""

    def linked(fact: Statement) -> Statement:
        if fact.value.kind != "entity" or fact.property == RDF_TYPE or subject.has_iri:
            return fact
        ids = (id_in(pattern, fact.value.text) for pattern in patterns)
        return replace(fact, value=Value("entity", next(filter(None, ids), fact.value.text)))

    return replace(entity, id=subject.key, statements=list(map(linked, entity.statements)))
