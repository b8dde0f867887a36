"""Timelines built straight from snapshots, to test without a server and to check the store by."""

import csv
from collections import Counter
from datetime import UTC, datetime

import numpy as np

from kbgraph.graph.timeline import FOREVER, Checks, Facts, Timeline
from kbgraph.sources.files import open_text


def read_snapshots(paths):
    """For each snapshot's time, each entity's (attribute, value) rows."""
    snapshots = {}
    for path in paths:
        at = int(
            datetime.fromisoformat(path.name.partition(".")[0]).replace(tzinfo=UTC).timestamp()
        )
        entities = snapshots[at] = {}
        with open_text(path) as file:
            for entity, *row in list(csv.reader(file))[1:]:
                entities.setdefault(entity, []).append(tuple(row))
    return snapshots


def timeline_of(snapshots):
    ids = list(dict.fromkeys(entity for entities in snapshots.values() for entity in entities))
    attributes, values, facts, checks = {}, {}, [], []
    for number, entity in enumerate(ids):
        held = None
        for at in sorted(at for at in snapshots if entity in snapshots[at]):
            counts = Counter(snapshots[at][entity])
            rows = dict.fromkeys((*row, n) for row, count in counts.items() for n in range(count))
            checks.append((number, at, held is not None and held.keys() != rows.keys()))
            held = held or {}
            for row in held.keys() - rows.keys():
                held.pop(row)[-1] = at
            for attribute, value, n in (row for row in rows if row not in held):
                codes = (
                    attributes.setdefault(attribute, len(attributes)),
                    values.setdefault(value, len(values)),
                )
                facts.append([number, *codes, 0, at, FOREVER])
                held[attribute, value, n] = facts[-1]
    entity, at, changed = np.array(checks).T
    return Timeline(
        ids,
        [*attributes],
        [*values],
        {},
        Facts(*np.array(facts).T),
        Checks(entity, at, changed > 0),
    )


def states(timeline):
    """For each entity and check: its label, and the rows that it held."""
    checks, facts = timeline.checks, timeline.facts
    found = {
        (timeline.ids[entity], at): (changed, Counter())
        for entity, at, changed in zip(*(column.tolist() for column in checks), strict=True)
    }
    for check, fact in zip(*timeline.held(np.arange(len(checks.at))), strict=True):
        row = timeline.attributes[facts.attribute[fact]], timeline.values[facts.value[fact]]
        found[timeline.ids[checks.entity[check]], checks.at[check]][1][row] += 1
    return found


def until(snapshots, count):
    return dict(sorted(snapshots.items())[:count])


def with_another_future(snapshots, count):
    """The first `count` snapshots as they are; in the later ones everything is different."""
    return snapshots | {
        at: {entity: [("description", f"a comet {at}"), ("P999", entity)] for entity in entities}
        for at, entities in sorted(snapshots.items())[count:]
    }
