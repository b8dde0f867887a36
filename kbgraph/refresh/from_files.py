"""Load or sync from the files of one snapshot."""

from collections.abc import Iterator, Mapping, Set

from kbgraph.graph import Gone, Reading
from kbgraph.graph.spool import Spool
from kbgraph.graph.writes import EntityWrite
from kbgraph.progress import task
from kbgraph.refresh.job import Job, Outcome
from kbgraph.refresh.naming import LabelResolver
from kbgraph.refresh.plan import renames
from kbgraph.refresh.plan.planner import Planner, Renames
from kbgraph.sources.contents import Contents
from kbgraph.store.read.entities import count_held, held_ids, read_holdings


def refresh_from_files(
    job: Job,
    contents: Contents,
    labels: Mapping[str, str],
    *,
    only: Set[str] | None = None,
    complete: bool = False,
    match_names: bool = False,
    name_everything: bool = False,
) -> Outcome:
    """Bring the graph in line with `contents`, or with `only` those of its entities."""
    db, origin = job.db, job.origin.name
    ask_names = contents.default_name == "wikidata"
    with job.running() as outcome:
        namer = LabelResolver(db, labels)
        held = count_held(db, origin)
        if job.command == "load" and not held and not job.dry_run:
            # Nothing can be removed, so the writing need not wait for the whole plan.
            planner = job.planner(from_file=True)
            steps = planner.steps(contents)
            job.write(planner, steps, namer, len(contents.ids), ask_names=ask_names)
        else:
            comparison = _Comparison(job, contents, only, complete)
            planner, plan = comparison.plan_with_renames(held, match_names)
            with plan:
                if not job.approve(planner, plan):
                    return outcome
                job.write(planner, plan, namer, len(plan), ask_names=ask_names)
        namer.name_from_file(everything=name_everything)
    return outcome


class _Comparison:
    def __init__(self, job: Job, contents: Contents, only: Set[str] | None, complete: bool) -> None:
        self._job, self._contents, self._only = job, contents, only
        self._lacking = set(held_ids(job.db, job.origin.name)) - contents.ids if complete else set()

    def plan_with_renames(self, held: int, match_names: bool) -> tuple[Planner, Spool[EntityWrite]]:
        job, contents = self._job, self._contents
        planner, plan = self._plan(Renames())
        if self._only is None:
            seen, untracked = (planner.tally.entities[key] for key in ("tracked", "untracked"))
        else:
            holdings = read_holdings(job.db, job.origin.name, list(contents.ids)).values()
            seen = len(self._lacking) + sum(holding.state == "tracked" for holding, _ in holdings)
            untracked = len(contents.ids) - len(holdings)

        pairs = renames.attribute_pairs(plan, contents)
        if seen < held or self._lacking:
            pairs += renames.entity_pairs(job.db, job.origin.name, contents, job.command == "load")
        taken = [pair for pair in pairs if pair.sure and match_names]
        job.outcome.doubtful = [pair.row() for pair in pairs if pair not in taken]
        if taken:
            plan.close()
            entities = {pair.old: pair.new for pair in taken if pair.kind == "entity"}
            attributes = {pair.old: pair.new for pair in taken if pair.kind == "attribute"}
            planner, plan = self._plan(Renames(entities, attributes))
            seen += len(entities.keys() - self._lacking)
            untracked -= min(untracked, len(entities))
        planner.tally.entities["not_seen"] = held - seen
        planner.tally.entities["untracked"] = untracked
        return planner, plan

    def _plan(self, renamed: Renames) -> tuple[Planner, Spool[EntityWrite]]:
        track_new = self._job.command == "load"
        planner = self._job.planner(from_file=True, track_new=track_new, renames=renamed)
        plan: Spool[EntityWrite] = Spool(EntityWrite, chunk=5000)
        plan.extend(planner.steps(self._readings(renamed)))
        return planner, plan

    def _readings(self, renamed: Renames) -> Iterator[Reading]:
        # Renames go first, before any link to a new name can make a node of it.
        new_ids, only = set(renamed.entities.values()), self._only
        if new_ids:
            yield from (reading for reading in self._contents if reading.id in new_ids)
        with task("Comparing", len(self._contents.ids)) as advance:
            for reading in self._contents:
                advance(1)
                if reading.id not in new_ids and (only is None or reading.id in only):
                    yield reading
        yield from map(Gone, sorted(self._lacking - renamed.entities.keys()))
