import random

import pytest
import torch

from kbgraph import KnowledgeBase
from kbgraph.errors import InputError
from kbgraph.reason.facts import model as fact_model
from kbgraph.reason.facts import network as fact_network
from kbgraph.reason.facts.link_prediction import link_ranks, read_facts, read_splits
from kbgraph.reason.training import TrainingOptions
from tests.reason.worlds import citizens


@pytest.fixture
def splits(tmp_path):
    triples = citizens()
    ruled = [triple for triple in triples if triple[1] in ("P27", "P1412")]
    held = random.Random(0).sample(ruled, 80)
    parts = {"train": [t for t in triples if t not in held], "valid": held[:50], "test": held[50:]}
    for name, part in parts.items():
        (tmp_path / f"{name}.txt").write_text("".join("\t".join(t) + "\n" for t in part))
    return tmp_path


def test_evaluate_learns_the_rule_that_frequency_cannot(splits):
    rows = KnowledgeBase(splits / "home").reason_evaluate(splits, epochs=8)
    mrr = {row["model"]: row["mrr"] for row in rows}
    assert {row["task"] for row in rows} == {"link-prediction"}
    assert mrr["default"] > 0.9
    assert mrr["relation-frequency"] < 0.4
    assert mrr["without-counts"] > 0.7


def test_sampling_and_chunks_learn_it_too_and_repeat_exactly(splits, monkeypatch):
    monkeypatch.setattr(fact_network, "SAMPLED", 20)
    monkeypatch.setattr(fact_model, "CELLS", 2000)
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
    assert list(read_facts(path)) == [("a", "p", "b c")]


def test_names_between_tabs_may_hold_commas(tmp_path):
    (path := tmp_path / "train.txt").write_text("Paris, Texas\tin\tTexas, US\n")
    assert list(read_facts(path)) == [("Paris, Texas", "in", "Texas, US")]


def test_a_short_line_or_a_missing_split_is_named(splits):
    (splits / "valid.txt").write_text("a\tp\tb\na\tp\n")
    with pytest.raises(InputError, match=r"valid\.txt, line 2"):
        read_splits(splits)
    (splits / "valid.txt").unlink()
    with pytest.raises(InputError, match="needs stories, or train"):
        read_splits(splits)


def test_the_transformer_reads_qualifiers_in_wd50ks_form(tmp_path):
    facts = [
        (f"Q{1000 + n % 101}", "P39", f"Q{1 + n % 4}", "P1", f"Q{10 + n % 4}") for n in range(400)
    ]
    for name, part in {"train": facts[:340], "valid": facts[340:368], "test": facts[368:]}.items():
        (tmp_path / f"{name}.txt").write_text("".join(",".join(fact) + "\n" for fact in part))
    splits = read_splits(tmp_path)
    assert len(splits.known) == 368
    found = link_ranks(splits, TrainingOptions(epochs=20))
    values = splits.test.questions.places == 1
    assert found["transformer-alone"][values].reciprocal().mean() > 0.9
    assert found["factorised-alone"][values].reciprocal().mean() < 0.7


@pytest.mark.parametrize("rest", ["", ",,", ",Qualifier,Qualifier value"])
def test_a_header_does_not_hide_the_qualifiers(tmp_path, rest):
    path = tmp_path / "train.csv"
    path.write_text(f"Subject,Property,Value{rest}\nQ1,P39,Q2,P642,Q3\nQ1,P27,Q4\n")
    assert list(read_facts(path)) == [("Q1", "P39", "Q2", "P642", "Q3"), ("Q1", "P27", "Q4")]
