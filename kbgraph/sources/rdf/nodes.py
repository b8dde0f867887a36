"""The nodes with which Wikibase's RDF spells out statements, and the statements made of them.

A dump gives a value or a reference once, wherever it is first used. So they wait on disk.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable

import msgspec

from kbgraph.errors import InputError
from kbgraph.graph import Statement, Value, canonical_json
from kbgraph.graph.entities import Rank
from kbgraph.sources.rdf.wikibase_values import full_value
from kbgraph.sources.snaks import Json, format_snak

# A role such as `qualifier/value` with its property, or else a name from Wikibase's ontology and
# no property; and the value, or the text of a literal or of another node's IRI.
NodePart = tuple[str, str, Value | str]

NO_VALUE = Value("novalue", "")

_RANKS: dict[object, Rank] = {"PreferredRank": "preferred", "DeprecatedRank": "deprecated"}
_decode = msgspec.msgpack.Decoder(list[NodePart]).decode


class Nodes:
    def __init__(self) -> None:
        self.damaged: set[str] = set()  # a broken line was about these
        self.met_damage = False  # whether one of those has been read since this was cleared
        self._db = sqlite3.connect("")  # a temporary file
        self._run("CREATE TABLE nodes (iri TEXT, parts BLOB)")
        self._iri = ""
        self._parts: list[NodePart] = []

    def add(self, iri: str, part: NodePart) -> None:
        if iri != self._iri:
            self._flush()
            self._iri = iri
        self._parts.append(part)

    def seal(self) -> None:
        """Call this between the last `add` and the first read."""
        self._flush()
        self._run("CREATE INDEX by_iri ON nodes (iri)")

    def parts(self, iri: str) -> list[NodePart]:
        self.met_damage |= iri in self.damaged
        rows = self._run("SELECT parts FROM nodes WHERE iri = ?", iri)
        return list(dict.fromkeys(part for (parts,) in rows for part in _decode(parts)))

    def texts(self, iri: str, name: str) -> list[str]:
        return [str(text) for role, _, text in self.parts(iri) if role == name]

    def statement(self, property_id: str, iri: str) -> Statement | None:
        """None if the files do not give its value."""
        parts = self.parts(iri)
        values = self._snaks(parts, "statement").get(property_id)
        no_values = [key for role, key, _ in parts if role == "novalue"]
        if not values and property_id in no_values:
            values = [NO_VALUE]
            no_values.remove(property_id)
        if not values:
            return None
        qualifiers = _formatted(self._snaks(parts, "qualifier"), no_values)
        references = [self._reference(str(node)) for role, _, node in parts if role == "source"]
        return Statement(
            property_id,
            values[0],
            iri.rpartition("/")[2].replace("-", "$", 1),
            next((_RANKS[role] for role, _, _ in parts if role in _RANKS), "normal"),
            canonical_json(qualifiers) if qualifiers else "",
            canonical_json(references) if references else "",
        )

    def close(self) -> None:
        self._db.close()

    def _reference(self, iri: str) -> Json:
        parts = self.parts(iri)
        no_values = (key for role, key, _ in parts if role == "novalue")
        return _formatted(self._snaks(parts, "reference"), no_values)

    def _snaks(self, parts: list[NodePart], kind: str) -> dict[str, list[Value]]:
        """By property. A value node says all that the simple value does, and more."""
        simple, full = defaultdict(list), defaultdict(list)
        for role, key, value in parts:
            if role == kind and isinstance(value, Value):
                simple[key].append(value)
            elif role == f"{kind}/value":
                node = {name: str(text) for name, _, text in self.parts(str(value))}
                full[key].append(full_value(node))
        for key, values in full.items():
            if whole := [value for value in values if value]:
                unknown = [value for value in simple[key] if value.kind == "somevalue"]
                simple[key] = max(whole + unknown, simple[key], key=len)
        # The text of a somevalue was only there to tell two of them apart.
        return {key: list(map(without_node_name, values)) for key, values in simple.items()}

    def _flush(self) -> None:
        if self._parts:
            self._run(
                "INSERT INTO nodes VALUES (?, ?)", self._iri, msgspec.msgpack.encode(self._parts)
            )
            self._parts = []

    def _run(self, sql: str, *values: object) -> list[tuple[bytes]]:
        try:
            return self._db.execute(sql, values).fetchall()
        except sqlite3.OperationalError as error:
            raise InputError(f"Cannot write a temporary file ({error}); set TMPDIR") from error


def without_node_name(value: Value) -> Value:
    return Value("somevalue", "") if value.kind == "somevalue" else value


def _formatted(snaks: dict[str, list[Value]], no_values: Iterable[str]) -> Json:
    for key in no_values:
        snaks.setdefault(key, []).append(NO_VALUE)
    return {key: list(map(format_snak, values)) for key, values in snaks.items()}
