"""The public API. Each method is a docstring and a call to the stage that does the work."""

from __future__ import annotations

from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, TextIO

import kbgraph
from kbgraph import answer, demand, evaluate, maintenance, predict, reason, refresh
from kbgraph import topics as clustering
from kbgraph.graph import Entity
from kbgraph.graph.times import When
from kbgraph.refresh.places import Address, one_place
from kbgraph.refresh.source import SourceOptions
from kbgraph.settings import Settings
from kbgraph.settings.predict import ModelKind
from kbgraph.sources.options import ReadOptions
from kbgraph.store.database import Database, Driver
from kbgraph.store.read import lookup
from kbgraph.store.read.subgraph import read_subgraph
from kbgraph.store.server import Server
from kbgraph.workspace import Clock, Row, Workspace, real_time

if TYPE_CHECKING:
    from threading import Event

    import pandas as pd
    from torch_geometric.data import Data

    from kbgraph.answer.schema import GraphSchema
    from kbgraph.cycle import Cycle
    from kbgraph.demand.commands import Seeds
    from kbgraph.demand.logs.fields import LogOptions
    from kbgraph.demo import Demo
    from kbgraph.evaluate.contents import Report
    from kbgraph.refresh.outcome import Outcome
    from kbgraph.refresh.verify import Verification


class KnowledgeBase:
    """A Neo4j copy of an encyclopedia, and everything that the CLI does to it."""

    def __init__(
        self,
        home: Path | str | None = None,
        *,
        driver: Driver | None = None,
        database: str | None = None,
        private: bool = False,
        settings: Settings | None = None,
        clock: Clock = real_time,
    ) -> None:
        """Open the knowledge base in `home`. Nothing starts or connects until it is needed.

        The graph is reached through `driver`, which stays open; else at KBGRAPH_NEO4J_URI, unless
        `private` is set; else on the home's private server.
        """
        self.workspace = Workspace(
            home, driver=driver, database=database, private=private, settings=settings, clock=clock
        )

    @property
    def home(self) -> Path:
        return self.workspace.home

    @property
    def settings(self) -> Settings:
        return self.workspace.settings

    @settings.setter
    def settings(self, settings: Settings) -> None:
        self.workspace.settings = settings

    @property
    def db(self) -> Database:
        return self.workspace.db

    @property
    def server(self) -> Server:
        return self.workspace.server

    @property
    def is_private(self) -> bool:
        """Whether the graph is on the home's own server."""
        return self.workspace.is_private

    def close(self) -> None:
        """Close the connection. The private server keeps running."""
        self.workspace.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def scratch(self) -> Iterator[Self]:
        """A throwaway knowledge base with these settings, and a home and a server of its own."""
        with (
            self.workspace.scratch() as own,
            type(self)(own.home, private=True, settings=own.settings, clock=own.clock) as scratch,
        ):
            yield scratch

    # Start

    def demo(self) -> Demo:
        """Load, seed, label, cluster, train, score and sync a made-up encyclopedia."""
        return kbgraph.demo.demo(self.workspace)

    def init(self) -> Path:
        """Write a commented kbgraph.toml into the home."""
        return kbgraph.cycle.init(self.workspace)

    # Keep a copy

    def load(
        self,
        *paths: Path | str,
        source: Address | None = None,
        ids: Sequence[str | Path] = (),
        sparql: Path | str | None = None,
        follow: Sequence[str] | str = (),
        depth: int | None = None,
        set: str | None = None,
        name: str | None = None,
        names: Path | str | None = None,
        options: ReadOptions | None = None,
        complete: bool | None = None,
        key: Literal["id", "name"] | None = None,
        force: bool = False,
        contact: str | None = None,
        hold_back: timedelta | str | None = None,
        max_requests: int | None = None,
        as_of: When | None = None,
        dry_run: bool = False,
    ) -> list[Outcome]:
        """Track the entities in files or folders, or `ids` and a query's members at a `source`.

        `follow` adds what lies on these paths from them, and `set` names the whole.
        There is one outcome for each dated snapshot. A dry run reads only the newest.
        """
        given = SourceOptions(
            place=one_place(source, paths),
            name=name,
            reading=options,
            ids=ids or None,
            sparql=sparql,
            follow=[follow] if isinstance(follow, str) else follow or None,
            depth=depth,
            set_name=set,
            names=names,
            complete=complete,
            key=key,
            force=force,
            max_requests=max_requests,
            contact=contact,
            hold_back=hold_back,
            as_of=as_of,
        )
        return refresh.loading.load(self.workspace, given, dry_run=dry_run)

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
        given = SourceOptions(
            place=source,
            name=name,
            reading=options,
            complete=complete,
            key=key,
            force=force,
            max_requests=max_requests,
            contact=contact,
            hold_back=hold_back,
            as_of=as_of,
        )
        return refresh.commands.sync(
            self.workspace, given, budget=budget, everything=all, dry_run=dry_run
        )

    def run(self, *, deadline: str | None = None, as_of: When | None = None) -> Cycle:
        """New members, new log lines, labels, retraining when due, score, sync, pruning."""
        return kbgraph.cycle.run(self.workspace, deadline=deadline, as_of=as_of)

    def watch(
        self,
        *,
        every: timedelta | str = "30s",
        contact: str | None = None,
        stop: Event | None = None,
    ) -> None:
        """Follow every source until `stop` is set, or until Ctrl-C."""
        refresh.watch.commands.watch(self.workspace, every, contact=contact, stop=stop)

    def sets(self) -> list[Row]:
        """Each remembered subset, its size, and how many members have left it."""
        return refresh.sets.listing.list_sets(self.workspace)

    def untrack(
        self,
        *entities: str,
        set: str | None = None,
        left: bool = False,
        dry_run: bool = False,
        as_of: When | None = None,
    ) -> list[Row]:
        """Make these entities, a whole set, or the members that have `left`, merely mentioned."""
        return refresh.sets.untracking.untrack(
            self.workspace, entities, set_name=set, left=left, dry_run=dry_run, as_of=as_of
        )

    # Answer questions

    def ask(self, question: str, *, top: int = 10) -> answer.asking.commands.Answer:
        """The facts that bear on a question, best first. Any number of threads may ask at once.

        It counts as demand, and what it names is first refetched if that is probably stale.
        The result is a list of rows, whose `notes` say what was guessed or may be old.
        """
        return answer.asking.commands.ask(self.workspace, question, top)

    def describe(self, entity: str, size: int = 2000) -> str:
        """An entity as text for a prompt, of at most `size` characters."""
        return answer.describe.describe(self.workspace, entity, size)

    def embed(self, *, drop: bool = False) -> Row:
        """Put each tracked entity in the vector index `kbgraph_text`. Runs then keep it current."""
        return clustering.vectors.embed(self.workspace, drop=drop)

    def embed_text(self, text: str) -> list[float]:
        """The vector with which to search that index for a text."""
        return clustering.vectors.embed_text(self.workspace, text)

    def mcp(self) -> None:
        """Serve an agent over stdin and stdout, until it hangs up."""
        answer.serving.serve(self.workspace)

    # Check and correct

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
        given = SourceOptions(
            place=source,
            name=name,
            reading=options,
            force=force,
            contact=contact,
            hold_back=hold_back,
            as_of=as_of,
        )
        return refresh.verify.verify(self.workspace, given, sample=sample, repair=repair, seed=seed)

    def undo(
        self, run: int | None = None, *, dry_run: bool = False, as_of: When | None = None
    ) -> list[Row]:
        """Take back a run, and give the edits that it took.

        By default that is the last whose edits stand. A first load, or an undo, must be named.
        """
        return refresh.undo.undo(self.workspace, run, dry_run=dry_run, as_of=as_of)

    def pin(
        self,
        entity: str,
        attribute: str,
        value: str,
        *,
        add: bool = False,
        as_of: When | None = None,
    ) -> list[Row]:
        """Keep `value` whatever the sources say. It hides their values, unless it is to `add`."""
        return refresh.corrections.pin(
            self.workspace, entity, attribute, value, add=add, as_of=as_of
        )

    def suppress(
        self, entity: str, attribute: str, value: str | None = None, *, as_of: When | None = None
    ) -> list[Row]:
        """Hide one value that a source gives, or every value of the attribute."""
        return refresh.corrections.suppress(self.workspace, entity, attribute, value, as_of=as_of)

    def unpin(self, entity: str, attribute: str, *, as_of: When | None = None) -> list[Row]:
        """Drop the pins and suppressions of an attribute, and show the sources' values again."""
        return refresh.corrections.unpin(self.workspace, entity, attribute, as_of=as_of)

    def prune(
        self, older_than: timedelta | str, *, dry_run: bool = False, as_of: When | None = None
    ) -> int:
        """Forget history older than this, and count the changes forgotten."""
        return refresh.undo.prune(self.workspace, older_than, dry_run=dry_run, as_of=as_of)

    # Learn what to refresh

    def link(
        self,
        path: Path | str,
        *,
        options: LogOptions | None = None,
        typos: bool | None = None,
        paper_filter: bool | None = None,
        untracked: bool = False,
    ) -> Iterator[Row]:
        """A row of `query` and tracked `entities` for each line of a log. Nothing is written.

        `untracked` adds a column of the other entities that it names.
        """
        return demand.commands.link(
            self.workspace,
            path,
            options=options,
            typos=typos,
            paper_filter=paper_filter,
            untracked=untracked,
        )

    def link_text(self, text: str) -> list[Row]:
        """The entities that one text names, in its order. Nothing is written.

        A row has `id`, `label`, the matched `text` with its `start` and `end`, a `score` from 0 to
        1, and the `standing`: tracked, mentioned, or listed only in a file of names.
        """
        return [link._asdict() for link in demand.linking.live.link_text(self.workspace, text)]

    def seeds(
        self,
        *paths: Path | str,
        options: LogOptions | None = None,
        typos: bool | None = None,
        paper_filter: bool | None = None,
        discover: bool = False,
        source: str | None = None,
        budget: int | None = None,
        contact: str | None = None,
        top: int = 20,
        allow_empty: bool = False,
        rebuild: bool = False,
        as_of: When | None = None,
    ) -> Seeds:
        """Add the demand in the new lines of logs to the graph.

        `discover` first sends up to `budget` unmatched names to the live `source`, and tracks the
        clear matches. `allow_empty` accepts logs with no query, such as one just rotated.
        `rebuild` forgets all demand, and counts these logs afresh.
        """
        return demand.commands.seeds(
            self.workspace,
            *paths,
            options=options,
            typos=typos,
            paper_filter=paper_filter,
            discover=discover,
            source=source,
            budget=budget,
            contact=contact,
            top=top,
            allow_empty=allow_empty,
            rebuild=rebuild,
            as_of=as_of,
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
        given = SourceOptions(
            place=source, name=name, contact=contact, max_requests=max_requests, as_of=as_of
        )
        return refresh.commands.label(self.workspace, given, windows=windows)

    def topics(self, k: int | None = None, *, refit: bool = False) -> list[Row]:
        """Put every tracked entity in a topic, and list the topics of both levels.

        `k` is the number of first-level topics; by default it is taken at the elbow. Topics keep
        their ids and their entities from call to call, unless `k` changes or `refit` is set.
        """
        return clustering.commands.topics(self.workspace, k, refit=refit)

    def train(
        self, model: ModelKind | None = None, *, device: str = "auto", force: bool = False
    ) -> list[Row]:
        """Fit a model to the stored history, and give its validation beside the simple predictors'.

        It replaces a current model of its kind only if it validates at least as well, or with
        `force`. Under torchrun each rank reads its own shard, and only the first gives rows.
        """
        return predict.commands.train(self.workspace, model, device=device, force=force)

    def models(self) -> list[Row]:
        """The kept models, the newest first."""
        return predict.commands.models(self.workspace)

    def use_model(self, name: str) -> list[Row]:
        """Put a kept model in use: by its id, or "best", or the best "default" or "paper".

        `run` does not replace one that was chosen by its id. The next `score` applies it.
        """
        return predict.commands.use_model(self.workspace, name)

    def training_due(self, days: float) -> bool:
        """Whether no model was trained in this many days."""
        return predict.commands.training_due(self.workspace, days)

    def score(self, *, as_of: When | None = None, device: str = "auto") -> list[Row]:
        """Write each tracked entity's prediction and priority, and list them by priority.

        With no model, counted change rates serve.
        """
        return predict.commands.score(self.workspace, as_of=as_of, device=device)

    # Look

    def resolve(self, name: str) -> str:
        """The id for an id, an entity's address, a label or an alias. A merged id leads on."""
        return lookup.resolve(self.db, name)

    def status(self, *, max_age: timedelta | str | None = None, as_of: When | None = None) -> Row:
        """The size of the graph, how fresh it is, and what needs attention.

        With `max_age`, `fresh` says whether all of it was known to be right that recently.
        """
        return answer.status.status(self.workspace, max_age=max_age, as_of=as_of)

    def changes(self, after: str | None = None, *, follow: bool = False) -> Iterator[Row]:
        """A row for each change after a cursor, in commit order. `follow` waits for more."""
        return answer.changes.changes(self.workspace, after, follow=follow)

    def schema(self, *, tokens: int | None = 1500) -> GraphSchema:
        """The commonest labels, edge types and qualifiers that fit in `tokens`, or with None all.

        `str()` of it is the text for a prompt.
        """
        return answer.schema.schema(self.workspace, tokens)

    def show(self, entity: str, *, as_of: When | None = None, in_words: bool = False) -> list[Row]:
        """An entity's terms and statements, now or as the graph knew them at an earlier time.

        `in_words` gives values and qualifiers in names, dates and units, and not as stored.
        """
        return answer.look.show(self.workspace, entity, as_of=as_of, in_words=in_words)

    def history(self, entity: str) -> list[Row]:
        """Every edit to an entity, oldest first, with its run and the source's revision."""
        return answer.look.history(self.workspace, entity)

    def explain(self, entity: str) -> list[Row]:
        """Why an entity, given by id or name, ranks where it does.

        `effect` is how many times its rate is what it would be if that factor were usual.
        """
        return predict.commands.explain(self.workspace, entity)

    def query(
        self, query: str, parameters: Mapping[str, Any] = {}, *, write: bool = False
    ) -> list[Row]:
        """The rows of a saved query, by its name, or of your own Cypher."""
        return list(self.stream(query, parameters, write=write))

    def stream(
        self, query: str, parameters: Mapping[str, Any] = {}, *, write: bool = False
    ) -> Generator[Row, None, None]:
        """Like `query`, a row at a time."""
        return answer.cypher.stream(self.workspace, query, parameters, write=write)

    def frame(self, query: str, parameters: Mapping[str, Any] = {}) -> pd.DataFrame:
        """Like `query`, as a DataFrame."""
        return answer.cypher.frame(self.workspace, query, parameters)

    def saved_queries(self) -> list[Row]:
        """Each saved query, with a value for each of its parameters."""
        return answer.cypher.list_saved()

    def subgraph(self, entity: str) -> Any:
        """An entity and its statements in both directions, as a `py2neo.Subgraph`."""
        return read_subgraph(self.db, self.resolve(entity))

    def to_pyg(self, *, embed: bool = True) -> Data:
        """The tracked entities as nodes, and the statements that join them as edges.

        `ids` names the nodes, and `properties` the values of `edge_type`. `x` holds the embedded
        texts. `y` is 1 if the last check found a change, 0 if not, and -1 if there was none.
        """
        return predict.commands.to_pyg(self.workspace, embed=embed)

    def entities(self, name: str | None = None) -> Iterator[Entity]:
        """Each tracked entity with the user's corrections, or as the source `name` has it."""
        return answer.export.entities(self.workspace, name)

    def export(
        self, file: TextIO, format: Literal["csv", "jsonl"] = "csv", *, name: str | None = None
    ) -> None:
        """Write `entities` as a table or as Wikibase JSON. Open the file with `newline=""`."""
        answer.export.export(self.workspace, file, format, name=name)

    # Measure

    def evaluate(
        self,
        folder: Path | str,
        *,
        paper: bool = False,
        log: Path | None = None,
        hot: Path | None = None,
        ablate: bool = False,
        shuffle_labels: bool = False,
        seeds: int | None = None,
        output: Path | None = None,
        device: str = "auto",
    ) -> Report:
        """Train on the first 70% of the folder's windows and test on the rest.

        `log` adds a replay of the refresh policies, and `hot` one more policy to it. `paper` runs
        the paper's experiments instead. The snapshots go into a throwaway server, not this graph.
        """
        return evaluate.commands.evaluate(
            self.workspace,
            folder,
            paper=paper,
            log=log,
            hot=hot,
            ablate=ablate,
            shuffle_labels=shuffle_labels,
            seeds=seeds,
            output=output,
            device=device,
        )

    def report(self, file: Path | str = "report.html", *, as_of: When | None = None) -> Path:
        """Write one HTML page on freshness, the model, topics and changes, and give its path."""
        return evaluate.reporting.report(self.workspace, file, as_of=as_of)

    # Reason

    def reason_load(self, *paths: Path | str) -> list[Row]:
        """Load stories from RDF files or folders of them. A story is named after its file."""
        return reason.commands.load(self.workspace, *paths)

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
        return reason.commands.train(
            self.workspace,
            model,
            on=on,
            cut=cut,
            epochs=epochs,
            minutes=minutes,
            seed=seed,
            device=device,
        )

    def reason_ask(
        self,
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
        """Rank the values of an entity's attribute, or of a role in a scene that a story lacks.

        For an entity, `given` holds qualifiers and `find` names one to rank instead. What the graph
        states comes first. A model is trained first if there is none.
        """
        return reason.commands.ask(
            self.workspace,
            entity,
            attribute,
            story=story,
            given=given,
            find=find,
            placement=placement,
            candidates=candidates,
            cut=cut,
            model=model,
            top=top,
        )

    def reason_suggest(self, *entities: str, examine: int = 1000, top: int = 50) -> list[Row]:
        """Store up to `top` each of missing facts, missing qualifiers and doubts, with evidence.

        They are about these entities, or by default about the `examine` most in demand.
        """
        return reason.commands.suggest(self.workspace, *entities, examine=examine, top=top)

    def reason_accept(self, *ids: str) -> list[Row]:
        """Pin each suggested fact or qualifier, or suppress each doubted one. Gives the edits."""
        return reason.commands.accept(self.workspace, *ids)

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
        """Benchmark on a folder of stories or of statements. Needs no database; saves nothing."""
        return reason.commands.evaluate(
            path,
            splits=splits,
            seeds=seeds,
            ranks=ranks,
            epochs=epochs,
            minutes=minutes,
            seed=seed,
            device=device,
        )

    # The private server

    def db_start(self) -> Row:
        """Start the private server unless it runs."""
        return maintenance.start(self.workspace)

    def db_stop(self) -> bool:
        """Stop the private server and the demo's, and say whether either was running."""
        return maintenance.stop(self.workspace)

    def db_status(self) -> Row:
        """Whether the private server runs, and how to reach it."""
        return maintenance.status(self.workspace)

    def db_browser(self) -> str:
        """The address of the private server's Neo4j Browser."""
        return maintenance.browser_link(self.workspace)

    def db_backup(self, file: Path | str) -> None:
        """Save the graph, the models and the settings in a new file."""
        maintenance.back_up(self.workspace, file)

    def db_restore(self, file: Path | str, *, force: bool = False) -> None:
        """Put a backup in place. A graph that holds data, or is damaged, needs `force`."""
        maintenance.restore(self.workspace, file, force=force)
