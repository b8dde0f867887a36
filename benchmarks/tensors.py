"""Neo4j to the paper's attribute graphs, against a record per row into PyG `Data` objects."""

from collections import defaultdict

import numpy as np
import torch
from torch_geometric.data import Data

from benchmarks.harness import Bench, Result
from kbgraph import KnowledgeBase
from kbgraph.predict.paper.stars import KINDS, Lexicon, Stars, kinds_of, star_data
from kbgraph.predict.runtime import Runtime
from kbgraph.predict.windows import Windows
from kbgraph.store.read.entities import held_ids
from kbgraph.store.read.timeline import read_timeline
from kbgraph.topics.clustering import nearest
from kbgraph.topics.embedding import Embedder

_TEXTS = "MATCH (e:Tracked) RETURN e.id, coalesce(e.summary, e.description, e.label, '')"
_STATEMENTS = """
MATCH (e:Tracked)-[r:ATTRIBUTE]->(target)
RETURN e.id, r.name, coalesce(target.id, target.text)
"""


def prepare(kb: KnowledgeBase) -> tuple[list[str], Lexicon, Runtime]:
    """What both sides are given. Every text is embedded here, so both read a warm cache."""
    runtime = Runtime(
        kb.settings.predict, Embedder(kb.settings.topics, kb.home / "cache"), device_name="cpu"
    )
    ids = sorted(held_ids(kb.db))
    timeline = read_timeline(kb.db, ids, value_names=True)
    lexicon = Lexicon.fit(Windows.of(timeline, runtime.ranks), runtime)
    Stars.at(timeline, timeline.latest, lexicon, runtime)
    return ids, lexicon, runtime


def read_stars(kb: KnowledgeBase, ids: list[str], lexicon: Lexicon, runtime: Runtime) -> Stars:
    timeline = read_timeline(kb.db, ids, history=False)
    return Stars.at(timeline, timeline.latest, lexicon, runtime)


def read_data(kb: KnowledgeBase, ids: list[str], lexicon: Lexicon, runtime: Runtime) -> list[Data]:
    """The peer. It too looks each distinct text up once."""
    with kb.db.session(fetch_size=-1) as session:
        texts = dict(session.run(_TEXTS).values())
        rows = session.run(_STATEMENTS).values()
    values = list({value for _, _, value in rows})
    kinds = [*KINDS]
    name = {
        v: lexicon.values.get(v, kinds[k]) for v, k in zip(values, kinds_of(values), strict=True)
    }
    distinct = list({"topic", *texts.values(), *name.values(), *(row[1] for row in rows)})
    place = {text: i for i, text in enumerate(distinct)}
    vectors = runtime.embedder.embed(distinct)
    topics = lexicon.centroids[nearest(vectors, lexicon.centroids)] + vectors[place["topic"]]
    attributes, named = defaultdict(list), defaultdict(list)
    for entity, attribute, value in rows:
        attributes[entity].append(place[attribute])
        named[entity].append(place[name[value]])

    def graph(entity: str) -> Data:
        text, leaves = place[texts[entity]], vectors[attributes[entity]] + vectors[named[entity]]
        return star_data(torch.from_numpy(np.vstack((vectors[text], topics[text], leaves))))

    return [graph(entity) for entity in ids]


def run(bench: Bench) -> Result:
    kb = bench.with_history()
    given = prepare(kb)
    ours = bench.time(lambda: read_stars(kb, *given))
    peer = bench.time(lambda: read_data(kb, *given))
    for graph, data in enumerate(peer.value):
        x = ours.value.to_data(graph).x
        assert x.shape == data.x.shape
        torch.testing.assert_close(x.mean(0), data.x.mean(0), rtol=0, atol=1e-5)
    note = f"{len(peer.value):,} graphs with {int(ours.value.copies.sum()):,} leaves"
    return Result("tensors", 10.0, ours, {"a record per row into Data": peer}, [note])
