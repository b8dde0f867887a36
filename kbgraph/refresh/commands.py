"""Load, sync, verify and label."""

import logging
import math
import os
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from kbgraph.errors import GuardError, InputError
from kbgraph.graph.times import DAY, When, parse_duration
from kbgraph.refresh.from_files import refresh_from_files
from kbgraph.refresh.job import Job, Outcome
from kbgraph.sources.contents import Contents
from kbgraph.sources.files import STDIN, open_text
from kbgraph.sources.options import ReadOptions, layout_of
from kbgraph.sources.protocol import Source
from kbgraph.sources.snapshots import Snapshot, find_snapshots, read_names
from kbgraph.store import history, invariants, runs
from kbgraph.store.read.entities import held_ids
from kbgraph.store.sources import Origin, read_origin, read_origins
from kbgraph.tuning import bulk_work
from kbgraph.workspace import Row, Workspace

Address = Path | str | Sequence[Path | str] | Source


class Location(NamedTuple):
    """Files to read, or else a source to ask."""

    paths: list[str]
    asked: str | Source | None
    name: str | None = None


def locate(source: Address, name: str | None = None) -> Location:
    if isinstance(source, Source):
        return Location([], source, name)
    places = [source] if isinstance(source, str | Path) else list(source)
    live = [p for p in places if isinstance(p, str) and (p.lower() == "wikidata" or "://" in p)]
    if live and len(places) > 1:
        raise InputError("Give one Wikibase as the source, or files, and not both.")
    return Location([], live[0], name) if live else Location(list(map(str, places)), None, name)


def absolute(paths: Sequence[str]) -> list[str]:
    """How a source remembers its files. Standard input cannot be read again."""
    return [] if STDIN in paths else sorted(str(Path(path).resolve()) for path in paths)


class Locating:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.settings, self.home = workspace, workspace.settings, workspace.home

    @property
    def db(self) -> Any:
        return self.workspace.db

    def _location(self, source: Address | None, name: str | None) -> Location:
        if source:
            return locate(source, name)
        known = self._known_locations(name)
        if len(known) > 1:
            names = ", ".join(str(location.name) for location in known)
            raise InputError(f"The graph has several sources. Give --name, one of: {names}.")
        return known[0]

    def _known_locations(self, name: str | None = None) -> list[Location]:
        """The source in kbgraph.toml, or else each source where it was last read."""
        settings = self.settings.sync
        if settings.source:
            place = locate(settings.source, name or settings.name or None)
            return [place._replace(paths=[str(self._from_home(path)) for path in place.paths])]
        origins = [self._loaded(name)] if name else read_origins(self.db).values()
        if not origins:
            raise InputError("The graph is empty. Run `kbgraph load` first.")
        known = [Location(o.paths, o.url or None, o.name) for o in origins if o.paths or o.url]
        if not known:
            raise InputError("The last load left nothing to read again. Give --source.")
        return known

    def _reader_of(self, location: Location) -> Origin | None:
        """The source that last read these very files. They stay its own unless named otherwise."""
        paths = absolute(location.paths)
        readers = [
            origin
            for origin in read_origins(self.db).values()
            if paths and set(paths) <= set(origin.paths) and location.name in (None, origin.name)
        ]
        return readers[0] if len(readers) == 1 else None

    def _loaded(self, name: str) -> Origin:
        origins = read_origins(self.db)
        if name not in origins:
            advice = f"Give --name, one of: {', '.join(origins)}" if origins else "Run `load` first"
            raise InputError(f"Nothing was loaded from the source {name!r}. {advice}.")
        return origins[name]

    def _from_home(self, path: str) -> Path:
        """A path in kbgraph.toml, where a relative one starts at the file's own folder."""
        return self.home / Path(path).expanduser()


if TYPE_CHECKING:
    from kbgraph.sources.wikibase import Wikibase


log = logging.getLogger(__name__)


def up_to(snapshots: list[Snapshot], at: datetime, path: Path | str) -> list[Snapshot]:
    if kept := [snapshot for snapshot in snapshots if not snapshot.date or snapshot.date <= at]:
        return kept
    raise InputError(f"{path} has no snapshot as of {at:%Y-%m-%d}. Give a later --as-of.")


class Sourcing(Locating):
    _deadline: float | None = None  # set by `run`, as a reading of time.monotonic

    def _read_options(
        self, options: ReadOptions | None, ids: Sequence[str | Path] = ()
    ) -> ReadOptions:
        """The settings say what to keep, unless the options do."""
        options, kept, default = options or ReadOptions(), self.settings.source, ReadOptions()
        if ids:
            from kbgraph.sources.wikibase import parse_ids

            options = replace(options, ids=set(parse_ids(ids)))
        return replace(
            options,
            languages=kept.languages
            if options.languages == default.languages
            else options.languages,
            properties=options.properties or frozenset(kept.properties),
            references=options.references or kept.references,
        )

    @contextmanager
    def _reading(
        self, snapshot: Snapshot, location: Location, options: ReadOptions
    ) -> Iterator[tuple[Origin, Contents]]:
        """Read a snapshot the way that its source's files were read before."""
        name = location.name
        if reader := self._reader_of(location):
            layout: dict[str, Any] = layout_of(options) or reader.layout
            name, options = reader.name, replace(options, **layout)
        tables = read_origin(self.db, name or "tables")
        text = tables.text_attributes - {*options.link_attributes} | {*options.text_attributes}
        links = tables.link_attributes - text | {*options.link_attributes}
        options = replace(options, link_attributes=links, text_attributes=text)
        with bulk_work(), snapshot.read(options) as contents:
            origin = read_origin(self.db, name or contents.default_name)
            if origin.name == tables.name:
                origin.link_attributes, origin.text_attributes = contents.links, text
            if not origin.url:  # a dump only tops up a source that is followed live
                origin.paths, origin.layout = absolute(location.paths), layout_of(options)
            for kind, count in contents.skipped.items():
                log.info("Skipped in %s: %d %s", snapshot.paths[0].name, count, kind)
            try:
                yield origin, contents
            except GuardError as error:
                raise GuardError(f"{snapshot.paths[0].name}: {error}") from None

    def _asking(
        self,
        source: str | Source,
        contact: str | None,
        hold_back: timedelta | str | None,
        max_requests: int | None,
        as_of: When | None,
    ) -> AbstractContextManager[Source]:
        if isinstance(source, str):
            return self._wikibase(source, contact, hold_back, max_requests, as_of)
        return nullcontext(source)

    def _wikibase(
        self,
        address: str,
        contact: str | None = None,
        hold_back: timedelta | str | None = None,
        max_requests: int | None = None,
        as_of: When | None = None,
    ) -> "Wikibase":
        from kbgraph.sources.wikibase import Wikibase

        settings = self.settings.sync
        return Wikibase(
            address,
            self.settings.source,
            contact=contact or os.environ.get("KBGRAPH_CONTACT"),
            max_requests=max_requests or settings.max_requests or None,
            hold_back=parse_duration(settings.hold_back if hold_back is None else hold_back),
            now=self.workspace.now(as_of),
            deadline=self._deadline,
        )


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
            snapshots = up_to(snapshots, self.workspace.now(as_of), location.paths[0])
        labels = read_names(Path(names)) if names else {}
        for file in {snapshot.names for snapshot in snapshots}:
            labels = (read_names(file) if file else {}) | labels
        outcomes = []
        with self.workspace.lease:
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
                stack.enter_context(self.workspace.lease)
            if not location.asked:
                snapshots = find_snapshots(location.paths)
                if len(snapshots) > 1 or Path(location.paths[0]).is_dir():
                    snapshots = up_to(snapshots, self.workspace.now(as_of), location.paths[0])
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
        with self.workspace.lease:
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
            lease=self.workspace.lease,
            settings=self.settings,
            command=command,
            origin=origin,
            at=self.workspace.now(as_of),
            deadline=self._deadline,
            dry_run=dry_run,
            force=force,
        )


_Z = 1.96  # for 95%


@dataclass(frozen=True)
class Verification:
    compared: int
    differing: int
    not_seen: int
    interval: tuple[float, float] | None  # 95%, for the differing share, if this was a sample
    edits: list[Row]  # that make the copy equal the source
    problems: list[str]  # broken invariants that remain
    repaired: bool
    stopped: str | None = None

    @property
    def ok(self) -> bool:
        return not self.problems and (self.repaired or not self.differing)


class Checking(Refreshing):
    def verify(
        self,
        source: Address | None = None,
        *,
        sample: int | None = None,
        repair: bool = False,
        name: str | None = None,
        options: ReadOptions | None = None,
        force: bool = False,
        contact: str | None = None,
        hold_back: timedelta | str | None = None,
        as_of: When | None = None,
        seed: int | None = None,
    ) -> Verification:
        """Compare the statements in the graph with the source's, and check the invariants.

        Unlike `sync` this trusts no stored revision, so it also finds what was changed by hand.
        """

        def pick(origin: str, available: set[str] | None) -> list[str] | None:
            if sample is None:
                return None
            ids = sorted(
                k for k in held_ids(self.db, origin) if available is None or k in available
            )
            return random.Random(seed).sample(ids, min(sample, len(ids)))

        with self.workspace.lease if repair else nullcontext():
            problems = invariants.broken_invariants(self.db)
            if problems and repair:
                invariants.mend(self.db)
                problems = invariants.broken_invariants(self.db)
            outcome = self._refresh(
                "repair",
                source,
                lambda job, available: pick(job.origin.name, available),
                name=name,
                options=options,
                dry_run=not repair,
                force=force or not repair,
                contact=contact,
                hold_back=hold_back,
                as_of=as_of,
            )
        counts = outcome.counts
        compared, differing = counts["changed"] + counts["unchanged"], counts["changed"]
        return Verification(
            compared,
            differing,
            counts["not_seen"] + counts["older"],
            _wilson_interval(differing, compared) if sample and compared else None,
            outcome.edits,
            problems,
            repair,
            outcome.stopped,
        )

    def label(
        self,
        source: str | None = None,
        *,
        windows: int = 6,
        name: str | None = None,
        contact: str | None = None,
        max_requests: int | None = None,
        as_of: When | None = None,
    ) -> list[Row]:
        """Work out the modification labels, and count them for each day that had checks.

        Entities from a Wikibase first gain `windows` windows of history from its revisions.
        """
        from kbgraph.refresh.backfill import backfill

        if source and locate(source).paths:
            raise InputError("Only a Wikibase has revisions. For files, `load` dated snapshots.")
        window = int(self.settings.predict.window_days * DAY)
        with self.workspace.lease:
            known = [o for o in read_origins(self.db).values() if name in (None, o.name)]
            wikis = [(origin.url, origin.name) for origin in known if origin.url]
            for address, origin in [(source, name or "")] if source else wikis:
                with self._wikibase(
                    address, contact, max_requests=max_requests, as_of=as_of
                ) as wiki:
                    origin = self._loaded(origin or wiki.name).name
                    with runs.recorded(self.db, "label", origin, self.workspace.now(as_of)) as run:
                        backfill(self.db, wiki, origin, run.id, windows, window)
            return history.label(self.db, window)


def _wilson_interval(hits: int, trials: int) -> tuple[float, float]:
    centre = (hits + _Z**2 / 2) / (trials + _Z**2)
    half = _Z * math.sqrt(hits * (trials - hits) / trials + _Z**2 / 4) / (trials + _Z**2)
    return max(centre - half, 0), min(centre + half, 1)
