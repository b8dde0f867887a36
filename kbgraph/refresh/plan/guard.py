"""The guard: stop a run that would lose an unusual amount, by removal, blanking or garbling."""

from collections import Counter
from collections.abc import Callable

from kbgraph.errors import GuardError
from kbgraph.graph import is_term
from kbgraph.refresh.plan.tally import FEW, MANY, NEARLY_ALL, SHARE, PlanTally

LARGE_SHARE = 0.25
SPREAD = 3  # a loss among fewer entities may well be one real edit


def guard(tally: PlanTally, *, loading: bool, from_file: bool) -> None:
    _mind_the_source(tally, loading)
    spoilt, seen = tally.spoilt + tally.flooded(), tally.entities["tracked"]

    def weigh(
        what: str, held: int, counted: Callable[[str], bool], too_much: Callable[[int], bool]
    ) -> None:
        removed, garbled, meant = (
            Counter({name: n for name, n in counts.items() if counted(name)})
            for counts in (tally.removed, spoilt, tally.meant)
        )
        lost = removed + garbled
        if lost.total() > max(MANY, SHARE * held) or too_much(lost.total() - meant.total()):
            raise GuardError(_refusal(lost, held, what, bool(removed), bool(garbled)))

    def of_a_small_copy(held: int) -> Callable[[int], bool]:
        share = LARGE_SHARE if 2 * seen >= tally.held and tally.losers >= SPREAD else NEARLY_ALL
        telling = from_file or tally.losers >= SPREAD
        return lambda lost: telling and lost > FEW and lost >= share * held

    weigh(
        "statements",
        tally.statements,
        lambda name: not is_term(name),
        of_a_small_copy(tally.statements),
    )
    weigh("terms", tally.terms, is_term, of_a_small_copy(tally.terms))
    if from_file and tally.edits["add"] and tally.losers >= SPREAD:
        # A table that has nothing in common with what it would wipe out is another table.
        weigh(
            "statements",
            tally.statements,
            lambda name: not is_term(name),
            lambda lost: lost == tally.statements > 0,
        )
    if from_file and tally.held >= FEW and 2 * seen < tally.held:
        # A file of fixes must repeat each of its entities whole.
        rows = tally.statements + tally.terms
        weigh("rows", rows, lambda _: True, lambda lost: lost >= max(SPREAD, rows / 2))


def _mind_the_source(tally: PlanTally, loading: bool) -> None:
    was, now = tally.shrunk
    if tally.twin:
        raise GuardError(
            f"The source {tally.twin!r} has these statements already, from the same wiki, so "
            f"nothing was written. Give --name {tally.twin}, or --force to hold each of them twice."
        )
    if (
        tally.strangers >= (1 if loading else SPREAD)
        and 2 * tally.strangers > tally.entities["tracked"]
    ):
        raise GuardError(
            "This is not the wiki that the source was loaded from: the same ids stand for other "
            "things, so nothing was written. Load it with a --name of its own, or --force if it is."
        )
    if was >= FEW and 2 * now < was:
        raise GuardError(
            f"It held {was:,} entities, and now holds {now:,}, so nothing was written. Check "
            "whether it was cut short, or use --force if that is meant."
        )


def _refusal(lost: Counter[str], held: int, what: str, removed: bool, garbled: bool) -> str:
    verb = " or ".join(["remove"] * removed + ["blank or garble"] * garbled)
    most = ", ".join(f"{attribute} ({count:,})" for attribute, count in lost.most_common(3))
    cause = "a broken export" if garbled else "a cut file, a dropped attribute or changed settings"
    if what == "rows":
        cause = "missing rows: a table must give each of its entities whole"
    return (
        f"This would {verb} {lost.total():,} of {held:,} {what}, most of them {most}, so nothing "
        f"was written. Check for {cause}. Give an unrelated table a --name of its own, or use "
        "--force if the loss is meant."
    )
