"""A live Wikibase, such as Wikidata."""

from kbgraph.sources.wikibase.client import Candidate, EntityLabel, Wikibase, wiki_at
from kbgraph.sources.wikibase.ids import parse_ids

__all__ = ["Candidate", "EntityLabel", "Wikibase", "parse_ids", "wiki_at"]
