"""A live Wikibase, such as Wikidata."""

from kbgraph.sources.wikibase.client import Candidate, Wikibase, wiki_at
from kbgraph.sources.wikibase.feed import Touch
from kbgraph.sources.wikibase.ids import parse_ids
from kbgraph.sources.wikibase.names import Name

__all__ = ["Candidate", "Name", "Touch", "Wikibase", "parse_ids", "wiki_at"]
