import pytest

from kbgraph.errors import InputError
from kbgraph.graph.stories import MISSING_SCENE
from kbgraph.reason.stories.files import MAX_SCENES, local_name, read_story, read_story_files
from kbgraph.reason.stories.virtual_scene import match, match_role, match_thing, persons
from kbgraph.store.learned.scenes import read_stories
from tests.helpers import cypher
from tests.reason.worlds import write_story

AWKWARD = """
:10 a kgc:Situation, kgc:Thought ; kgc:subject :Jack_Croker, :Mary ; kgc:hadPredicate verb:kill ;
    kgc:whoｍ :Eustace ; kgc:then :11 ; kgc:time "1897-02-01T010" ;
    kgc:source "殺した"@ja, "They killed him"@en .
:009a a kgc:Statement ; kgc:subject :Porter ; kgc:infoSource :Porter ; kgc:hasPredicate verb:say ;
    kgc:what :10 .
:9 a kgc:Situation ; kgc:subject :Criminal ; kgc:hasPredicate verb:hide ; kgc:when :Monday ;
    kgc:what <http://example.org/Grange/Mary&#39;s_key>, :Behavior_of_Jack_Croker .
:k001 a kgc:Situation .
:Behavior_of_Jack_Croker kgc:ofWhole :Jack_Croker ; kgc:ofPart :Behavior .
:Jack_Croker a kgc:Person ; rdfs:label "クローカー"@ja .
:Criminal a kgc:Person . :Monday a kgc:Person . :Porter a kgc:Object .
"""


@pytest.fixture
def grange(tmp_path):
    return write_story(tmp_path / "stories", "Grange", AWKWARD)


def test_the_quirks_of_the_real_files_are_read(grange):
    story = read_story(grange)
    assert [scene.name for scene in story.scenes] == ["9", "009a", "10"]
    murder = story.scenes[-1]
    assert [(role, local_name(target)) for role, target in murder.links] == [
        ("hasPredicate", "kill"),
        ("subject", "Jack_Croker"),
        ("subject", "Mary"),
        ("then", "11"),
        ("whom", "Eustace"),
    ]
    assert (murder.kinds, murder.sentence) == (["Situation", "Thought"], "They killed him")
    kinds = {thing.name: thing.kinds for thing in story.things}
    assert kinds["11"] == [MISSING_SCENE]
    assert {"Mary&#39;s_key", "Behavior"} <= kinds.keys()


def test_a_cut_drops_the_late_scenes_and_the_links_to_them(grange):
    scenes = read_story(grange).cut(90).scenes
    assert [scene.name for scene in scenes] == ["9", "009a"]
    assert "what" not in dict(scenes[1].links)


def test_xml_that_declares_an_unknown_encoding_is_refused(tmp_path):
    (path := tmp_path / "Tale.rdf").write_text('<?xml version="1.0" encoding="odd"?><a/>')
    with pytest.raises(InputError, match="not valid RDF"):
        read_story(path)


def test_scenes_without_numbers_keep_the_order_of_the_file(tmp_path):
    path = write_story(tmp_path, "Tale", ":night a kgc:Situation . :dawn a kgc:Situation .")
    assert [scene.name for scene in read_story(path).scenes] == ["night", "dawn"]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (":1 a", "not valid RDF"),
        (":Holmes a kgc:Person .", "has no scenes"),
        ("".join(f":{n} a kgc:Thought ." for n in range(MAX_SCENES + 1)), "split it"),
    ],
    ids=["broken", "empty", "long"],
)
def test_a_file_that_is_no_story_is_refused(tmp_path, body, message):
    with pytest.raises(InputError, match=message):
        read_story(write_story(tmp_path, "Bad", body))


def test_persons_act_and_are_no_placeholders(grange):
    assert {thing.name for thing in persons(read_story(grange))} == {"Jack_Croker", "Porter"}


@pytest.mark.parametrize(
    "name", ["jack croker", "JackCroker", "croker", "Jack_Crocker", "クローカー"]
)
def test_names_are_matched_forgivingly(grange, name):
    assert match_thing(name, read_story(grange), []).name == "Jack_Croker"


def test_a_name_that_is_unknown_or_ambiguous_gets_choices():
    assert match_role("Predicate", ["hasPredicate", "hasProperty"]) == "hasPredicate"
    with pytest.raises(InputError, match="Old_man, Young_man"):
        match("man", ["Old_man", "Young_man"], "thing")
    with pytest.raises(InputError, match="Did you mean"):
        match("Moriarty", ["Mortimer", "Mary"], "thing")


def test_a_story_comes_back_from_the_graph_as_it_was_read(kb, grange):
    kb.reason_load(grange)
    assert read_stories(kb.db) == [read_story(grange)]
    order = cypher(kb, "MATCH (a:Scene)-[:NEXT]->(b) RETURN a.name, b.name ORDER BY a.position")
    assert order == [("9", "009a"), ("009a", "10")]
    assert cypher(kb, "MATCH (n:Entity|Value) RETURN n") == []


def test_loading_again_replaces_a_story_and_leaves_the_others(kb, grange):
    other = write_story(grange.parent, "Other", ":1 a kgc:Situation ; kgc:hasPredicate verb:kill .")
    kb.reason_load(grange.parent)
    cypher(kb, "MATCH (s:Scene {name: '9'}) SET s.note = 'mine'")
    write_story(grange.parent, "Grange", ":9 a kgc:Situation ; kgc:subject :Mary .")
    kb.reason_load(grange)
    assert read_stories(kb.db) == [read_story(grange), read_story(other)]
    assert sorted(cypher(kb, "MATCH (t:StoryThing) RETURN t.name")) == [("Mary",), ("kill",)]
    assert cypher(kb, "MATCH (s:Scene {name: '9'}) RETURN s.note") == [("mine",)]


def test_a_copy_under_another_name_is_refused_and_nothing_is_written(kb, grange):
    grange.with_name("Second.ttl").write_bytes(grange.read_bytes())
    with pytest.raises(InputError, match="has the scenes of Grange"):
        kb.reason_load(grange.parent)
    assert read_stories(kb.db) == []


def test_the_saved_query_lists_the_scenes_that_name_someone(cli, grange):
    assert cli("reason", "load", grange).code == 0
    arguments = ("--param", "story=grange", "--param", "naming=eustace", "--format", "json")
    (row,) = cli("query", "story-scenes", *arguments).rows
    assert (row["scene"], row["sentence"]) == ("10", "They killed him")
    assert "whom=Eustace" in row["roles"]


def test_the_holmes_stories_load_whole(kb, data):
    counts = {row["story"]: row["scenes"] for row in kb.reason_load(data / "holmes")}
    assert (len(counts), sum(counts.values()), counts["SpeckledBand"]) == (8, 3231, 404)
    stored = read_stories(kb.db)
    assert [s.scenes for s in stored] == [s.scenes for s in read_story_files([data / "holmes"])]
