"""A live Wikibase, such as Wikidata."""

from kbgraph.sources.wikibase.client import Candidate, Name, Wikibase
from kbgraph.sources.wikibase.ids import parse_ids

__all__ = ["Candidate", "Name", "Wikibase", "parse_ids"]
