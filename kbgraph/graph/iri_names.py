"""A name for an entity of RDF that has no label."""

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
_LANGUAGE = re.compile(r'"language":"([^"]*)"')


def name_of(iri: str, statements: Iterable[Statement], languages: Sequence[str]) -> str:
    """From a name property, or else from the end of the IRI, or else the IRI itself."""
    choices = []
    for statement in statements:
        value, name = statement.value, _last_part(statement.property).lower()
        is_text = value.kind in ("text", "monolingualtext") and value.text.strip()
        if is_text and name in _NAME_PROPERTIES and "://" in statement.property:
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
        name = title[1]
    elif path := _PATH.fullmatch(iri):
        name = _CAMEL.sub(" ", _last_part(_THE_THING_ITSELF.sub("", path[1]).rstrip("/#")))
    else:
        return iri
    name = unquote(name).replace("_", " ").strip()
    # A bare number names nothing, and would match the numbers in questions.
    return name if title or any(map(str.isalpha, name)) else iri


def _last_part(iri: str) -> str:
    return iri[max(iri.rfind("/"), iri.rfind("#")) + 1 :]
