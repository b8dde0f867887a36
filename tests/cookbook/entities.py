"""The real entities that the cookbook is tested and measured on, with a name for each id."""

import csv
import gzip
import re

import msgspec

from tests.cookbook.wikidata import Wikidata
from tests.helpers import cypher
from tests.made_up import SETTINGS

FILES = ("dump-2015-11-09", "editstream-2019", "openrefine-2020-07-19")


def read(data):
    """Of an entity that is there twice, the later record counts."""
    records = {}
    for name in FILES:
        with gzip.open(data / "entities" / f"{name}.jsonl.gz") as lines:
            records |= {record["id"]: record for record in map(msgspec.json.decode, lines)}
    numbers = re.findall(r'(?:"numeric-id":|/entity/Q)(\d+)', msgspec.json.encode(records).decode())
    mentioned = {f"Q{number}" for number in numbers} - records.keys()
    with gzip.open(data / "entities" / "property-names.tsv.gz", "rt", encoding="utf-8") as lines:
        names = dict(line.rstrip("\n").split("\t") for line in lines if line[0] == "P")
    with gzip.open(data / "queries" / "catalog.csv.gz", "rt", encoding="utf-8") as lines:
        rows = csv.reader(lines)
        names |= {key: text for key, term, text in rows if term == "label" and key in mentioned}
    return Wikidata(records, names, SETTINGS.source.languages)


def load(kb, wiki):
    dump, names = kb.home / "entities.jsonl", kb.home / "names.csv"
    dump.write_bytes(msgspec.json.Encoder().encode_lines(wiki.records.values()))
    with names.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("id", "label"), *wiki.names.items()])
    kb.load(dump, names=names)
    # Neo4j samples its indexes some seconds after a load, and plans without them until then.
    cypher(kb, "CALL db.prepareForReplanning()")
