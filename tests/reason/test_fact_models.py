import json
import random

import pytest
import torch

from kbgraph import KnowledgeBase
from kbgraph.errors import InputError
from kbgraph.reason.facts import graph as facts
from kbgraph.reason.facts import network as fact_network
from kbgraph.reason.facts.graph import FactGraph
from kbgraph.reason.facts.link_prediction import link_ranks, read_splits, read_triples
from kbgraph.reason.facts.stored import StoredFacts
from kbgraph.reason.training import TrainingOptions
from tests.helpers import cypher, write_table
from tests.reason.worlds import citizens

MISSING = ("Q1000", "P27", "Q1")
WRONG = ("Q1001", "P27", "Q5")


@pytest.fixture
def splits(tmp_path):
    triples = citizens()
    ruled = [triple for triple in triples if triple[1] in ("P27", "P1412")]
    held = random.Random(0).sample(ruled, 80)
    parts = {"train": [t for t in triples if t not in held], "valid": held[:50], "test": held[50:]}
    for name, part in parts.items():
        (tmp_path / f"{name}.txt").write_text("".join("\t".join(t) + "\n" for t in part))
    return tmp_path


def test_an_epoch_holds_every_slot_once():
    graph = FactGraph.number(citizens(), [(0, "P642", "Q7")])
    seen = [
        (owner, role, value)
        for owners, passages in graph.training_passages(128)
        for owner, *slots in zip(*(t.tolist() for t in (owners, *passages[1:3])), strict=True)
        for role, value in zip(*slots, strict=True)
        if value >= 0
    ]
    assert sorted(seen) == sorted(map(tuple, graph.slots[:, :3].tolist()))
    assert len(seen) == 2 * len(graph.triples) + 1


def test_renumbering_drops_what_the_model_does_not_know():
    graph = FactGraph.number([("new", "p", "a"), ("a", "p", "b")], [(0, "q", "a"), (1, "q", "b")])
    known = graph.renumber(["b", "a"], ["q", "p"])
    assert (known.triples.tolist(), known.qualifiers.tolist()) == ([[1, 1, 0]], [[0, 0, 0]])


def test_evaluate_learns_the_rule_that_frequency_cannot(splits):
    rows = KnowledgeBase(splits / "home").reason_evaluate(splits, epochs=8)
    mrr = {row["model"]: row["mrr"] for row in rows}
    assert {row["task"] for row in rows} == {"link-prediction"}
    assert mrr["default"] > 0.9
    assert mrr["relation-frequency"] < 0.4
    assert mrr["without-counts"] > 0.7


def test_sampling_and_chunks_learn_it_too_and_repeat_exactly(splits, monkeypatch):
    monkeypatch.setattr(fact_network, "SAMPLED", 20)
    monkeypatch.setattr(facts, "CELLS", 2000)
    first, second = (link_ranks(read_splits(splits), TrainingOptions(epochs=6)) for _ in range(2))
    assert first["factorised-alone"].reciprocal().mean() > 0.7
    assert torch.equal(first["transformer-alone"], second["transformer-alone"])


@pytest.mark.parametrize(
    "text",
    [
        "a\tp\tb c\n",
        '\ufeffhead,relation,tail\r\n\r\na, p,"b c"\r\n,,\r\n',
        "My triples\na;p;b c;\n",
        "Mine, saved, today\na\tp\tb c\n",
        'a p "b c"\n',
        "Mine,,,\ntail,relation,head,remark\nb c,p,a,checked\n",
    ],
)
def test_triples_are_read_as_people_save_them(tmp_path, text):
    (path := tmp_path / "train.txt").write_text(text, encoding="utf-8", newline="")
    assert list(read_triples(path)) == [("a", "p", "b c")]


def test_names_between_tabs_may_hold_commas(tmp_path):
    (path := tmp_path / "train.txt").write_text("Paris, Texas\tin\tTexas, US\n")
    assert list(read_triples(path)) == [("Paris, Texas", "in", "Texas, US")]


def test_a_short_line_or_a_missing_split_is_named(splits):
    (splits / "valid.txt").write_text("a\tp\tb\na\tp\n")
    with pytest.raises(InputError, match=r"valid\.txt, line 2"):
        read_splits(splits)
    (splits / "valid.txt").unlink()
    with pytest.raises(InputError, match="needs stories, or train"):
        read_splits(splits)


def test_a_statement_and_its_qualifiers_are_one_scene(kb, tmp_path):
    def snak(property_id, number):
        value = {"entity-type": "item", "numeric-id": number, "id": f"Q{number}"}
        datavalue = {"type": "wikibase-entityid", "value": value}
        return {"snaktype": "value", "property": property_id, "datavalue": datavalue}

    statement = {
        "id": "Q1$a",
        "mainsnak": snak("P39", 2),
        "qualifiers": {"P642": [snak("P642", 3)]},
    }
    entity = {"id": "Q1", "type": "item", "claims": {"P39": [statement]}}
    (tmp_path / "one.jsonl").write_text(json.dumps(entity))
    kb.load(tmp_path / "one.jsonl")
    graph = StoredFacts(kb.db, tmp_path, kb.workspace.now()).facts
    _, slots = graph.known(torch.tensor([graph.entities.index("Q1")]))
    assert [(graph.entities[value], scene) for *_, value, scene in slots] == [("Q2", 0), ("Q3", 0)]


def test_suggestions_stay_apart_from_statements_until_accepted(cli, kb, tmp_path):
    def countries(person):
        text = "MATCH ({id: $id})-[:ATTRIBUTE {property: 'P27'}]->(c) RETURN c.id"
        return [country for (country,) in cypher(kb, text, id=person)]

    def suggest(*arguments):
        rows = cli("reason", "suggest", *arguments, "--top", 3, "--format", "json").rows
        return {(row["entity"], row["property"], row["value"]): row for row in rows}

    triples = [t for t in citizens() if t[:2] not in (MISSING[:2], WRONG[:2])]
    kb.load(write_table(tmp_path / "people.csv", [*triples, WRONG]))
    (trained,) = kb.reason_train(epochs=20)
    assert trained["scenes"] == len(triples) + 1

    best = cli("reason", "ask", "q1000", "P27", "--format", "json").rows[0]
    assert (best["value"], best["stated"]) == ("Q1", False)
    assert kb.reason_ask("Q1002", "P27")[0].items() >= {"value": "Q3", "stated": True}.items()
    found = suggest()
    assert (found[MISSING]["kind"], found[WRONG]["kind"]) == ("missing", "doubtful")
    assert found[MISSING]["score"] > 0.5
    assert (countries("Q1000"), countries("Q1001")) == ([], ["Q5"])
    assert len(cli("query", "suggestions", "--format", "json").rows) == len(suggest()) == 6

    assert cli("reason", "accept", found[MISSING]["id"], found[WRONG]["id"]).code == 0
    kb.load(tmp_path / "people.csv")
    assert (countries("Q1000"), countries("Q1001")) == (["Q1"], [])
    assert not {MISSING, WRONG} & suggest("Q1000", "Q1001").keys()
    assert cypher(kb, "MATCH (s:Suggestion {status: 'accepted'}) RETURN count(s)") == [(2,)]
