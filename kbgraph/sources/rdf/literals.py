"""The values of RDF's literals and triple terms."""

import re

from pyoxigraph import Literal, Triple

from kbgraph.graph import Value, canonical_json

XSD = "http://www.w3.org/2001/XMLSchema#"

# What these mean shows in their text.
_PLAIN = re.compile(
    rf"{XSD}(string|normalizedString|token|anyURI|boolean|date|dateTime|dateTimeStamp|decimal"
    r"|float|double|\w*([iI]nteger|[iI]nt|[lL]ong|[sS]hort|[bB]yte))"
)
_NUMBER = re.compile(r"[+-]?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]+)?")
_BLANK_NODE = re.compile(r'("(?:[^"\\]|\\.)*+"|<[^<>]*+>)|_:\S+')
_TRIPLE_TERM = canonical_json({"datatype": "triple"})


def literal_value(literal: Literal) -> Value:
    text = literal.value
    if language := literal.language:
        return Value("monolingualtext", text, canonical_json({"language": language.lower()}))
    datatype = literal.datatype.value
    if _PLAIN.fullmatch(datatype):
        return Value("text", text)
    # A number's own datatype is its unit, as in DBpedia's "31"^^dbt:metre.
    if not datatype.startswith("http://www.w3.org/") and _NUMBER.fullmatch(text):
        return Value("quantity", text, canonical_json({"unit": datatype}))
    return Value("text", text, canonical_json({"datatype": datatype}))


def triple_value(triple: Triple) -> Value:
    """As text, less the names of blank nodes, which change from one reading to the next."""
    text = _BLANK_NODE.sub(lambda found: found[1] or "[]", str(triple))
    return Value("text", f"<<( {text} )>>", _TRIPLE_TERM)
