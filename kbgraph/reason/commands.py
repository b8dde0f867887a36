"""Reasoning over stories and over the tracked graph."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from kbgraph.errors import InputError
from kbgraph.graph import Statement, Value
from kbgraph.reason import evaluation
from kbgraph.reason.facts.stored import StoredFacts
from kbgraph.reason.facts.suggester import MIN_STATEMENTS
from kbgraph.reason.stories.files import read_story_files
from kbgraph.reason.stories.stored import StoredStories
from kbgraph.reason.stories.virtual_scene import PLACEMENTS
from kbgraph.reason.training import TrainingOptions
from kbgraph.refresh import corrections
from kbgraph.refresh.showing import current_display
from kbgraph.refresh.typed_values import attribute_meant
from kbgraph.store.learned import scenes, suggestions
from kbgraph.store.read import lookup
from kbgraph.store.read.entities import read_entities
from kbgraph.store.read.lookup import read_labels
from kbgraph.workspace import Row, Workspace

MODELS = ("default", "paper")


def load(workspace: Workspace, *paths: Path | str) -> list[Row]:
    stories = read_story_files(map(Path, paths))
    with workspace.writing():
        scenes.write_stories(workspace.db, stories)
    return [{"story": s.id, "scenes": len(s.scenes), "things": len(s.things)} for s in stories]


def train(
    workspace: Workspace,
    model: str = "default",
    *,
    on: str = "auto",
    cut: int = 100,
    epochs: int | None = None,
    minutes: float = 12,
    seed: int = 0,
    device: str = "auto",
) -> list[Row]:
    _choose("--model", model, MODELS)
    _choose("--on", on, ("auto", "stories", "graph"))
    if model == "paper" or cut != 100:
        if on == "graph":
            raise InputError("--model paper and --cut are for stories. Drop them, or --on.")
        on = "stories"
    options = TrainingOptions(epochs, minutes, seed, device)
    stories, graph, rows = _stories(workspace, cut), _facts(workspace), []
    if on == "stories" or (on == "auto" and stories.stories):
        rows.append(stories.train(model, options)[1])
    if on != "stories" and (not rows or len(graph.facts.triples) >= MIN_STATEMENTS):
        rows.append(graph.train(options)[1])
    return rows


def ask(
    workspace: Workspace,
    entity: str | None = None,
    attribute: str | None = None,
    *,
    story: str | None = None,
    given: Mapping[str, str] | Sequence[tuple[str, str]] = (),
    find: str = "subject",
    placement: str = "after",
    candidates: str = "auto",
    cut: int = 100,
    model: str | None = None,
    top: int = 10,
) -> list[Row]:
    if story and not entity:
        _choose("--placement", placement, PLACEMENTS)
        _choose("--candidates", candidates, ("auto", "persons", "all"))
        _choose("--model", model or "default", MODELS)
        pairs = list(given.items() if isinstance(given, Mapping) else given)
        return _stories(workspace, cut).ask(story, pairs, find, placement, candidates, model, top)
    if entity and attribute and not (story or given or cut != 100 or model == "paper"):
        return _rank_values(workspace, lookup.resolve(workspace.db, entity), attribute, top)
    raise InputError(
        "Ask about either an entity, as in `reason ask Q42 P27`, or a story, as in "
        "`reason ask --story SpeckledBand --given predicate=kill --find subject`."
    )


def suggest(workspace: Workspace, *entities: str, examine: int = 1000, top: int = 50) -> list[Row]:
    ids = [lookup.resolve(workspace.db, name) for name in entities] or suggestions.most_wanted(
        workspace.db, examine
    )
    found = _facts(workspace).suggest(ids, top)
    with workspace.writing():
        return suggestions.write_suggestions(workspace.db, ids, found, workspace.stamp())


def accept(workspace: Workspace, *ids: str) -> list[Row]:
    edits = []
    with workspace.writing():
        found = {key: suggestions.read_suggestion(workspace.db, key) for key in ids}
        for key, each in found.items():
            if each.kind == "missing":
                edits += corrections.pin(
                    workspace, each.entity, each.property, each.value, add=True
                )
            else:
                edits += corrections.suppress(workspace, each.entity, each.property, each.value)
            suggestions.mark_accepted(workspace.db, key)
    return edits


def evaluate(
    path: Path | str,
    *,
    splits: int = 3,
    seeds: int = 1,
    ranks: bool = False,
    epochs: int | None = None,
    minutes: float = 12,
    seed: int = 0,
    device: str = "auto",
) -> list[Row]:
    return evaluation.evaluate(
        Path(path), TrainingOptions(epochs, minutes, seed, device), splits, seeds, ranks
    )


def _rank_values(workspace: Workspace, entity_id: str, attribute: str, top: int) -> list[Row]:
    stored = read_entities(workspace.db, [entity_id])[entity_id]
    display = current_display(workspace, redraw=False)
    property_id = attribute_meant(workspace.db, display, stored, attribute, new=False)
    found = _facts(workspace).ask(entity_id, property_id, top)
    _, labels = read_labels(workspace.db, [Statement("", Value("entity", s.value)) for s in found])
    chances = {s: s.score if s.kind == "missing" else 1 - s.score for s in found}
    return [
        {
            "rank": rank,
            "value": each.value,
            "label": labels.get(each.value),
            "probability": chances[each],
            "stated": each.kind == "doubtful",
        }
        for rank, each in enumerate(sorted(found, key=lambda each: -chances[each]), 1)
    ]


def _stories(workspace: Workspace, cut: int) -> StoredStories:
    return StoredStories(workspace.db, workspace.models, cut, workspace.stamp())


def _facts(workspace: Workspace) -> StoredFacts:
    return StoredFacts(workspace.db, workspace.models, workspace.stamp())


def _choose(option: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise InputError(f"{option} cannot be {value!r}. Give one of {', '.join(choices)}.")
