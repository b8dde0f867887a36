"""The top of the report: what `status` says, in words."""

from datetime import datetime
from typing import Any

from kbgraph.evaluate.contents import Report, Table
from kbgraph.graph.times import DAY, from_seconds, parse_time
from kbgraph.phrases import counted
from kbgraph.settings import Settings
from kbgraph.store.read.overview import Evidence, LastSync
from kbgraph.workspace import Row

_TITLE = "kbgraph report"
_UNITS = {"year": 365 * DAY, "day": DAY, "hour": 3600, "minute": 60, "second": 1}
_OUTCOMES = {
    "running": "has not ended",
    "killed": "was killed",
    "failed": "failed",
    "refused": "was refused by the guard",
    "stopped": "stopped early",
}


def opening(
    status: Row, evidence: Evidence, last: LastSync | None, now: datetime, settings: Settings
) -> Report:
    when = f"{now:%Y-%m-%d %H:%M} UTC".removesuffix(" 00:00 UTC")
    if not status["tracked"]:
        return Report(title=_TITLE, summary=f"As of {when}, the graph tracks no entity.")
    stale = _percent(status["stale_answers"])
    is_guess = not (evidence.has_history and evidence.has_log)
    cards: dict[str, tuple[Any, str]] = {"Stale answers": (stale, basis(evidence))}
    if status["age_seconds"] is not None:
        since = f"Since all of “{status['stalest_source']}” was known to be right."
        cards["Age"] = _duration(status["age_seconds"]), since
    cards |= {
        "Tracked entities": (
            status["tracked"],
            f"With {counted(status['statements'], 'statement')}.",
        ),
        "Changes": (status["changes"], "Kept in the history."),
    }
    if evidence.scored:
        days = counted(settings.predict.window_days, "day")
        cards["Predicted updates"] = evidence.flagged, f"Likeliest to change within {days}."
    if status["conflicts"]:
        cards["Conflicts"] = status["conflicts"], "A source disagrees with your correction."
    if status["held_back"]:
        cards["Held back"] = status["held_back"], "Entities with a doubtful edit, which waits."
    return Report(
        title=_TITLE,
        summary=f"As of {when}, {'at a guess' if is_guess else 'an estimated'} {stale} of "
        f"questions would get a stale answer. {_last_sync(last)}",
        headlines={name: value for name, (value, _) in cards.items()},
        captions={name: caption for name, (_, caption) in cards.items()},
    )


def basis(evidence: Evidence) -> str:
    """What a figure for stale answers rests on."""
    lacks = {
        "no entity has been checked twice": not evidence.has_history,
        "no query log has been read": not evidence.has_log,
    }
    if any(lacks.values()):
        return f"A guess: {', and '.join(lack for lack in lacks if lacks[lack])}."
    return "Estimated from past changes and your query log."


def runs_table(runs: list[Row]) -> Table:
    rows = [
        {
            "run": f"{run['command']} (run {run['id']})",
            "date": parse_time(run["at"]),
            "source": run["origin"],
            "result": f"Edited {counted(run['edited'] or 0, 'entity')}."
            if run["outcome"] == "done"
            else f"It {_OUTCOMES[run['outcome']]}.",
        }
        for run in runs
    ]
    return Table("The last runs", rows, is_list=True)


def _last_sync(last: LastSync | None) -> str:
    if last is None:
        return "There has been no sync yet."
    head = f"The last sync, on {from_seconds(last.at):%Y-%m-%d},"
    if last.outcome != "done":
        return f"{head} {_OUTCOMES[last.outcome]}."
    found = (
        f"checked {counted(last.checked or 0, 'entity')} and found {last.changed or 0:,} changed"
    )
    return f"{head} {found}.{' It was undone.' * last.undone}"


def _percent(share: float) -> str:
    return f"{share:.2%}" if 0 < share < 0.01 else f"{share:.1%}".replace(".0%", "%")


def _duration(seconds: int) -> str:
    unit = next((unit for unit, size in _UNITS.items() if seconds >= 2 * size), "second")
    return counted(round(seconds / _UNITS[unit]), unit)
