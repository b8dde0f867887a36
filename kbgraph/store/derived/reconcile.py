"""Compare what is derived on some entities with what their statements give, and close the gap.

Each node and edge lists what was derived on it, in `kbgraph_derived`. A direct edge has
`kbgraph_from` and that property's type, and runs beside a statement. Anything else of the same name
is the user's, and stays.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from kbgraph.graph import Entity, Statement, Value
from kbgraph.graph.corrections import visible
from kbgraph.graph.derived.derive import derive_node, derive_statements
from kbgraph.graph.derived.names import RETIRED_DIRECT
from kbgraph.graph.derived.vocabulary import Properties, Vocabulary
from kbgraph.graph.stored import PIN
from kbgraph.graph.writes import EdgeWrite, EntityWrite
from kbgraph.store import codec
from kbgraph.store.database import Record, Transaction
from kbgraph.store.write.leaves import leaf_properties

# By id, the properties whose statements to look at. None stands for all.
Scopes = Mapping[str, Collection[str] | None]

_NATIVES = {"number", "date", "point"}


@dataclass
class Gap:
    """The rows for the statements in cypher/write/derived_*."""

    ids: list[str] = field(default_factory=list)  # of the entities that need any
    nodes: list[Properties] = field(default_factory=list)
    statements: list[Properties] = field(default_factory=list)
    new_edges: list[Properties] = field(default_factory=list)
    retyped_edges: list[Properties] = field(default_factory=list)

    def __len__(self) -> int:
        return sum(map(len, (self.nodes, self.statements, self.new_edges, self.retyped_edges)))

    def close(self, tx: Transaction) -> None:
        for name in ("nodes", "statements", "new_edges", "retyped_edges"):
            if rows := getattr(self, name):
                tx.run(f"write/derived_{name}", rows=rows)


def rederive_writes(tx: Transaction, writes: Sequence[EntityWrite], vocabulary: Vocabulary) -> None:
    """In the transaction that makes these writes, and before their edges are dropped."""
    scopes: dict[str, set[str] | None] = {
        w.id: w.attributes | {e.statement.property for e in (*w.create, *w.update, *w.remake)}
        for w in writes
        if w.terms or w.create or w.attributes or w.remake or w.status is not None
    }
    scopes |= {w.id: None for w in writes if w.renamed_from}  # its statements hold its id
    dropped = {edge.ref for write in writes for edge in write.drop}
    find_gap(tx, scopes, vocabulary, dropped).close(tx)


def find_gap(
    tx: Transaction,
    scopes: Scopes,
    vocabulary: Vocabulary,
    dropped: Collection[str] = (),
    *,
    strict: bool = False,
) -> Gap:
    """If `strict`, a leaf's derived property that a hand has changed is wrong, and not theirs."""
    gap = Gap()
    instance_of = vocabulary.instance_of
    rows = [
        {"id": key, "properties": scope if scope is None else [*scope, *instance_of]}
        for key, scope in scopes.items()
    ]
    for record in tx.run("derived/read", rows=rows, pin=PIN, terms=codec.TERMS) if rows else ():
        size = len(gap)
        _compare(gap, record, vocabulary, dropped, strict)
        if len(gap) > size:
            gap.ids.append(record["id"])
    return gap


def _compare(
    gap: Gap, record: Record, vocabulary: Vocabulary, dropped: Collection[str], strict: bool
) -> None:
    entity_id, labels, node, copies, edges, directs = record
    origins = {origin for origin, _ in copies}
    standing = [
        (ref, target_ref, _edge_write(kind, edge, target))
        for ref, target_ref, kind, edge, target in edges
        if edge["origin"] in origins and kind != "RETIRED_ATTRIBUTE" and ref not in dropped
    ]
    writes = [write for *_, write in standing]
    derived = list(zip(standing, derive_statements(entity_id, writes, vocabulary), strict=True))

    on_edges = {ref: its.edge for (ref, _, _), its in derived}
    on_leaves = {leaf: (write, its.leaf) for (_, leaf, write), its in derived}
    for ref, target_ref, _, edge, target in edges:
        row = {"edge": derived_changes(edge, on_edges.get(ref, {})), "leaf": {}}
        if isinstance(target, dict):
            write, wanted = on_leaves.get(target_ref, (None, {}))
            row["leaf"] = derived_changes(target, wanted, overwrite=strict)
            # Format 2 read fewer spellings, and had no date for a Julian day or a decade.
            if write and not ("date" in target or "point" in target):
                natives = leaf_properties(write.statement.value)
                row["leaf"] |= {k: natives[k] for k in _NATIVES & natives.keys() - target.keys()}
        if row["edge"] or row["leaf"]:
            gap.statements.append({"ref": ref, **row})

    wanted_edges = [
        (w.statement.property, target, its.type, ref) for (ref, target, w), its in derived
    ]
    # A copy of one of ours has the mark too, but another type or other ends.
    targets = {target_ref for _, target_ref, *_ in edges}
    ours_only = [
        d
        for d in directs
        if d[1] == RETIRED_DIRECT
        or (d[3] in targets and d[1] in vocabulary.direct_types(str(d[2])))
    ]
    _compare_direct_edges(gap, (edge for edge in wanted_edges if edge[2]), ours_only)

    held = {o: Entity(entity_id, codec.decode_terms(terms)) for o, terms in copies if terms}
    terms = visible(entity_id, held).terms if len(origins) > 1 else []
    wanted, classes = derive_node(terms, writes, vocabulary)
    _, ours = codec.decode_derived((node := dict(node)).get(codec.DERIVED))
    classes -= set(labels) - ours  # a label that the user put there first stays theirs
    changes, add, remove = (
        derived_changes(node, wanted, classes),
        classes - set(labels),
        ours - classes,
    )
    if changes or add or remove:
        gap.nodes.append({"id": entity_id, "set": changes, "add": [*add], "remove": [*remove]})


def _compare_direct_edges(
    gap: Gap, wanted: Iterable[tuple[str, str, str | None, str]], directs: list[list[Any]]
) -> None:
    """An edge with data of the user's is the first to be kept, and is retired if it must go."""
    spare = defaultdict(list)
    for ref, kind, property_id, target_ref, _ in sorted(
        directs, key=lambda d: (d[1] != RETIRED_DIRECT, d[4])
    ):
        spare[str(property_id), target_ref].append((ref, kind))
    for property_id, target_ref, wanted_type, statement_ref in wanted:
        if not (candidates := spare[property_id, target_ref]):
            gap.new_edges.append({"ref": statement_ref, "type": wanted_type})
        elif (kept := candidates.pop())[1] != wanted_type:
            gap.retyped_edges.append({"ref": kept[0], "type": wanted_type})
    gap.retyped_edges += [
        {"ref": ref, "type": None}
        for rest in spare.values()
        for ref, kind in rest
        if kind != RETIRED_DIRECT
    ]


def derived_changes(
    held: Properties, wanted: Properties, labels: Iterable[str] = (), *, overwrite: bool = False
) -> Properties:
    """The properties to set, with None for those to remove."""
    mark = held.get(codec.DERIVED)
    if not (wanted or mark or labels):
        return {}
    marks, _ = listed = codec.decode_derived(mark)
    intact = {k for k in marks if k in held and codec.derived_checksum(held[k]) == marks[k]}
    edited = {key for key in marks if key in held} - intact
    ours = {
        k: v
        for k, v in wanted.items()
        if k not in held or k in intact or (overwrite and k in edited)
    }
    changes: Properties = dict.fromkeys((intact | edited if overwrite else intact) - ours.keys())
    changes |= {
        k: v for k, v in ours.items() if k not in intact or marks[k] != codec.derived_checksum(v)
    }
    new_mark = codec.encode_derived(ours, labels)
    if new_mark != mark and (not new_mark or codec.decode_derived(new_mark) != listed):
        changes[codec.DERIVED] = new_mark
    return changes


def _edge_write(kind: Any, edge: Properties, target: str | Properties) -> EdgeWrite:
    if isinstance(target, str):
        value = Value("entity", target)
    else:
        value = Value(
            target.get("kind", "text"), str(target.get("text", "")), str(target.get("detail", ""))
        )
    statement = Statement(
        str(edge.get("property")), value, qualifiers=str(edge.get("qualifiers", ""))
    )
    return EdgeWrite(statement, edge["origin"], kind, edge.get("best", False))
