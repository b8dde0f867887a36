import itertools

import pytest

from kbgraph import KnowledgeBase, TopicRow
from kbgraph.settings import Settings
from kbgraph.settings.topics import TopicSettings
from kbgraph.store.learned import topics as store
from kbgraph.topics import update
from tests.helpers import cypher, typed, write_table

THEMES = {
    "film": ["comedy film", "horror film", "documentary film", "silent film"],
    "river": ["long river", "mountain river", "tributary river", "navigable river"],
    "football": ["football player", "football coach", "football referee", "football goalkeeper"],
    "chemical": ["toxic chemical compound", "organic chemical compound", "chemical element"],
}
YEARS = range(1990, 1996)


def described(*themes, years=YEARS):
    return [
        (f"{theme}-{kind}-{year}", "description", f"{kind}, {year}")
        for theme in themes
        for kind, year in itertools.product(THEMES[theme], years)
    ]


@pytest.fixture
def load(kb, tmp_path):
    return lambda rows, **options: kb.load(write_table(tmp_path / "table.csv", rows), **options)


def placements(kb):
    rows = cypher(kb, "MATCH (e)-[:IN_TOPIC]->(s)-[:PART_OF]->(t) RETURN e.id, t.id, s.id")
    assert len(rows) == len({row[0] for row in rows})
    return {entity: (topic, subtopic) for entity, topic, subtopic in rows}


def names_by_theme(kb):
    rows = cypher(
        kb,
        "MATCH (e)-[:IN_TOPIC]->()-[:PART_OF]->(t) "
        "RETURN split(e.id, '-')[0], collect(DISTINCT t.name)",
    )
    return dict(rows)


def first_level(rows):
    return [row for row in rows if row["parent"] is None]


def test_each_theme_becomes_a_named_topic_with_subtopics(kb, cli, load):
    load(described("film", "river", "football"))
    rows = cli("topics", "--format", "json").rows
    assert [row["size"] for row in first_level(rows)] == [24, 24, 24]
    for theme, (name,) in names_by_theme(kb).items():
        assert name.startswith(theme)
    children = [row for row in rows if row["parent"]]
    assert len(children) > 3
    assert all(row["id"].startswith(row["parent"]) for row in children)
    assert sum(row["size"] for row in children) == len(placements(kb)) == 72


def test_added_entities_leave_the_others_where_they_were(kb, load):
    load(described("film", "river", "football"))
    kb.topics()
    before = placements(kb)
    load(described("chemical") + described("film", years=[2001]))
    rows = kb.topics()
    assert placements(kb).items() >= before.items()
    assert [row["id"] for row in first_level(rows)] == ["T01", "T02", "T03", "T04"]
    for theme, (name,) in names_by_theme(kb).items():
        assert theme in name


def test_a_later_run_redoes_only_what_changed(kb, cli, load):
    load(described("film", "river", "football"))
    rows = kb.topics()
    assert "No text has changed" in cli("topics").err
    assert kb.topics() == rows

    load([("film-comedy film-1990", "description", "long river, 1990")])
    assert "Entities placed in topics: 1\n" in cli("topics").err
    placed = placements(kb)
    assert placed["film-comedy film-1990"] == placed["river-long river-1990"]


def test_k_is_kept_until_another_is_given(kb, load):
    load(described("film", "river", "football"))
    assert len(first_level(kb.topics(5))) == 5
    load(described("chemical"))
    assert len(first_level(kb.topics())) == 5
    rows = typed(list[TopicRow], kb.topics(2))
    assert len(first_level(rows)) == 2
    assert sum(row["size"] for row in first_level(rows)) == len(placements(kb)) == 90
    assert len(first_level(kb.topics(refit=True))) == 4


def test_a_run_that_was_cut_short_is_taken_up_again(kb, cli, load, monkeypatch):
    load(described("film", "river", "football"))
    write = store.write_placements

    def write_then_stop(*arguments):
        write(*arguments)
        raise KeyboardInterrupt

    monkeypatch.setattr(update, "_CHUNK", 20)
    monkeypatch.setattr(store, "_PAGE", 7)
    monkeypatch.setattr(store, "write_placements", write_then_stop)
    with pytest.raises(KeyboardInterrupt):
        kb.topics()
    monkeypatch.setattr(store, "write_placements", write)
    assert "Entities placed in topics: 52\n" in cli("topics").err
    assert len(placements(kb)) == 72


def test_entities_with_no_text_have_a_topic_until_they_gain_one(kb, load):
    load([("Q1", "P31", "Q5"), ("Q2", "P31", "Q5")])
    assert [(row["id"], row["name"], row["size"]) for row in kb.topics()] == [
        ("T00", "no text", 2),
        ("T00.1", "no text", 2),
    ]
    load([("Q1", "P31", "Q5"), ("Q1", "label", "Rhine")])
    kb.topics()
    assert placements(kb) == {"Q1": ("T01", "T01.1"), "Q2": ("T00", "T00.1")}


def test_retired_entities_are_not_counted(kb, load):
    load(described("film", "river"))
    kb.topics(2)
    load(described("film"), complete=True, force=True)
    assert [row["size"] for row in first_level(kb.topics())] == [24]


def test_another_model_starts_afresh(kb, cli, load):
    load([(f"Q{n}", "description@zh", text) for n, text in enumerate(["美国电影", "法国电影"], 1)])
    assert 'language = "zh"' in cli("topics", "--k", 1).err
    cypher(kb, "MATCH (t:Topic) SET t.name = 'old'")
    with KnowledgeBase(settings=Settings(topics=TopicSettings(language="zh"))) as chinese:
        assert "电影" in chinese.topics(1)[0]["name"]


@pytest.mark.parametrize(("k", "advice"), [(0, "from 1 to 999"), (25, "--k 24 or less")])
def test_an_impossible_k_changes_nothing(kb, cli, load, k, advice):
    load(described("film"))
    rows = typed(list[TopicRow], kb.topics(2))
    outcome = cli("topics", "--k", k)
    assert outcome.code == 2
    assert advice in outcome.err
    assert kb.topics() == rows


def test_an_empty_graph_says_to_load(cli):
    outcome = cli("topics")
    assert outcome.code == 2
    assert "kbgraph load" in outcome.err
