import uuid

from tests.helpers import cypher


def many(attributes=("a", "b"), count=150, first=1):
    numbers = range(first, first + count)
    return [(f"Q{n}", name, f"{name} {n}") for n in numbers for name in attributes]


def item(key, revision=None, *, wiki="one", labels=None, **claims):
    """A Wikibase record. Its statement ids differ from one `wiki` to another, as real ones do."""

    def statement(name, text):
        value = {"type": "string", "value": text}
        if text[0] == "Q":
            value = {"type": "wikibase-entityid", "value": {"entity-type": "item", "id": text}}
        return {
            "id": f"{key}${uuid.uuid5(uuid.NAMESPACE_URL, wiki + key + name)}",
            "mainsnak": {"snaktype": "value", "property": name, "datavalue": value},
        }

    labels = labels or {"en": f"{key} of {wiki}"}
    return {
        "type": "item",
        "id": key,
        **({"lastrevid": revision} if revision else {}),
        "labels": {code: {"language": code, "value": text} for code, text in labels.items()},
        "claims": {name: [statement(name, text)] for name, text in claims.items()},
    }


def records(wiki, *ids):
    """As a dump of the stand-in has them."""
    heads = map(wiki.head, ids or wiki.pages)
    return [head.content | {"lastrevid": head.id} for head in heads if head]


def kinds(kb):
    """Each change in the history, as its entity, kind and attributes."""
    query = "MATCH (e)-[:CHANGED]->(c)-->(run) RETURN e.id, c.kind, c.attributes"
    return cypher(kb, f"{query} ORDER BY run.id, e.id, coalesce(c.position, 0)")


def labels(kb):
    return dict(cypher(kb, "MATCH (e:Tracked) RETURN e.id, e.label"))


def source_names(kb):
    return sorted(
        name for (name,) in cypher(kb, "MATCH (e) UNWIND e.sources AS s RETURN DISTINCT s")
    )
