"""What the models make of dates. The data is synthetic, and none of its ids is Wikidata's."""

import json
import time
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import msgspec
import numpy as np

from kbgraph.graph.groups import Members
from kbgraph.graph.keep import Keep
from kbgraph.graph.times import DAY
from kbgraph.predict.default.network import GraphNetwork
from kbgraph.predict.paper.stars import Lexicon
from kbgraph.predict.validation import measure
from kbgraph.predict.windows import Windows
from kbgraph.sources.wikibase_json import Document, parse_entity
from kbgraph.store.read.timeline import read_timeline
from tests.predict.histories import timeline_of

DAYS = [date(2024, 1, 1) + timedelta(30 * month) for month in range(9)]


def at(day):
    return int(datetime(*day.timetuple()[:3], tzinfo=UTC).timestamp())


def snak(day):
    value = {"time": f"+{day}T00:00:00Z", "precision": 11}
    return {"snaktype": "value", "datavalue": {"type": "time", "value": value}}


def person(number, began, ended=None, modified=None):
    office = {"snaktype": "value", "datavalue": {"type": "string", "value": "clerk"}}
    dates = {"P7": [snak(began)]} | ({"P8": [snak(ended)]} if ended else {})
    claims = {"P6": [{"mainsnak": office, "qualifiers": dates}]}
    return {"id": f"Q{number}", "claims": claims, "modified": modified}


def load(kb, folder, snapshots):
    for day, people in snapshots.items():
        path = folder / f"{day}.jsonl"
        path.write_text("\n".join(map(json.dumps, people)))
        kb.load(path)


def groups_at(timeline, check):
    members, checks = Members(timeline, ["time"], "en"), np.array([check])
    return set(members.groups.take(members.at(checks, timeline.held(checks)).indices).to_pylist())


def test_a_check_sees_the_dates_that_were_known_then_and_no_later_ones(kb, tmp_path):
    began, modified = "2022-06-01", "2023-12-22T00:00:00Z"
    people = [person(1, began, modified=modified), person(1, began, "2024-01-20", modified)]
    load(kb, tmp_path, {day: [each] for day, each in zip(DAYS, people, strict=False)})
    timeline = read_timeline(kb.db, ["Q1"])
    assert groups_at(timeline, 0) == {"dated|P6|P7", "recent|P6|P7|3"}
    assert groups_at(timeline, 1) == {"dated|P6|P7 P8", "recent|P6|P7 P8|1"}
    assert timeline.days_since_edit(np.arange(2)).tolist() == [10, 15]


def test_a_date_of_last_edit_is_unknown_before_it_was_read(timeline):
    dated = replace(timeline, modified={0: (timeline.times[2], 0)})
    assert np.isnan(dated.days_since_edit(np.arange(3))).tolist() == [True, True, False]
    assert np.isnan(dated.days_since_edit(timeline.latest[1:])).all()


def test_a_date_of_last_edit_in_the_future_ages_from_when_it_was_read(timeline):
    first, second = timeline.times[:2]
    dated = replace(timeline, modified={0: (first, first + 9000 * DAY)})
    quiet = replace(dated, checks=dated.checks._replace(changed=dated.checks.at < 0))
    assert quiet.days_since_edit(np.arange(2)).tolist() == [0, (second - first) / DAY]


def test_a_date_of_last_edit_with_no_zone_is_in_utc(monkeypatch):
    def modified(text):
        document = msgspec.json.decode(json.dumps({"id": "Q1", "modified": text}), type=Document)
        return parse_entity(document, Keep()).modified

    with monkeypatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        time.tzset()
        found = [*map(modified, ("2024-01-01", "yesterday", "", None))]
    time.tzset()
    assert found == [at(DAYS[0]), None, None, None]


def censuses(later=lambda rows: rows):
    """Each town is counted once a year, in a month of its own."""

    def town(number, today):
        days = [date(2019, 1, 15) + timedelta(number * 3 % 365 + 365 * year) for year in range(7)]
        return [("counted", str(day)) for day in days if day <= today]

    return {
        at(day): {f"t{n}": (later if month > 5 else list)(town(n, day)) for n in range(365)}
        for month, day in enumerate(DAYS)
    }


def fitted(snapshots, runtime):
    timeline = timeline_of(snapshots)
    return timeline, GraphNetwork.fit(Windows.of(timeline, runtime.ranks, at(DAYS[5])), runtime)


def test_a_yearly_figure_is_seen_to_be_due(runtime):
    def auc(*signals):
        timeline, network = fitted(censuses(), runtime.using(signals=signals))
        windows = Windows.of(timeline, runtime.ranks)
        later = windows.take(windows.labels.window >= 5)
        return measure(network.predict(timeline, later.checks, runtime).rate, later.labels).auc

    assert auc("time") > auc() + 0.1


def test_other_later_facts_leave_an_earlier_windows_predictions_as_they_were(runtime):
    def rates(snapshots):
        timeline, network = fitted(snapshots, runtime)
        checks = (np.flatnonzero(timeline.checks.at == at(day)) for day in DAYS[5:7])
        return [network.predict(timeline, some, runtime).rate for some in checks]

    one, other = rates(censuses()), rates(censuses(lambda rows: [*rows[2:], ("due", "2031-01-01")]))
    np.testing.assert_allclose(one[0], other[0], rtol=1e-4)
    assert not np.allclose(one[1], other[1], rtol=0.01)


def test_the_stars_marks_are_of_windows_that_had_ended():
    timeline = timeline_of({day * DAY: {"a": [("P1", str(day // 2))]} for day in range(6)})
    checks = np.array([0, 1, 2, 5])  # the changes were found by checks 2 and 4
    assert Lexicon({}, None, marks=3).marks_at(timeline, checks).tolist() == [2, 3]
