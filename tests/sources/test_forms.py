"""Every form of table gives the same entities, and no damage to one gives a traceback."""

import random
from contextlib import suppress
from itertools import islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kbgraph.errors import InputError
from kbgraph.graph import Entity
from kbgraph.sources.formats import read_files
from kbgraph.sources.options import ReadOptions
from kbgraph.sources.rows import json_stream
from kbgraph.sources.table_reader import read_names
from kbgraph.sources.wikibase.ids import parse_ids
from tests.garbling import garbled
from tests.helpers import empty, picture
from tests.sources.forms import FORMS, long_rows, write_form

TEXTS = st.text("ab 1é青,;|\"'\\\n\t{#", min_size=1, max_size=6).filter(
    lambda text: text.strip() and not text.startswith("'")  # which guards a formula
)
IDS = st.integers(1, 9).map("Q{}".format)
FACTS = st.fixed_dictionaries(
    {"label": st.lists(TEXTS, min_size=1, max_size=1)},
    optional={
        "P31": st.lists(IDS, min_size=1, max_size=3, unique=True),
        "P1448": st.lists(TEXTS, min_size=1, max_size=3, unique=True),
        "motto": st.lists(TEXTS, min_size=1, max_size=1),
    },
)
TOWNS = {
    "Q1": {"label": ['Ash "Old" Ford'], "P17": ["Q7"], "P1448": ["Ashford, Upper", "青石"]},
    "Q2": {"label": ["Birch\nWick"], "P17": ["Q7", "Q8"], "P1082": ["410"]},
}


def on_one_line(entities):
    """As much as bare triples can say."""
    return {
        key: {name: [*{" ".join(v.split()): 0 for v in vs}] for name, vs in facts.items()}
        for key, facts in entities.items()
    }


def rows_of(path):
    with read_files([path], ReadOptions()) as contents:
        assert not contents.broken.count
        return sorted(
            [e.id, f.property, f.value.text, f.value.kind] for e in contents for f in e.facts
        )


@pytest.mark.parametrize("form", FORMS)
@settings(max_examples=25)
@given(entities=st.dictionaries(IDS, FACTS, min_size=1, max_size=4))
def test_random_entities_come_back_from_each_form(tmp_path_factory, form, entities):
    if form == "triples.txt":
        # One quote that no CSV writer would put settles that they are all text.
        entities = on_one_line(entities) | {f"Q{n}": {"label": ['"a" b']} for n in range(20, 40)}
    path = write_form(tmp_path_factory.getbasetemp(), form, entities)
    kinds = {"P31": "entity"}
    assert rows_of(path) == sorted([*r, kinds.get(r[1], "text")] for r in long_rows(entities))


@pytest.mark.parametrize("form", ["records.json", "records.jsonl", "query.json"])
def test_json_is_streamed_across_its_chunks(tmp_path, monkeypatch, form):
    entities = {f"Q{n}": {"label": ["é" * (n % 90 + 1)], "P31": ["Q5"]} for n in range(1, 200)}
    path = write_form(tmp_path, form, entities)
    whole = rows_of(path)
    monkeypatch.setattr(json_stream, "CHUNK", 700)
    monkeypatch.setattr(json_stream, "MAX_LINE_LENGTH", 2000)
    assert rows_of(path) == whole and len(whole) == 398
    path.write_bytes(path.read_bytes()[:-4])
    with pytest.raises(InputError, match="cut short"):
        rows_of(path)


@pytest.mark.parametrize("form", FORMS)
def test_a_garbled_file_is_read_or_refused(tmp_path, form):
    path, rng, refused = write_form(tmp_path, form, TOWNS), random.Random(form), 0
    whole = path.read_bytes()
    for _ in range(60):
        path.write_bytes(garbled(whole, rng))
        try:
            with read_files([path], ReadOptions()) as contents:
                assert {entity.id for entity in contents} == contents.ids
        except InputError as error:
            refused += 1
            assert path.name in str(error)
        for read in (read_names, lambda path: parse_ids([path])):
            with suppress(InputError):
                read(path)
    assert refused


def test_real_entities_give_one_graph_in_every_form(kb, data, tmp_path):
    entities = {}
    with read_files([data / "entities" / "dump-2015-11-09.jsonl.gz"], ReadOptions()) as dump:
        for entity in islice((e for e in dump if isinstance(e, Entity) and e.statements), 200):
            labels = [term.value.text for term in entity.terms if term.property == "label@en"]
            facts = entities[entity.id] = {"label": labels} if labels else {}
            for fact in entity.statements:
                if fact.value.text and fact.value.text not in facts.get(fact.property, ()):
                    facts.setdefault(fact.property, []).append(fact.value.text)
    rows = {form: rows_of(write_form(tmp_path, form, entities)) for form in FORMS}
    assert len(entities) == 200 and all(found == rows["long.csv"] for found in rows.values())
    graphs = []
    for form in ("long.csv", "query.json"):
        empty(kb)
        kb.load(tmp_path / form)
        graphs.append(picture(kb))
    assert len(graphs[0]) > 1000 and all(graph == graphs[0] for graph in graphs)
