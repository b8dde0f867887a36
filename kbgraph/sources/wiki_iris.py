"""The ids that Wikibases' IRIs have in the graph."""

import re
from dataclasses import dataclass, field

from kbgraph.graph.ids import WIKIDATA_HOST, in_space, wiki_host
from kbgraph.graph.sources import WIKIDATA

_WIKIBASE_ID = re.compile(r"/(?:entity|prop/direct)/([QP][1-9][0-9]*)$")
# Commons has only its files. Its items and properties are Wikidata's, and so are its ids.
_FILE_ID = re.compile(r"https?://commons\.wikimedia\.org/entity/(M[1-9][0-9]*)")
_ONLY_MENTIONED = re.compile(r"/entity/([LE][1-9][0-9]*(?:-[FS][0-9]+)?)$")
_LEXEME = re.compile(r"https?://www\.wikidata\.org/entity/L[1-9]")
_LONGEST_HOST = 300
_KEY = re.compile(r"([^/]*:)?[QPM][1-9][0-9]*")


@dataclass
class WikiIris:
    known: dict[str, str] = field(default_factory=dict)  # id spaces, by host
    free: str | None = ""  # the space for the first wiki that is not among them, if there is one
    seen: dict[str, str] = field(default_factory=dict)

    def for_tables(self) -> "WikiIris":
        """Tables use the bare ids, unless those are another wiki's, and claim them for none."""
        return WikiIris(self.known, None if "" in self.known.values() else "")

    def key(self, iri: str) -> str:
        """The IRI itself, unless it is a Wikibase's."""
        return self.wiki_key(iri) or iri

    def wiki_key(self, iri: str) -> str | None:
        """The id of an item, a property or a file on Commons."""
        if match := _WIKIBASE_ID.search(iri):
            return in_space(self._space(iri[: match.start()]), match[1])
        match = _FILE_ID.fullmatch(iri)
        return match and in_space(self._space(WIKIDATA), match[1])

    def value_key(self, iri: str) -> str | None:
        """The id of what a Wikibase's statement links to, which may be a lexeme too."""
        match = _ONLY_MENTIONED.search(iri)
        return (
            in_space(self._space(iri[: match.start()]), match[1]) if match else self.wiki_key(iri)
        )

    def _space(self, base: str) -> str:
        host = wiki_host(base)[:_LONGEST_HOST] or "local"  # since a space of "" is the bare ids
        if host not in self.seen:
            if host in self.known:
                self.seen[host] = self.known[host]
            elif self.free is not None:
                self.seen[host], self.free = self.free, None
            else:
                self.seen[host] = WIKIDATA if host == WIKIDATA_HOST else host
        return self.seen[host]


def is_lexeme(iri: str) -> bool:
    return _LEXEME.match(iri) is not None


def is_wiki_key(key: str) -> bool:
    return _KEY.fullmatch(key) is not None
