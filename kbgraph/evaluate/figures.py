"""The report's figures, as Plotly draws them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go
from plotly.colors import qualitative

from kbgraph.evaluate.contents import Curve, Point, Report, TopicShares

_POINTS_PER_CURVE = 300
_ATTRIBUTES_SHOWN = 15
_LONGEST_NAME = 44
_GUIDE = {"dash": "dot", "color": "#8a919e", "width": 1}

Colours = Mapping[str, str]


class Panel(NamedTuple):
    title: str
    note: str
    figure: go.Figure
    wide: bool = False


def prediction_panels(report: Report) -> Iterator[Panel]:
    palette = cycle(qualitative.D3)
    colours: Colours = defaultdict(lambda: next(palette))
    if report.staleness:
        figure = _lines(report.staleness, colours, _share("Refetched"), _share("Stale answers"))
        yield Panel("Stale answers against budget", report.staleness_note, figure, wide=True)
    if report.roc:
        axes = _share("False positive rate"), _share("True positive rate")
        figure = _with_diagonal(_lines(report.roc, colours, *axes), 1)
        yield Panel("ROC", "The dotted line is chance.", figure)
    if report.precision_recall:
        figure = _lines(report.precision_recall, colours, _share("Recall"), _share("Precision"))
        yield Panel("Precision and recall", "For the entities that changed.", figure)
    if report.calibration:
        figure = _lines(report.calibration, colours, _share("Predicted"), _share("Changed"))
        figure.update_traces(mode="lines+markers")
        reach = max(max([*curve.x, *curve.y], default=0) for curve in report.calibration)
        note = "On the dotted line, the predicted chances are right."
        yield Panel("Calibration", note, _with_diagonal(figure, reach))
    for measure, curves in report.training.items():
        figure = _lines(curves, colours, {"title": "Epoch"}, {"title": _text(measure)})
        yield Panel("Training curves", f"After each epoch: {measure}.", figure)


def topic_panels(report: Report) -> Iterator[Panel]:
    if report.topic_map:
        note = "A sample of the entities. Those with like texts lie close together."
        yield Panel("Topic map", note, _map(report.topic_map), wide=True)
    if report.elbow:
        yield Panel(
            "The elbow",
            "More topics fit better, by less and less.",
            _elbow(report.elbow, report.chosen_k),
        )
    if report.topic_shares:
        note = "KL is the divergence from demand; 0 is a perfect match."
        yield Panel("Demand against refreshed topics", note, _shares(report.topic_shares))


def change_panels(report: Report) -> Iterator[Panel]:
    if report.volatile:
        names = sorted(report.volatile, key=lambda name: -report.volatile[name])
        names = names[:_ATTRIBUTES_SHOWN]
        bars = go.Bar(x=[report.volatile[name] for name in names], orientation="h")
        figure = _figure([bars], {"title": "Changes"}, _rows(names))
        figure.update_layout(showlegend=False)
        yield Panel("The most volatile attributes", "", figure, wide=True)


def _lines(
    curves: Sequence[Curve], colours: Colours, x_axis: dict[str, Any], y_axis: dict[str, Any]
) -> go.Figure:
    traces = [
        go.Scatter(
            x=_thinned(curve.x),
            y=_thinned(curve.y),
            name=_text(curve.name),
            mode="lines" if len(curve.x) > 10 else "lines+markers",
            line_color=colours[curve.name],
        )
        for curve in curves
    ]
    return _figure(traces, x_axis, y_axis)


def _elbow(curve: Curve, k: int | None) -> go.Figure:
    colours = {curve.name: qualitative.D3[0]}
    figure = _lines([curve], colours, {"title": "k"}, {"title": "Sum of squared errors"})
    if k:
        figure.add_vline(k, line=_GUIDE, annotation_text=f"k = {k}")
    return figure.update_layout(showlegend=False)


def _map(points: Sequence[Point]) -> go.Figure:
    by_topic = defaultdict(list)
    for point in points:
        by_topic[point.topic].append(point)
    traces = [
        go.Scatter(
            x=[point.x for point in members],
            y=[point.y for point in members],
            text=[_text(point.label) for point in members],
            name=_text(topic),
            mode="markers",
            marker={"size": 6, "opacity": 0.75},
            hovertemplate="%{text}<br>%{fullData.name}<extra></extra>",
        )
        for topic, members in sorted(by_topic.items())
    ]
    figure = _figure(traces, {"visible": False}, {"visible": False})
    colours = qualitative.Dark24 + qualitative.Light24
    return figure.update_layout(height=520, colorway=colours, legend={"orientation": "v", "y": 0})


def _shares(sets: Sequence[TopicShares]) -> go.Figure:
    topics = list(dict.fromkeys(topic for shares in sets for topic in shares.counts))
    topics.sort(key=lambda topic: -sets[0].counts.get(topic, 0))
    traces = []
    for shares in sets:
        total = sum(shares.counts.values()) or 1
        bits = "" if shares.divergence is None else f" (KL {shares.divergence:.2f} bits)"
        x = [shares.counts.get(topic, 0) / total for topic in topics]
        traces.append(go.Bar(x=x, name=_text(shares.name) + bits, orientation="h"))
    figure = _figure(traces, _share("Share"), _rows(topics))
    return figure.update_layout(height=max(360, 100 + 12 * len(sets) * len(topics)))


def _figure(traces: Sequence[Any], x_axis: dict[str, Any], y_axis: dict[str, Any]) -> go.Figure:
    axis = {"automargin": True, "gridcolor": "#e8eaee", "zeroline": False}
    layout = {
        "template": "none",
        "colorway": qualitative.D3,
        "font": {"family": "system-ui, sans-serif", "color": "#1c2430"},
        "height": 360,
        "margin": {"l": 10, "r": 10, "t": 10, "b": 10},
        "showlegend": True,
        "legend": {"orientation": "h", "y": 1.02, "yanchor": "bottom"},
        "xaxis": axis | x_axis,
        "yaxis": axis | y_axis,
    }
    return go.Figure(traces, layout)


def _with_diagonal(figure: go.Figure, end: float) -> go.Figure:
    return figure.add_shape(type="line", x0=0, y0=0, x1=end, y1=end, line=_GUIDE)


def _share(title: str) -> dict[str, Any]:
    return {"title": title, "tickformat": ".3~p", "rangemode": "tozero"}


def _rows(names: Sequence[str]) -> dict[str, Any]:
    """An axis with a row for each name, by position, so that names which look alike stay apart."""
    return {
        "tickvals": list(range(len(names))),
        "ticktext": [_text(name) for name in names],
        "autorange": "reversed",
        "showgrid": False,
        "ticklabelstandoff": 6,
    }


def _thinned(values: Sequence[float]) -> list[float]:
    kept = np.linspace(0, len(values) - 1, min(len(values), _POINTS_PER_CURVE)).round()
    return [float(values[int(index)]) for index in kept]


def _text(name: str) -> str:
    """Plotly obeys tags such as <a> in any label."""
    cut = name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"
    return escape(cut, quote=False)
