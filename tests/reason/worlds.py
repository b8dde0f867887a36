"""Synthetic stories and graphs whose hidden parts follow from rules that the tests know."""

import json
import random
from collections import defaultdict

PREFIXES = """@prefix kgc: <http://kgc.knowledge-graph.jp/ontology/kgc.owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix : <http://example.org/{story}/> .
@prefix verb: <http://example.org/predicate/> .
"""
CAST = ["Ann_Lee", "Bob_Ray", "Cyd", "Dan", "Eve", "Fay"]
TOOLS = {"open": "door", "read": "letter", "light": "lamp", "drink": "tea"}


def write_story(folder, name, body):
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{name}.ttl"
    path.write_text(PREFIXES.format(story=name) + body, encoding="utf-8")
    return path


def write_play(folder, name="ThePlay", seed=0):
    """Each of the cast holds the stage for twenty scenes in turn, and each verb has its object."""
    generator = random.Random(seed)
    lines = [f":{person} a kgc:Person ." for person in CAST]
    lines += [f"verb:{verb} a kgc:Action ." for verb in TOOLS]
    for number in range(1, 20 * len(CAST) + 1):
        person, verb = CAST[(number - 1) // 20], generator.choice(list(TOOLS))
        lines.append(
            f":{number:03} a kgc:Situation ; kgc:subject :{person} ; kgc:hasPredicate verb:{verb} ;"
            f' kgc:what :{TOOLS[verb]} ; kgc:source "{person} {verb}s"@en .'
        )
    return write_story(folder, name, "\n".join(lines))


def citizens(count=240):
    """People (Q1000...) born in a city (Q100...) of a country (Q1...), who speak its language."""
    generator = random.Random(0)
    triples = [(f"Q{100 + city}", "P17", f"Q{1 + city % 6}") for city in range(18)]
    for number in range(count):
        person, city = f"Q{1000 + number}", number % 18
        triples += [
            (person, "P19", f"Q{100 + city}"),
            (person, "P27", f"Q{1 + city % 6}"),
            (person, "P1412", f"Q{50 + city % 6}"),
            (person, "P106", f"Q{200 + generator.randrange(10)}"),
        ]
    return triples


def snak(property_id, value):
    """Of an item's id, or of a year."""
    if isinstance(value, int):
        time = {"time": f"+{value}-00-00T00:00:00Z", "precision": 9, "calendarmodel": "Q1985727"}
        datavalue = {"type": "time", "value": time}
    else:
        datavalue = {"type": "wikibase-entityid", "value": {"entity-type": "item", "id": value}}
    return {"snaktype": "value", "property": property_id, "datavalue": datavalue}


def write_entities(path, facts, preferred=()):
    """Wikibase JSON of facts: a triple, and then a property and a value for each qualifier."""
    claims = defaultdict(lambda: defaultdict(list))
    for number, fact in enumerate(facts):
        subject, name, value, *rest = fact
        claims[subject][name].append(
            {
                "id": f"{subject}${number}",
                "rank": "preferred" if fact in preferred else "normal",
                "mainsnak": snak(name, value),
                "qualifiers": {p: [snak(p, v)] for p, v in zip(rest[::2], rest[1::2], strict=True)},
            }
        )
    entities = ({"id": key, "type": "item", "claims": each} for key, each in claims.items())
    path.write_text("\n".join(map(json.dumps, entities)))
    return path
