"""Reasoning over stories and over the tracked graph."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from kbgraph.api.base import Row
from kbgraph.api.correcting import Correcting
from kbgraph.errors import InputError
from kbgraph.graph import Statement, Value
from kbgraph.store import scenes, suggestions
from kbgraph.store.entities import read_entities
from kbgraph.store.looking import read_labels

if TYPE_CHECKING:
    from kbgraph.reason.stored_facts import StoredFacts
    from kbgraph.reason.stored_stories import StoredStories

MODELS = ("default", "paper")


class Reasoning(Correcting):
    def reason_load(self, *paths: Path | str) -> list[Row]:
        """Load stories from RDF files or folders of them. A story is named after its file."""
        from kbgraph.reason.story_files import read_story_files

        stories = read_story_files(map(Path, paths))
        with self._lease():
            scenes.write_stories(self.db, stories)
        return [{"story": s.id, "scenes": len(s.scenes), "things": len(s.things)} for s in stories]

    def reason_train(
        self,
        model: str = "default",
        *,
        on: str = "auto",
        cut: int = 100,
        epochs: int | None = None,
        minutes: float = 12,
        seed: int = 0,
        device: str = "auto",
    ) -> list[Row]:
        """Train on the `stories`, on the `graph`, or by default on whichever there is enough of."""
        from kbgraph.reason.suggester import MIN_STATEMENTS
        from kbgraph.reason.training import Effort

        _choose("--model", model, MODELS)
        _choose("--on", on, ("auto", "stories", "graph"))
        if model == "paper" or cut != 100:
            if on == "graph":
                raise InputError("--model paper and --cut are for stories. Drop them, or --on.")
            on = "stories"
        effort = Effort(epochs, minutes, seed, device)
        stories, graph, rows = self._stories(cut), self._facts(), []
        if on == "stories" or (on == "auto" and stories.stories):
            rows.append(stories.train(model, effort)[1])
        if on != "stories" and (not rows or len(graph.facts.triples) >= MIN_STATEMENTS):
            rows.append(graph.train(effort)[1])
        return rows

    def reason_ask(
        self,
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
        """Rank the values of an entity's attribute, or of a role in a scene that a story lacks.

        A model is trained first if there is none.
        """
        from kbgraph.reason.virtual_scene import PLACEMENTS

        if story and not entity:
            _choose("--placement", placement, PLACEMENTS)
            _choose("--candidates", candidates, ("auto", "persons", "all"))
            _choose("--model", model or "default", MODELS)
            pairs = list(given.items() if isinstance(given, Mapping) else given)
            return self._stories(cut).ask(story, pairs, find, placement, candidates, model, top)
        if entity and attribute and not (story or given or cut != 100 or model == "paper"):
            return self._rank_values(self.resolve(entity), attribute, top)
        raise InputError(
            "Ask about either an entity, as in `reason ask Q42 P27`, or a story, as in "
            "`reason ask --story SpeckledBand --given predicate=kill --find subject`."
        )

    def reason_suggest(self, *entities: str, examine: int = 1000, top: int = 50) -> list[Row]:
        """Store the `top` likeliest missing facts and the `top` least plausible stored ones.

        They are about these entities, or by default about the `examine` most in demand.
        """
        ids = [self.resolve(name) for name in entities] or suggestions.most_wanted(self.db, examine)
        found = self._facts().suggest(ids, top)
        with self._lease():
            return suggestions.write_suggestions(self.db, ids, found, self._now())

    def reason_accept(self, *ids: str) -> list[Row]:
        """Pin each suggested missing fact, or suppress each doubtful one. Gives the edits."""
        edits = []
        with self._lease():
            found = {key: suggestions.read_suggestion(self.db, key) for key in ids}
            for key, each in found.items():
                if each.kind == "missing":
                    edits += self.pin(each.entity, each.property, each.value, add=True)
                else:
                    edits += self.suppress(each.entity, each.property, each.value)
                suggestions.mark_accepted(self.db, key)
        return edits

    def reason_evaluate(
        self,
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
        """Benchmark on a folder of stories or of triples. Needs no database, and saves nothing."""
        from kbgraph.reason.evaluation import evaluate
        from kbgraph.reason.training import Effort

        return evaluate(Path(path), Effort(epochs, minutes, seed, device), splits, seeds, ranks)

    def _rank_values(self, entity_id: str, attribute: str, top: int) -> list[Row]:
        property_id = self._attribute(
            read_entities(self.db, [entity_id])[entity_id], attribute, new=False
        )
        found = self._facts().ask(entity_id, property_id, top)
        _, labels = read_labels(self.db, [Statement("", Value("entity", s.value)) for s in found])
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

    def _stories(self, cut: int) -> "StoredStories":
        from kbgraph.reason.stored_stories import StoredStories

        return StoredStories(self.db, self.home / "models", cut, self._now())

    def _facts(self) -> "StoredFacts":
        from kbgraph.reason.stored_facts import StoredFacts

        return StoredFacts(self.db, self.home / "models", self._now())


def _choose(option: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise InputError(f"{option} cannot be {value!r}. Give one of {', '.join(choices)}.")
