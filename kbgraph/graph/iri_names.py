"""Names for the entities, properties and classes of RDF that have no label."""

import re
from collections.abc import Iterable, Sequence
from urllib.parse import unquote

from kbgraph.graph.entities import Statement

# By the last part of their IRIs, the best first: foaf:name, dbp:name, dcterms:title, vcard:fn.
_NAME_PROPERTIES = ("label", "preflabel", "name", "fullname", "officialname", "fn", "title")
_PATH = re.compile(r"[a-z]+://[^/?#]*+([^?]*)")
# These are titles, in which a slash or a capital is part of the name: AC/DC, LeBron_James.
_TITLE = re.compile(r"[a-z]+://[^/]*pedia\.org/(?:resource|wiki)/(.+)")
_THE_THING_ITSELF = re.compile(r"#(this|me|it|id|i)$")
_CAMEL = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_CODE = re.compile(r"(?i)[\d-]{9,}x|[\da-f-]{32,}")  # an ISBN or a UUID
# Parts of a namespace that do not tell one vocabulary from another.
_COMMON = {
    "http",
    "https",
    "urn",
    "file",
    "www",
    "data",
    "org",
    "com",
    "net",
    "ns",
    "xmlns",
    "purl",
}
_LANGUAGE = re.compile(r'"language":"([^"]*)"')


def is_iri(key: str) -> bool:
    return "://" in key or (key.startswith("urn:") and key.count(":") > 1)


def local_name(iri: str) -> str:
    """Its last part, with escapes undone."""
    return unquote(_split(iri)[1])


def vocabulary_of(iri: str) -> str:
    """A word for its namespace, such as `foaf` or `dbpedia`, or nothing."""
    words = re.findall(r"\w+", _split(iri)[0].lower())
    return next((word for word in words if word.isalpha() and word not in _COMMON), "")


def name_of(iri: str, statements: Iterable[Statement], languages: Sequence[str]) -> str:
    """From a name property, or else from the end of the IRI, or else the IRI itself."""
    choices = []
    for statement in statements:
        value, name = statement.value, local_name(statement.property).lower()
        is_text = value.kind in ("text", "monolingualtext") and value.text.strip()
        if is_text and name in _NAME_PROPERTIES and is_iri(statement.property):
            choices.append(
                (_rank(value.detail, languages), _NAME_PROPERTIES.index(name), value.text)
            )
    return min(choices)[2] if choices else _from_iri(iri)


def _rank(detail: str, languages: Sequence[str]) -> int:
    """The first language, then none, then the others."""
    if not (found := _LANGUAGE.search(detail)):
        return 1
    ranks = (
        2 * rank for rank, code in enumerate(languages) if f"{found[1]}-".startswith(f"{code}-")
    )
    return next(ranks, 2 * len(languages) + 2)


def _from_iri(iri: str) -> str:
    if title := _TITLE.fullmatch(iri):
        return unquote(title[1]).replace("_", " ").strip()
    if path := _PATH.fullmatch(iri):
        name = local_name(_THE_THING_ITSELF.sub("", path[1]))
    else:
        name = local_name(iri) if iri.startswith("urn:") and is_iri(iri) else ""
    # A bare number names nothing, and would match the numbers in questions.
    if _CODE.fullmatch(name) or not any(map(str.isalpha, name)):
        return iri
    return _CAMEL.sub(" ", name).replace("_", " ").strip()


def _split(iri: str) -> tuple[str, str]:
    """A colon divides `urn:shop:price` and `ex:Town`, but not `/wiki/Category:Towns`."""
    iri = iri.rstrip("/#")
    end = max(map(iri.rfind, "/#" if "/" in iri else "#:")) + 1
    return iri[:end], iri[end:]
