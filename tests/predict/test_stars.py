import numpy as np
import pytest
import torch
from torch_geometric.data import Batch
from torch_geometric.nn import global_mean_pool

from kbgraph.predict.paper.gcn import StarGCN
from kbgraph.predict.paper.stars import Lexicon, Stars
from kbgraph.predict.windows import Windows
from tests.predict.histories import timeline_of, with_another_future

CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def lexicon(timeline, runtime):
    return Lexicon.fit(Windows.of(timeline, runtime.ranks, timeline.times[3]), runtime)


def graphs_at(timeline, at, lexicon, runtime):
    checks = np.flatnonzero(timeline.checks.at == at)
    stars = Stars.at(timeline, checks, lexicon, runtime)
    return [sorted(stars.to_data(i).x.tolist()) for i in range(0, len(checks), 5)]


@pytest.mark.parametrize("topics", [True, False])
def test_the_closed_form_equals_stock_gcnconv(topics, snapshots, lexicon, runtime):
    entities = dict(list(snapshots[max(snapshots)].items())[:40])
    timeline = timeline_of({0: entities | {"bare": [("label", "Bare")]}})
    known = lexicon if topics else Lexicon(lexicon.values, None)
    stars = Stars.at(timeline, timeline.latest, known, runtime)
    assert stars.copies.max() > 1  # equal leaves were merged
    torch.manual_seed(0)
    network = StarGCN(stars.vectors.shape[1])
    for layer in (network.first, network.second):
        torch.nn.init.normal_(layer.bias, std=0.1)
    graphs = np.array([40, 3, 3, *range(5, 40)])

    stock = Batch.from_data_list([stars.to_data(graph) for graph in graphs])
    x = network.first(stock.x, stock.edge_index).relu()
    x = network.second(x, stock.edge_index).relu()
    expected = network.head(global_mean_pool(x, stock.batch))[:, 0]
    ours = network(stars.batch(graphs, CPU))

    torch.testing.assert_close(ours, expected, rtol=0, atol=1e-6)
    gradients = (torch.autograd.grad(y.sum(), [*network.parameters()]) for y in (ours, expected))
    torch.testing.assert_close(*gradients, rtol=1e-4, atol=1e-5)


def test_later_snapshots_leave_an_earlier_windows_tensors_alone(
    snapshots, timeline, lexicon, runtime
):
    other = timeline_of(with_another_future(snapshots, 4))
    before, after = timeline.times[3:5]
    assert graphs_at(other, before, lexicon, runtime) == graphs_at(
        timeline, before, lexicon, runtime
    )
    assert graphs_at(other, after, lexicon, runtime) != graphs_at(timeline, after, lexicon, runtime)


def test_a_leaf_is_its_attribute_plus_its_value_or_its_values_kind(runtime):
    rows = [
        ("description", "a port"),
        ("country", "Q20"),
        ("twin", "Q7"),
        ("size", "12.5"),
        ("site", "https://a.example"),
    ]
    timeline = timeline_of({0: {"Q1": rows}})
    vector = lambda text: runtime.embedder.embed([text])[0]  # noqa: E731
    lexicon = Lexicon({"Q20": "Norway"}, np.stack([vector("a film"), vector("a harbour")]))
    x = Stars.at(timeline, timeline.latest, lexicon, runtime).to_data(0).x.numpy()
    leaves = [
        ("topic", "a harbour"),
        ("country", "Norway"),
        ("twin", "entity"),
        ("size", "number"),
        ("site", "web address"),
    ]
    expected = [
        vector("a port"),
        *(vector(attribute) + vector(value) for attribute, value in leaves),
    ]
    np.testing.assert_allclose(x, expected, atol=1e-6)


def test_only_the_commonest_named_values_are_embedded(runtime):
    def entities(step):
        return {
            f"e{i}": [
                ("colour", "red" if i % 4 else "green"),
                ("year", "1999"),
                ("step", str(step * (i % 2))),
            ]
            for i in range(40)
        }

    windows = Windows.of(timeline_of({0: entities(0), 1: entities(1)}), runtime.ranks)
    assert [*Lexicon.fit(windows, runtime).values] == ["red", "green"]
    assert [*Lexicon.fit(windows, runtime.using(named_values=1)).values] == ["red"]
