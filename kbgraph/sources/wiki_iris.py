"""The ids that Wikibases' IRIs have in the graph."""

import re
from dataclasses import dataclass, field

from kbgraph.graph.ids import WIKIDATA_HOST, in_space, wiki_host
from kbgraph.graph.sources import WIKIDATA

_WIKIBASE_ID = re.compile(r"/(?:entity|prop/direct)/([QP][1-9][0-9]*)$")


@dataclass
class WikiIris:
    known: dict[str, str] = field(default_factory=dict)  # id spaces, by host
    free: str | None = ""  # the space for the first wiki that is not among them, if there is one
    seen: dict[str, str] = field(default_factory=dict)

    def key(self, iri: str) -> str:
        """The IRI itself, unless it is a Wikibase's."""
        match = _WIKIBASE_ID.search(iri)
        return in_space(self._space(iri[: match.start()]), match[1]) if match else iri

    def _space(self, base: str) -> str:
        host = wiki_host(base)
        if host not in self.seen:
            if host in self.known:
                self.seen[host] = self.known[host]
            elif self.free is not None:
                self.seen[host], self.free = self.free, None
            else:
                self.seen[host] = WIKIDATA if host == WIKIDATA_HOST else host
        return self.seen[host]
