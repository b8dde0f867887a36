import json

import pytest
import torch
from msgspec.structs import replace

from kbgraph import BenchmarkRow, KnowledgeBase, StoryGuessRow, StoryRow
from kbgraph.errors import KbgraphError
from kbgraph.reason.facts.model import FactModel
from kbgraph.reason.files import load_model, save_model
from kbgraph.reason.ranking import ranks
from kbgraph.reason.stories import culprits
from kbgraph.reason.stories.counts import StoryCounts
from kbgraph.reason.stories.files import read_story
from kbgraph.reason.stories.hidden_slots import hidden_ranks, hide_slots
from kbgraph.reason.stories.kinds import KINDS, train_on_stories
from kbgraph.reason.stories.slots import Questions, Slots, role_names
from kbgraph.reason.stories.virtual_scene import VirtualScene, with_motives
from kbgraph.reason.training import TrainingOptions
from tests.damage import damaged, rewrite
from tests.helpers import typed
from tests.reason.worlds import CAST, write_play

THINGS = "http://example.org/ThePlay/"
CASE = {
    "story": "ThePlay",
    "verb": "http://example.org/predicate/kill",
    "victim": THINGS + "Cyd",
    "answers": [THINGS + "Fay"],
    "candidates": [THINGS + name for name in CAST if name != "Cyd"],
    "answer_scenes": [{"iri": THINGS + "007"}],
    "reveal_from_scene": 101,
}


@pytest.fixture
def play(tmp_path):
    return write_play(tmp_path / "stories")


def test_ranks_are_filtered_and_ties_take_the_mean():
    scores = torch.tensor([[9.0, 5, 5, 5, 7]] * 2)
    right = torch.tensor([[0, 1, 0, 0, 0], [0] * 5]).bool()
    rivals = torch.tensor([[0, 1, 1, 1, 1]] * 2).bool()
    assert ranks(scores, right, rivals).tolist() == [3, torch.inf]


def test_a_slot_in_training_has_the_evidence_that_it_would_have_if_hidden(play):
    story = read_story(play)
    roles, scene = role_names([story]), story.scenes[30]
    whole = Slots(story, roles)
    question = Questions(torch.tensor([30]), torch.tensor([roles.index("subject")]))
    answer = torch.tensor([whole.numbers[dict(scene.links)["subject"]]])
    story = replace(story, scenes=list(story.scenes))
    story.scenes[30] = replace(scene, links=[link for link in scene.links if link[0] != "subject"])
    hidden = StoryCounts(Slots(story, roles)).evidence(question)
    torch.testing.assert_close(StoryCounts(whole).evidence(question, answer), hidden)


@pytest.mark.parametrize(("kind", "epochs", "least"), [("default", 40, 0.9), ("paper", 150, 0.6)])
def test_a_model_recovers_hidden_slots_and_survives_saving(play, tmp_path, kind, epochs, least):
    (story,), (hidden,) = hide_slots([read_story(play)], seed=0)
    model = train_on_stories(kind, [story], TrainingOptions(epochs))
    slots = Slots(story, model.roles)
    found = hidden_ranks(model, slots, hidden)
    assert found.reciprocal().mean() > least

    save_model(model, path := tmp_path / "model.safetensors", "these stories")
    loaded = load_model(KINDS[kind], path, "these stories")
    assert hidden_ranks(loaded, slots, hidden).equal(found)
    assert load_model(KINDS[kind], path, "other stories") is None
    rewrite(path, checksum=False)
    assert hidden_ranks(load_model(KINDS[kind], path, "these stories"), slots, hidden).equal(found)


@pytest.mark.parametrize("kind", [*KINDS.values(), FactModel])
def test_c40_damaged_weights_are_refused(kind, tmp_path):
    save_model(kind(["P1", "P2"], ["Q1", "Q2"]), path := tmp_path / "reason-model")
    assert load_model(kind, path).words == ["Q1", "Q2"]
    for way in damaged(path):
        with pytest.raises(KbgraphError, match=r"it is damaged.* `kbgraph reason train`"):
            load_model(kind, path)
            pytest.fail(f"Took a file with this damage: {way}")


def test_a_motive_is_the_scene_that_the_story_gives_for_a_like_scene(play):
    story = read_story(play)
    scenes = list(story.scenes)
    for place in (10, 30, 50, 70):
        scenes[place] = replace(
            scenes[place], links=[*scenes[place].links, ("why", scenes[place - 3].id)]
        )
    story = replace(story, scenes=scenes)
    things = {thing.id: thing for thing in story.things}
    given = [(role, things[iri]) for role, iri in scenes[30].links if iri in things]
    rows = with_motives([], VirtualScene(given, "why", "after"), story, [story], top=20)
    told = next(row for row in rows if row["answer"] == f"scene {scenes[27].name}")
    assert told["probability"] == pytest.approx(rows[0]["probability"], rel=0.2)
    assert (told["sentence"], told["scenes"][0]["scene"]) == (scenes[27].sentence, scenes[30].name)


def test_why_answers_with_scenes_beside_things(cli, play):
    play.write_text(play.read_text() + ":030 kgc:why :028 . :050 kgc:why :money .")
    cli("reason", "load", play)
    cli("reason", "train", "--epochs", 1)
    rows = cli(
        "reason", "ask", "--story", "ThePlay", "--find", "why", "--top", 200, "--format", "json"
    ).rows
    assert {"scene 028", "money"} <= {row["answer"] for row in rows}
    assert sum(row["probability"] for row in rows) == pytest.approx(1, abs=1e-3)


def test_the_reveal_cut_leaves_no_trace_of_the_culprit(play):
    play.with_name("cases.json").write_text(json.dumps({"cases": [CASE]}))
    stories = [read_story(play)]
    cases = culprits.read_cases(play.with_name("cases.json"), stories)
    seen = culprits.conditions(stories, cases)
    assert [s.number for s in seen["reveal-cut"][0].scenes] == [n for n in range(1, 101) if n != 7]
    found = {
        name: culprits.culprit_ranks(culprits.most_frequent_lately, [], seen[name], cases, "after")
        for name in ("whole", "reveal-cut")
    }
    assert (found["whole"].item(), found["reveal-cut"].item()) == (1, torch.inf)


@pytest.mark.parametrize("with_cases", [False, True])
def test_evaluate_needs_no_database_and_writes_nothing(play, tmp_path, with_cases):
    if with_cases:
        play.with_name("cases.json").write_text(json.dumps({"cases": [CASE]}))
    rows = KnowledgeBase(tmp_path / "home").reason_evaluate(play.parent, splits=2, epochs=1)
    assert not (tmp_path / "home").exists()
    assert list(typed(list[BenchmarkRow], rows)[0]) == [
        "task",
        "model",
        "mrr",
        "hits_at_1",
        "hits_at_10",
    ]
    first, *others = [row["task"] for row in rows if row["model"] == "default"]
    assert first == "hidden-slots"
    assert len(others) == 12 * with_cases
    assert all(task.startswith("culprit") for task in others)


def test_ask_follows_the_placement_and_the_cut(cli, play):
    def ask(*options):
        found = cli("reason", "ask", "--story", "the play", *options, "--format", "json")
        return typed(list[StoryGuessRow], found.rows)

    cli("reason", "load", play)
    for cut in ("100", "75%"):
        assert cli("reason", "train", "--epochs", 40, "--cut", cut).code == 0
    opens = ("--given", "predicate=open", "--given", "whom=cyd")
    after = ask(*opens)
    assert after[0]["answer"] == "Fay"
    assert {row["answer"] for row in after} == set(CAST) - {"Cyd"}
    assert sum(row["probability"] for row in after) == pytest.approx(1)
    assert after[0]["scenes"][0]["sentence"].startswith("Fay")
    assert ask(*opens, "--placement", "before")[0]["answer"] == "Ann_Lee"
    assert ask(*opens, "--placement", "alone")[0]["probability"] < after[0]["probability"]
    cut = [row["answer"] for row in ask(*opens, "--cut", "0.75")]
    assert cut[0] == "Eve"
    assert "Fay" not in cut
    assert (
        ask("--given", "verb=read", "--given", "who=Fay", "--find", "what")[0]["answer"] == "letter"
    )
    assert "sentence" in cli("reason", "ask", "--story", "ThePlay", *opens).out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ask"], "either an entity"),
        (["ask", "--story", "Hamlet"], "ThePlay"),
        (["ask", "--story", "ThePlay", "--given", "Cyd"], "a role and a name"),
        (["ask", "--story", "ThePlay", "--placement", "under"], "alone, after, before"),
        (["train", "--cut", "150"], "from 1 to 100"),
        (["train", "--device", "abacus"], "cannot use the device"),
        (["train", "--device", "meta"], "cannot use the device"),
        (["train", "--on", "graph"], "Load more"),
        (["accept", "s1"], "no suggestion"),
        (["load", "nowhere.ttl"], "Cannot read"),
        (["evaluate", "nowhere"], "does not exist"),
    ],
)
def test_bad_input_gets_one_line(cli, kb, play, arguments, message):
    typed(list[StoryRow], kb.reason_load(play))
    outcome = cli("reason", *arguments)
    assert (outcome.code, outcome.err.count("\n")) == (2, 1)
    assert message in outcome.err
