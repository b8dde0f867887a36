"""The syntaxes of RDF, and how a file shows which it has."""

import re

from kbgraph.graph.sources import Syntax

SYNTAX_NAMES: dict[Syntax, str] = {
    "ntriples": "N-Triples",
    "nquads": "N-Quads",
    "turtle": "Turtle",
    "trig": "TriG",
    "n3": "N3",
    "rdfxml": "RDF/XML",
    "jsonld": "JSON-LD",
}
RDF_EXTENSIONS: dict[str, Syntax] = {
    "nt": "ntriples",
    "nq": "nquads",
    "nquads": "nquads",
    "ttl": "turtle",
    "trig": "trig",
    "n3": "n3",
    "rdf": "rdfxml",
    "rdfs": "rdfxml",
    "owl": "rdfxml",
    "jsonld": "jsonld",
}

_NODE = r"(?:<[^<>\s]*+>|_:\S++)"
_LITERAL = r'"(?:[^"\\\n]|\\.)*+"(?:@[\w-]++|\^\^<[^<>\s]*+>)?'
_COMMENTS = r"(?:\s|#.*+)*+"
_XML = re.compile(r"\s*<(\?xml|!|[\w.-]+(:[\w.-]+)?\s+xmlns)")
_JSON = re.compile(r'[\s\[]*\{\s*"')
_KEYWORD_FIRST = re.compile(r'[\s\[]*\{[^{]*"@(context|graph|id|type)"\s*:')
_JSON_LD = re.compile(r'"@(context|graph)"\s*:|"@id"\s*:[^{}]{1,1000}"https?://[^"\s]{1,1000}"\s*:')
_DIRECTIVE = re.compile(rf"(?i){_COMMENTS}@?(prefix\s+[\w.-]*:|base)\s*<")
_TRIPLE = re.compile(rf"{_COMMENTS}{_NODE}\s+(<|a\s)")
_QUAD = re.compile(rf"(?m)^(?:{_NODE}[ \t]+){{2}}(?:{_NODE}|{_LITERAL})[ \t]+{_NODE}")
_ABBREVIATED = re.compile(rf"(?m)^{_NODE}\s+(a\s|{_NODE}\s+(?:{_NODE}|{_LITERAL})\s*+[;,])")
_GRAPH = re.compile(rf"(?im)^[ \t]*+(graph\s+)?(({_NODE}|[\w.-]*+:[\w.-]*+)\s*+)?\{{(?!\|)")


def syntax_shown(start: str) -> Syntax | None:
    """The syntax that the start of a file shows, or None if it is no RDF."""
    if _XML.match(start):
        return "rdfxml" if "22-rdf-syntax-ns#" in start else None
    if _JSON.match(start):
        # A plain record may hold some JSON-LD in a field.
        return "jsonld" if _KEYWORD_FIRST.match(start) and _JSON_LD.search(start) else None
    if _DIRECTIVE.match(start) or _TRIPLE.match(start):
        if _GRAPH.search(start):
            return "trig"
        return "nquads" if _QUAD.search(start) and not _is_abbreviated(start) else "turtle"
    return None


def syntax_of(start: str, named: Syntax) -> Syntax:
    """The syntax to read a file in. Its name often misleads: `.owl` is Turtle as often as XML."""
    shown = syntax_shown(start)
    if named in ("trig", "n3") and shown not in ("rdfxml", "jsonld"):
        return named
    # Any file of triples is Turtle too, but line by line a broken one loses less.
    if named in ("ntriples", "nquads") and shown == "turtle" and not _is_abbreviated(start):
        return named
    return shown or named


def _is_abbreviated(start: str) -> bool:
    return bool(_DIRECTIVE.match(start) or _ABBREVIATED.search(start))
