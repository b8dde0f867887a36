"""The graph that one would model for the cookbook's questions alone, and those questions in it.

Each best link is one typed edge, and each literal is a property of its node, indexed where a
question needs that. Of ranks and the past it has only what a question asks for.
"""

import re

from more_itertools import sliced

from tests.cookbook.wikidata import day, metres, number, qualifier_day, qualifiers, value, year
from tests.helpers import cypher

CLASSES = {"Q5": "Human"}
INDEXED = ("label", "imdb", "born", "birth_year", "height", "population")

QUESTIONS = {
    "By label": "MATCH (e:Item {label: 'Douglas Adams'}) RETURN e.id",
    "By IMDb id": "MATCH (e:Item {imdb: 'nm0010930'}) RETURN e.label",
    "An entity's IMDb id": "MATCH (e:Item {id: 'Q42'}) RETURN e.imdb",
    "People born in a country before 1700": """
        MATCH (p:Human)-[:PLACE_OF_BIRTH]->(place)-[:COUNTRY]->(:Item {label: 'Italy'})
        WHERE p.birth_year < 1700 RETURN DISTINCT p.label, place.label""",
    "Who held an office on a date": """
        WITH date('2005-06-01') AS day MATCH (:Item {id: 'Q142'})-[r:HAD_HEAD_OF_STATE]->(head)
        WHERE coalesce(r.start, day) <= day <= coalesce(r.end, day)
        RETURN head.label, toString(r.start) + ' to ' + toString(r.end)""",
    "Everyone who took that office in a decade": """
        MATCH (country)-[r:HAD_HEAD_OF_STATE]->(head)
        WHERE date('1990-01-01') <= r.start < date('2000-01-01')
        RETURN country.label, head.id, r.start""",
    "Where someone studied, and for which degree": """
        MATCH (:Item {id: 'Q42'})-[r:STUDIED_AT]->(school) UNWIND r.degrees AS id
        MATCH (degree:Item {id: id}) RETURN school.label, degree.label, r.end.year""",
    "A population over the years": """
        MATCH (:Item {id: 'Q1183'})-[:CENSUS]->(census) WHERE census.year >= 2010
        RETURN census.year AS year, census.people ORDER BY year""",
    "The latest population": "MATCH (e:Item {label: 'Puerto Rico'}) RETURN e.population",
    "The tallest, in whatever unit": """
        MATCH (e:Item) WHERE e.height > 1.85 RETURN e.label, e.height AS m ORDER BY m DESC""",
    "Cities of over five million people": """
        MATCH (:Item {id: 'Q515'})<-[:SUBCLASS_OF*0..]-()<-[:INSTANCE_OF]-(e:Item)
        WHERE e.population > 5000000 RETURN DISTINCT e.label""",
    "Born between two dates": """
        MATCH (p:Item) WHERE date('1952-01-01') <= p.born < date('1953-01-01')
        RETURN p.id, p.label""",
    "Born before the year 1": "MATCH (p:Item) WHERE p.birth_year < 1 RETURN DISTINCT p.label",
    "Near a point": """
        MATCH (e:Item)
        WHERE point.distance(e.location, point({latitude: 48.857, longitude: 2.352})) < 10000
        RETURN DISTINCT e.label""",
}


def question(name, ours):
    """A question that only follows links reads the same in both graphs."""
    return QUESTIONS.get(name) or ours.replace(":Entity", ":Item").replace("kbgraph_", "item_")


def build(kb, wiki):
    edges = [edge for key in wiki.records for edge in _edges(wiki, key)]
    degrees = {degree for *_, edge in edges for degree in edge.get("degrees", ())}
    ids = sorted({*wiki.records, *degrees, *(edge[2] for edge in edges)})
    for statement in (
        "CONSTRAINT FOR (n:Item) REQUIRE n.id IS UNIQUE",
        *(f"INDEX FOR (n:Item) ON (n.{key})" for key in INDEXED),
        "POINT INDEX FOR (n:Item) ON (n.location)",
        "INDEX FOR ()-[r:HAD_HEAD_OF_STATE]-() ON (r.start)",
        "FULLTEXT INDEX item_names FOR (n:Item) ON EACH [n.label, n.names]",
    ):
        cypher(kb, f"CREATE {statement}")
    cypher(kb, "CALL db.awaitIndexes()")
    censuses = [
        [key, {"year": year(time), "people": number(value(claim["mainsnak"]))}]
        for key in wiki.records
        for claim in wiki.claims(key, "P1082")
        for time in qualifiers(claim, "P585")
    ]
    for rows, write in (
        (
            [_node(wiki, key) for key in ids],
            "CREATE (n:Item) SET n = row[0], n:$(row[1]), n.location = point(row[2])",
        ),
        (
            edges,
            "MATCH (a:Item {id: row[0]}), (b:Item {id: row[2]}) "
            "CREATE (a)-[r:$(row[1])]->(b) SET r = row[3]",
        ),
        (censuses, "MATCH (a:Item {id: row[0]}) CREATE (a)-[:CENSUS]->(c:Census) SET c = row[1]"),
    ):
        for page in sliced(rows, 10_000):
            cypher(kb, f"UNWIND $rows AS row {write}", rows=page)


def _node(wiki, key):
    def first(prop, read):
        return next(map(read, wiki.best(key, prop)), None)

    node = {
        "id": key,
        "label": wiki.label(key),
        "label_de": wiki.label(key, "de"),
        "names": wiki.all_names(key) if key in wiki.records else None,
        "imdb": first("P345", str),
        "born": first("P569", day),
        "birth_year": first("P569", year),
        "height": first("P2048", lambda height: float(metres(height))),
        "population": first("P1082", number),
    }
    labels = [CLASSES[kind] for kind in wiki.best(key, "P31") if kind in CLASSES]
    on_earth = [place for place in wiki.best(key, "P625") if place["globe"].endswith("/Q2")]
    return (
        node,
        labels,
        next(({k: p[k] for k in ("latitude", "longitude")} for p in on_earth), None),
    )


def _edges(wiki, key):
    for prop in wiki.properties(key):
        name = re.sub(r"\W+", "_", wiki.names.get(prop, prop)).upper()
        for claim in wiki.best_claims(key, prop):
            if claim["mainsnak"]["datavalue"]["type"] == "wikibase-entityid":
                yield key, name, value(claim["mainsnak"]), {}
    for prop, name in {"P35": "HAD_HEAD_OF_STATE", "P69": "STUDIED_AT"}.items():
        for claim in wiki.claims(key, prop):
            period = {"start": qualifier_day(claim, "P580"), "end": qualifier_day(claim, "P582")}
            yield (
                key,
                name,
                value(claim["mainsnak"]),
                period | {"degrees": qualifiers(claim, "P512")},
            )
