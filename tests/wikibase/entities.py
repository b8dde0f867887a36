"""The stand-in's Wikibase modules: wbgetentities, wbsearchentities and SPARQL."""

import copy
import re

from pyoxigraph import Literal, NamedNode, Quad, QueryResultsFormat, Store

ENTITY = "http://www.wikidata.org/entity/"
DIRECT = "http://www.wikidata.org/prop/direct/"
_IRIS = {"commonsMedia": "http://commons.wikimedia.org/wiki/Special:FilePath/", "url": ""}
_SECTIONS = ("labels", "descriptions", "aliases", "claims", "sitelinks")


class Refused(Exception):
    """An API error, which is sent under HTTP 200."""

    def __init__(self, code, **details):
        self.error = {"code": code, "info": f"The stand-in says {code}.", **details}


def several(params, name):
    values = params[name].split("|")
    if len(values) > 50:
        raise Refused("toomanyvalues", limit=50)
    return values


def stamp(time):
    return time.strftime("%Y-%m-%dT%H:%M:%SZ")


def get_entities(wiki, params):
    entities = {}
    for given in several(params, "ids"):
        entity_id = given.upper()
        if not re.fullmatch(r"[QP][1-9]\d*", entity_id) or int(entity_id[1:]) >= 2**31:
            raise Refused("no-such-entity", id=given)
        head = wiki.head(entity_id)
        target = head and head.content.get("redirect")
        if target:
            head = wiki.head(target)
        if head is None or "redirect" in head.content:
            entities[entity_id] = {"id": entity_id, "missing": ""}
            continue
        entities[entity_id] = _served(wiki, head, params)
        if target:
            entities[entity_id]["redirects"] = {"from": entity_id, "to": target}
    return {"entities": entities, "success": 1} | _language_warning(wiki, params)


def _language_warning(wiki, params):
    unknown = [
        code
        for code in params.get("languages", "en").split("|")
        if code not in wiki.long_languages and not re.fullmatch(r"[a-z]{2}(-[a-z]+)?", code)
    ]
    values = "values" if unknown[1:] else "value"
    text = f'Unrecognized {values} for parameter "languages": {", ".join(unknown)}'
    return {"warnings": {"wbgetentities": {"warnings": text}}} if unknown else {}


def _served(wiki, head, params):
    props = params["props"].split("|") if "props" in params else ["info", *_SECTIONS]
    content = copy.deepcopy(head.content)
    entity = {key: content[key] for key in ("type", "datatype", "id") if key in content}
    if "info" in props:
        entity |= {"title": wiki.title(head.entity), "lastrevid": head.id}
        entity["modified"] = stamp(head.time)
    for section in _SECTIONS:
        if section in props and section in content:
            only = params.get({"claims": None, "sitelinks": "sitefilter"}.get(section, "languages"))
            parts = (content[section] or {}).items()
            entity[section] = {k: v for k, v in parts if not only or k in only.split("|")}
    _add_datatypes(wiki, entity.get("claims"))
    return entity


def _add_datatypes(wiki, node):
    if isinstance(node, dict) and "snaktype" in node:
        if definition := wiki.head(node["property"]):
            node["datatype"] = definition.content["datatype"]
    elif isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            _add_datatypes(wiki, child)


def _contents(wiki):
    heads = filter(None, map(wiki.head, [*wiki.pages]))
    return [head.content for head in heads if "redirect" not in head.content]


def search_entities(wiki, params):
    hits, language = [], params["language"]
    for content in _contents(wiki):
        label = (content["labels"] or {}).get(language, {}).get("value", "")
        aliases = [alias["value"] for alias in (content["aliases"] or {}).get(language, [])]
        texts = [t for t in [label, *aliases] if t.lower().startswith(params["search"].lower())]
        if texts and content["type"] == params.get("type", "item"):
            kind = "label" if texts[0] == label else "alias"
            match = {"type": kind, "language": language, "text": texts[0]}
            hits.append({"id": content["id"], "label": label, "match": match})
    return {"searchinfo": {"search": params["search"]}, "search": hits[:7], "success": 1}


def _term(wiki, property_id, value):
    if not isinstance(value, str):
        return NamedNode(ENTITY + value["id"])
    definition = wiki.head(property_id)
    prefix = _IRIS.get(definition.content["datatype"]) if definition else None
    return Literal(value) if prefix is None else NamedNode(prefix + value)


def run_sparql(wiki, query):
    """Really run the query, over the direct claims that hold an entity or a string."""
    store = Store()
    for content in _contents(wiki):
        for property_id, statements in (content["claims"] or {}).items():
            for statement in statements:
                value = statement["mainsnak"].get("datavalue", {}).get("value", {})
                if isinstance(value, str) or "id" in value:
                    term = _term(wiki, property_id, value)
                    store.add(
                        Quad(
                            NamedNode(ENTITY + content["id"]), NamedNode(DIRECT + property_id), term
                        )
                    )
    solutions = store.query(query, prefixes={"wd": ENTITY, "wdt": DIRECT})
    return solutions.serialize(format=QueryResultsFormat.JSON)
