"""What a triple means in Wikibase's RDF.

The format: https://www.mediawiki.org/wiki/Wikibase/Indexing/RDF_Dump_Format
"""

import re
from collections import Counter
from functools import lru_cache
from urllib.parse import unquote

from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from kbgraph.graph import Value
from kbgraph.graph.derived.vocabulary import RDF_TYPE
from kbgraph.graph.ids import wiki_host
from kbgraph.graph.keep import Keep, wikipedia_site
from kbgraph.sources.grouping import Cell, TableRow
from kbgraph.sources.rdf.literals import triple_value
from kbgraph.sources.rdf.nodes import NO_VALUE, Nodes
from kbgraph.sources.rdf.wikibase_values import address_value, property_datatype, simple_value
from kbgraph.sources.wiki_iris import WikiIris

RdfObject = NamedNode | BlankNode | Literal | Triple

# Cells that are no facts. Their values are plain text, as is that of a full statement: its IRI.
PAGE, VERSION, DATATYPE, REDIRECT, EXISTS = "page", "version", "datatype", "redirect", "exists"

IGNORED = Cell("", "")

BOOKKEEPING = "triples of Wikibase's own bookkeeping"
PAGE_PATH = "Special:EntityData/"
SAME_AS = "http://www.w3.org/2002/07/owl#sameAs"

_SCHEMA = "http://schema.org/"
_ABOUT, _VERSION = f"{_SCHEMA}about", f"{_SCHEMA}version"
_SOURCE = "http://www.w3.org/ns/prov#wasDerivedFrom"
_OF_ARTICLES = {_SCHEMA + name for name in ("about", "inLanguage", "isPartOf", "name")}
_OF_FILES = re.compile(
    rf"{_SCHEMA}(content(Url|Size)|encodingFormat|height|width|duration|numberOfPages|url)"
)
_ONTOLOGY = re.compile(r"http://wikiba\.se/ontology[^#]*#(.*)")
_PROPERTY = re.compile(r"(.*)/prop/(?:([a-z/-]+)/)?(P[1-9][0-9]*)")
_NODE = re.compile(
    r"/entity/statement/|/(reference|value)/[0-9a-f]{32,40}$|Special:EntityData/"
    r"|^http://wikiba\.se/ontology|/prop/(?!direct/)([a-z-]+/)*P[0-9]+$"
)
_ARTICLE = re.compile(r"https?://(?:([a-z-]+)\.)?(wik[a-z]+|mediawiki)\.org/wiki/(.+)")
_SNAK_ROLES = ("statement", "qualifier", "reference")


class WikibaseTriples:
    def __init__(self, keep: Keep, iris: WikiIris, skipped: Counter[str]) -> None:
        self.nodes = Nodes()
        self.has_pages = self.has_sitelinks = False
        self.sites: set[str] = set()  # the addresses of those that it has sitelinks to
        self._keep, self._iris, self._skipped = keep, iris, skipped
        self._property = lru_cache(2**16)(self._parse_property)

    def is_node(self, subject: str) -> bool:
        return _NODE.search(subject) is not None

    def of_node(self, subject: str, predicate: str, target: RdfObject) -> TableRow | None:
        """Note a triple about a statement, a value, a reference or an entity's page."""
        if PAGE_PATH in subject:
            if predicate == _ABOUT and (key := self._entity(target)):
                self.has_pages = True
                return key, Cell(PAGE, subject)
            if predicate == _VERSION:
                self.nodes.add(subject, (VERSION, "", _text(target)))
                return None
        elif not self._keep.references and (predicate == _SOURCE or "/reference/" in subject):
            self._skipped["triples of references, which are not kept"] += 1
            return None
        elif part := self._part(predicate, target):
            self.nodes.add(subject, part)
            return None
        self._skipped[BOOKKEEPING] += 1
        return None

    def of_entity(self, subject: str, predicate: str, target: RdfObject) -> Cell | None:
        """The cell for a triple about an item or property, or None if it is no idiom."""
        role, key = self._property(predicate)
        if role == "direct":
            return Cell(key, self.value(target))
        if key and not role and isinstance(target, NamedNode):
            return Cell(key, target.value)
        if predicate == _VERSION:
            return Cell(VERSION, _text(target))
        if predicate == RDF_TYPE and (no_value := self._property(_text(target)))[0] == "novalue":
            return Cell(no_value[1], NO_VALUE)
        is_same = predicate == SAME_AS and (same := self._entity(target))
        if is_same and same and wiki_host(_text(target)) == wiki_host(subject):
            return Cell(REDIRECT, same)
        if _term_of_ontology(predicate) == "propertyType":
            return Cell(DATATYPE, property_datatype(_term_of_ontology(_text(target))))
        if key or self._is_bookkeeping(subject, predicate, _text(target)):
            self._skipped[BOOKKEEPING] += 1
            return IGNORED
        return None

    def is_of_site(self, subject: str, predicate: str, target: RdfObject) -> bool:
        """Whether a triple is one of those that give a sitelink."""
        if _term_of_ontology(predicate):
            return True
        is_article = predicate == RDF_TYPE and _text(target) == f"{_SCHEMA}Article"
        return (is_article or predicate in _OF_ARTICLES) and bool(_ARTICLE.fullmatch(subject))

    def of_site(self, subject: str, predicate: str, target: RdfObject) -> TableRow | None:
        name, article = _term_of_ontology(predicate), _ARTICLE.fullmatch(subject)
        if article and predicate == _ABOUT and (key := self._entity(target)):
            self.has_sitelinks = True
            site, sites = _site(article[1], article[2]), self._keep.sites
            if sites is None or site in sites:
                return key, Cell(f"sitelink@{site}", subject)
            self._skipped["sitelinks to other sites"] += 1
            return None
        if name == "badge":
            self.nodes.add(subject, (name, "", _text(target).rpartition("/")[2]))
            return None
        if name == "wikiGroup":
            self.sites.add(subject)
        self._skipped[BOOKKEEPING] += 1
        return None

    def value(self, target: RdfObject) -> Value:
        if isinstance(target, Literal):
            return simple_value(target)
        if isinstance(target, Triple):
            return triple_value(target)
        if is_blank(target):
            return Value("somevalue", target.value)  # named, until repeats have been dropped
        key = self._iris.value_key(target.value)
        return Value("entity", key) if key else address_value(target.value)

    def _part(self, predicate: str, target: RdfObject) -> tuple[str, str, Value | str] | None:
        role, key = self._property(predicate)
        if role in _SNAK_ROLES:
            return role, key, self.value(target)
        text = _text(target)
        if role.removesuffix("/value") in _SNAK_ROLES:
            return role, key, text
        if predicate == _SOURCE:
            return "source", "", text
        if predicate == RDF_TYPE and (no_value := self._property(text))[0] == "novalue":
            return *no_value, ""
        name = _term_of_ontology(predicate)
        if name == "rank" or text.endswith("#GeoAutoPrecision"):
            return _term_of_ontology(text), "", ""
        return (name, "", text) if name else None

    def _is_bookkeeping(self, subject: str, predicate: str, target: str) -> bool:
        is_file = "/entity/M" in subject
        if predicate == RDF_TYPE:
            is_kind_of_file = is_file and target.startswith(_SCHEMA)
            return bool(is_kind_of_file or _term_of_ontology(target) or "/prop/" in subject)
        return bool(
            _term_of_ontology(predicate)
            or predicate == f"{_SCHEMA}dateModified"
            or (is_file and _OF_FILES.fullmatch(predicate))
        )

    def _entity(self, target: RdfObject) -> str | None:
        return self._iris.wiki_key(target.value) if isinstance(target, NamedNode) else None

    def _parse_property(self, iri: str) -> tuple[str, str]:
        """The role, such as `qualifier/value`, and the property."""
        if not (match := _PROPERTY.fullmatch(iri)):
            return "", ""
        return match[2] or "", self._iris.key(f"{match[1]}/entity/{match[3]}")


def is_blank(node: NamedNode | BlankNode) -> bool:
    """The second kind is a blank node that was given a name."""
    return isinstance(node, BlankNode) or "/.well-known/genid/" in node.value


def article_title(iri: str) -> str:
    return unquote(iri.partition("/wiki/")[2]).replace("_", " ")


def _site(subdomain: str | None, project: str) -> str:
    if not subdomain or subdomain == "www":
        return {"wikisource": "sources"}.get(project, project) + "wiki"
    if project == "wikipedia":
        return wikipedia_site(subdomain)
    return subdomain.replace("-", "_") + ("wiki" if project == "wikimedia" else project)


@lru_cache(1000)
def _term_of_ontology(iri: str) -> str:
    match = _ONTOLOGY.fullmatch(iri)
    return match[1] if match else ""


def _text(target: RdfObject) -> str:
    return "" if isinstance(target, Triple) else target.value
