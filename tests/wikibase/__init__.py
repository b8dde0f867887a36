"""A Wikibase stand-in on loopback.

with StandIn() as wiki:
    wiki.edit("Q1", label="Gullwick Light", P31="Q2")
    wiki.inject(faults.html, action="wbgetentities")
    ...  # give wiki.url as the source
"""

from tests.wikibase import faults
from tests.wikibase.server import StandIn
from tests.wikibase.wiki import ANONYMOUS, EDITOR, TEMPORARY

__all__ = ["ANONYMOUS", "EDITOR", "TEMPORARY", "StandIn", "faults"]
