"""The keys of the rows that `KnowledgeBase` gives. Each row is a plain dict."""

from datetime import date, datetime
from typing import Any, NotRequired, TypedDict


class EditRow(TypedDict):
    """One edit. `operation` is add, replace or remove, or an event such as merge or suppress."""

    entity: str
    label: str | None
    operation: str
    attribute: str | None
    old: str | None
    new: str | None
    note: str | None


class HistoryRow(TypedDict):
    """One past edit, with the run that made it. `origin` is the source's name, or `pin`."""

    at: datetime
    run: int
    origin: str
    revision: int | None
    operation: str
    attribute: str | None
    old: str | None
    new: str | None
    note: str | None


class StatementRow(TypedDict):
    """One statement or term. `name` names the attribute, and `label` a value that is an entity."""

    entity: str
    attribute: str
    name: str
    value: str | None
    label: str | None
    rank: str | None
    qualifiers: str | None
    origin: str | None
    note: str | None


class FactRow(TypedDict):
    """A fact in words: `entity` has `value` for the property `name`, as of `checked_at`."""

    entity: str
    label: str | None
    property: str
    name: str
    value: str
    value_id: str | None
    qualifiers: str | None
    revision: int | None
    checked_at: datetime | None


class ChangeRow(TypedDict):
    """A change to an entity. Give its `cursor` to `changes` to go on from here."""

    cursor: str
    entity: str
    kind: str
    attributes: list[str]
    run: int | None
    at: datetime | None


class SetRow(TypedDict):
    """A remembered subset. `left` counts those that no longer match it, and are still tracked."""

    name: str
    source: str
    definition: str
    follow: list[str]
    depth: int | None
    size: int
    left: int


class UntrackedRow(TypedDict):
    """An entity that was untracked. `undo(run)` brings it back. A dry run has no `run`."""

    entity: str
    label: str | None
    source: str
    run: int | None


class Status(TypedDict):
    """The graph's size and freshness.

    `age_seconds` is the time since all of `stalest_source` was known to be right.
    `stale_answers` is the estimated share of questions that would get a stale answer.
    """

    tracked: int
    entities: int
    statements: int
    gone: int
    names: int
    unnamed: int
    names_in_doubt: int
    changes: int
    topics: int
    models: int
    conflicts: int
    held_back: int
    last_runs: list[dict[str, Any]]
    newest_check_days: float | None
    median_check_days: float | None
    oldest_check_days: float | None
    age_seconds: int | None
    stalest_source: str | None
    fresh: NotRequired[bool]
    stale_answers: float | None


class SavedQueryRow(TypedDict):
    """A saved query, with an example value for each of its parameters."""

    name: str
    summary: str
    parameters: dict[str, Any]


class LinkedQueryRow(TypedDict):
    """A line of a log, with the ids of the tracked entities that it names."""

    query: str
    entities: list[str]
    untracked: NotRequired[list[str]]


class LinkRow(TypedDict):
    """An entity that a text names in its characters `start:end`, with a `score` from 0 to 1.

    `standing` says whether it is tracked, mentioned, or only listed in a file of names.
    """

    id: str
    label: str
    text: str
    start: int
    end: int
    score: float
    standing: str


class LabelRow(TypedDict):
    """How many entities were checked on a day, and how many of them had changed."""

    date: date
    checked: int
    changed: int
    share: float


class TopicRow(TypedDict):
    """A topic of `size` entities. A subtopic has the id of its `parent`."""

    id: str
    name: str
    size: int
    parent: str | None
    keywords: list[str]


class ValidationRow(TypedDict):
    """How well a predictor did on held-out windows.

    `recall` is the share of the changes that are found by checking the likeliest fifth.
    """

    predictor: str
    auc: float
    recall: float
    calibration_error: float
    brier: float
    in_use: bool


class ModelRow(TypedDict):
    """A kept model. `run` does not replace a `pinned` one. `intact`: its file is sound."""

    id: str
    kind: str
    auc: float
    trained_until: str
    in_use: bool
    pinned: bool
    intact: bool


class ScoreRow(TypedDict):
    """An entity's chance of a change within `predict.window_days`, and its priority in a sync."""

    id: str
    label: str | None
    update_probability: float
    predicted_update: bool
    priority: float


class ReasonRow(TypedDict):
    """One reason for an entity's rank. An `effect` of 2 means that it doubles the change rate."""

    factor: str
    effect: float | None
    reason: str


class IndexRow(TypedDict):
    """The vector index: how many entities it holds, and how many were `embedded` just now."""

    index: str
    entities: int
    embedded: int


class ServerRow(TypedDict):
    """The private server, and how to reach it."""

    running: bool
    pid: int | None
    uri: str | None
    user: str
    password_file: str


class StoryRow(TypedDict):
    """A loaded story, with its numbers of scenes and of things."""

    story: str
    scenes: int
    things: int


class ReasonModelRow(TypedDict):
    """A model that `reason_train` made. Only a model of the graph has `validation_mrr`."""

    id: str
    kind: str
    scenes: int
    validation_mrr: NotRequired[float]


class GuessRow(TypedDict):
    """A value for an entity's attribute: `stated` by the graph, or else guessed by the model."""

    rank: int
    value: str
    label: str | None
    probability: float
    stated: bool
    evidence: str


class StoryGuessRow(TypedDict):
    """A guess for a role in a story, with the `scenes` that it rests on most."""

    rank: int
    answer: str
    probability: float
    scenes: list[dict[str, Any]]
    sentence: NotRequired[str | None]


class SuggestionRow(TypedDict):
    """A `missing` or `doubtful` statement, or one that lacks the `qualifier` in `adds`."""

    id: str
    kind: str
    entity: str
    label: str | None
    property: str
    name: str
    value: str
    value_label: str | None
    score: float
    adds: str | None
    evidence: str


class BenchmarkRow(TypedDict):
    """A model's mean reciprocal rank on a task, and how often its answer was first, or in ten."""

    task: str
    model: str
    mrr: float
    hits_at_1: float
    hits_at_10: float
    ranks: NotRequired[str]
