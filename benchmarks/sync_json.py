"""Sync from a Wikibase JSON dump whose revisions have not moved, against the first release."""

from datetime import date, timedelta
from itertools import count

from benchmarks import released
from benchmarks.dump import write_dump
from benchmarks.harness import Bench, Result
from tests.helpers import cypher

ENTITIES = 15_680

_CHECKED = "MATCH (e:Tracked) RETURN e.id, e.revision, size(e.checks) ORDER BY e.id"


def run(bench: Bench) -> Result:
    path = bench.folder / "unmoved.json"
    write_dump(path, bench.data, ENTITIES)

    def days():
        return (str(date(2020, 1, 1) + timedelta(days=n)) for n in count())

    kb, our_days, its_days = bench.emptied(), days(), days()
    kb.load(path, as_of=next(our_days))
    ours = bench.time(lambda: kb.sync(path, all=True, as_of=next(our_days)).counts)
    with released.released() as old:
        old("kb.load(path, as_of=day) and None", path=path, day=next(its_days))
        sync = "kb.sync(path, all=True, as_of=day).counts"
        theirs = bench.time(lambda: old(sync, path=path, day=next(its_days)))
        checked = old("cypher(kb, text)", text=_CHECKED)
    path.unlink()

    assert ours.value["unchanged"] == theirs.value["unchanged"] == ENTITIES
    assert cypher(kb, _CHECKED) == list(map(tuple, checked))
    return Result("sync from JSON", 3.0, ours, {released.NAME: theirs}, [f"{ENTITIES:,} entities"])
