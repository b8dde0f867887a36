"""What the dates in an entity's statements say of it at a check.

A statement's *shape* is which of its qualifiers are times. An office that is still held has the
shape `P580`, and one that has ended `P580 P582`. Nothing here knows what those ids mean: the model
learns which shapes change. A *series* is an entity's dated statements of one attribute and shape.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kbgraph.graph.arrays import Doubles, Ints
from kbgraph.graph.timeline import Timeline

YEAR = 365.2425 * 86_400

_DATE = r"^(?P<year>[+-]?\d{4})-(?P<month>\d\d)-(?P<day>\d\d)(?:[T ]|$)"
_FEWEST_FOR_A_RHYTHM = 3


class Series(NamedTuple):
    row: Ints  # a position among the checks
    form: Ints  # a position in `Dating.forms`
    age: Doubles  # of its newest date, in years. A date still to come has a negative age
    pace: Doubles  # the years between its dates, or NaN if it has too few


class Dating:
    """Each distinct date is parsed once."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline, facts = timeline, timeline.facts
        owner = np.repeat(np.arange(len(timeline.dates)), [*map(len, timeline.dates)])
        newest = np.full(len(timeline.dates), np.nan)
        np.fmax.at(newest, owner, _years([text for each in timeline.dates for _, text in each]))
        self._year = np.fmax(newest[facts.dates], _years(timeline.values)[facts.value])

        shapes, shape = np.unique(
            [" ".join(sorted(dict(each))) for each in timeline.dates], return_inverse=True
        )
        dated = ~np.isnan(self._year)
        forms, form = np.unique(
            (facts.attribute * len(shapes) + shape[facts.dates])[dated], return_inverse=True
        )
        self._form = np.full(len(dated), -1)
        self._form[dated] = form
        # Pairs of an attribute and a shape. A value that is itself a date has the empty shape.
        self.forms = [
            (timeline.attributes[form // len(shapes)], str(shapes[form % len(shapes)]))
            for form in forms.tolist()
        ]

    def at(self, checks: Ints, held: tuple[Ints, Ints]) -> Series:
        row, fact = (column[self._form[held[1]] >= 0] for column in held)
        keys, year = row * len(self.forms) + self._form[fact], self._year[fact]
        order = np.lexsort((year, keys))
        keys, year = keys[order], year[order]
        distinct = (np.diff(keys, prepend=-1) > 0) | (np.diff(year, prepend=0) > 0)
        keys, first, count = np.unique(keys[distinct], return_index=True, return_counts=True)
        year, last = year[distinct], first + count - 1
        # The latest gaps alone, since old figures are sparser than new ones.
        gaps = _FEWEST_FOR_A_RHYTHM - 1
        pace = np.where(count > gaps, (year[last] - year[(last - gaps).clip(0)]) / gaps, np.nan)
        row, form = np.divmod(keys, max(len(self.forms), 1))
        return Series(
            row, form, 1970 + self._timeline.checks.at[checks][row] / YEAR - year[last], pace
        )


def _years(texts: list[str]) -> Doubles:
    """Dates as years with fractions, and NaN for other texts."""
    parts = pc.extract_regex(pa.array(texts, pa.large_string()), _DATE).flatten()
    year, month, day = (part.cast(pa.float64()).to_numpy(zero_copy_only=False) for part in parts)
    return np.asarray(year + (month - 1).clip(0) / 12 + (day - 1).clip(0) / 365)
