"""The graph in use, short enough for a person or a text-to-Cypher prompt."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from kbgraph.errors import InputError
from kbgraph.phrases import counted
from kbgraph.store.database import Database
from kbgraph.store.read.in_use import (
    GraphInUse,
    NameInUse,
    edge_examples,
    node_example,
    read_in_use,
)
from kbgraph.workspace import Row, Workspace

FEWEST_TOKENS = 700  # the notes, and a line or two of each kind

_BYTES_PER_TOKEN = 2.7  # of this text, by GPT-2's tokenizer
_LONGEST_TEXT = 32
# Each kind's heading, and its share of the room while the others have more to say.
_KINDS = {
    "label": ("Labels (count, example)", 2),
    "type": ("Edge types (property id, count, example)", 7),
    "qualifier": ("Qualifiers on ATTRIBUTE (count, example)", 2),
    "attribute": ("Attributes that are on ATTRIBUTE only (name, count, example)", 1),
}
_LEFT_OUT = "... and {:,} more"
_MORE = "`kbgraph schema --all` lists the rest."


@dataclass
class GraphSchema:
    """The labels, edge types and qualifiers in use. As a string, it is the text for a prompt."""

    totals: dict[str, int]
    notes: list[str]  # how to query it
    # Each has `kind`, `name`, `count`, `from`, `to`, `property`, `property_label` and `example`.
    rows: list[Row] = field(default_factory=list)
    left_out: dict[str, int] = field(default_factory=dict)  # how many, by kind
    estimated: bool = False  # whether qualifiers and attributes were counted in a sample

    def __str__(self) -> str:
        lines = list(self.notes)
        for kind, (heading, _) in _KINDS.items():
            listed = [_line(row) for row in self.rows if row["kind"] == kind]
            if more := self.left_out.get(kind):
                listed.append(_LEFT_OUT.format(more))
            if listed:
                sampled = self.estimated and kind in ("qualifier", "attribute")
                lines += ["", heading + ", estimated from a sample" * sampled + ":", *listed]
        return "\n".join(lines + ["", _MORE] * bool(self.left_out))


def schema(workspace: Workspace, tokens: int | None) -> GraphSchema:
    if tokens is not None and tokens < FEWEST_TOKENS:
        raise InputError(f"A schema needs {FEWEST_TOKENS} tokens or more. Give a larger number.")
    graph = read_in_use(db := workspace.db, exact=tokens is None)
    lists = graph.labels, graph.types, graph.qualifiers, graph.attributes
    entries = {kind: each for kind, each in zip(_KINDS, lists, strict=True) if each}
    left_out = {kind: len(each) for kind, each in entries.items()}
    result = GraphSchema(graph.totals, _notes(graph), [], left_out, graph.sampled)

    room = (tokens or math.inf) * _BYTES_PER_TOKEN - _size(str(result))
    rows = {kind: _rows(db, kind, each) for kind, each in entries.items()}
    spent = dict.fromkeys(rows, 0)
    while spent:
        kind = min(spent, key=lambda kind: spent[kind] / _KINDS[kind][1])
        row = next(rows[kind], None)
        if row is None or (size := _size(_line(row))) > room:
            del spent[kind]
            continue
        result.rows.append(row)
        room, spent[kind], left_out[kind] = room - size, spent[kind] + size, left_out[kind] - 1
    result.rows.sort(key=lambda row: list(_KINDS).index(row["kind"]))
    result.left_out = {kind: more for kind, more in left_out.items() if more}
    return result


def _notes(graph: GraphInUse) -> list[str]:
    if not graph.totals["entities"]:
        return ["The graph holds no entities. `kbgraph load` adds some."]
    languages = [f"label_{code.replace('-', '_')}" for code in graph.applied.languages]
    names = ", ".join(["id", "label", *languages[:5], *["..."] * (len(languages) > 5)])
    notes = [
        f"A Neo4j graph of {counted(graph.totals['entities'], 'entity')} and "
        f"{counted(graph.totals['statements'], 'statement')}. Quoted text is data.",
        f"(:Entity {{{names}, description, aliases}}): any item. The {graph.totals['tracked']:,} "
        "that are :Tracked have statements; the rest are only mentioned.",
        "(:Value {text}): a literal. Where they apply it has date and year (the first of a period; "
        "year may be negative), precision (11 day, 9 year, 7 century: filter on it), "
        "number, unit_label, si_number (compare quantities by this), point, language, "
        "code (an external id).",
        "(:Entity)-[:ATTRIBUTE {property, name, rank, best}]->(:Entity|Value): every statement, "
        "past ones too.",
    ]
    if graph.applied.direct:
        notes.append(
            "Prefer the edge types below, which hold the best statements. "
            "Only :Tracked entities have class labels, and not those of superclasses."
        )
    if graph.qualifiers:
        notes.append(
            "Qualifiers are on ATTRIBUTE: start_time, end_time and point_in_time are dates, "
            "and the others are lists, with items as ids."
        )
    if graph.has_merges:
        notes.append("An edge may end at a merged entity: go on by -[:MERGED_INTO]->*(e:Tracked).")
    return [
        *notes,
        "Indexed: id, label, code, date, year, point; name :Entity or :Value to use them. Search "
        "names: CALL db.index.fulltext.queryNodes('kbgraph_names', $text) YIELD node, score",
    ]


def _rows(db: Database, kind: str, entries: list[NameInUse]) -> Iterator[Row]:
    edges = edge_examples(db, entries)
    for entry in entries:
        row: Row = {"kind": kind, "name": entry.name, "count": entry.size}
        row |= dict.fromkeys(("from", "to", "property", "property_label"))
        if kind == "label":
            yield row | {"example": _literal(node_example(db, entry.name))}
        else:
            yield row | _from_edge(kind, entry, next(edges))


def _from_edge(kind: str, entry: NameInUse, edge: Row) -> Row:
    if kind == "qualifier":
        return {"example": f"{_literal(edge.get('qualifier'))} on {_literal(edge.get('name'))}"}
    value = _literal(edge.get("value"))
    if key := edge.get("leaf_key"):
        value = f"{key} {value} {_literal(edge['unit']) if edge['unit'] else ''}".rstrip()
    if kind == "attribute":
        return {"property": entry.name, "property_label": edge.get("name"), "example": value}
    return {
        "from": entry.ends[0] or None,
        "to": entry.ends[1] or None,
        "property": edge.get("property"),
        "example": f"{_literal(edge.get('subject'))} -> {value}",
    }


def _line(row: Row) -> str:
    name = _identifier(row["name"])
    if row["kind"] == "label":
        name = f":{name}"
    elif row["kind"] == "type":
        start, end = (f":{_identifier(row[key])}" if row[key] else "" for key in ("from", "to"))
        name = f"({start})-[:{name}]->({end})"
        if key := row["property"]:
            name += f" {key if str(key).isidentifier() else _literal(key, 200)}"
    elif row["kind"] == "attribute":
        name = _literal(row["name"], 200)
        if row["property_label"] not in (None, row["name"]):
            name += f" {_literal(row['property_label'])}"
    return f"{name} {row['count']} {row['example']}"


def _identifier(name: str) -> str:
    return _one_line(name if name.isidentifier() else f"`{name.replace('`', '``')}`")


def _literal(value: Any, longest: int = _LONGEST_TEXT) -> str:
    if isinstance(value, list):
        return f"[{_literal(value[0]) if value else ''}]"
    if not isinstance(value, str):
        return "null" if value is None else _one_line(str(value)[:longest])
    text = value if len(value) <= longest else value[: longest - 3] + "..."
    return _one_line(json.dumps(text, ensure_ascii=False))


def _one_line(text: str) -> str:
    """Spell out what would break the line, or what a terminal would obey."""
    return "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in text)


def _size(line: str) -> int:
    return len(line.encode()) + 1
