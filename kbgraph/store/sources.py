"""What the graph remembers of each source, so that a later command need not be told again."""

import re

import msgspec

from kbgraph.errors import InputError
from kbgraph.graph.stored import PIN
from kbgraph.store.database import Database


class Origin(msgspec.Struct, omit_defaults=True):
    name: str
    url: str = ""  # of its Wikibase, or else:
    paths: list[str] = []  # the files or the folder that it was last read from
    layout: dict[str, str] = {}  # their columns, format and encoding
    names: str = ""  # the path of its names file
    sparql: str = ""  # the query that defines its members
    link_attributes: set[str] = set()  # once a link, always a link, however small the next file
    text_attributes: set[str] = set()


def read_origins(db: Database) -> dict[str, Origin]:
    stored = db.read("origins/read")[0]["origins"]
    return {origin.name: origin for origin in msgspec.json.decode(stored, type=list[Origin])}


def read_origin(db: Database, name: str) -> Origin:
    if name == PIN or not re.fullmatch(r"\w[\w .:@\[\]-]{0,99}", name):
        raise InputError(f"A source cannot be named {name!r}. Use letters, digits and dashes.")
    return read_origins(db).get(name) or Origin(name)


def save_origin(db: Database, origin: Origin) -> None:
    origins = read_origins(db)
    if origins.get(origin.name) != origin:
        origins[origin.name] = origin
        db.write("origins/write", origins=msgspec.json.encode(list(origins.values())).decode())
