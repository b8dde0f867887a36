"""What a report holds: plain data, from the user's graph or from an evaluation."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import Struct


class Curve(Struct, frozen=True):
    """One named line. A name keeps its colour from figure to figure."""

    name: str
    x: Sequence[float]
    y: Sequence[float]


class Table(Struct, frozen=True):
    """One table of a report."""

    title: str
    rows: Sequence[Mapping[str, Any]]
    note: str = ""
    is_list: bool = False  # its cells are phrases, which a phone shows one below another


class Point(Struct, frozen=True):
    """An entity on the topic map."""

    label: str
    topic: str
    x: float
    y: float


class TopicShares(Struct, frozen=True):
    """How one set of entities spreads over the topics, by name. The counts may be in any unit."""

    name: str
    counts: Mapping[str, float]
    divergence: float | None = None  # KL(demand || this set), in bits


class Report(Struct, frozen=True, kw_only=True):
    """The results of an evaluation: its `tables`, and the curves that its page draws."""

    title: str
    summary: str = ""
    headlines: Mapping[str, Any] = {}  # a few named figures for the top of the page
    captions: Mapping[str, str] = {}  # what some of those mean, by the same names
    steps: Mapping[str, str] = {}  # commands that would work now, each with its reason
    tables: Sequence[Table] = ()
    syncs: Sequence[Table] = ()  # the next sync, and the last runs
    verdict: str = ""  # on the model in use
    validation: Table | None = None
    staleness: Sequence[Curve] = ()  # share of the entities refetched, share of answers stale
    staleness_note: str = ""  # whether that was measured or estimated, and how
    roc: Sequence[Curve] = ()  # false positive rate, true positive rate
    precision_recall: Sequence[Curve] = ()  # recall, precision
    calibration: Sequence[Curve] = ()  # predicted chance, share that changed
    training: Mapping[str, Sequence[Curve]] = {}  # for each measure, such as loss: epoch, value
    elbow: Curve | None = None  # k, sum of squared errors
    chosen_k: int | None = None
    topic_map: Sequence[Point] = ()
    topic_shares: Sequence[TopicShares] = ()  # demand first, then what was refreshed
    volatile: Mapping[str, float] = {}  # how often each attribute changed
    edits: Table | None = None
