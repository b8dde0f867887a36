"""The labels, types and qualifiers in use: from the count store and a bounded sample."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from more_itertools import sliced

from kbgraph.graph.derived.names import OUR_KEYS, OUR_LABELS, OUR_TYPES
from kbgraph.graph.derived.vocabulary import Applied
from kbgraph.store import codec
from kbgraph.store.database import Database, Record
from kbgraph.store.read.queries import plain
from kbgraph.store.resources import statement

SAMPLE = 50_000  # statements

_FACT_LABELS = ("Entity", "Tracked", "Gone", "Value")
_BOOKKEEPING = OUR_LABELS.difference(_FACT_LABELS)
_PAGE = 25
_MOST_ENTITIES = 2_000_000  # to choose a sample from
_BUCKETS = 10_007  # as in sample.cypher


class NameInUse(NamedTuple):
    name: str
    size: int
    ends: tuple[str, str] = ("", "")  # of a type: the label that all have, if there is one
    ref: str | None = None  # an edge to give as its example


@dataclass
class GraphInUse:
    """Each list has the commonest first."""

    applied: Applied
    totals: dict[str, int]
    labels: list[NameInUse]
    types: list[NameInUse]
    qualifiers: list[NameInUse] = field(default_factory=list)
    attributes: list[NameInUse] = field(default_factory=list)  # that have no direct edges
    sampled: bool = False  # whether the sizes of those two are estimates
    has_merges: bool = False


def read_in_use(db: Database, *, exact: bool) -> GraphInUse:
    """To be `exact` is to read every statement."""
    [(label_rows, type_rows)] = db.read("in_use/counts")
    labels = Counter[str](dict(label_rows))
    sizes = Counter[str]()
    starts: dict[str, Counter[str]] = defaultdict(Counter)
    ends: dict[str, Counter[str]] = defaultdict(Counter)
    for name, start, end, size in type_rows:
        if start or end:
            (starts if start else ends)[name][start or end] = size
        else:
            sizes[name] = size
    types = []
    for name in sizes.keys() - OUR_TYPES:
        # A topic is PART_OF another, and a story has edges of its own.
        if (size := sizes[name] - sum(starts[name][label] for label in _BOOKKEEPING)) > 0:
            joined = _shared(starts[name], size, labels), _shared(ends[name], size, labels)
            types.append(NameInUse(name, size, joined))
    graph = GraphInUse(
        codec.decode_applied(db.read("derived/read_applied")[0]["applied"]),
        {
            "entities": labels["Entity"],
            "tracked": labels["Tracked"],
            "statements": sizes["ATTRIBUTE"],
        },
        _ranked([NameInUse(name, size) for name, size in labels.items() if name not in OUR_LABELS]),
        _ranked(types),
        has_merges="MERGED_INTO" in sizes,
    )
    if sizes["ATTRIBUTE"]:
        _sample(db, graph, sizes["ATTRIBUTE"] if exact else SAMPLE)
    return graph


def count_edges(db: Database, edge_type: str) -> int:
    return int(read_by_name(db, "in_use/edge_count", edge_type)[0]["size"])


def node_example(db: Database, label: str) -> str | None:
    found = read_by_name(db, "in_use/node", label, longest=200)
    return found[0]["name"] if found else None


def edge_examples(db: Database, entries: list[NameInUse]) -> Iterator[dict[str, Any]]:
    """One for each entry, read as they are wanted. It is empty if the edge has gone since."""
    for page in sliced(entries, _PAGE):
        rows = [[entry.name, entry.ref or _any_edge(db, entry.name)] for entry in page]
        found = dict[str, Any](db.read("in_use/examples", rows=rows))
        yield from (plain(found.get(entry.name, {})) for entry in page)


def _any_edge(db: Database, edge_type: str) -> str | None:
    found = read_by_name(db, "in_use/edge", edge_type, ours=[*_BOOKKEEPING])
    return found[0]["ref"] if found else None


def _sample(db: Database, graph: GraphInUse, wanted: int) -> None:
    statements = graph.totals["statements"]
    share = wanted * _BUCKETS // statements + 1
    entities = graph.totals["tracked"] if wanted >= statements else _MOST_ENTITIES
    rows = db.read(
        "in_use/sample", entities=entities, share=share, most=4 * wanted, ours=[*OUR_KEYS]
    )
    seen = sum(row["count"] for row in rows if row["kind"] == "attribute")
    graph.sampled = wanted < statements
    scale = statements / seen if graph.sampled and seen else 1
    qualifiers, attributes, examples = [], [], {}
    for kind, name, size, ref, typed in rows:
        entry = NameInUse(name, round(size * scale), ref=ref)
        if kind == "type":
            examples[name] = ref
        elif kind == "qualifier":
            qualifiers.append(entry)
        elif not (typed and graph.applied.direct):
            attributes.append(entry)
    graph.types = [entry._replace(ref=examples.get(entry.name)) for entry in graph.types]
    graph.qualifiers, graph.attributes = _ranked(qualifiers), _ranked(attributes)


def _shared(at_end: Counter[str], edges: int, labels: Counter[str]) -> str:
    """The narrowest label that all the nodes at this end have."""
    fitting = [
        label
        for label, size in at_end.items()
        if size >= edges and (label in ("Entity", "Value") or label not in OUR_LABELS)
    ]
    return min(fitting, key=lambda label: (label in OUR_LABELS, labels[label], label), default="")


def _ranked(entries: list[NameInUse]) -> list[NameInUse]:
    return sorted(entries, key=lambda entry: (-entry.size, entry.name))


def read_by_name(db: Database, query: str, name: str, /, **parameters: Any) -> list[Record]:
    """Only a label or type in the text can use its index."""
    # Cypher reads \u0060 as a backtick, even between backticks.
    escaped = name.replace("\\", "\\u005C").replace("`", "``")
    cypher = statement(query).replace(":NAME", f":`{escaped}`")
    return db.transact(lambda tx: tx.run_text(cypher, parameters), write=False)
