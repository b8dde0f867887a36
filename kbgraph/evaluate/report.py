"""The report as one HTML page, which needs no network and no other file."""

from datetime import datetime
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import jinja2
from plotly.offline import get_plotlyjs

from kbgraph.disk import replacing
from kbgraph.errors import InputError
from kbgraph.evaluate import figures
from kbgraph.evaluate.contents import Curve, Point, Report, Table, TopicShares

__all__ = ["Curve", "Point", "Report", "Table", "TopicShares", "write_report"]

_LONGEST_CELL = 200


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
    environment.filters["cell"] = _cell
    edits = Table("The latest edits", report.edits)
    sections = [
        ("Results", [], report.tables),
        ("Prediction", list(figures.prediction_panels(report)), []),
        ("Topics", list(figures.topic_panels(report)), []),
        ("Changes", list(figures.change_panels(report)), [edits] if edits.rows else []),
    ]
    return environment.get_template("report.html").render(
        report=report,
        sections=[
            (title, panels, tables) for title, panels, tables in sections if panels or tables
        ],
        plotly=get_plotlyjs(),
    )


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Integral):
        return f"{value:,}"
    if isinstance(value, Real):
        return f"{value:.3f}"
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M}"
    text = "" if value is None else str(value)
    return text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]}…"
