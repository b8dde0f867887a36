"""A made-up composer and her town, as Wikibase JSON. The picture of Browser shows them."""

import json
from contextlib import contextmanager

from kbgraph import KnowledgeBase
from kbgraph.graph import Value
from kbgraph.settings import Settings
from kbgraph.settings.source import SourceSettings
from kbgraph.store.database import connect
from kbgraph.store.server import USER
from tests.derived.test_graph import NAMES, amount, claim, link, record, when
from tests.helpers import empty

SETTINGS = Settings(source=SourceSettings(languages=("en", "de", "fr")))
ODD_NAMES = ['A "B" OR (C*', "back\\slash~2", "AND", "!!!", "東の港", "title:x^3 [a TO b]"]

NAMED = NAMES | {
    **{"P17": "country", "P40": "child", "P106": "occupation", "P569": "date of birth"},
    **{"P580": "start time", "P582": "end time", "P585": "point in time", "P800": "notable work"},
    **{"P625": "coordinate location", "P571": "inception", "P2046": "area"},
    **{"Q101": "Norvia", "Q102": "composer", "Q103": "Academy of Aldmoor", "Q104": "Winter Songs"},
}


def records():
    born = Value("time", "+1952-03-11T00:00:00Z", '{"precision":11}')
    composer = record(
        "Q1",
        claim("P31", link("Q5")),
        claim("P19", link("Q2")),
        claim("P569", born),
        claim("P106", link("Q102")),
        claim("P800", link("Q104")),
        claim("P2048", amount(172, "Q174728")),
        claim("P69", link("Q103"), P580=when(1971), P582=when(1974), P512=link("Q849697")),
        claim("P26", link("Q999")),
        claim("P40", Value("novalue", "")),
        claim("P345", Value("string", "nm01"), datatype="external-id"),
        en="Ilse Varga",
    )
    town = record(
        "Q2",
        claim("P31", link("Q515")),
        claim("P17", link("Q101")),
        claim("P571", when(1204)),
        claim("P2046", amount(48, "Q712226")),
        claim("P625", Value("globecoordinate", "Point(-3.2083333333 55.95)", "{}")),
        *(claim("P1082", amount(n), P585=when(y)) for n, y in ((81200, 2020), (90400, 1990))),
        en="Aldmoor",
        de="Altmoor",
    )
    town["aliases"] = {"fr": [{"value": name} for name in ("Vieux-Marais", *ODD_NAMES)]}
    heath = record("Q3", claim("P17", link("Q101")), en="Aldmoor Heath")
    heath["aliases"] = {"en": [{"value": "Altmoor"}, {"value": "The Heath"}]}
    return [composer, town, heath]


def load(kb, entities, names=NAMED):
    dump, table = kb.home / "made-up.jsonl", kb.home / "names.csv"
    dump.write_text("".join(f"{json.dumps(entity)}\n" for entity in entities))
    table.write_text("id,label\n" + "".join(f"{key},{label}\n" for key, label in names.items()))
    kb.load(dump, names=table)


@contextmanager
def shared_graph(server, home):
    """An empty knowledge base for a whole module, none of whose tests may then use `kb`."""
    with (
        connect(server.start().uri, USER, server.password) as driver,
        KnowledgeBase(home, driver=driver, database="neo4j", settings=SETTINGS) as kb,
    ):
        empty(kb)
        yield kb
