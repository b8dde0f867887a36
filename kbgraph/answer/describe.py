"""An entity as compact text for a prompt."""

from collections import Counter

from more_itertools import interleave_longest, map_reduce

from kbgraph.answer.facts import currency, fact_rows
from kbgraph.errors import InputError
from kbgraph.graph.times import from_seconds
from kbgraph.phrases import labelled, shortened
from kbgraph.store.read import lookup
from kbgraph.store.read.facts import Lead, Subject, read_leads, read_subjects
from kbgraph.workspace import Row, Workspace

SMALLEST = 100

_LEAST_PER_FACT = 3  # characters
_LONGEST_VALUE, _MOST_ALIASES = 200, 5
# Dates are few and short. A wiki's strings are mostly names of files and categories, and addresses.
_PLACES = {"time": -1, "string": 1}


def describe(workspace: Workspace, entity: str, size: int) -> str:
    if size < SMALLEST:
        raise InputError(f"Give a size of {SMALLEST} characters or more.")
    db = workspace.db
    subjects = read_subjects(db, [lookup.resolve(db, entity)])
    if not subjects:
        raise InputError(f"{entity} has just left the graph.")
    leads, most = list[Lead](), size // _LEAST_PER_FACT

    def worthiest() -> list[Lead]:
        leads[:] = read_leads(db, subjects, workspace.now().date(), incoming=False)
        return _by_worth(leads)[:most]

    rows = fact_rows(db, worthiest)
    counts = Counter(lead.property for lead in leads)
    if len(leads) <= most:  # what two sources both say is then counted once
        counts = Counter(row["property"] for row in rows)
    text = "\n".join(_head(subjects[0], size))
    room, lines, shown = size - len(text), dict[str, list[str]](), dict[str, str]()
    for row in rows:
        key = row["property"]
        values = [*lines.get(key, ()), _value(row)]
        more = f"; and {counts[key] - len(values):,} more" * (counts[key] > len(values))
        line = f"\n{_short(row['name'], _LONGEST_VALUE)}: {'; '.join(values)}{more}"
        if (growth := len(line) - len(shown.get(key, ""))) <= room:
            room, lines[key], shown[key] = room - growth, values, line
    return text + "".join(shown.values())


def _by_worth(leads: list[Lead]) -> list[Lead]:
    """One value of each property before a second of any. External ids come after all else."""
    groups = map_reduce(sorted(leads, key=currency), lambda lead: lead.property)
    # A wiki makes its most basic properties first, so they have the lowest numbers.
    keys = sorted(groups, key=lambda key: (_PLACES.get(groups[key][0].kind, 0), len(key), key))
    ordered = [groups[key] for key in keys]
    return sorted(interleave_longest(*ordered), key=lambda lead: lead.kind == "code")


def _head(subject: Subject, size: int) -> list[str]:
    name = labelled(subject.label, subject.id)
    if subject.tracked and subject.checked_at:
        revision = f", revision {subject.revision}" if subject.revision else ""
        state = f"Checked {from_seconds(subject.checked_at):%Y-%m-%d}{revision}."
    else:
        state = "Not tracked: the copy has no facts about it."
    title = f"{name}: {subject.description}" if subject.description else name
    lines = [_short(title, min(size - len(state) - 1, 2 * _LONGEST_VALUE)), state]
    aliases = _short("also called: " + "; ".join(subject.aliases[:_MOST_ALIASES]), _LONGEST_VALUE)
    return lines + [aliases] * (bool(subject.aliases) and len(aliases) <= size // 10)


def _value(row: Row) -> str:
    value = _short(row["value"], _LONGEST_VALUE)
    return f"{value} ({_short(row['qualifiers'], _LONGEST_VALUE)})" if row["qualifiers"] else value


def _short(text: str, longest: int) -> str:
    """On one line, so that no value can pass for a fact of its own."""
    text = " ".join("".join(c if c.isprintable() else " " for c in text[: 2 * longest]).split())
    return shortened(text, longest)
