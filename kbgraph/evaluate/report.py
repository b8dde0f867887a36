"""The report as one HTML page, which needs no network and no other file."""

import re
from collections.abc import Sequence
from datetime import datetime
from numbers import Integral, Real
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
from plotly.offline import get_plotlyjs

from kbgraph.disk import replacing
from kbgraph.errors import InputError
from kbgraph.evaluate import figures
from kbgraph.evaluate.contents import Report, Table
from kbgraph.phrases import shortened

_LONGEST_CELL = 300
_HEADINGS = {
    "recall": "Changes found",
    "brier": "Brier score",
    "stale_share": "Stale answers",
    "kl_bits": "KL, in bits",
}
_SHARES = {
    *("budget", "recall", "stale_share", "before_refresh", "after_refresh", "first_guess_right"),
    *("chance_that_it_is_stale", "share_of_demand"),
}


class _Section(NamedTuple):
    title: str
    lead: str
    panels: Sequence[figures.Panel]
    tables: Sequence[Table]


class _Column(NamedTuple):
    heading: str
    cells: list[str]
    is_number: bool


def write_report(report: Report, path: Path) -> None:
    page = _render(report)
    try:
        with replacing(path) as draft:
            draft.write_text(page, encoding="utf-8")
    except OSError as error:
        raise InputError(
            f"Cannot write {path} ({error.strerror}). "
            "Name a file in a folder that exists and has room."
        ) from error


def _render(report: Report) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"cell": _cell, "columns": _columns}
    sections = [
        _Section("Results", "", [], report.tables),
        _Section("Freshness", "", list(figures.staleness_panels(report)), report.syncs),
        _Section(
            "Prediction",
            report.verdict,
            list(figures.prediction_panels(report)),
            [report.validation] if report.validation else [],
        ),
        _Section("Topics", "", list(figures.topic_panels(report)), []),
        _Section(
            "Changes",
            "",
            list(figures.change_panels(report)),
            [report.edits] if report.edits else [],
        ),
    ]
    drawn = [section for section in sections if section.panels or section.tables]
    return environment.get_template("report.html").render(
        report=report,
        sections=drawn,
        plotly=get_plotlyjs() if any(section.panels for section in drawn) else "",
    )


def _columns(table: Table) -> list[_Column]:
    columns = []
    for key in dict.fromkeys(key for row in table.rows for key in row):
        values = [row.get(key) for row in table.rows]
        numbers = [float(v) for v in values if isinstance(v, Real) and not isinstance(v, bool)]
        # A count that was averaged over seeds is a float.
        whole = all(number.is_integer() for number in numbers)
        style = ".1%" if key in _SHARES else ",.0f" if whole else ",.3f"
        columns.append(_Column(_heading(key), [_cell(v, style) for v in values], bool(numbers)))
    return columns


def _heading(key: str) -> str:
    """A row's key is for programs. Any other text is a heading already."""
    if not re.fullmatch(r"[a-z][a-z0-9_]*", key):
        return key
    words = _HEADINGS.get(key) or key.replace("_", " ").capitalize()
    return re.sub(r"(?i)\b(auc|kl|f1)\b", lambda match: match[0].upper(), words)


def _cell(value: Any, style: str | None = None) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Real):
        return format(value, style or ("," if isinstance(value, Integral) else ".3f"))
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M}".removesuffix(" 00:00")
    return "" if value is None else shortened(str(value), _LONGEST_CELL)
