"""A made-up encyclopedia with a history and a query log, for the demo, tests and benchmarks.

Some kinds of thing change more than others, and each entity has a pace of its own, so there is
something to learn. Nothing measured on it says how well kbgraph predicts a real source.
"""

import csv
import random
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

FIRST_DAY = date(2025, 1, 1)
WINDOW = timedelta(days=30)

# By kind: its chance of changing in a window, what it is, a number that moves, and its link.
_KINDS = (
    (0.45, ("football club", "rugby team", "cycling team"), "league position", "rival"),
    (0.25, ("software company", "airline", "bank"), "employees", "partner"),
    (0.12, ("port city", "market town", "village"), "population", "twinned with"),
    (0.06, ("drama film", "comedy film", "documentary"), "box office", "inspired by"),
    (0.02, ("mountain", "river", "island"), "elevation", "near"),
)
_PLAIN = ("founded", "website", "catalogue code")
_PROPERTIES = (*(kind[2] for kind in _KINDS), *(kind[3] for kind in _KINDS), *_PLAIN, "see also")
_ID = {name: f"P{number}" for number, name in enumerate(_PROPERTIES, 1)}
_TRAITS = ("small", "large", "historic", "modern", "northern", "southern", "famous", "remote")
_SOUNDS = [c + v for c in "bdfgklmnprstvz" for v in "aeiou"]
_REGIONS = 400
_QUESTIONS = ("{}", "what is the {1} of {0}", "{} latest news", "tell me about {}")

SyntheticRow = tuple[str, str]


@dataclass(frozen=True)
class Example:
    folder: Path  # of the snapshots and their names file
    snapshots: list[Path]
    log: Path


def write_example(
    folder: Path,
    entities: int = 600,
    statements: int = 7,
    snapshots: int = 8,
    *,
    rechecked: int | None = None,
    seed: int = 0,
) -> Example:
    """Write dated tables and a log. With `rechecked`, later tables hold only about that many."""
    history = folder / "snapshots"
    history.mkdir(parents=True, exist_ok=True)
    paths = [history / f"{FIRST_DAY + WINDOW * n}.csv" for n in range(snapshots)]
    rng = random.Random(seed)
    with ExitStack() as stack:
        files = [stack.enter_context(p.open("w", newline="", encoding="utf-8")) for p in paths]
        tables = [csv.writer(file) for file in files]
        for table in tables:
            table.writerow(("entity", "attribute", "value"))
        for number in range(1, entities + 1):
            followed = rechecked is None or rng.random() * entities < rechecked
            states = _states(number, entities, statements, rng)
            for table in tables if followed else tables[:1]:
                table.writerows((f"Q{number}", *row) for row in next(states))
    names = "".join(f"{key},{name}\n" for name, key in _ID.items())
    (history / "names.csv").write_text(f"id,label\n{names}", encoding="utf-8")
    log = folder / "queries.log"
    log.write_text("".join(_queries(entities, rng)), encoding="utf-8")
    return Example(history, paths, log)


def _word(number: int) -> str:
    """A different word for each number, and unlike its neighbours'."""
    length = 3 if number < len(_SOUNDS) ** 3 else 4
    number = number * 104_729 % len(_SOUNDS) ** length
    return "".join(
        _SOUNDS[number // len(_SOUNDS) ** n % len(_SOUNDS)] for n in range(length)
    ).title()


def _states(
    number: int, entities: int, statements: int, rng: random.Random
) -> Iterator[list[SyntheticRow]]:
    chance, nouns, moving, link = _KINDS[number % len(_KINDS)]
    pace, name = rng.lognormvariate(0, 0.7), _word(number)

    def other() -> str:  # low numbers are the well-known entities, and draw most links
        return f"Q{1 + int(entities * rng.random() ** 2)}"

    region = _word(entities + 1 + rng.randrange(min(_REGIONS, entities // 20 + 1)))
    rows = [
        ("label", name),
        ("description", f"{rng.choice(_TRAITS)} {rng.choice(nouns)} in {region}"),
        (_ID[moving], str(rng.randrange(1, 5000))),
        (_ID["founded"], f"{rng.randrange(1800, 2020)}-0{rng.randrange(1, 10)}-01"),
        (_ID["website"], f"https://{name.lower()}.example"),
    ]
    for extra in range(statements - 3):
        code = (_ID["catalogue code"], f"c-{rng.getrandbits(32):x}")
        rows.append(((_ID[link], other()), (_ID["see also"], other()), code)[extra % 3])
    while True:
        yield rows
        if rng.random() < chance * pace:
            luck = rng.random()
            if luck < 0.65:
                rows[2] = (_ID[moving], str(int(rows[2][1]) + rng.randrange(1, 50)))
            elif luck < 0.9 or len(rows) == 5:
                rows.append((_ID[link], other()))
            else:
                rows.pop()


def _queries(entities: int, rng: random.Random) -> Iterator[str]:
    for _ in range(min(3 * entities, 100_000)):
        number = int(entities ** rng.random())  # Zipf's law
        question = rng.choice(_QUESTIONS)
        yield question.format(_word(number), _KINDS[number % len(_KINDS)][2]) + "\n"
