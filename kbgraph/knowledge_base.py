"""The public API. Each method is a docstring and a call to the stage that does the work."""

from __future__ import annotations

from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, TextIO, TypeVar, cast

import kbgraph
from kbgraph import answer, demand, evaluate, maintenance, predict, reason, refresh
from kbgraph import topics as clustering
from kbgraph.graph import Entity
from kbgraph.graph.times import When
from kbgraph.refresh.places import Address, one_place
from kbgraph.refresh.source import SourceOptions
from kbgraph.results import (
    BenchmarkRow,
    ChangeRow,
    EditRow,
    GuessRow,
    HistoryRow,
    IndexRow,
    LabelRow,
    LinkedQueryRow,
    LinkRow,
    ModelRow,
    ReasonModelRow,
    ReasonRow,
    SavedQueryRow,
    ScoreRow,
    ServerRow,
    SetRow,
    StatementRow,
    Status,
    StoryGuessRow,
    StoryRow,
    SuggestionRow,
    TopicRow,
    UntrackedRow,
    ValidationRow,
)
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
    from py2neo import Subgraph
    from torch_geometric.data import Data

    from kbgraph.answer.asking.commands import Answer
    from kbgraph.answer.schema import GraphSchema
    from kbgraph.cycle import Cycle
    from kbgraph.demand.commands import Seeds
    from kbgraph.demand.logs.fields import LogOptions
    from kbgraph.demo import Demo
    from kbgraph.evaluate.contents import Report
    from kbgraph.refresh.outcome import Outcome
    from kbgraph.refresh.verify import Verification

T = TypeVar("T")


def _typed(rows: object) -> T:  # type: ignore[type-var]
    """Stages give plain dicts. tests/test_results.py holds them to the types that are promised."""
    return cast(T, rows)


class KnowledgeBase:
    """A Neo4j copy of an encyclopedia, with a method for each command of the CLI.

    An `entity` is given by its id, label or alias. `as_of` makes a call act as if it were that date
    or time. `dry_run` reports what would be done, and writes nothing. A duration is a `timedelta`,
    or text such as "6h" or "90d". A `device` is "auto", "cpu", or a GPU such as "cuda:1".
    """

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
        """Open the knowledge base in the folder `home`. Nothing starts until it is needed.

        The graph is in the home's private Neo4j server, unless KBGRAPH_NEO4J_URI names another;
        `private` ignores that variable. Or give a `driver` of your own, which is left open, and its
        `database`. `settings` replace the home's kbgraph.toml, and `clock` the real time.
        """
        self.workspace = Workspace(
            home, driver=driver, database=database, private=private, settings=settings, clock=clock
        )

    @property
    def home(self) -> Path:
        """The folder with kbgraph.toml, the private server and the models."""
        return self.workspace.home

    @property
    def settings(self) -> Settings:
        """The settings in force. Assign to it to change them."""
        return self.workspace.settings

    @settings.setter
    def settings(self, settings: Settings) -> None:
        self.workspace.settings = settings

    @property
    def db(self) -> Database:
        """The connection. Its `driver` is the Neo4j driver, for sessions of your own."""
        return self.workspace.db

    @property
    def server(self) -> Server:
        """The home's private server, whether or not it runs."""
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
        """`with kb.scratch() as other:` gives a throwaway one, with its own home and server."""
        with (
            self.workspace.scratch() as own,
            type(self)(own.home, private=True, settings=own.settings, clock=own.clock) as scratch,
        ):
            yield scratch

    # Start

    def demo(self) -> Demo:
        """Run the whole cycle on a synthetic encyclopedia, apart from your own graph."""
        return kbgraph.demo.demo(self.workspace)

    def init(self) -> Path:
        """Write a commented kbgraph.toml into the home, and give its path."""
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
        """Start tracking entities. Gives one outcome, or one for each dated snapshot in a folder.

        Give files or folders as `paths`, which are read as `options` say. Or give a `source`
        ("wikidata", an api.php address, an address with {id}, or a `Source`) with `ids`, or with
        the file of a `sparql` query. `follow` adds what lies on paths such as "P31/P279*", up to
        `depth` links away. The selection is remembered as a set, which `set` names. `names` is a
        file of labels for ids that are only mentioned. The other arguments are those of `sync`. A
        dry run reads only the newest snapshot.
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
        """Check tracked entities against their source, and apply the fewest edits.

        It checks `budget` entities by priority, or `all`, at the place they were loaded from or at
        `source`. `name` picks one of several sources. `force` goes on even if much would be lost.

        For files, `complete` retires the entities that they lack, and `key="name"` recognises
        renamed ones. For a live source, `contact` is your email address or URL, `hold_back` is how
        long anonymous edits wait, and `max_requests` stops the run early.
        """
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
        """Do one whole cycle as kbgraph.toml says, within a `deadline` such as "20m".

        It finds new members of sets, reads new lines of logs, retrains when that is due, scores,
        syncs and prunes. A stage that fails is listed in the result, and does not raise.
        """
        return kbgraph.cycle.run(self.workspace, deadline=deadline, as_of=as_of)

    def watch(
        self,
        *,
        every: timedelta | str = "30s",
        contact: str | None = None,
        stop: Event | None = None,
    ) -> None:
        """Keep the copy fresh until `stop` is set, or until Ctrl-C.

        A source with no stream of changes is looked at once in `every`.
        """
        refresh.watch.commands.watch(self.workspace, every, contact=contact, stop=stop)

    def sets(self) -> list[SetRow]:
        """List the subsets that `load` has remembered."""
        return _typed(refresh.sets.listing.list_sets(self.workspace))

    def untrack(
        self,
        *entities: str,
        set: str | None = None,
        left: bool = False,
        dry_run: bool = False,
        as_of: When | None = None,
    ) -> list[UntrackedRow]:
        """Stop tracking `entities`, a whole `set`, or the members that have `left` their sets.

        They lose their statements, and stay as names where others mention them.
        """
        return _typed(
            refresh.sets.untracking.untrack(
                self.workspace, entities, set_name=set, left=left, dry_run=dry_run, as_of=as_of
            )
        )

    # Answer questions

    def ask(self, question: str, *, top: int = 10) -> Answer:
        """Give the `top` facts that bear on a question, best first. Any thread may call it.

        The question must name an entity. It counts as demand for that entity, which is first
        refetched if it is probably stale.
        """
        return answer.asking.commands.ask(self.workspace, question, top)

    def describe(self, entity: str, size: int = 2000) -> str:
        """Give an entity as text for a prompt, in at most `size` characters."""
        return answer.describe.describe(self.workspace, entity, size)

    def embed(self, *, drop: bool = False) -> IndexRow:
        """Put each tracked entity in the vector index `kbgraph_text`, or `drop` that index.

        Later runs keep it current.
        """
        return _typed(clustering.vectors.embed(self.workspace, drop=drop))

    def embed_text(self, text: str) -> list[float]:
        """Give the vector with which to search the index `kbgraph_text` for a text."""
        return clustering.vectors.embed_text(self.workspace, text)

    def mcp(self) -> None:
        """Serve an agent by the Model Context Protocol, on stdin and stdout, until it leaves."""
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
        """Compare the graph with its source, statement by statement, and check its invariants.

        Unlike `sync` it trusts no stored revision, so it also finds edits made by hand. `sample`
        compares only that many entities, drawn with `seed`. `repair` makes the copy equal the
        source. The other arguments are those of `sync`.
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
    ) -> list[EditRow]:
        """Take back the run with this number, and give the edits that this makes.

        The default is the last run whose edits still stand. A first load or an undo is only taken
        back by its number.
        """
        return _typed(refresh.undo.undo(self.workspace, run, dry_run=dry_run, as_of=as_of))

    def pin(
        self,
        entity: str,
        attribute: str,
        value: str,
        *,
        add: bool = False,
        as_of: When | None = None,
    ) -> list[EditRow]:
        """Give an attribute this `value`, whatever the sources say, and give the edits.

        The sources' values are hidden, unless `add` keeps them beside it.
        """
        return _typed(
            refresh.corrections.pin(self.workspace, entity, attribute, value, add=add, as_of=as_of)
        )

    def suppress(
        self, entity: str, attribute: str, value: str | None = None, *, as_of: When | None = None
    ) -> list[EditRow]:
        """Hide one `value` that a source gives, or every value, and give the edits."""
        return _typed(
            refresh.corrections.suppress(self.workspace, entity, attribute, value, as_of=as_of)
        )

    def unpin(self, entity: str, attribute: str, *, as_of: When | None = None) -> list[EditRow]:
        """Drop an attribute's corrections, so that the source's values show. Gives the edits."""
        return _typed(refresh.corrections.unpin(self.workspace, entity, attribute, as_of=as_of))

    def prune(
        self, older_than: timedelta | str, *, dry_run: bool = False, as_of: When | None = None
    ) -> int:
        """Forget the history that is older than a duration, and count the changes forgotten."""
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
    ) -> Iterator[LinkedQueryRow]:
        """Find the tracked entities that each line of a query log names. Nothing is written.

        `typos` matches misspelt names. `paper_filter` skips queries that are short or have no noun.
        Both default to the settings. `untracked` also lists the entities that are not tracked.
        """
        return _typed(
            demand.commands.link(
                self.workspace,
                path,
                options=options,
                typos=typos,
                paper_filter=paper_filter,
                untracked=untracked,
            )
        )

    def link_text(self, text: str) -> list[LinkRow]:
        """Find the entities that one text names, in its order. Nothing is written."""
        return _typed(
            [link._asdict() for link in demand.linking.live.link_text(self.workspace, text)]
        )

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
        """Count what query logs ask about, so that it is refreshed first. No line counts twice.

        `top` limits the lists in the result. `discover` first sends up to `budget` unmatched names
        to the live `source`, and tracks the clear matches. `allow_empty` accepts logs with no
        query, such as one just rotated. `rebuild` forgets all demand, and counts these logs afresh.
        The other arguments are those of `link`.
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
    ) -> list[LabelRow]:
        """Mark which checks found a change, for `train` to learn from, and count them by day.

        Entities from a Wikibase first gain a history from its revisions, reaching back `windows`
        times `predict.window_days`. The other arguments are those of `sync`.
        """
        given = SourceOptions(
            place=source, name=name, contact=contact, max_requests=max_requests, as_of=as_of
        )
        return _typed(refresh.commands.label(self.workspace, given, windows=windows))

    def topics(self, k: int | None = None, *, refit: bool = False) -> list[TopicRow]:
        """Put every tracked entity in a topic, and list the topics of both levels.

        `k` is the number of first-level topics; by default it is taken at the elbow. Topics keep
        their ids and their entities from call to call, unless `k` changes or `refit` is set.
        """
        return _typed(clustering.commands.topics(self.workspace, k, refit=refit))

    def train(
        self, model: ModelKind | None = None, *, device: str = "auto", force: bool = False
    ) -> list[ValidationRow]:
        """Fit a change predictor to the stored history, and compare it with simple predictors.

        `model` is "default" or "paper". The new one replaces a current model of its kind only if it
        validates at least as well, or with `force`. Under torchrun only the first rank gives rows.
        """
        return _typed(predict.commands.train(self.workspace, model, device=device, force=force))

    def models(self) -> list[ModelRow]:
        """List the kept change predictors, the newest first."""
        return _typed(predict.commands.models(self.workspace))

    def use_model(self, name: str) -> list[ModelRow]:
        """Put a kept model in use, and list the models. The next `score` applies it.

        `name` is its id, or "best", or "default" or "paper" for the best of that kind. `run` does
        not replace one that was chosen by its id.
        """
        return _typed(predict.commands.use_model(self.workspace, name))

    def score(self, *, as_of: When | None = None, device: str = "auto") -> list[ScoreRow]:
        """Store each tracked entity's chance of change and its priority, and list them by priority.

        With no trained model, it counts how often each has changed.
        """
        return _typed(predict.commands.score(self.workspace, as_of=as_of, device=device))

    # Look

    def resolve(self, name: str) -> str:
        """Give the id for an id, address, label or alias. A merged id gives its target's."""
        return lookup.resolve(self.db, name)

    def status(
        self, *, max_age: timedelta | str | None = None, as_of: When | None = None
    ) -> Status:
        """Say how large and how fresh the graph is, and what needs attention.

        With `max_age`, `fresh` says whether all of it was known to be right that recently.
        """
        return _typed(answer.status.status(self.workspace, max_age=max_age, as_of=as_of))

    def changes(self, after: str | None = None, *, follow: bool = False) -> Iterator[ChangeRow]:
        """Give each change to the graph in commit order, from the start or `after` a cursor.

        With `follow` it waits for more, and never ends.
        """
        return _typed(answer.changes.changes(self.workspace, after, follow=follow))

    def schema(self, *, tokens: int | None = 1500) -> GraphSchema:
        """Describe the commonest labels, edge types and qualifiers in about so many `tokens`.

        With None it leaves nothing out. `str()` of the result is the text for a prompt.
        """
        return answer.schema.schema(self.workspace, tokens)

    def show(
        self, entity: str, *, as_of: When | None = None, in_words: bool = False
    ) -> list[StatementRow]:
        """List an entity's terms and statements, now or as the graph knew them at `as_of`.

        `in_words` gives values and qualifiers in names, dates and units, and not as stored.
        """
        return _typed(answer.look.show(self.workspace, entity, as_of=as_of, in_words=in_words))

    def history(self, entity: str) -> list[HistoryRow]:
        """List every edit to an entity, oldest first."""
        return _typed(answer.look.history(self.workspace, entity))

    def explain(self, entity: str) -> list[ReasonRow]:
        """Say why an entity has its priority."""
        return _typed(predict.commands.explain(self.workspace, entity))

    def query(
        self, query: str, parameters: Mapping[str, Any] = {}, *, write: bool = False
    ) -> list[Row]:
        """Run Cypher, or the saved query of this name, and give a dict for each row.

        It may change the graph only with `write`.
        """
        return list(self.stream(query, parameters, write=write))

    def stream(
        self, query: str, parameters: Mapping[str, Any] = {}, *, write: bool = False
    ) -> Generator[Row, None, None]:
        """Like `query`, a row at a time."""
        return answer.cypher.stream(self.workspace, query, parameters, write=write)

    def frame(self, query: str, parameters: Mapping[str, Any] = {}) -> pd.DataFrame:
        """Like `query`, as a DataFrame."""
        return answer.cypher.frame(self.workspace, query, parameters)

    def saved_queries(self) -> list[SavedQueryRow]:
        """List the queries that `query` knows by name."""
        return _typed(answer.cypher.list_saved())

    def subgraph(self, entity: str) -> Subgraph:
        """Give an entity with its statements in both directions. Needs the py2neo extra."""
        return read_subgraph(self.db, self.resolve(entity))

    def to_pyg(self, *, embed: bool = True) -> Data:
        """Give the tracked entities, and the statements between them, for PyTorch Geometric.

        `ids` names the nodes, and `properties` the values of `edge_type`. With `embed`, `x` holds
        the embedded texts. `y` is 1 if the last check found a change, 0 if not, and -1 if there was
        none.
        """
        return predict.commands.to_pyg(self.workspace, embed=embed)

    def entities(self, name: str | None = None) -> Iterator[Entity]:
        """Give each tracked entity with your corrections, or as the source `name` has it."""
        return answer.export.entities(self.workspace, name)

    def export(
        self, file: TextIO, format: Literal["csv", "jsonl"] = "csv", *, name: str | None = None
    ) -> None:
        """Write what `entities` gives, as a table (csv) or as Wikibase JSON (jsonl).

        Open the `file` with `newline=""`.
        """
        answer.export.export(self.workspace, file, format, name=name)

    # Measure

    def evaluate(
        self,
        folder: Path | str,
        *,
        paper: bool = False,
        log: Path | str | None = None,
        hot: Path | str | None = None,
        ablate: bool = False,
        shuffle_labels: bool = False,
        seeds: int | None = None,
        output: Path | str | None = None,
        device: str = "auto",
    ) -> Report:
        """Test the change predictors on a folder of dated snapshots, in a throwaway graph.

        It trains on the first 70% of the windows and tests on the rest, once for each of `seeds`. A
        query `log` adds a replay of the refresh policies, and a `hot` list one more policy.
        `ablate` switches each signal on or off. `shuffle_labels` checks for leaks. `paper` runs the
        experiments of Tong et al. instead. `output` is an HTML page to write.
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

    def reason_load(self, *paths: Path | str) -> list[StoryRow]:
        """Load stories from RDF files or folders of them. A story is named after its file."""
        return _typed(reason.commands.load(self.workspace, *paths))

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
    ) -> list[ReasonModelRow]:
        """Train the model that guesses missing facts, or the hidden scenes of stories.

        `on` is "graph", "stories", or "auto" for whichever there is enough of. For stories, `model`
        may be "paper", and `cut` keeps only that percentage of each. Training is shortened to fit
        in `minutes`.
        """
        return _typed(
            reason.commands.train(
                self.workspace,
                model,
                on=on,
                cut=cut,
                epochs=epochs,
                minutes=minutes,
                seed=seed,
                device=device,
            )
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
    ) -> list[GuessRow] | list[StoryGuessRow]:
        """Rank the values of an entity's attribute, or of a role in a scene that a `story` lacks.

        For an entity, what the graph states comes first. `given` holds known qualifiers, and `find`
        names a qualifier to rank instead.

        For a story, `given` holds the scene's known roles, and `find` is the role to fill. The
        `placement` is "after" the story, "before" it, or "alone". `candidates` is "persons", "all"
        or "auto". A model is trained first if there is none.
        """
        return _typed(
            reason.commands.ask(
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
        )

    def reason_suggest(
        self, *entities: str, examine: int = 1000, top: int = 50
    ) -> list[SuggestionRow]:
        """Store up to `top` each of missing facts, missing qualifiers and doubts, with evidence.

        They are about these entities, or by default about the `examine` most in demand.
        """
        return _typed(reason.commands.suggest(self.workspace, *entities, examine=examine, top=top))

    def reason_accept(self, *ids: str) -> list[EditRow]:
        """Carry out the suggestions with these ids, as pins or suppressions, and give the edits."""
        return _typed(reason.commands.accept(self.workspace, *ids))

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
    ) -> list[BenchmarkRow]:
        """Measure the models on a folder of stories or of statements. Nothing is saved.

        For stories, `splits` is how often the hidden slots are drawn, `seeds` is how many models
        answer each whodunit, and `ranks` adds each case's ranks.
        """
        return _typed(
            reason.commands.evaluate(
                path,
                splits=splits,
                seeds=seeds,
                ranks=ranks,
                epochs=epochs,
                minutes=minutes,
                seed=seed,
                device=device,
            )
        )

    # The private server

    def db_start(self) -> ServerRow:
        """Start the private server, unless it runs."""
        return _typed(maintenance.start(self.workspace))

    def db_stop(self) -> bool:
        """Stop the private server and the demo's, and say whether either was running."""
        return maintenance.stop(self.workspace)

    def db_status(self) -> ServerRow:
        """Say whether the private server runs, and how to reach it."""
        return _typed(maintenance.status(self.workspace))

    def db_browser(self) -> str:
        """Start the private server, and give the address of its Neo4j Browser."""
        return maintenance.browser_link(self.workspace)

    def db_backup(self, file: Path | str) -> None:
        """Save the graph, the models and the settings in a new file."""
        maintenance.back_up(self.workspace, file)

    def db_restore(self, file: Path | str, *, force: bool = False) -> None:
        """Replace the graph, the models and the settings by those of a backup.

        A graph that holds data, or is damaged, needs `force`.
        """
        maintenance.restore(self.workspace, file, force=force)
