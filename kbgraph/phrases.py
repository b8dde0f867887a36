"""Counts, names and lists, as every message writes them."""

from collections.abc import Sequence


def counted(number: float, noun: str) -> str:
    """`1 entity`, or `1,200 entities`."""
    plural = f"{noun[:-1]}ies" if noun.endswith(("ty", "ry")) else f"{noun}s"
    return f"{number:,.12g} {noun if number == 1 else plural}"


def labelled(label: str | None, key: str) -> str:
    """`Douglas Adams (Q42)`, or the id alone if the label says no more."""
    return f"{label} ({key})" if label and label != key else key


def listed(items: Sequence[str], most: int) -> str:
    """`a, b and 7 more`."""
    more = len(items) - most
    return ", ".join(items[:most]) + f" and {more:,} more" * (more > 0)


def shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[: longest - 1]}…"
