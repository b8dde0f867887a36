"""A Wikibase JSON dump of any size, laid out as Wikidata's: an array with one entity a line."""

import gzip
import json
import random
import re
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path

import msgspec
from xopen import xopen

SAMPLES = ("openrefine-2020-07-19", "editstream-2019", "dump-2015-11-09")
STRIDE = 10**8  # above every id in the samples
_ITEM = "http://www.wikidata.org/entity/"
_OWN = "<own id>"


def write_dump(path: Path, data: Path | None, entities: int) -> list[str]:
    """Write that many items, packed as the file's extension says, and give their ids.

    They are the real ones in `data`, or else synthetic. Each is repeated under new ids as often
    as it takes, and its links lead to the first copy.
    """
    ids: list[str] = []
    with xopen(path, "wb", threads=0) as file:
        for entity_id, line in islice(_copies(data), entities):
            file.write((b",\n" if ids else b"[\n") + line)
            ids.append(entity_id)
        file.write(b"\n]\n")
    return ids


def _copies(data: Path | None) -> Iterator[tuple[str, bytes]]:
    items = _real(data) if data else _synthetic()
    random.Random(0).shuffle(items)  # so that a small dump is a fair sample
    templates = [(int(item["id"][1:]), _template(item)) for item in items]
    for offset in count(0, STRIDE):
        for number, template in templates:
            entity_id = f"Q{number + offset}"
            yield entity_id, template.replace(_OWN.encode(), entity_id.encode())


def _template(item: dict) -> bytes:
    for statements in (item.get("claims") or {}).values():
        for statement in statements:
            statement["id"] = re.sub(r"^\w+", _OWN, statement["id"])
    # Today's dumps start with these two keys, and give a revision.
    first = {"type": "item", "id": _OWN}
    rest = {key: part for key, part in item.items() if key not in (*first, "title")}
    return msgspec.json.encode(first | rest | {"lastrevid": item.get("lastrevid", 1)})


def _real(data: Path) -> list[dict]:
    items: dict[str, dict] = {}
    for name in SAMPLES:
        with gzip.open(data / "entities" / f"{name}.jsonl.gz") as file:
            for record in map(json.loads, file):
                if record.get("type") == "item":
                    items.setdefault(record["id"], record)
    return list(items.values())


def _synthetic(size: int = 2500) -> list[dict]:
    rng = random.Random(0)

    def snak(property_id: str, kind: str, target: int | None = None) -> dict:
        number = rng.randrange(1, size)
        target = target or number
        datatype, value = {
            "wikibase-entityid": (
                "wikibase-item",
                {"entity-type": "item", "numeric-id": target, "id": f"Q{target}"},
            ),
            "string": ("external-id", f"{rng.getrandbits(40):x}"),
            "quantity": ("quantity", {"amount": f"+{number}", "unit": "1"}),
            "time": (
                "time",
                {
                    "time": f"+{1500 + number % 500}-01-01T00:00:00Z",
                    **{"timezone": 0, "before": 0, "after": 0, "precision": 9},
                    "calendarmodel": f"{_ITEM}Q1985727",
                },
            ),
        }[kind]
        datavalue = {"value": value, "type": kind}
        return {"snaktype": "value", "property": property_id} | {
            "datavalue": datavalue,
            "datatype": datatype,
        }

    def item(number: int) -> dict:
        kinds = ("wikibase-entityid", "string", "wikibase-entityid", "quantity", "string", "time")
        snaks = [snak("P31", kinds[0], 5 if number % 25 == 0 else rng.randrange(6, 60))]
        snaks += [snak(f"P{p}", kinds[p % 6]) for p in rng.choices(range(100, 300), k=20)]
        claims: dict[str, list[dict]] = {}
        for main in snaks:
            statement = {"mainsnak": main, "type": "statement"}
            if rng.random() < 0.2:
                statement["qualifiers"] = {"P585": [snak("P585", "time")]}
            statement |= {"id": f"Q{number}${rng.getrandbits(128):032x}", "rank": "normal"}
            claims.setdefault(main["property"], []).append(statement)

        def terms(text: str) -> dict:
            languages = ("en", "de", "fr", "ja", "zh")
            return {code: {"language": code, "value": f"{text} ({code})"} for code in languages}

        return {
            "id": f"Q{number}",
            "labels": terms(f"Thing {number}"),
            "descriptions": terms("a made-up thing"),
            "aliases": {},
            "claims": claims,
            "sitelinks": {"enwiki": {"site": "enwiki", "title": f"Thing {number}", "badges": []}},
        }

    return [item(number) for number in range(1, size + 1)]
