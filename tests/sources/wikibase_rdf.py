"""Write Wikibase's entity JSON as Wikibase's own RDF, in Turtle."""

import json
from datetime import date
from hashlib import md5, sha1
from urllib.parse import quote

WD = "http://www.wikidata.org"
PREFIXES = "".join(
    f"@prefix {prefix}: <{iri}> .\n"
    for prefix, iri in {
        "wd": f"{WD}/entity/",
        "s": f"{WD}/entity/statement/",
        "ref": f"{WD}/reference/",
        "v": f"{WD}/value/",
        "p": f"{WD}/prop/",
        "wdt": f"{WD}/prop/direct/",
        "wdtn": f"{WD}/prop/direct-normalized/",
        "wdno": f"{WD}/prop/novalue/",
        **{
            f"p{role[0]}{suffix[1:2]}": f"{WD}/prop/{role}{suffix}/"
            for role in ("statement", "qualifier", "reference")
            for suffix in ("", "/value")
        },
        "data": "https://www.wikidata.org/wiki/Special:EntityData/",
        "wikibase": "http://wikiba.se/ontology#",
        "schema": "http://schema.org/",
        "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
        "skos": "http://www.w3.org/2004/02/skos/core#",
        "owl": "http://www.w3.org/2002/07/owl#",
        "xsd": "http://www.w3.org/2001/XMLSchema#",
        "prov": "http://www.w3.org/ns/prov#",
        "geo": "http://www.opengis.net/ont/geosparql#",
        "": "http://kb.example/",
    }.items()
)


def _snak(prop, datatype, kind, value=None):
    snak = {"property": prop, "datatype": datatype}
    if value is None:
        return snak | {"snaktype": kind}
    return snak | {"snaktype": "value", "datavalue": {"type": kind, "value": value}}


def _dated(prop, day, precision, calendar="Q1985727"):
    time = {"time": f"{day}T00:00:00Z", "precision": precision, "timezone": 0}
    return _snak(prop, "time", "time", time | {"calendarmodel": f"{WD}/entity/{calendar}"})


def _link(prop, target):
    return _snak(prop, "wikibase-item", "wikibase-entityid", {"entity-type": "item", "id": target})


def _lighthouse():
    """An item with a statement of every kind."""
    height = {"amount": "+31", "unit": f"{WD}/entity/Q11573", "lowerBound": "+30.5"}
    place = {"latitude": 60.5, "longitude": -1.25, "precision": 0.01, "globe": f"{WD}/entity/Q2"}
    qualifiers = {
        "P580": [_dated("P580", "+1902-00-00", 9)],
        "P582": [_snak("P582", "time", "novalue")],
        "P642": [_link("P642", "Q9"), _snak("P642", "wikibase-item", "somevalue")],
    }
    site = _snak("P854", "url", "string", "https://news.example/story#top#photos")
    reference = {"snaks": {"P854": [site], "P813": [_dated("P813", "+2020-05-00", 10)]}}
    statements = [
        (_link("P31", "Q2"), {"rank": "preferred", "qualifiers": qualifiers}),
        (_link("P31", "Q3"), {"references": [reference]}),
        (_link("P31", "Q4"), {"rank": "deprecated", "references": [reference]}),
        (_snak("P2048", "quantity", "quantity", height), {}),
        (_snak("P1114", "quantity", "quantity", {"amount": "-2", "unit": "1"}), {}),
        (_dated("P571", "+1902-00-00", 9), {}),
        (_dated("P576", "-0044-03-15", 11, "Q1985786"), {}),
        (_snak("P625", "globe-coordinate", "globecoordinate", place), {}),
        (_snak("P18", "commonsMedia", "string", "Gullwick at dusk (côte).jpg"), {}),
        (_snak("P281", "string", "string", "1234"), {}),
        (
            _snak("P1448", "monolingualtext", "monolingualtext", {"text": "灯", "language": "ja"}),
            {},
        ),
        (_snak("P84", "wikibase-item", "somevalue"), {}),
        (_snak("P84", "wikibase-item", "somevalue"), {}),
        (_snak("P127", "wikibase-item", "novalue"), {}),
    ]
    claims = {}
    for number, (snak, rest) in enumerate(statements):
        statement = {"id": f"Q1$a-{number}", "mainsnak": snak, "rank": "normal"} | rest
        claims.setdefault(snak["property"], []).append(statement)
    return {
        "type": "item",
        "id": "Q1",
        "lastrevid": 88,
        "labels": {"en": {"value": "Gullwick Light"}, "de": {"value": "Leuchtturm Gullwick"}},
        "descriptions": {"en-gb": {"value": "a grey lighthouse"}},
        "aliases": {"en": [{"value": "The Gull"}]},
        "sitelinks": {"enwiki": {"title": "Gullwick Light (côte)", "badges": ["Q17"]}},
        "claims": claims,
    }


LIGHTHOUSE = _lighthouse()


def as_turtle(documents):
    writer = _Writer()
    for document in documents:
        writer.entity(document)
    return PREFIXES + "".join(writer.lines)


def _text(text):
    return json.dumps(text, ensure_ascii=False)


class _Writer:
    def __init__(self):
        self.lines, self._given = [], set()

    def _say(self, subject, pairs):
        if subject not in self._given:  # a dump gives each value and reference once
            self._given.add(subject)
            self.lines.append(f"{subject} " + " ;\n\t".join(pairs) + " .\n")
        return subject

    def entity(self, document):
        key = document["id"]
        version = [f"schema:version {document['lastrevid']}"] if "lastrevid" in document else []
        self._say(f"data:{key}", ["a schema:Dataset", f"schema:about wd:{key}", *version])
        pairs = ["a wikibase:Item"]
        for code, label in (document.get("labels") or {}).items():
            for name in ("rdfs:label", "skos:prefLabel", "schema:name"):
                pairs.append(f"{name} {_text(label['value'])}@{code}")
        for code, description in (document.get("descriptions") or {}).items():
            pairs.append(f"schema:description {_text(description['value'])}@{code}")
        for code, aliases in (document.get("aliases") or {}).items():
            pairs += [f"skos:altLabel {_text(alias['value'])}@{code}" for alias in aliases]
        for prop, statements in (document.get("claims") or {}).items():
            best = "preferred" if any(s["rank"] == "preferred" for s in statements) else "normal"
            for statement in statements:
                pairs.append(f"p:{prop} {self._statement(prop, statement)}")
                if statement["rank"] == best:
                    pairs += self._snak("wdt", prop, statement["mainsnak"])[:1]
        self._say(f"wd:{key}", pairs)
        if link := (document.get("sitelinks") or {}).get("enwiki"):
            badges = [f"wikibase:badge wd:{badge}" for badge in link.get("badges", [])]
            self._say(
                f"<https://en.wikipedia.org/wiki/{quote(link['title'].replace(' ', '_'))}>",
                ["a schema:Article", f"schema:about wd:{key}", 'schema:inLanguage "en"', *badges],
            )

    def _statement(self, prop, statement):
        pairs = ["a wikibase:Statement", f"wikibase:rank wikibase:{statement['rank'].title()}Rank"]
        pairs += self._snak("ps", prop, statement["mainsnak"])
        pairs += self._snaks("pq", statement.get("qualifiers"))
        for reference in statement.get("references", []):
            node = f"ref:{sha1(json.dumps(reference).encode()).hexdigest()}"
            self._say(node, ["a wikibase:Reference", *self._snaks("pr", reference["snaks"])])
            pairs.append(f"prov:wasDerivedFrom {node}")
        return self._say(f"s:{statement['id'].replace('$', '-')}", pairs)

    def _snaks(self, role, groups):
        snaks = [(prop, snak) for prop, group in (groups or {}).items() for snak in group]
        return [pair for prop, snak in snaks for pair in self._snak(role, prop, snak)]

    def _snak(self, role, prop, snak):
        if snak["snaktype"] != "value":
            return [f"a wdno:{prop}" if snak["snaktype"] == "novalue" else f"{role}:{prop} []"]
        simple, node = _value(snak["datavalue"], snak.get("datatype"))
        pairs = [f"{role}:{prop} {simple}"]
        if node:
            name = f"v:{md5(json.dumps(node).encode()).hexdigest()}"
            self._say(name, [f"wikibase:{part} {text}" for part, text in node.items()])
            pairs.append(f"{role}v:{prop} {name}")
        return pairs


def _value(datavalue, datatype):
    value = datavalue["value"]
    match datavalue["type"]:
        case "wikibase-entityid":
            letter = "Q" if value["entity-type"] == "item" else "P"
            return f"wd:{value.get('id') or letter + str(value['numeric-id'])}", None
        case "monolingualtext":
            return f"{_text(value['text'])}@{value['language']}", None
        case "quantity":
            node = {
                f"quantity{key[0].upper()}{key[1:]}": f'"{value[key]}"^^xsd:decimal'
                for key in ("amount", "lowerBound", "upperBound")
                if value.get(key)
            }
            unit = "wd:Q199" if value["unit"] == "1" else f"<{value['unit']}>"
            return node["quantityAmount"], node | {"quantityUnit": unit}
        case "time":
            node = {"timePrecision": value["precision"], "timeTimezone": value["timezone"]}
            node["timeCalendarModel"] = f"<{value['calendarmodel']}>"
            return (time := f'"{_time(value)}"^^xsd:dateTime'), node | {"timeValue": time}
        case "globecoordinate":
            parts = ("latitude", "longitude", "precision")
            node = {f"geo{p.title()}": f'"{value[p]}"' for p in parts if value[p] is not None}
            point = f'"Point({value["longitude"]} {value["latitude"]})"^^geo:wktLiteral'
            return point, node | {"geoGlobe": f"<{value['globe']}>"}
    if datatype == "commonsMedia":
        return f"<http://commons.wikimedia.org/wiki/Special:FilePath/{quote(value)}>", None
    return f"<{value}>" if datatype == "url" and value.isprintable() else _text(value), None


def _time(value):
    day, clock = value["time"].split("T")
    year, month, day = map(int, day.rsplit("-", 2))
    precision = value["precision"]
    year += year < 0 and precision >= 9
    month, day = month if precision > 9 else 1, day if precision > 10 else 1
    if precision > 10 and value["calendarmodel"].endswith("Q1985786"):
        march_year = year - (month < 3) + 4000
        gap = march_year // 100 - march_year // 400 - 32
        moved = date.fromordinal(date(year + 4000, month, 1).toordinal() + day - 1 + gap)
        year, month, day = moved.year - 4000, moved.month, moved.day
    return f"{'-' * (year < 0)}{abs(year):04}-{month:02}-{day:02}T{clock}"
