"""Load and sync."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path
from typing import Literal

from kbgraph.api.locating import Address, locate
from kbgraph.api.sourcing import Sourcing, up_to
from kbgraph.errors import InputError
from kbgraph.graph.times import When
from kbgraph.refresh.from_files import refresh_from_files
from kbgraph.refresh.job import Job, Outcome
from kbgraph.sources.files import open_text
from kbgraph.sources.options import ReadOptions
from kbgraph.sources.protocol import Source
from kbgraph.sources.snapshots import find_snapshots, read_names
from kbgraph.store.entities import held_ids
from kbgraph.store.origins import Origin, read_origin

Command = Literal["load", "sync", "repair"]


class Refreshing(Sourcing):
    def load(
        self,
        *paths: Path | str,
        source: Address | None = None,
        ids: Sequence[str | Path] = (),
        sparql: Path | str | None = None,
        name: str | None = None,
        names: Path | str | None = None,
        options: ReadOptions | None = None,
        complete: bool = False,
        key: Literal["id", "name"] = "id",
        force: bool = False,
        contact: str | None = None,
        hold_back: timedelta | str | None = None,
        max_requests: int | None = None,
        as_of: When | None = None,
    ) -> list[Outcome]:
        """Track the entities in files or folders, or `ids` and a query's members at a `source`.

        There is one outcome for each dated snapshot.
        """
        location = locate(source or paths, name)
        if location.asked:
            if (source and paths) or names or complete or not (ids or sparql):
                raise InputError(
                    "With a Wikibase as --source, give --ids or --sparql and no files."
                )
            with self._asking(location.asked, contact, hold_back, max_requests, as_of) as asked:
                return [self._load_members(asked, ids, sparql, name, force, as_of)]
        if sparql or not location.paths or (source and paths):
            raise InputError("Give files or a folder, or --source with --ids or --sparql.")
        options = self._read_options(options, ids)
        if complete and (options.ids is not None or options.claims):
            raise InputError("A filtered file is not the whole source. Leave out --complete.")
        snapshots = find_snapshots(location.paths)
        is_history = len(snapshots) > 1
        if as_of and is_history:
            snapshots = up_to(snapshots, self._now(as_of), location.paths[0])
        labels = read_names(Path(names)) if names else {}
        for file in {snapshot.names for snapshot in snapshots}:
            labels = (read_names(file) if file else {}) | labels
        outcomes = []
        with self._lease():
            for snapshot in snapshots:
                at = (is_history and snapshot.date) or as_of or snapshot.date
                with self._reading(snapshot, location, options) as (origin, contents):
                    origin.names = str(Path(names).resolve()) if names else origin.names
                    outcome = refresh_from_files(
                        self._job("load", origin, at, force),
                        contents,
                        labels,
                        complete=complete,
                        match_names=key == "name",
                        name_everything=snapshot is snapshots[-1],
                    )
                outcomes.append(outcome)
        return outcomes

    def sync(
        self,
        source: Address | None = None,
        *,
        budget: int | None = None,
        all: bool = False,
        dry_run: bool = False,
        name: str | None = None,
        options: ReadOptions | None = None,
        complete: bool | None = None,
        key: Literal["id", "name"] | None = None,
        force: bool = False,
        contact: str | None = None,
        hold_back: timedelta | str | None = None,
        max_requests: int | None = None,
        as_of: When | None = None,
    ) -> Outcome:
        """Refetch `budget` tracked entities by priority, or `all`, and apply the fewest edits."""
        if budget is not None and (all or budget < 0):
            raise InputError("Give either --all or a --budget of 0 or more.")
        settings = self.settings.sync
        budget = None if all else settings.budget if budget is None else budget

        def pick(job: Job, available: set[str] | None) -> list[str] | None:
            if budget is None or (available is not None and len(available) <= budget):
                return None
            from kbgraph.refresh.choose import choose

            origin, now, job.budgeted = job.origin.name, job.at, True
            return choose(
                self.db, self.settings, origin=origin, budget=budget, now=now, available=available
            )

        return self._refresh(
            "sync",
            source,
            pick,
            name=name,
            options=options,
            dry_run=dry_run,
            force=force,
            complete=settings.complete if complete is None else complete,
            match_names=(key or settings.key) == "name",
            contact=contact,
            hold_back=hold_back,
            max_requests=max_requests,
            as_of=as_of,
        )

    def _refresh(
        self,
        command: Command,
        source: Address | None,
        pick: Callable[[Job, set[str] | None], list[str] | None],
        *,
        name: str | None,
        options: ReadOptions | None,
        dry_run: bool,
        force: bool,
        complete: bool = False,
        match_names: bool = False,
        contact: str | None,
        hold_back: timedelta | str | None,
        max_requests: int | None = None,
        as_of: When | None,
    ) -> Outcome:
        """Refetch the ids that `pick` takes from those that a file has, or all if it gives None."""
        location = self._location(source, name)
        with ExitStack() as stack:
            if not dry_run:
                stack.enter_context(self._lease())
            if not location.asked:
                snapshots = find_snapshots(location.paths)
                if len(snapshots) > 1 or Path(location.paths[0]).is_dir():
                    snapshots = up_to(snapshots, self._now(as_of), location.paths[0])
                snapshot = snapshots[-1]
                reading = self._reading(snapshot, location, self._read_options(options))
                origin, contents = stack.enter_context(reading)
                self._loaded(origin.name)
                job = self._job(command, origin, as_of or snapshot.date, force, dry_run)
                ids, names = pick(job, contents.ids), snapshot.names or Path(origin.names)
                return refresh_from_files(
                    job,
                    contents,
                    read_names(names) if names.is_file() else {},
                    only=None if ids is None else set(ids),
                    complete=complete,
                    match_names=match_names,
                )
            if complete:
                raise InputError("--complete is for files. A live source tells of its deletions.")
            from kbgraph.refresh.from_source import refresh_from_source

            asked = stack.enter_context(
                self._asking(location.asked, contact, hold_back, max_requests, as_of)
            )
            job = self._job(
                command, self._loaded(location.name or asked.name), as_of, force, dry_run
            )
            if (ids := pick(job, None)) is None:
                ids = held_ids(self.db, job.origin.name, gone=True)
            return refresh_from_source(job, asked, ids, real_time=not as_of)

    def _load_members(
        self,
        source: Source,
        ids: Sequence[str | Path],
        sparql: Path | str | None,
        name: str | None,
        force: bool,
        as_of: When | None,
    ) -> Outcome:
        from kbgraph.refresh.from_source import refresh_from_source
        from kbgraph.sources.wikibase import Wikibase, parse_ids

        members, query = list(map(str, ids)), ""
        if isinstance(source, Wikibase):
            members = parse_ids(ids) if ids else []
            if sparql:
                with open_text(sparql) as file:
                    members += source.select(query := file.read())
        elif sparql:
            raise InputError("Only a Wikibase answers SPARQL. Give ids instead.")
        with self._lease():
            origin = read_origin(self.db, name or source.name)
            origin.sparql = query or origin.sparql
            origin.url, origin.paths = source.address if isinstance(source, Wikibase) else "", []
            job = self._job("load", origin, as_of, force)
            return refresh_from_source(
                job, source, list(dict.fromkeys(members)), real_time=not as_of
            )

    def _job(
        self,
        command: Command,
        origin: Origin,
        as_of: When | None,
        force: bool,
        dry_run: bool = False,
    ) -> Job:
        return Job(
            db=self.db,
            lease=self._lease(),
            settings=self.settings,
            command=command,
            origin=origin,
            at=self._now(as_of),
            deadline=self._deadline,
            dry_run=dry_run,
            force=force,
        )
