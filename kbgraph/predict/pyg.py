"""The tracked entities and the links between them, for users' own PyG models."""

import numpy as np
import torch

from kbgraph.predict.geometric import Data
from kbgraph.predict.runtime import Runtime
from kbgraph.predict.texts import texts_at
from kbgraph.store.database import Database
from kbgraph.store.read.entities import held_ids
from kbgraph.store.read.timeline import read_timelines


def to_pyg(db: Database, runtime: Runtime, *, embed: bool) -> Data:
    ids = sorted(held_ids(db))
    node = {entity_id: i for i, entity_id in enumerate(ids)}
    edge_types: dict[str, int] = {}
    edges, labels = [np.zeros((3, 0), np.int64)], np.full(len(ids), -1)
    x = np.zeros((len(ids), runtime.embedder.width if embed else 0), np.float32)
    for timeline in read_timelines(db, ids):
        nodes, latest = np.array([node[entity_id] for entity_id in timeline.ids]), timeline.latest
        labelled = np.diff(timeline.offsets) > 1
        labels[nodes[labelled]] = timeline.checks.changed[latest[labelled]]
        facts = timeline.facts.take(timeline.statements(latest)[1])
        target = np.array([node.get(value, -1) for value in timeline.values], np.int64)[facts.value]
        links = facts.take(target >= 0)
        types = [
            edge_types.setdefault(timeline.attributes[a], len(edge_types))
            for a in links.attribute.tolist()
        ]
        edges.append(np.array((nodes[links.entity], target[target >= 0], types), np.int64))
        if embed:
            texts, text = texts_at(timeline, latest, runtime.language)
            x[nodes] = runtime.embedder.embed(texts)[text]
    joined = torch.from_numpy(np.hstack(edges))
    return Data(
        x=torch.from_numpy(x) if embed else None,
        edge_index=joined[:2],
        edge_type=joined[2],
        y=torch.from_numpy(labels),
        num_nodes=len(ids),
        ids=ids,
        properties=list(edge_types),
    )
