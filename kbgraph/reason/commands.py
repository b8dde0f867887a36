"""Reasoning over stories and over the tracked graph."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from kbgraph.errors import InputError
from kbgraph.reason import evaluation
from kbgraph.reason.facts import asking, suggesting
from kbgraph.reason.facts.stored import StoredFacts
from kbgraph.reason.stories.files import read_story_files
from kbgraph.reason.stories.stored import StoredStories
from kbgraph.reason.stories.virtual_scene import PLACEMENTS
from kbgraph.reason.training import TrainingOptions
from kbgraph.store.learned import links, scenes, suggestions
from kbgraph.store.read import lookup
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
    stories, graph, rows = _stories(workspace, cut), StoredFacts(workspace), []
    if on == "stories" or (on == "auto" and stories.stories):
        rows.append(stories.train(model, options)[1])
    if on != "stories" and (not rows or not graph.shortfall):
        rows.append(graph.train(options)[1])
    return rows


def ask(
    workspace: Workspace,
    entity: str | None = None,
    attribute: str | None = None,
    *,
    story: str | None = None,
    given: Mapping[str, str] | Sequence[tuple[str, str]] = (),
    find: str | None = None,
    placement: str = "after",
    candidates: str = "auto",
    cut: int = 100,
    model: str | None = None,
    top: int = 10,
) -> list[Row]:
    pairs = list(given.items() if isinstance(given, Mapping) else given)
    if story and not entity:
        _choose("--placement", placement, PLACEMENTS)
        _choose("--candidates", candidates, ("auto", "persons", "all"))
        _choose("--model", model or "default", MODELS)
        return _stories(workspace, cut).ask(
            story, pairs, find or "subject", placement, candidates, model, top
        )
    if entity and attribute and not (story or cut != 100 or model == "paper"):
        return asking.ask(
            workspace, entity, attribute, pairs, None if find == "subject" else find, top
        )
    raise InputError(
        "Ask about either an entity, as in `reason ask Q42 P27`, or a story, as in "
        "`reason ask --story SpeckledBand --given predicate=kill --find subject`."
    )


def suggest(workspace: Workspace, *entities: str, examine: int = 1000, top: int = 50) -> list[Row]:
    ids = [lookup.resolve(workspace.db, name) for name in entities]
    ids = ids or links.most_wanted(workspace.db, examine)
    found = suggesting.suggest(StoredFacts(workspace, ids), top)
    with workspace.writing():
        return suggestions.write_suggestions(workspace.db, ids, found, workspace.stamp())


def accept(workspace: Workspace, *ids: str) -> list[Row]:
    edits = []
    with workspace.writing():
        found = {key: suggestions.read_suggestion(workspace.db, key) for key in ids}
        for key, each in found.items():
            edits += suggesting.apply(workspace, each)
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


def _stories(workspace: Workspace, cut: int) -> StoredStories:
    return StoredStories(workspace.db, workspace.models, cut, workspace.stamp())


def _choose(option: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise InputError(f"{option} cannot be {value!r}. Give one of {', '.join(choices)}.")
